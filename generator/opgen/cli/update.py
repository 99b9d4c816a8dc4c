from __future__ import annotations

import difflib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import options, speech
from opgen.cli.speech import say
from opgen.i18n import _

if TYPE_CHECKING:
    from opgen.storage.merge import Update


def command(
    directory: options.Directory = Path(),
    templates: options.Templates = None,
    dry_run: options.DryRun = False,
    rewrite: Annotated[
        bool,
        typer.Option("--rewrite", help="Replace edited code that is too old to merge, keeping copies."),
    ] = False,
    language: Annotated[str | None, typer.Option("--lang", help="en or zh, for the messages only.")] = None,
) -> None:
    """Regenerate from the edited opgen.yaml, and keep your edits. Conflicts get markers, and exit status 1."""
    from opgen.workflow.project import update_project

    speech.choose(language, directory)
    options.check_pack(templates)
    update = update_project(directory, templates, dry_run, rewrite=rewrite)
    show(update, directory, templates, dry_run)


def _left_to_do(update: Update, root: Path, templates: Path | None) -> Iterator[str]:
    if update.conflicts:
        yield _("Conflicts in {0} file(s). Choose between the <<<<<<< and >>>>>>> markers.", len(update.conflicts))
    for lost in update.lost:
        yield (
            _(
                "{0}:{1}: your line uses `{2}`, which the generated code no longer has. "
                "Change the line, or declare the name.",
                lost.path,
                lost.line,
                lost.name,
            )
        )
    for op, paths in update.held.items():
        yield _(
            "{0} was not updated: an earlier opgen generated it, and you changed the code of {1}.", op, ", ".join(paths)
        )
    if update.held:
        pack = ["--templates", str(templates)] if templates else []
        line = shlex.join(["opgen", "update", str(root), *pack, "--rewrite"])
        yield _("Kernel and tiling are generated differently now, and old and new code do not fit together.")
        yield _(
            "Keep the operator as it is, or run `{0}` and carry your edits over from the copies that it keeps.", line
        )


def show(update: Update, root: Path, templates: Path | None, dry_run: bool) -> None:
    from opgen.storage.merge import EDITS_FILE

    for path, file in update.changes.items() if dry_run else ():
        old, new = (data.decode(errors="replace") for data in (update.before[path] or b"", file.data if file else b""))
        typer.echo(
            "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm=""))
        )
    for path, outcome in update.outcomes.items():
        typer.echo(f"{path}: {say(outcome)}")
    if update.backup and not dry_run:
        kept = _("Your edited files are kept in {0}, and {1} there shows your edits.", root / update.backup, EDITS_FILE)
        typer.echo(say(kept))
    if dry_run or not update.held:
        done = _("Done.") if update.outcomes else _("Already up to date.")
        typer.echo(say("Nothing was written.") if dry_run else say(done))
    if left := list(_left_to_do(update, root, templates)):
        typer.secho("\n".join(say(line) for line in left), fg="red")
        raise typer.Exit(1)
