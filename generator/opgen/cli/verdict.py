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
from opgen.cli.speech import say
from opgen.i18n import _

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
            typer.echo(f"\r\x1b[K{say(text)[: shutil.get_terminal_size().columns - 1]}", err=True, nl=False)
        elif (step := text.partition(", shape")[0]) != last[0]:
            last[0] = step
            typer.echo(f"... {say(text) if step == text else step}", err=True)

    try:
        yield show
    finally:
        if live:
            show("")


def show_error(error: OpgenError) -> None:
    for one in error.problems if isinstance(error, InputError) else (error,):
        typer.echo(f"{typer.style('error:', fg='red', bold=True)} {say(one.text)}", err=True)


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
    typer.echo(wrapped if found.message.isascii() else f"  {found.message}")
    typer.echo(f"  {say('To run this case alone:')} {found.repeat}\n" if found.repeat and found.is_error else "")


def show_findings(report: Report) -> None:
    for found in sorted(report.findings, key=lambda found: not found.is_error):
        show_finding(found, report.root)
    for note in report.notes:
        typer.echo(f"note: {note}")


def show_verdict(report: Report) -> None:
    ran = [case for case in report.cases if case.ran]
    errors = sum(found.is_error for found in report.findings)
    warnings = _(", {0} warning(s)", len(report.findings) - errors) if len(report.findings) > errors else ""
    if report.ok:
        unchecked = "" if any(case.values_checked for case in ran) else _("; values not checked")
        skipped = sum(case.is_skipped and not case.ran for case in report.cases)
        unchecked += _("; {0} skipped", skipped) if skipped else ""
        if lines := [str(one) for one in report.unreached or () if one.in_kernel]:
            unchecked += _("; kernel lines {0} were never run", ", ".join(lines[:6] + ["..."] * (len(lines) > 6)))
        socs = ", ".join(dict.fromkeys(case.soc for case in ran))
        text, colour = (
            _("PASS: {0} case(s) on the CPU model of {1}{2}{3}.", len(ran), socs, warnings, unchecked),
            "green",
        )
    elif report.exit_code == 1:
        failed = sum(not case.ok for case in report.cases)
        where = _("; {0} of {1} case(s) failed", failed, len(report.cases)) if failed else ""
        text, colour = _("FAIL: {0} error(s){1} on the CPU model{2}.", errors, warnings, where), "red"
    else:
        text, colour = _("NOT JUDGED: {0}.", _("see above")), "yellow"
    typer.secho(say(text), fg=colour, bold=True)


_ANSWERS = {0: (_("yes"), "green"), 1: (_("no"), "red"), 2: (_("bad input"), "yellow"), 3: (_("not judged"), "yellow")}


def show_report(report: Report) -> None:
    from opgen.report.junit import verdicts
    from opgen.report.verdict import ExamReport

    show_findings(report)
    if not (isinstance(report, ExamReport) and report.every_shape):
        return show_verdict(report)
    shown = {(found.rule, found.file, found.line) for found in report.findings}
    further = [found for found in report.every_shape.findings if (found.rule, found.file, found.line) not in shown]
    if further:
        typer.secho(f"\n{say('At other shapes and values:')}\n", bold=True)
    show_findings(replace(report.every_shape, findings=further))
    for question, outcome in verdicts(report).items():
        answer, colour = _ANSWERS[outcome.exit_code]
        typer.secho(say("On the CPU model, it {0}: {1}.", question, answer), fg=colour, bold=True)


def show_table(outcomes: Mapping[str, Outcome]) -> None:
    from opgen.report.junit import reasons, verdicts

    questions = max((list(verdicts(outcome)) for outcome in outcomes.values()), key=len)
    rows = [[say(heading) for heading in (_("folder"), *questions, _("first reason"))]]
    for name, outcome in outcomes.items():
        own = [*verdicts(outcome).values()] * (len(questions) // len(verdicts(outcome)))
        reason = say(next((reasons(one)[0] for one in own if one.exit_code), "")).replace("\n", " ")
        answers = (say(_ANSWERS[one.exit_code][0]) for one in own)
        rows.append([name, *answers, reason[:100] + "..." * (len(reason) > 100)])
    show_rows(rows)
    passed = sum(outcome.exit_code == 0 for outcome in outcomes.values())
    typer.secho(say(_("{0} of {1} pass on the CPU model.", passed, len(outcomes))), bold=True)
