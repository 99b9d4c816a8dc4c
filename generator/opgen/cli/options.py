"""Options that several commands share, with their completions."""

from __future__ import annotations

import math
import re
from pathlib import Path
from typing import Annotated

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


def parse_shape(text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    words = [word for word in re.split(r"[,，xX×*\s]+", text.strip(" ()[]（）")) if word]
    if len(words) > 8 or not all(re.fullmatch(r"[0-9]{1,18}", word) for word in words):
        raise InputError.at("--shape", _("'{0}' is not a shape. Write up to 8 sizes, as in 8,2048.", text))
    return tuple(map(int, words))


def parse_range(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        low, high = map(float, re.split("[,，]", text.strip(" ()[]")))
    except ValueError:
        low = high = math.nan
    if not -1e300 < low <= high < 1e300:
        raise InputError.at(
            "--range", _("'{0}' is not a range. Write the least and the greatest value, as in -3,3.", text)
        )
    return low, high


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
Span = Annotated[str | None, typer.Option("--range", metavar="LO,HI", help="Only values in this range.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="For the input values.")]
Language = Annotated[str | None, typer.Option("--lang", help="en or zh. Default: zh for a Chinese folder or locale.")]
Blanks = Annotated[list[str] | None, typer.Option("--blank", help="Only these blanks, such as compute,tiling.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be written, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files in a folder that is not empty, keeping copies.")]
NoAutoSync = Annotated[bool, typer.Option("--no-auto-sync", help="Do not assume the compiler's automatic barriers.")]
Tiling = Annotated[str | None, typer.Option("--tiling", help="macro (the default) or struct.")]
Templates = Annotated[Path | None, typer.Option("--templates", help="Your own templates, which run as trusted code.")]
