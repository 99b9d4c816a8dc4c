from __future__ import annotations

import difflib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import options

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
) -> None:
    """Regenerate from the edited opgen.yaml, and keep your edits. Conflicts get markers, and exit status 1."""
    from opgen.workflow.project import update_project

    options.check_pack(templates)
    update = update_project(directory, templates, dry_run, rewrite=rewrite)
    show(update, directory, templates, dry_run, options.language(None, directory))


def _left_to_do(update: Update, root: Path, templates: Path | None) -> Iterator[str]:
    if update.conflicts:
        yield f"Conflicts in {len(update.conflicts)} file(s). Choose between the <<<<<<< and >>>>>>> markers."
    for lost in update.lost:
        yield (
            f"{lost.path}:{lost.line}: your line uses `{lost.name}`, which the generated code no longer has. "
            "Change the line, or declare the name."
        )
    for op, paths in update.held.items():
        yield f"{op} was not updated: an earlier opgen generated it, and you changed the code of {', '.join(paths)}."
    if update.held:
        pack = ["--templates", str(templates)] if templates else []
        line = shlex.join(["opgen", "update", str(root), *pack, "--rewrite"])
        yield "Kernel and tiling are generated differently now, and old and new code do not fit together."
        yield f"Keep the operator as it is, or run `{line}` and carry your edits over from the copies that it keeps."


def show(update: Update, root: Path, templates: Path | None, dry_run: bool, lang: str) -> None:
    from opgen.storage.merge import EDITS_FILE

    for path, file in update.changes.items() if dry_run else ():
        old, new = (data.decode(errors="replace") for data in (update.before[path] or b"", file.data if file else b""))
        typer.echo(
            "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm=""))
        )
    for path, outcome in update.outcomes.items():
        typer.echo(f"{path}: {outcome}")
    if update.backup and not dry_run:
        kept = f"Your edited files are kept in {root / update.backup}, and {EDITS_FILE} there shows your edits."
        typer.echo(options.say(kept, lang))
    if dry_run or not update.held:
        typer.echo("Nothing was written." if dry_run else "Done." if update.outcomes else "Already up to date.")
    if left := list(_left_to_do(update, root, templates)):
        typer.secho("\n".join(options.say(line, lang) for line in left), fg="red")
        raise typer.Exit(1)
