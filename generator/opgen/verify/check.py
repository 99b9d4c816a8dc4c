"""`opgen check`: host, kernel and examples against an installed toolkit's real headers."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from opgen.cpu.definition import Combination, Definition
from opgen.cpu.examples import examples_of
from opgen.cpu.findings import Faulty, Finding
from opgen.cpu.folder import Folder
from opgen.cpu.kernel import KernelSource, kernel_source, scan_keys, stage
from opgen.cpu.toolchain import JOBS
from opgen.cpu.toolkit import Toolkit
from opgen.targets.dtypes import BY_CODE
from opgen.verify.examples import aclnn_header
from opgen.verify.report import Report
from opgen.verify.session import Session
from opgen.verify.subject import choose_chips, choose_combinations, declared_spec, definition_findings

Job = tuple[str, Callable[[], list[Finding]]]


def _check_kernel(toolkit: Toolkit, source: KernelSource, op: Definition, combination: Combination) -> list[Finding]:
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        stage(source, Path(name))
        keys = scan_keys(source, Path(name), combination, len(op.inputs))
    return toolkit.check_kernel(source, list(dict.fromkeys(keys.values())))


def _jobs(
    session: Session, toolkit: Toolkit, socs: Sequence[str], dtypes: Sequence[str], report: Report
) -> Iterator[Job]:
    folder, operators = session.folder, session.host.operators
    for op in operators:
        report.add(definition_findings(op, folder, operators))
        for chip in choose_chips(op, socs) if op.configs else ():
            if not toolkit.has_soc(chip.soc):
                report.note(f"This toolkit has no headers for {chip.soc.name}, so the kernel was not checked for it.")
                continue
            for combination in choose_combinations(op, chip, dtypes):
                source = kernel_source(folder, session.host, op, chip.soc, combination)
                column = "/".join(dict.fromkeys(BY_CODE[code].short for code in combination.dtypes))
                yield (
                    f"{source.file} for {chip.soc.name}, {column}",
                    partial(_check_kernel, toolkit, source, op, combination),
                )
        header = aclnn_header(declared_spec(op), on_model=False)
        for example in examples_of(folder, op.op, [other.op for other in operators if other is not op]):
            yield folder.relative(example), partial(toolkit.check_example, folder, example, header)


def check(
    path: Path, cann: Path, socs: Sequence[str], dtypes: Sequence[str], progress: Callable[[str], None]
) -> tuple[Report, list[tuple[str, bool]]]:
    """The report, and each thing that was compiled with whether it passed."""
    folder, toolkit = Folder.find(path), Toolkit.find(cann)
    report, results = Report(folder.root), list[tuple[str, bool]]()
    jobs: list[Job] = [
        (folder.relative(source), partial(toolkit.check_host, folder, source)) for source in folder.host_sources()
    ]
    unreadable: Sequence[Finding] = ()
    try:
        jobs += _jobs(
            Session(folder), toolkit, socs, dtypes, report
        )  # the SoCs and columns come from running the OpDef
    except Faulty as fault:
        unreadable = fault.findings
    with ThreadPoolExecutor(JOBS) as pool:
        for name, job in [(name, pool.submit(work)) for name, work in jobs]:
            progress(name)
            try:
                found = job.result()
            except Faulty as fault:
                found = list(fault.findings)
            report.add(found, name if " for " in name else "")
            results.append((name, not found))
    report.add(unreadable)
    return report, results
