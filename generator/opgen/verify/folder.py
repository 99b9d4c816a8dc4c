"""The verdict on a folder with host code: each operator, on each of its SoCs and dtype columns."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from opgen.cpu.coverage import Coverage
from opgen.cpu.examples import build_example, examples_of
from opgen.cpu.findings import Faulty, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import Host
from opgen.cpu.request import Options
from opgen.cpu.toolchain import JOBS
from opgen.cxx.naming import pascal_case
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import SOCS
from opgen.verify.cases.named import GivenCase
from opgen.verify.cube.shapes import as_tiled, matrices_in
from opgen.verify.given.learned import learn
from opgen.verify.operator.faults import definition_findings, differences, prevents_a_run
from opgen.verify.operator.meaning import Operator, has_formula, is_modelled, specs_by_op
from opgen.verify.operator.skeleton import name_skeleton_operator
from opgen.verify.programs.examples import run_examples
from opgen.verify.programs.unit_tests import run_unit_tests
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import OpDefRunner
from opgen.verify.settings import Settings
from opgen.verify.summing_up import sum_up
from opgen.verify.sweep import Sweep
from opgen.verify.task import Task, given_cases, operator_for
from opgen.verify.unreached import cover


def judge_folder(folder: Folder, host: Future[Host], sweep: Sweep, only_build: bool) -> None:
    settings, report = sweep.settings, sweep.report
    named = {case.op for case in given_cases(settings)}
    stored = specs_by_op(folder.root)
    try:
        built = BuiltFolder(folder, host.result())
    except Faulty as fault:
        return report.add(fault.findings)
    if folder.graph_only:
        return _judge_graph_only(built, settings, report)
    name = settings.op or next((op.op for op in built.host.operators if {op.op} == named), None)
    is_for_one = settings.formula is not None or settings.reference is not None or settings.tensors or named
    for op in [built.only_operator(name)] if is_for_one else built.operators(name):
        faults = list(definition_findings(op, folder, built.host.operators))
        report.add([*faults, *(differences(op, stored[op.op]) if op.op in stored else ())])
        if any(map(prevents_a_run, faults)):
            continue
        operator = operator_for(op, stored.get(op.op), settings)
        own = Report(folder.root)
        try:
            _Judge(built, operator, Sweep(sweep.path, settings, own, sweep.progress)).run(only_build)
        except Faulty as fault:
            own.add(fault.findings)
        name_skeleton_operator(own, op, built.host.operators)
        report.take(own)


def _judge_graph_only(built: BuiltFolder, settings: Settings, report: Report) -> None:
    """There is no kernel, so its unit tests are all that can run."""
    folder = built.folder
    op = pascal_case(next(folder.root.glob("op_graph/*_proto.h")).stem.removesuffix("_proto"))
    run_unit_tests(built, op, SOCS["ascend910b"].chip(), Options(), report)
    for source in examples_of(folder, op, ()) if settings.examples else ():
        try:
            build_example(folder, source, folder.root / "examples")
            report.note(_("{0} builds. It was not run: GE itself runs a graph-only operator.", folder.relative(source)))
        except Faulty as fault:
            report.add(fault.findings)


class _Judge:
    def __init__(self, built: BuiltFolder, operator: Operator, sweep: Sweep) -> None:
        self.built, self.operator, self.sweep = built, operator, sweep
        self.settings, self.report, self.progress = sweep.settings, sweep.report, sweep.progress
        root = built.folder.root
        is_others = not operator.has_spec and len(built.host.operators) == 1
        self.matrices = matrices_in(built, operator, self.settings) if is_others else None
        self.operator = operator = as_tiled(operator, self.matrices, self.settings)
        shapes = self.matrices.cases() if self.matrices else []
        self.is_fixed = bool(self.matrices and self.matrices.is_fixed) and not self.settings.names_cases

        def learned() -> list[GivenCase]:
            return [*learn(root, operator.spec), *shapes] if is_others else []

        self.task = Task(operator.spec, self.settings, root, learned, shapes if self.is_fixed else ())

    def run(self, only_build: bool) -> None:
        op, report, settings = self.operator.definition, self.report, self.settings
        runners = self.built.runners(self.operator, settings.socs, settings.dtypes)
        if not runners:
            report.add([finding("not-modelled", _("the SoCs or dtypes of {0}", op.op), file=op.file, line=op.line)])
        runners = self._wanted(runners)[: 1 if settings.debug else None]
        self.progress(_("building {0} kernel(s) of {1}", len(runners), op.op))
        with ThreadPoolExecutor(JOBS) as pool:
            ready = [runner for runner, ok in zip(runners, pool.map(self._build, runners), strict=True) if ok]
        if only_build:
            return
        for text in self._notes(runners):
            report.note(text)
        if self.matrices and self.is_fixed:
            report.add([finding("matmul-one-shape", *self.matrices.sizes, file=op.file)])
        with closing(Coverage()) as coverage:
            trials = [self.task.trial(runner) for runner in ready]
            for trial in trials:
                trial.runner.coverage = coverage
                self.sweep.test(trial, is_first=trial is trials[0])
            cover(coverage, trials, self.sweep)
        sum_up(report, self.task, self.operator.notes)
        if not self.task.only and any(len(runner.kernel().keys) > 1 for runner in ready):
            report.note(self._keys_reached(ready))
        if not ready or self.sweep.hung:
            return
        if settings.examples:
            self.progress(_("building the examples"))
            every = self.built.runners(self.operator, settings.socs, ())
            run_examples(self.built.folder, every, Options(settings.auto_sync), report)
        for chip in dict.fromkeys(runner.chip for runner in ready if settings.unit_tests):
            self.progress(_("building the unit tests"))
            run_unit_tests(self.built, op.op, chip, Options(settings.auto_sync), report)

    def _wanted(self, runners: list[OpDefRunner]) -> list[OpDefRunner]:
        """Where the user's cases name dtypes, the columns that have them."""
        task, op = self.task, self.operator.name
        if not task.only or all(case.is_learned for case in task.given):
            return runners
        fitting = [task.fitting(runner) for runner in runners]
        lacking = [case for case in task.given if not any(case is one for own in fitting for one in own)]
        for case in () if self.settings.dtypes and any(fitting) else lacking:
            dtypes = {str(name): tensor.dtype for name, tensor in case.tensors.items() if tensor.dtype}
            self.sweep.add(CaseResult(op, "", dtypes, {}, {}, "", (), origin=case.where, left_out="no-column"))
            listing = ", ".join(f"{name} {DTYPES[dtype].short}" for name, dtype in dtypes.items())
            self.report.add([finding("no-column", op, listing, case.where)])
        return [runner for runner, own in zip(runners, fitting, strict=True) if own]

    def _keys_reached(self, ready: list[OpDefRunner]) -> str:
        op = self.operator.name
        keys = {(runner.chip.soc.name, key) for runner in ready for key in runner.kernel().keys}
        if missed := sorted({key for _, key in keys - {(case.soc, case.tiling_key) for case in self.report.cases}}):
            return _("No case reached these tiling keys of {0}: {1}.", op, ", ".join(map(str, missed[:20])))
        return _("Every tiling key of {0} was reached: {1}.", op, ", ".join(map(str, sorted({key for _, key in keys}))))

    def _notes(self, runners: list[OpDefRunner]) -> Iterator[str]:
        op = self.operator.definition
        for soc in dict.fromkeys(runner.chip.soc.name for runner in runners if runner.chip.soc.name not in op.configs):
            yield _("{0} does not name {1} in AddConfig; it was run as if it did.", op.op, soc)
        if not all(is_modelled(c) for config in op.configs.values() for c in config.combinations):
            yield _("The columns of {0} with sub-byte or 8-bit float dtypes were not run.", op.op)
        spec = self.operator.spec
        if (
            self.task.reference is None
            and spec.formula is not None
            and not all(has_formula(spec, r.column) for r in runners)
        ):
            yield _("The values of {0} were not checked in columns whose dtypes formulas do not have.", op.op)

    def _build(self, runner: OpDefRunner) -> bool:
        try:
            self.report.add(runner.kernel().findings)
        except Faulty as fault:
            self.report.add(fault.findings)
            return False
        return True
