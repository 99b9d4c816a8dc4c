"""`opgen test`: every operator of a folder, on each of its SoCs and dtype columns."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from opgen.cpu.examples import build_example, examples_of
from opgen.cpu.findings import Faulty, finding
from opgen.cpu.folder import Folder
from opgen.cpu.kernel import qualifier_checker
from opgen.cpu.request import Options
from opgen.cpu.toolchain import JOBS, compiler
from opgen.errors import InputError
from opgen.naming import pascal_case, snake_case
from opgen.spec.samples import Shape
from opgen.targets.socs import SOCS
from opgen.verify.bench import Bench
from opgen.verify.cases import Case
from opgen.verify.data import Range
from opgen.verify.examples import run_examples
from opgen.verify.reduction_cases import cases_for
from opgen.verify.report import CaseResult, Report
from opgen.verify.session import Session
from opgen.verify.subject import (
    Subject,
    definition_findings,
    given_attrs,
    is_modelled,
    make_subject,
    prevents_a_run,
    specs_by_op,
)
from opgen.verify.unit_tests import run_unit_tests

MAX_ELEMENTS = 2**28
SKELETON_MARK = b"Compute is still to be written"
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Settings:
    socs: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    attrs: Sequence[str] = ()
    op: str | None = None
    formula: str | None = None
    broadcast: bool = False
    shape: Shape | None = None
    span: Range | None = None
    seed: int = 0
    auto_sync: bool = True
    harsh: bool = False
    examples: bool = False
    unit_tests: bool = False
    measure: bool = False  # keep each case's errors, for the accuracy table


def judge(path: Path, settings: Settings, progress: Progress = lambda _: None) -> Report:
    if settings.shape is not None and math.prod(max(size, 1) for size in settings.shape) > MAX_ELEMENTS:
        raise InputError.at("--shape", f"the limit is {MAX_ELEMENTS:,} elements.")
    folder = Folder.find(path)
    stored, report = specs_by_op(folder), Report(folder.root)
    progress("building the host code")
    try:
        session = Session(folder)
    except Faulty as fault:
        report.add(fault.findings)
        return report
    if folder.graph_only:
        _judge_graph_only(session, settings, report)
        return report
    for op in session.operators(settings.op) if settings.formula is None else [session.only_operator(settings.op)]:
        faults = list(definition_findings(op, folder, session.host.operators))
        report.add(faults)
        if any(map(prevents_a_run, faults)):
            continue
        subject = make_subject(op, stored.get(op.op), settings.formula, settings.broadcast)
        own = Report(folder.root)
        try:
            _Judge(session, subject, settings, own, progress).run()
        except Faulty as fault:
            own.add(fault.findings)
        _name_the_skeleton(own, folder, op.op)
        report.take(own)
    if any(case.ran for case in report.cases):
        if qualifier_checker() is None:
            report.note("__gm__ and __aicore__ went unchecked; that needs clang++.")
        if compiler().is_clang:
            report.note(
                "Casts between float and unsigned, double arithmetic and library calls went unchecked; that needs g++."
            )
    return report


def _judge_graph_only(session: Session, settings: Settings, report: Report) -> None:
    """There is no kernel, so its unit tests are all that can run."""
    folder = session.folder
    op = pascal_case(next(folder.root.glob("op_graph/*_proto.h")).stem.removesuffix("_proto"))
    run_unit_tests(session, op, SOCS["ascend910b"].chip(), Options(), report)
    for source in examples_of(folder, op, ()) if settings.examples else ():
        try:
            build_example(folder, source, folder.root / "examples")
            report.note(f"{folder.relative(source)} builds. It was not run: GE itself runs a graph-only operator.")
        except Faulty as fault:
            report.add(fault.findings)


def _name_the_skeleton(report: Report, folder: Folder, op: str) -> None:
    """An operator whose Compute holds only its TODO has that one fault."""
    for path in (folder.root / "op_kernel" / f"{snake_case(op)}{suffix}" for suffix in (".cpp", ".h") if report.cases):
        text = path.read_bytes() if path.is_file() else b""
        before, mark, after = text.partition(SKELETON_MARK)
        body = re.sub(rb"//.*", b"", after.partition(b"\n")[2].partition(b"\n    }")[0])
        # With the TODO left in, Compute counts as written once it calls anything but its queues.
        if mark and not re.search(rb"(?<![.\w])\w+(<.*>)?\(", body):
            symptoms = ("garbage-in-output", "garbage-scalar", "unwritten-output", "example-fails", "unit-test-fails")
            report.findings = [found for found in report.findings if found.rule not in symptoms]
            report.add([finding("not-written-yet", file=folder.relative(path), line=before.count(b"\n") + 1)])


class _Judge:
    def __init__(
        self, session: Session, subject: Subject, settings: Settings, report: Report, progress: Progress
    ) -> None:
        self.session, self.subject, self.settings, self.report, self.progress = (
            session,
            subject,
            settings,
            report,
            progress,
        )
        self.fixed = given_attrs(subject.spec, settings.attrs)
        self.hung = False

    def run(self) -> None:
        op, report = self.subject.op, self.report
        benches = self.session.benches(self.subject, self.settings.socs, self.settings.dtypes, self.settings.span)
        if not benches:
            report.add([finding("not-modelled", f"the SoCs or dtypes of {op.op}", file=op.file, line=op.line)])
        for text in self._notes(benches):
            report.note(text)
        with ThreadPoolExecutor(JOBS) as pool:
            self.progress(f"building {len(benches)} kernel(s) of {op.op}")
            built = [bench for bench, ok in zip(benches, pool.map(self._build, benches), strict=True) if ok]
            try:
                for bench in built:
                    self._test(bench, pool)
            finally:
                pool.shutdown(cancel_futures=True)
        if self.settings.shape is None and any(len(bench.kernel().keys) > 1 for bench in built):
            keys = {(bench.chip.soc.name, key) for bench in built for key in bench.kernel().keys}
            missed = sorted(
                {key for _, key in keys - {(case.soc, case.tiling_key) for case in report.cases if case.op == op.op}}
            )
            reached = (
                f"Every tiling key of {op.op} was reached: {', '.join(map(str, sorted({key for _, key in keys})))}."
            )
            report.note(
                f"No case reached these tiling keys of {op.op}: {', '.join(map(str, missed[:20]))}."
                if missed
                else reached
            )
        if self.settings.examples and built and not self.hung:
            self.progress("building the examples")
            run_examples(
                self.session.benches(self.subject, self.settings.socs, ()),
                Options(auto_sync=self.settings.auto_sync),
                report,
            )
        for chip in dict.fromkeys(bench.chip for bench in built if self.settings.unit_tests and not self.hung):
            self.progress("building the unit tests")
            run_unit_tests(self.session, op.op, chip, Options(auto_sync=self.settings.auto_sync), report)

    def _notes(self, benches: list[Bench]) -> Iterator[str]:
        op = self.subject.op
        yield from self.subject.notes
        for soc in dict.fromkeys(bench.chip.soc.name for bench in benches if bench.chip.soc.name not in op.configs):
            yield f"{op.op} does not name {soc} in AddConfig; it was run as if it did."
        if not all(is_modelled(c) for config in op.configs.values() for c in config.combinations):
            yield f"The columns of {op.op} with sub-byte or 8-bit float dtypes were not run."
        if self.subject.spec.formula is not None and not all(bench.roots for bench in benches):
            yield f"The values of {op.op} were not checked in columns whose dtypes formulas do not have."

    def _build(self, bench: Bench) -> bool:
        try:
            self.report.add(bench.kernel().findings)
        except Faulty as fault:
            self.report.add(fault.findings)
            return False
        return True

    def _test(self, bench: Bench, pool: ThreadPoolExecutor) -> None:
        spec = bench.spec if bench.roots else bench.spec.model_copy(update={"formula": None})
        cases = cases_for(spec, bench.column, self.fixed, self.settings.seed)
        if self.settings.shape is not None:
            results = self._run_all(bench, pool, [cases.at(self.settings.shape)])
        else:
            probe = pool.submit(self._run, bench, cases.probe(bench.chip.cores), self._options(bench, 0)[0])
            general = [case for case in cases.general() if case.values == "ordinary" or not self.settings.span]
            results = self._run_all(bench, pool, general)
            if large := probe.result():
                tile = int(large.counts.get("largest_copy", 4096)) or 4096
                around = cases.around(tile, min(max(large.blocks, 1), bench.chip.cores))
                results = [*self._run_all(bench, pool, around), *results, large]
        for result in results:
            self.report.cases.append(result)
            self.report.add(result.findings, result)

    def _run_all(self, bench: Bench, pool: ThreadPoolExecutor, cases: Iterable[Case]) -> list[CaseResult]:
        jobs = [
            pool.submit(self._run, bench, case, o)
            for i, case in enumerate(cases)
            for o in self._options(bench, i, case)
        ]
        results = []
        for job in jobs:
            if result := job.result():
                self.progress(f"{result.op}: {result}")
                results.append(result)
        return results

    def _options(self, bench: Bench, index: int, case: Case | None = None) -> list[Options]:
        """Cores run in both orders. Harsher arithmetic changes only values, so it skips the cases about shapes."""
        usual = Options(self.settings.auto_sync, reverse_blocks=index % 2 == 1)
        if not self.settings.harsh or case is None or (case.values == "ordinary" and not 500 < case.size < 2000):
            return [usual]
        modes = (False, True) if bench.chip.soc.saturates else (False,)
        return [
            usual,
            *(
                replace(usual, ulp_error=step, flush_subnormals=True, saturate_float=mode)
                for step in (1, -1)
                for mode in modes
            ),
        ]

    def _run(self, bench: Bench, case: Case, options: Options) -> CaseResult | None:
        if self.hung:  # every further case would wait as long
            return None
        must_accept = self.subject.described or self.settings.shape is not None or bool(bench.roots)
        result = bench.run(case, options, self.settings.seed, must_accept, self.settings.measure)
        self.hung |= any(found.rule == "timeout" for found in result.findings)
        return result
