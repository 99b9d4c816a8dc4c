"""`opgen explain`: one traced run of anyone's operator."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.base.errors import InputError
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Array, Options
from opgen.cpu.single_file import locate
from opgen.explain.advice import advice
from opgen.explain.cost import Cost
from opgen.explain.stages import Described, stages_of
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.spec.binding import nodes_of
from opgen.spec.model import Spec
from opgen.targets.course import COURSE_PRODUCT, COURSE_SHAPE
from opgen.targets.tolerances import TOLERANCES
from opgen.verify.arrays import as_list
from opgen.verify.blame import Seen, verdict
from opgen.verify.cube.shapes import as_tiled, matrices_in
from opgen.verify.judge import first_blank
from opgen.verify.operator.meaning import specs_by_op
from opgen.verify.oracles import Oracle, Unanswered
from opgen.verify.oracles.compare import ulp
from opgen.verify.programs.single_file import SingleFile
from opgen.verify.runners import Runner
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.settings import Settings
from opgen.verify.task import Task, operator_for
from opgen.verify.trial import Run, Trial

_BINS, _SAMPLES = 160, 1 << 20


class TooLarge(InputError):
    """A case that this machine cannot check."""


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
    stages: tuple[Described, ...] = ()

    @property
    def case(self) -> CaseResult:
        return self.report.cases[-1]

    def as_json(self) -> dict[str, Any]:
        verdict = self.report.as_json()
        if self.cost is None:
            return {key: verdict[key] for key in ("ok", "findings")}
        case = {key: verdict["cases"][-1][key] for key in ("op", "dtypes", "shapes", "tiling_key")}
        case |= {"stages": [asdict(stage) for stage in self.stages]} if self.stages else {}
        case |= {"advice": [{"change": change, "gain": gain} for change, gain in advice(self.cost)]}
        return case | self.cost.as_json() | {key: verdict[key] for key in ("ok", "findings")}


def _errors(runner: Runner, run: Run) -> Errors | None:
    item = run.expected[0]
    port, actual = next(pair for pair in runner.arrays(run.reply) if pair[0] == item.port)
    if actual.size != item.result.size:
        return None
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
    edges = np.linspace(values.min(), values.max(), _BINS + 1)
    bins = np.digitize(values, edges[1:-1])
    largest, counts = np.zeros(_BINS), np.bincount(bins, minlength=_BINS)
    np.maximum.at(largest, bins, error)
    mean = np.bincount(bins, error, _BINS) / np.maximum(counts, 1)
    kept = (array[counts > 0] for array in ((edges[:-1] + edges[1:]) / 2, largest, mean))
    return Errors(item.name, against, "ULP" if dtype in TOLERANCES else "absolute", *kept)


def _trial_of_folder(root: Path, settings: Settings, report: Report) -> Trial:
    built = BuiltFolder(Folder(root, settings.build))
    op = built.runnable_operator(settings.op)
    operator = operator_for(op, specs_by_op(root).get(op.op), settings)
    matrices = None if operator.has_spec else matrices_in(built, operator, settings)
    operator = as_tiled(operator, matrices, settings)
    given = matrices.cases() if matrices and not settings.names_cases else []
    task = Task(operator.spec, _on_one_shape(settings, operator.spec), root, given=given)
    runners = built.some_runners(operator, settings.socs, settings.dtypes)
    if (runner := next(filter(task.fitting, runners), None)) is None:
        raise InputError.at(task.given[0].where, _("{0} has no column with the dtypes of this case.", op.op))
    report.add(runner.kernel().findings)
    return task.trial(runner)


def _on_one_shape(settings: Settings, spec: Spec | None) -> Settings:
    if settings.names_cases or (spec and spec.cases):
        return settings
    m, _n, k = COURSE_PRODUCT
    return replace(settings, shape=(m, k) if spec and nodes_of(spec, "matmul") else COURSE_SHAPE)


def _explain_file(source: Path, settings: Settings, report: Report) -> Trial | Explanation:
    file = SingleFile(source, settings, report)
    chip = file.chips[0]
    if (program := file.build(chip)) is None:
        return Explanation(report)
    main = file.run_main(program, chip, Options(trace=True))
    if main.get("trace") is None:
        return Explanation(report)
    if file.takes_shapes:
        file.settings = _on_one_shape(settings, file.stored)
    task, runners = file.task_and_runners(program, chip, main)
    if task and (runner := next(filter(task.fitting, runners), None)):
        return task.trial(runner)
    return Explanation(report, Cost.of(chip, main, report.root, settings.warm))


def explain(path: Path, settings: Settings, with_errors: bool = False, checks_values: bool = True) -> Explanation:
    """The first case, on the first SoC and dtype column that the settings leave."""
    root, sources = locate(path)
    report = Report(root)
    try:
        if blank := first_blank(report.root, sources):
            raise Faulty(*blank)
        trial = _explain_file(sources[0], settings, report) if sources else _trial_of_folder(root, settings, report)
        if isinstance(trial, Explanation):
            return trial
        trial = trial if checks_values else replace(trial, oracle_for=lambda _case: Oracle())
        case = next(iter(trial.source.cases()))
        if checks_values and trial.is_too_large(case):
            raise TooLarge.at(path, _("this case is too large for this machine's memory. Give a smaller one."))
        run = trial.run(case, Options(settings.auto_sync, trace=True))
    except Faulty as fault:
        report.add(fault.findings)
        return Explanation(report)
    except Unanswered as unanswered:
        report.add([unanswered.finding])
        return Explanation(report)
    seen = Seen.of(trial.runner, run, trial.judged(run))
    report.cases.append(verdict(seen, trial.runner.described, lambda: [seen]))
    report.add(report.cases[-1].findings)
    if run.reply.get("trace") is None:
        return Explanation(report)
    errors = (
        _errors(trial.runner, run)
        if with_errors and run.expected and "complex64" not in trial.runner.column.dtypes.values()
        else None
    )
    is_own = trial.runner.described and settings.formula is None
    stages = stages_of(trial.runner.spec, trial.runner.column, run.inputs, run.case.attrs) if is_own else ()
    return Explanation(report, Cost.of(trial.runner.chip, run.reply, report.root, settings.warm), errors, stages)
