from __future__ import annotations

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.cli import options
from opgen.errors import InputError

if TYPE_CHECKING:
    from opgen.render.create import Created
    from opgen.spec.model import Spec


def command(
    name: Annotated[
        str | None,
        typer.Argument(help="A catalogue operator, or your own name.", autocompletion=options.catalogue_names),
    ] = None,
    spec_file: Annotated[Path | None, typer.Option("--spec", help="A spec, or an msopgen JSON or .xlsx file.")] = None,
    dtypes: options.DTypes = None,
    socs: options.Socs = None,
    formula: options.Formula = None,
    inputs: Annotated[list[str] | None, typer.Option("--inputs", help="The inputs, in order.")] = None,
    attrs: Annotated[
        list[str] | None, typer.Option("--attr", metavar="NAME:TYPE=DEFAULT", help="Declare an attribute.")
    ] = None,
    broadcast: options.Broadcast = False,
    layout: Annotated[str, typer.Option("--layout", help="The folder's layout: project.")] = "project",
    tiling: options.Tiling = None,
    templates: options.Templates = None,
    op: Annotated[str | None, typer.Option("--op", "-op", help="One operator of a file that has several.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="The operator's folder. Default: its op type.")
    ] = None,
    dry_run: options.DryRun = False,
    force: options.Force = False,
) -> None:
    """Write an operator: tiling, host, kernel, examples and build files. The defaults are fp16,fp32 on ascend910b."""
    from opgen import catalogue
    from opgen.importing import import_spec
    from opgen.project import write_project
    from opgen.render.layouts import Style
    from opgen.spec.flags import Request, spec_from_flags

    if (name is None) == (spec_file is None):
        raise InputError.at("", "give either a name or --spec FILE, as in `opgen new sinh`.")
    if layout != "project":
        raise InputError.at("--layout", f"there is no layout '{layout}'. This version has only project.")
    request = Request(name or "", dtypes or (), socs or (), formula, inputs or (), attrs or (), broadcast, tiling)
    spec, notes = (
        (spec_from_flags(request), []) if spec_file is None else import_spec(spec_file, request, op, chooser())
    )
    created = write_project(output or Path(spec.op), spec, Style(templates=templates), force, dry_run)
    if name and spec.formula is None and (near := catalogue.similar(name)):
        notes.append(f"The catalogue has no '{name}'. For {near.name}, add --formula {shlex.quote(near.one_line)}")
    describe(spec, notes)
    announce(created, dry_run)


def chooser() -> Callable[[list[str]], str] | None:
    """A way to ask which operator of several is meant, if there is someone to ask."""
    return (lambda names: str(typer.prompt(f"Which operator ({', '.join(names)})"))) if sys.stdin.isatty() else None


def describe(spec: Spec, notes: list[str]) -> None:
    from opgen.spec.signature import Signature

    for note in notes:
        typer.echo(f"note: {note}")
    lines = (spec.formula or "none, so this is a skeleton with Compute left to you").strip().splitlines()
    typer.echo(f"Formula: {'; '.join(lines)}\naclnn:   {Signature(spec).aclnn_declaration}")


def announce(created: Created, dry_run: bool) -> None:
    typer.echo(f"\n{'Would write' if dry_run else 'Wrote'} {created.root}/")
    for path in created.files:
        typer.echo(f"  {path}{'  (replaced)' if path in created.replaced else ''}")
    if created.backup:
        typer.echo(f"The replaced files are kept in {created.root / created.backup}/")
    if not dry_run:
        typer.echo(f"\nNext: opgen test {shlex.quote(str(created.root))}")
