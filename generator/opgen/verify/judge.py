"""`opgen test`, for a folder or for single files."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from opgen.cpu.coverage import counting_flags
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import build_host
from opgen.cpu.kernel import qualifier_checker
from opgen.cpu.single_file import locate
from opgen.cpu.toolchain import compiler
from opgen.exercise.blanks import open_blanks
from opgen.i18n import Text, _
from opgen.report.verdict import Report
from opgen.verify.settings import Settings

if TYPE_CHECKING:
    from opgen.verify.sweep import Progress


def judge(path: Path, settings: Settings, progress: Progress = lambda _: None) -> Report:
    root, sources = locate(path)
    report = Report(root)
    report.add(blank := first_blank(report.root, sources))
    for source in sources:
        report.take(_judge_file(path / source.name if path.is_dir() else path, source, settings, progress, bool(blank)))
    if not sources:
        folder = Folder(root, settings.build, settings.debug)
        progress(_("building the host code"))
        with ThreadPoolExecutor() as pool:
            host = pool.submit(build_host, folder)
            # These imports take as long as a cached build does, so they go on beside it.
            from opgen.verify.folder import judge_folder
            from opgen.verify.sweep import Sweep

            judge_folder(folder, host, Sweep(path, settings, report, progress), bool(blank))
    if any(case.ran for case in report.cases):
        if qualifier_checker() is None:
            report.note(_("__gm__ and __aicore__ went unchecked; that needs clang++."))
        if not counting_flags():
            report.note(_("Which lines ran went unmeasured; that needs g++ and its gcov."))
        if compiler().is_clang:
            report.note(
                _(
                    "Casts between float and unsigned, double arithmetic and library calls "
                    "went unchecked; that needs g++."
                )
            )
    return report


def _judge_file(path: Path, source: Path, settings: Settings, progress: Progress, only_build: bool) -> Report:
    from opgen.verify.operator.skeleton import name_skeleton_file
    from opgen.verify.programs.single_file import SingleFile
    from opgen.verify.sweep import Sweep

    report = Report(source.parent.absolute())
    SingleFile(source, settings, report).judge(Sweep(path, settings, report, progress), only_build)
    name_skeleton_file(report, source)
    return report


def first_blank(root: Path, sources: list[Path]) -> list[Finding]:
    """An exercise with blanks left is built, but not run."""
    found = open_blanks(root, sources)
    return [
        finding("open-blank", Text(b.title), len(found), Text(b.prompt), file=file, line=line)
        for b, file, line in found[:1]
    ]
