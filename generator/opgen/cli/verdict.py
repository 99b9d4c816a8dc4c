"""A report on the terminal."""

from __future__ import annotations

import contextlib
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from opgen.base.errors import InputError, OpgenError

if TYPE_CHECKING:
    from opgen.cpu.findings import Finding
    from opgen.report.junit import Outcome
    from opgen.report.verdict import Report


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


def show_error(error: OpgenError) -> None:
    for line in error.problems if isinstance(error, InputError) else [error]:
        typer.echo(f"{typer.style('error:', fg='red', bold=True)} {line}", err=True)


def show_rows(rows: Sequence[Sequence[str]]) -> None:
    from rich.cells import cell_len  # a Chinese character is two cells wide

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        typer.echo("  ".join(cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True)).rstrip())


def show_finding(found: Finding, root: Path) -> None:
    place = f"{found.file}:{found.line}: " if found.line else f"{found.file}: " if found.file else ""
    label = typer.style(f"{found.severity} [{found.code}]", fg="red" if found.is_error else "yellow", bold=True)
    typer.echo(f"{place}{label}")
    if found.line and (root / found.file).is_file():
        lines = (root / found.file).read_text(encoding="utf-8", errors="replace").split("\n")
        typer.echo(f"  {found.line:>4} | {''.join(lines[found.line - 1 : found.line]).strip()[:160]}")
    wrapped = textwrap.fill(found.message, 118, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    typer.echo(f"{wrapped}\n" if found.message.isascii() else f"  {found.message}\n")


def show_findings(report: Report) -> None:
    for found in sorted(report.findings, key=lambda found: not found.is_error):
        show_finding(found, report.root)
    for note in report.notes:
        typer.echo(f"note: {note}")


def show_verdict(report: Report, lang: str = "en") -> None:
    from opgen.i18n.language import translate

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
            if errors or any(not case.skipped for case in ran) or report.has_doubts
            else "the host refused every case; give --shape and --attr values that it accepts"
        )
        text, colour = f"NOT JUDGED: {why}.", "yellow"
    typer.secho(translate(text, lang), fg=colour, bold=True)


_ANSWERS = {0: ("yes", "green"), 1: ("no", "red"), 2: ("bad input", "yellow"), 3: ("not judged", "yellow")}


def show_report(report: Report, lang: str) -> None:
    from opgen.i18n.language import translate
    from opgen.report.junit import verdicts
    from opgen.report.verdict import ExamReport

    show_findings(report)
    if not (isinstance(report, ExamReport) and report.every_shape):
        return show_verdict(report, lang)
    shown = {(found.rule, found.file, found.line) for found in report.findings}
    further = [found for found in report.every_shape.findings if (found.rule, found.file, found.line) not in shown]
    if further:
        typer.secho(f"\n{translate('At other shapes and values:', lang)}\n", bold=True)
    show_findings(replace(report.every_shape, findings=further))
    for question, outcome in verdicts(report).items():
        answer, colour = _ANSWERS[outcome.exit_code]
        typer.secho(translate(f"On the CPU model, it {question}: {answer}.", lang), fg=colour, bold=True)


def show_table(outcomes: Mapping[str, Outcome], lang: str) -> None:
    from opgen.i18n.language import translate
    from opgen.report.junit import reasons, verdicts

    questions = max((list(verdicts(outcome)) for outcome in outcomes.values()), key=len)
    rows = [[translate(heading, lang) for heading in ("folder", *questions, "first reason")]]
    for name, outcome in outcomes.items():
        own = [*verdicts(outcome).values()] * (len(questions) // len(verdicts(outcome)))
        reason = next((reasons(one)[0] for one in own if one.exit_code), "").replace("\n", " ")
        answers = (translate(_ANSWERS[one.exit_code][0], lang) for one in own)
        rows.append([name, *answers, reason[:100] + "..." * (len(reason) > 100)])
    show_rows(rows)
    passed = sum(outcome.exit_code == 0 for outcome in outcomes.values())
    typer.secho(translate(f"{passed} of {len(outcomes)} pass on the CPU model.", lang), bold=True)
