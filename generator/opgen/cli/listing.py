from __future__ import annotations

import json
import textwrap
from dataclasses import asdict, replace
from typing import Annotated

import typer

from opgen.cli import options, speech
from opgen.cli.speech import say


def _show_exercises(lang: str, as_json: bool) -> None:
    from opgen.exercise.path import exercises

    flag = " --lang zh" if lang == "zh" else ""  # the folder then keeps it
    path = [replace(one, about=say(one.about), new=one.new + flag) for one in exercises()]
    if as_json:
        return typer.echo(json.dumps({"exercises": [*map(asdict, path)]}, indent=1))
    for one in path:
        typer.secho(f"{say('Level {0}', one.level)}  {one.name}: {one.about}", bold=True)
        typer.echo(f"  {one.new}\n  {one.test}")


def command(
    functions: Annotated[bool, typer.Option("--functions", help="Show what formulas may use instead.")] = False,
    exercises: Annotated[bool, typer.Option("--exercises", help="Show a graded path of exercises instead.")] = False,
    language_of_text: options.Language = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the catalogue of operators, and the SoCs."""
    from opgen import catalogue
    from opgen.formula import calls, language
    from opgen.targets.dtypes import DTYPES
    from opgen.targets.socs import SOCS

    lang = speech.choose(language_of_text)
    if exercises:
        return _show_exercises(lang, as_json)
    operators = [
        {"name": e.name, "formula": e.one_line, "description": e.description,
         "dtypes": [DTYPES[name].short for name in e.dtypes], "attrs": list(e.attrs), "aliases": list(e.aliases)}
        for e in catalogue.entries().values()
    ]  # fmt: skip
    socs = [
        {
            "name": s.name,
            "product": s.product_en,
            "cores": s.chip().cores,
            "ub_bytes": s.ub_safe,
            "chips": list(s.chips),
        }
        for s in SOCS.values()
    ]
    words = {
        "operators": [*language.SYMBOLS.values(), "~", "not", "a if c else b", "is None"],
        "functions": sorted({*language.FUNCTIONS, *calls.defined_names()}),
        "reductions": list(language.REDUCTIONS),
        "constants": list(language.CONSTANTS),
    }
    if as_json:
        typer.echo(json.dumps(words if functions else {"operators": operators, "socs": socs}, indent=1))
    elif functions:
        for kind, names in words.items():
            typer.echo(textwrap.fill(", ".join(names), 118, initial_indent=f"{kind:<12}", subsequent_indent=" " * 12))
    else:
        typer.echo(say("{0} operators", len(operators)))
        for row in operators:
            typer.echo(f"  {row['name']:<22} {textwrap.shorten(str(row['formula']), 94, placeholder=' ...')}")
        typer.echo("\nSoCs")
        for soc in socs:
            typer.echo(
                say(
                    "  {0:<14} {1:>2} core(s), {2} bytes of UB, {3}",
                    soc["name"],
                    soc["cores"],
                    soc["ub_bytes"],
                    soc["product"],
                )
            )
