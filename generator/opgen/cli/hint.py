from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import options, speech, verdict
from opgen.cli.speech import say
from opgen.i18n import _

if TYPE_CHECKING:
    from opgen.exercise.blanks import Blank
    from opgen.workflow.hinting import Work


def command(
    directory: options.Directory = Path(),
    solution: Annotated[bool, typer.Option("--solution", help="Show the answer beside your text.")] = False,
    names: options.Blanks = None,
    language: options.Language = None,
) -> None:
    """Give the next step: for the first blank of an exercise, or else for the first finding."""
    from opgen.exercise.blanks import blanks, blanks_named
    from opgen.spec.flags import split_list
    from opgen.workflow.hinting import Work

    work = Work(directory, speech.choose(language, directory))
    chosen = blanks_named(split_list(names)) if names else [blank.name for blank, _file, _line in work.open[:1]]
    if solution:
        return _show_solutions(work, list(chosen))
    for blank, file, line in work.open[:1] if not names else ():
        typer.secho(f"{file}:{line}: {say(blank.title)}", bold=True)
    for name in chosen:
        _show_steps(work, blanks()[name])
    if not chosen:
        _show_first_finding(directory, work)


def _show_steps(work: Work, blank: Blank) -> None:
    blank = blank.worded_for(work.texts.values())
    typer.echo(say(blank.prompt))
    calls = work.calls_in_answer() if blank.name == "compute" else []
    for number, step in enumerate([*blank.steps, *[_("One answer uses {0}.", ", ".join(calls))] * bool(calls)], 1):
        typer.echo(f"  {number}. {say(step)}")


def _show_first_finding(directory: Path, work: Work) -> None:
    from opgen.exercise.blanks import blanks
    from opgen.report.verdict import is_fault
    from opgen.report.wording import worded
    from opgen.verify.judge import judge
    from opgen.verify.settings import Settings

    with verdict.progress() as show:
        report = worded(judge(directory, Settings(), show), work.lang)
    if report.exit_code == 3 or not report.findings:  # no blank is to blame for what could not be judged
        verdict.show_report(report)
        if report.ok and any(case.values_checked for case in report.cases):
            typer.echo(say("Nothing is left to fix. `opgen list --exercises` has the next one."))
        return
    first = min(report.findings, key=lambda found: (not is_fault(found), not found.is_error))
    verdict.show_finding(first, report.root)
    usual = {"wrong-result": "compute", "unwritten-output": "tiling", "host-error": "tiling"}.get(first.code, "")
    if blank := work.blank_at(first.file, first.line) or blanks().get(usual):
        typer.secho(say("Look at {0}.", say(blank.title)), bold=True)
        _show_steps(work, blank)


def _show_solutions(work: Work, chosen: list[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    differing = [one for one in work.solutions() if one.blank.name in chosen or not chosen]
    console = Console(width=shutil.get_terminal_size((200, 24)).columns)
    for one in differing:
        table = Table(title=Text(f"{say(one.blank.title)}, {one.file}"), title_justify="left")
        for heading in (_("Yours"), _("An answer")):
            table.add_column(say(heading), overflow="fold")
        table.add_row(Text(one.yours), Text(one.answer))
        console.print(table)
    if not differing:
        typer.echo(say("Your code is the same as the answer."))
