"""`opgen test --ut`."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from opgen.cpu.examples import run_program
from opgen.cpu.findings import Faulty
from opgen.cpu.request import Options
from opgen.cpu.unit_tests import build_unit_test, unit_tests_of
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.targets.socs import Chip
from opgen.verify.runners.built import BuiltFolder


def run_unit_tests(built: BuiltFolder, op: str, chip: Chip, options: Options, report: Report) -> None:
    folder = built.folder
    sources = unit_tests_of(folder, chip.soc)
    if not sources:
        return report.note(_("{0} has no tests/ut/*/test_*.cpp to run.", op))
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(build_unit_test, folder, source, chip.soc) for source in sources]
    count, options = 0, replace(options, starts_together=True)  # a test's own launch has no schedule mode
    for source, build in zip(sources, builds, strict=True):
        name = folder.relative(source)
        try:
            reply = run_program(build.result(), name, built.host_for(chip).library, op, chip, (), options)
        except Faulty as fault:
            report.add(fault.findings)
            continue
        count += reply.get("tests", 0)
        report.cases.append(CaseResult(op, chip.soc.name, {}, {}, {}, name, tuple(reply.findings), ran=True))
        report.add(reply.findings, _("{0} on {1}", name, chip.soc.name))
    report.note(_("{0} unit test(s) ran on the CPU model of {1}.", count, chip.soc.name))
