"""Options that several commands share, with their completions."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from opgen.errors import InputError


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
        raise InputError.at(path, "cannot write a file here. Give a file in a folder that exists.")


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
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be written, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files in a folder that is not empty, keeping copies.")]
NoAutoSync = Annotated[bool, typer.Option("--no-auto-sync", help="Do not assume the compiler's automatic barriers.")]
Tiling = Annotated[str | None, typer.Option("--tiling", help="macro (the default) or struct.")]
Templates = Annotated[Path | None, typer.Option("--templates", help="Your own templates, which run as trusted code.")]
