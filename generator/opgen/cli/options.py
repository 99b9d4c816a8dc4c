"""Options that several commands share, with their completions."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from opgen.base.errors import InputError
from opgen.cli.speech import say
from opgen.i18n import _


def _socs() -> list[str]:
    from opgen.targets.socs import SOCS

    return list(SOCS)


def _dtypes() -> list[str]:
    from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES

    return [DTYPES[name].short for name in FORMULA_DTYPES]


def catalogue_names() -> list[str]:
    from opgen import catalogue

    return list(catalogue.entries())


def check_writable(path: Path | None) -> None:
    """Before a long run, rather than after it."""
    if path is not None and (path.is_dir() or not path.parent.is_dir()):
        raise InputError.at(path, _("cannot write a file here. Give a file in a folder that exists."))


def check_pack(pack: Path | None) -> None:
    from opgen.render.packs import idle_files

    for problem in idle_files(pack) if pack else ():
        typer.echo(f"{typer.style('warning:', fg='yellow', bold=True)} {say(problem.text)}", err=True)


def asked(
    shapes: list[str] | None,
    ranges: list[str] | None,
    values: list[str] | None,
    defines: list[str] | None,
    includes: list[Path] | None,
) -> dict[str, Any]:
    """The fields of Settings that these flags give."""
    from opgen.cpu.build_flags import BuildFlags
    from opgen.verify.given.flags import asked_by

    return vars(asked_by(shapes or (), ranges or (), values or ())) | {
        "build": BuildFlags.given(defines or (), includes or ())
    }


Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The operator's folder.")]
Socs = Annotated[
    list[str] | None, typer.Option("--soc", help="SoCs or chips, as a list or repeated.", autocompletion=_socs)
]
DTypes = Annotated[
    list[str] | None, typer.Option("--dtype", help="Dtypes, as a list or repeated.", autocompletion=_dtypes)
]
AttrValues = Annotated[list[str] | None, typer.Option("--attr", metavar="NAME=VALUE", help="An attribute's value.")]
Operator = Annotated[str | None, typer.Option("--op", help="The op type, in a folder that has several.")]
Formula = Annotated[str | None, typer.Option("--formula", help='The maths, such as "y = x * sigmoid(x)".')]
Broadcast = Annotated[bool, typer.Option("--broadcast", help="Inputs broadcast by NumPy's rules.")]
Elementwise = Annotated[
    bool, typer.Option("--elementwise", help="Without a formula: a skeleton whose tensors all have one shape.")
]
Shapes = Annotated[
    list[str] | None,
    typer.Option("--shape", metavar="[NAME=]SIZES", help="The inputs' shape, such as 8,2048, or one tensor's."),
]
Ranges = Annotated[
    list[str] | None, typer.Option("--range", metavar="[NAME=]LO,HI", help="The inputs' values, or one input's.")
]
Values = Annotated[
    list[str] | None,
    typer.Option(
        "--values",
        metavar="NAME=1,2,3",
        help="One input's very values. Or bare: small, edges, every, low, peaks or repeats.",
    ),
]
Reference = Annotated[
    str | None, typer.Option("--reference", metavar="FILE.py[:FUNCTION]", help="A function that gives the outputs.")
]
Cases = Annotated[
    Path | None, typer.Option("--cases", metavar="FILE", help="A list of cases: opgen's, cann-bench's or msopst's.")
]
OnlyCase = Annotated[str | None, typer.Option("--case", metavar="N", help="Only this one of the listed cases.")]
Defines = Annotated[list[str] | None, typer.Option("-D", metavar="NAME[=VALUE]", help="A macro for the build.")]
Includes = Annotated[list[Path] | None, typer.Option("-I", metavar="DIR", help="A folder of headers for the build.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="For the input values.")]
Language = Annotated[str | None, typer.Option("--lang", help="en or zh. Default: zh for a Chinese folder or locale.")]
Blanks = Annotated[list[str] | None, typer.Option("--blank", help="Only these blanks, such as compute,tiling.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be written, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files in a folder that is not empty, keeping copies.")]
NoAutoSync = Annotated[bool, typer.Option("--no-auto-sync", help="Do not assume the compiler's automatic barriers.")]
Tiling = Annotated[str | None, typer.Option("--tiling", help="macro (the default) or struct.")]
Templates = Annotated[Path | None, typer.Option("--templates", help="Your own templates, which run as trusted code.")]
