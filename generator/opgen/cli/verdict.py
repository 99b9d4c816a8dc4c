"""A report on the terminal."""

from __future__ import annotations

import contextlib
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from opgen.cpu.findings import Finding
    from opgen.verify.report import Report


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """On a terminal, one line that keeps changing. Elsewhere, a line for each step but none for each case."""
    live, last = sys.stderr.isatty(), [""]

    def show(text: str) -> None:
        if live:
            typer.echo(f"\r\x1b[K{text[: shutil.get_terminal_size().columns - 1]}", err=True, nl=False)
        elif (step := text.partition(", shape")[0]) != last[0]:
            last[0] = step
            typer.echo(f"... {step}", err=True)

    try:
        yield show
    finally:
        if live:
            show("")


def show_finding(found: Finding, root: Path) -> None:
    place = f"{found.file}:{found.line}: " if found.line else f"{found.file}: " if found.file else ""
    label = typer.style(f"{found.severity} [{found.code}]", fg="red" if found.is_error else "yellow", bold=True)
    typer.echo(f"{place}{label}")
    if found.line and (root / found.file).is_file():
        lines = (root / found.file).read_text(encoding="utf-8", errors="replace").split("\n")
        typer.echo(f"  {found.line:>4} | {''.join(lines[found.line - 1 : found.line]).strip()[:160]}")
    typer.echo(
        textwrap.fill(found.message, 118, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False) + "\n"
    )


def show_findings(report: Report) -> None:
    for found in sorted(report.findings, key=lambda found: not found.is_error):
        show_finding(found, report.root)
    for note in report.notes:
        typer.echo(f"note: {note}")


def show_verdict(report: Report) -> None:
    ran = [case for case in report.cases if case.ran]
    errors = sum(found.is_error for found in report.findings)
    warnings = f", {len(report.findings) - errors} warning(s)" if len(report.findings) > errors else ""
    if report.ok:
        unchecked = "" if any(case.values_checked for case in ran) else "; values not checked"
        socs = ", ".join(dict.fromkeys(case.soc for case in ran))
        text, colour = f"PASS: {len(ran)} case(s) on the CPU model of {socs}{warnings}{unchecked}.", "green"
    elif report.exit_code == 1:
        failed = sum(not case.ok for case in report.cases)
        where = f"; {failed} of {len(report.cases)} case(s) failed" if failed else ""
        text, colour = f"FAIL: {errors} error(s){warnings} on the CPU model{where}.", "red"
    else:
        why = (
            "see above"
            if ran or errors
            else "the host refused every case; give --shape and --attr values that it accepts"
        )
        text, colour = f"NOT JUDGED: {why}.", "yellow"
    typer.secho(text, fg=colour, bold=True)
