"""`opgen check`: the review gates, and host, kernel and examples against an installed toolkit's real headers."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opgen.base.errors import CannotJudge
from opgen.cpu.definition import Combination, Definition
from opgen.cpu.examples import examples_of
from opgen.cpu.findings import Faulty, Finding
from opgen.cpu.folder import Folder
from opgen.cpu.kernel import KernelSource, kernel_source, scan_keys, stage
from opgen.cpu.toolchain import JOBS
from opgen.i18n import _
from opgen.report.verdict import Report
from opgen.review.gates import Review, is_reviewed
from opgen.review.toolkit import Toolkit
from opgen.targets.dtypes import BY_CODE, shorts
from opgen.verify.operator.faults import definition_findings
from opgen.verify.operator.flags import choose_chips, choose_combinations
from opgen.verify.operator.meaning import (
    declared_spec,
)
from opgen.verify.programs.examples import aclnn_header
from opgen.verify.runners.built import BuiltFolder


@dataclass(frozen=True)
class Job:
    name: str
    work: Callable[[], list[Finding]]
    is_kernel: bool = False


@dataclass
class Checked:
    """Each gate and each thing that was compiled, with whether it passed."""

    report: Report
    gates: dict[str, bool] = field(default_factory=dict)
    warned: set[str] = field(default_factory=set)  # the gates that passed with warnings
    compiled: dict[str, bool] = field(default_factory=dict)
    kernel_unchecked: bool = False


def _check_kernel(toolkit: Toolkit, source: KernelSource, op: Definition, combination: Combination) -> list[Finding]:
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        stage(source, Path(name))
        keys = scan_keys(source, Path(name), combination, len(op.inputs))
    return toolkit.check_kernel(source, list(dict.fromkeys(keys.values())))


def _jobs(
    built: BuiltFolder, toolkit: Toolkit, socs: Sequence[str], dtypes: Sequence[str], report: Report
) -> Iterator[Job]:
    folder, operators = built.folder, built.host.operators
    for example in examples_of(folder, "", ()) if folder.graph_only else ():
        yield Job(folder.relative(example), partial(toolkit.check_example, folder, example, folder.root))
    for op in operators:
        report.add(definition_findings(op, folder, operators))
        for chip in choose_chips(op, socs) if op.configs else ():
            if not toolkit.has_soc(chip.soc):
                report.note(
                    _("This toolkit has no headers for {0}, so the kernel was not checked for it.", chip.soc.name)
                )
                continue
            for combination in choose_combinations(op, chip, dtypes):
                source = kernel_source(folder, built.host, op, chip.soc, combination)
                column = shorts(BY_CODE[code].name for code in combination.dtypes)
                work = partial(_check_kernel, toolkit, source, op, combination)
                yield Job(_("{0} for {1}, {2}", source.file, chip.soc.name, column), work, is_kernel=True)
        header = aclnn_header(declared_spec(op), on_model=False)
        for example in examples_of(folder, op.op, [other.op for other in operators if other is not op]):
            yield Job(folder.relative(example), partial(toolkit.check_example, folder, example, header))


def _compile(
    checked: Checked,
    folder: Folder,
    toolkit: Toolkit,
    socs: Sequence[str],
    dtypes: Sequence[str],
    progress: Callable[[str], None],
) -> None:
    jobs = [Job(folder.relative(path), partial(toolkit.check_host, folder, path)) for path in folder.host_sources()]
    unreadable: Sequence[Finding] = ()
    try:  # the SoCs and columns come from running the OpDef
        jobs += _jobs(BuiltFolder(folder), toolkit, socs, dtypes, checked.report)
    except Faulty as fault:
        unreadable = fault.findings
    with ThreadPoolExecutor(JOBS) as pool:
        for job, running in [(job, pool.submit(job.work)) for job in jobs]:
            progress(job.name)
            try:
                found = running.result()
            except Faulty as fault:
                found = list(fault.findings)
            checked.report.add(found, job.name if job.is_kernel else "")
            checked.compiled[job.name] = not found
    checked.report.add(unreadable)
    checked.kernel_unchecked = not (folder.graph_only or any(job.is_kernel for job in jobs))


def check(
    path: Path, cann: Path | None, socs: Sequence[str], dtypes: Sequence[str], progress: Callable[[str], None]
) -> Checked:
    folder = Folder.find(path)
    checked, toolkit = Checked(Report(folder.root)), Toolkit.find(cann) if cann else None
    if is_reviewed(folder):
        for name, gate in Review(folder).gates.items():
            found = list(gate())
            checked.report.findings += found
            checked.gates[name] = not any(one.is_error for one in found)
            checked.warned |= {name} if found else set()
    elif toolkit is None:
        raise CannotJudge(
            _("no CANN toolkit given. Use --cann PATH or set ASCEND_HOME_PATH; `opgen test` needs neither.")
        )
    if toolkit is None:
        checked.report.note(_("Nothing was compiled; --cann PATH does that against a toolkit's headers."))
    elif folder.in_repository and not folder.graph_only and not toolkit.serves_repositories:
        checked.report.note(
            _("Nothing was compiled: this toolkit has no log/log.h, and the repositories need CANN 8.5.")
        )
    else:
        _compile(checked, folder, toolkit, socs, dtypes, progress)
    return checked
