from __future__ import annotations

import difflib
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from opgen.cli import options

if TYPE_CHECKING:
    from opgen.storage.merge import Update


def command(
    directory: options.Directory = Path(), templates: options.Templates = None, dry_run: options.DryRun = False
) -> None:
    """Regenerate from the edited opgen.yaml, and keep your edits. Conflicts get markers, and exit status 1."""
    from opgen.workflow.project import update_project

    options.check_pack(templates)
    show(update_project(directory, templates, dry_run), dry_run)


def show(update: Update, dry_run: bool) -> None:
    for path, file in update.changes.items() if dry_run else ():
        old, new = (data.decode(errors="replace") for data in (update.before[path] or b"", file.data if file else b""))
        typer.echo(
            "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm=""))
        )
    for path, outcome in update.outcomes.items():
        typer.echo(f"{path}: {outcome}")
    typer.echo("Nothing was written." if dry_run else "Done." if update.outcomes else "Already up to date.")
    if update.conflicts:
        typer.secho(
            f"Conflicts in {len(update.conflicts)} file(s). Choose between the <<<<<<< and >>>>>>> markers.", fg="red"
        )
        raise typer.Exit(1)
