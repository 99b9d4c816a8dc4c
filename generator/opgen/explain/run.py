"""`opgen explain`: one traced run of anyone's operator."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.errors import CannotJudge
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Array, Options, Reply
from opgen.cpu.single_file import locate
from opgen.explain.cost import Cost
from opgen.explain.trace import Trace
from opgen.report.verdict import CaseResult, Report
from opgen.targets.course import COURSE_SHAPE
from opgen.verify.compare import TOLERANCES, Comparison, ulp
from opgen.verify.judge import first_blank
from opgen.verify.session import Session
from opgen.verify.settings import Settings
from opgen.verify.single_file import SingleFile
from opgen.verify.subject import make_subject, specs_by_op
from opgen.verify.trial import Expected, Trial, as_list

_BINS, _SAMPLES = 160, 1 << 20


@dataclass(frozen=True)
class Errors:
    """The first output's errors, in bins of an input's value."""

    output: str
    against: str
    unit: str
    middles: Array
    largest: Array
    mean: Array


@dataclass(frozen=True)
class Explanation:
    report: Report
    cost: Cost | None = None  # none if the kernel did not run to its end
    errors: Errors | None = None

    @property
    def case(self) -> CaseResult:
        return self.report.cases[-1]

    def as_json(self) -> dict[str, Any]:
        verdict = self.report.as_json()
        if self.cost is None:
            return {key: verdict[key] for key in ("ok", "findings")}
        case = {key: verdict["cases"][-1][key] for key in ("op", "dtypes", "shapes", "tiling_key")}
        return case | self.cost.as_json() | {key: verdict[key] for key in ("ok", "findings")}


def _errors(trial: Trial, reply: Reply, item: Expected) -> Errors | None:
    port, actual = trial.arrays(reply)[0]
    dtype, step = trial.column.dtypes[port], actual.size // _SAMPLES | 1
    alike = ((t.name, a) for t in trial.spec.inputs for a in as_list(item.values[t.name]) if a.shape == actual.shape)
    against, values = next(alike, (item.name, item.result))
    exact = Comparison(item.name, dtype, item.root, item.values, False, False).unrounded(item.result)
    got, exact, values = (array.ravel()[::step].astype(float) for array in (actual, exact, values))
    with np.errstate(all="ignore"):
        error = np.abs(got - exact) / (ulp(exact, dtype) if dtype in TOLERANCES else 1)
    error, values = (array[np.isfinite(error) & np.isfinite(values)] for array in (error, values))
    if error.size == 0:
        return None
    edges = np.histogram_bin_edges(values, _BINS)
    bins = np.digitize(values, edges[1:-1])
    largest, counts = np.zeros(_BINS), np.bincount(bins, minlength=_BINS)
    np.maximum.at(largest, bins, error)
    mean = np.bincount(bins, error, _BINS) / np.maximum(counts, 1)
    kept = (array[counts > 0] for array in ((edges[:-1] + edges[1:]) / 2, largest, mean))
    return Errors(item.name, against, "ULP" if dtype in TOLERANCES else "absolute", *kept)


def _trial_of_folder(folder: Folder, settings: Settings, report: Report) -> Trial:
    session = Session(folder)
    op = session.runnable_operator(settings.op)
    subject = make_subject(op, specs_by_op(folder).get(op.op), settings.formula, settings.broadcast)
    benches = session.benches(subject, settings.socs, settings.dtypes, settings.span)
    if not benches:
        raise CannotJudge(f"the CPU model has none of the SoCs or dtypes of {op.op}.")
    report.add(benches[0].kernel().findings)
    return benches[0]


def _explain_file(source: Path, settings: Settings, report: Report) -> Trial | Explanation:
    file = SingleFile(source, settings, report)
    chip = file.chips[0]
    if (program := file.build(chip)) is None:
        return Explanation(report)
    main = file.run_main(program, chip, Options(trace=True))
    if main.get("trace") is None:
        return Explanation(report)
    as_it_is = Explanation(report, Cost(chip, Trace.read(main.get("trace")), report.root))
    return next(file.trials(program, chip, main), as_it_is)


def explain(path: Path, settings: Settings, with_errors: bool = False, checks_values: bool = True) -> Explanation:
    """On the first SoC and dtype column that the settings leave."""
    root, sources = locate(path)
    report = Report(root)
    try:
        if blank := first_blank(report.root, sources):
            raise Faulty(*blank)
        trial = (
            _explain_file(sources[0], settings, report)
            if sources
            else _trial_of_folder(Folder(report.root), settings, report)
        )
    except Faulty as fault:
        report.add(fault.findings)
        return Explanation(report)
    if isinstance(trial, Explanation):
        return trial
    shape = next(shape for shape in (trial.only_shape, settings.shape, COURSE_SHAPE) if shape is not None)
    case = trial.cases(settings.attrs, settings.seed).at(shape)
    inputs, expected = trial.prepared(case, settings.seed) if checks_values else (trial.data.inputs(case, 0), [])
    reply = trial.call(inputs, dict(case.attrs), Options(settings.auto_sync, trace=True), expected)
    report.cases.append(trial.judged(case, inputs, expected, reply, Options(), True))
    report.add(report.cases[-1].findings)
    if reply.get("trace") is None:
        return Explanation(report)
    errors = _errors(trial, reply, expected[0]) if with_errors and expected else None
    return Explanation(report, Cost(trial.chip, Trace.read(reply.get("trace")), report.root), errors)
