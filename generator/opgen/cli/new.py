from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.base.errors import InputError
from opgen.cli import options, speech
from opgen.cli.speech import say
from opgen.cxx.naming import snake_case
from opgen.i18n import _

if TYPE_CHECKING:
    from opgen.spec.model import Spec
    from opgen.storage.create import Created
    from opgen.workflow.order import Placed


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
    elementwise: options.Elementwise = False,
    layout: Annotated[str | None, typer.Option("--layout", help="project (default), asc, ops-math or ops-nn.")] = None,
    into: Annotated[
        Path | None, typer.Option("--into", help="A checkout of ops-math or ops-nn, or an exam or msopgen project.")
    ] = None,
    category: Annotated[str | None, typer.Option("--category", help="Its folder under experimental/.")] = None,
    holder: Annotated[str | None, typer.Option("--copyright", help="The holder in the licence headers.")] = None,
    torch: Annotated[bool, typer.Option("--torch", help="Also write a PyTorch extension and its test.")] = False,
    exercise: Annotated[bool, typer.Option("--exercise", help="Leave the exam's blanks for you to fill.")] = False,
    blanks: options.Blanks = None,
    language: options.Language = None,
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
    from opgen.render.style import Style
    from opgen.spec.flags import Request, split_list
    from opgen.workflow.order import Order, place
    from opgen.workflow.project import fill_package, write_project

    lang = speech.choose(language, *filter(None, [into]))
    if (name is None) == (spec_file is None):
        raise InputError.at("", _("give either a name or --spec FILE, as in `opgen new sinh`."))
    request = Request(
        name or "",
        dtypes or (),
        socs or (),
        formula,
        inputs or (),
        attrs or (),
        broadcast,
        tiling,
        elementwise=elementwise,
    )
    style = Style(templates=templates, torch=torch, lang=lang)
    if exercise or blanks:
        from opgen.exercise.blanks import blanks_named

        style = replace(style, blanks=blanks_named(split_list(blanks)))
    placed = place(Order(request, spec_file, op, layout, into, category, holder, output, force, style), chooser())
    options.check_pack(templates)
    if placed.style.packages:
        created = fill_package(placed.root, placed.spec, placed.style, dry_run)
    else:
        created = write_project(placed.root, placed.spec, placed.style, force, dry_run)
    describe(placed.spec, placed.notes, placed.style.layout != "asc")
    announce(created, dry_run, placed)


def chooser() -> Callable[[list[str]], str] | None:
    """A way to ask which operator of several is meant, if there is someone to ask."""
    return (
        (lambda names: str(typer.prompt(say("Which operator ({0})", ", ".join(names))))) if sys.stdin.isatty() else None
    )


def describe(spec: Spec, notes: list[str], has_aclnn: bool = True) -> None:
    from opgen.spec.package_build import build_notes
    from opgen.spec.signature import Signature

    for note in notes + build_notes(spec) * has_aclnn:
        typer.echo(f"note: {say(note)}")
    if spec.graph_only:
        return typer.echo(say("{0} is graph-only: it has no formula, kernel or aclnn API.", spec.op))
    lines = (spec.formula or say("none, so this is a skeleton with Compute left to you")).strip().splitlines()
    typer.echo(say("Formula: {0}", "; ".join(lines)) + f"\naclnn:   {Signature(spec).aclnn_declaration}" * has_aclnn)


def announce(created: Created, dry_run: bool, placed: Placed | None = None) -> None:
    typer.echo("\n" + say(_("Would write {0}", f"{created.root}/") if dry_run else _("Wrote {0}", f"{created.root}/")))
    for path in created.files:
        typer.echo(f"  {path}{say('  (replaced)') if path in created.replaced else ''}")
    for path in created.removed:
        typer.echo(say("  {0}  (removed: it belongs to what was here before)", path))
    if created.strays and not (placed and placed.style.packages):
        typer.echo("note: " + say("opgen did not write {0}. The build compiles them too.", ", ".join(created.strays)))
    if created.backup:
        typer.echo(
            say(
                "The replaced {0}files are kept in {1}/",
                _("and removed ") if created.removed else "",
                created.root / created.backup,
            )
        )
    folder = shlex.quote(str(created.root))
    if dry_run:
        return
    if placed and placed.style.blanks:
        return typer.echo(say("\nNext: opgen hint {0}", folder))
    if placed is None or placed.style.repository is None:
        return typer.echo(say("\nNext: opgen test {0}", folder))
    typer.echo(say("\nNext: opgen test {0} --examples --ut\n      opgen check {0}", folder))
    typer.echo(say("\nWith CANN installed, from the root of {0}:", placed.style.repository.name))
    for goal, line in _build_commands(placed):
        typer.echo(f"  {line}  # {say(goal)}")


def _build_commands(placed: Placed) -> Iterator[tuple[str, str]]:
    stem, spec = snake_case(placed.spec.op), placed.spec
    assert placed.style.repository
    soc = f"--soc={spec.socs[0].name}"
    yield _("package"), f"bash build.sh --pkg --experimental {soc} --ops={stem} --vendor_name=custom"
    yield _("install"), f"./build_out/cann-ops-{placed.style.repository.package}-custom_linux-*.run"
    if not spec.graph_only:
        yield _("aclnn example"), f"bash build.sh --experimental --run_example {stem} eager cust --vendor_name=custom"
    if spec.graph_only or all(entry.soc.has_session for entry in spec.socs):
        yield _("GeIR example"), f"bash build.sh --experimental --run_example {stem} graph"
    else:
        source = shlex.quote(str((placed.root / f"examples/test_geir_{stem}.cpp").absolute()))
        folders = "-I$ASCEND_HOME_PATH/include{,/graph,/ge,/external} -L$ASCEND_HOME_PATH/lib64"
        libraries = "-lgraph -lgraph_base -lge_compiler -lascendcl"
        yield _("GeIR example; build.sh does not link acl"), f"g++ -std=c++17 {source} {folders} {libraries} && ./a.out"
    yield _("host tests"), f"bash build.sh -u --ophost --experimental {soc} --ops={stem}"
    if not spec.graph_only:
        yield _("kernel tests"), f"bash build.sh -u --opkernel --experimental {soc} --ops={stem}"
    if placed.style.torch and placed.style.layout == "ops-nn":
        yield _("PyTorch wheel"), f"bash build.sh --torch_extension --experimental --ops={stem}"
