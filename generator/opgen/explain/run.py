"""`opgen explain`: one traced run of anyone's operator."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Array, Options
from opgen.cpu.single_file import locate
from opgen.explain.cost import Cost
from opgen.explain.trace import Trace
from opgen.report.verdict import CaseResult, Report
from opgen.targets.course import COURSE_SHAPE
from opgen.targets.tolerances import TOLERANCES
from opgen.verify.arrays import as_list
from opgen.verify.judge import first_blank
from opgen.verify.operator.meaning import (
    make_operator,
    specs_by_op,
)
from opgen.verify.oracles import NoValues
from opgen.verify.oracles.compare import ulp
from opgen.verify.programs.single_file import SingleFile
from opgen.verify.runners import Runner
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.settings import Settings
from opgen.verify.trial import Run, Trial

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


def _errors(runner: Runner, run: Run) -> Errors | None:
    item, (port, actual) = run.expected[0], runner.arrays(run.reply)[0]
    dtype, step = runner.column.dtypes[port], actual.size // _SAMPLES | 1
    inputs = {**run.inputs, **item.operands}  # an operand is as the oracle read it, perhaps broadcast
    alike = ((name, a) for name, value in inputs.items() for a in as_list(value) if a.shape == actual.shape)
    against, values = next(alike, (item.name, item.result))
    exact = item.unrounded()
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


def _runner_of_folder(folder: Folder, settings: Settings, report: Report) -> Runner:
    built = BuiltFolder(folder)
    op = built.runnable_operator(settings.op)
    operator = make_operator(op, specs_by_op(folder.root).get(op.op), settings.formula, settings.broadcast)
    runner = built.some_runners(operator, settings.socs, settings.dtypes)[0]
    report.add(runner.kernel().findings)
    return runner


def _explain_file(source: Path, settings: Settings, report: Report) -> Runner | Explanation:
    file = SingleFile(source, settings, report)
    chip = file.chips[0]
    if (program := file.build(chip)) is None:
        return Explanation(report)
    main = file.run_main(program, chip, Options(trace=True))
    if main.get("trace") is None:
        return Explanation(report)
    as_it_is = Explanation(report, Cost(chip, Trace.read(main.get("trace")), report.root))
    return next(file.runners(program, chip, main), as_it_is)


def explain(path: Path, settings: Settings, with_errors: bool = False, checks_values: bool = True) -> Explanation:
    """On the first SoC and dtype column that the settings leave."""
    root, sources = locate(path)
    report = Report(root)
    try:
        if blank := first_blank(report.root, sources):
            raise Faulty(*blank)
        runner = (
            _explain_file(sources[0], settings, report)
            if sources
            else _runner_of_folder(Folder(report.root), settings, report)
        )
    except Faulty as fault:
        report.add(fault.findings)
        return Explanation(report)
    if isinstance(runner, Explanation):
        return runner
    shape = COURSE_SHAPE if settings.shape is None else settings.shape
    trial = Trial.of(runner, replace(settings, shape=shape))
    trial = trial if checks_values else replace(trial, oracle=NoValues())
    run = trial.run(next(iter(trial.source.cases())), Options(settings.auto_sync, trace=True))
    report.cases.append(trial.judged(run))
    report.add(report.cases[-1].findings)
    if (trace := run.reply.get("trace")) is None:
        return Explanation(report)
    errors = _errors(runner, run) if with_errors and run.expected else None
    return Explanation(report, Cost(runner.chip, Trace.read(trace), report.root), errors)
