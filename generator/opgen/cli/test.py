from __future__ import annotations

import json
import math
import re
from pathlib import Path
from typing import Annotated

import typer

from opgen.cli import options, verdict
from opgen.errors import InputError


def parse_shape(text: str) -> tuple[int, ...]:
    words = [word for word in re.split(r"[,，xX×*\s]+", text.strip(" ()[]（）")) if word]
    if len(words) > 8 or not all(re.fullmatch(r"[0-9]{1,18}", word) for word in words):
        raise InputError.at("--shape", f"'{text}' is not a shape. Write up to 8 sizes, as in 8,2048.")
    return tuple(map(int, words))


def parse_range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, re.split("[,，]", text.strip(" ()[]")))
    except ValueError:
        low = high = math.nan
    if not -1e300 < low <= high < 1e300:
        raise InputError.at("--range", f"'{text}' is not a range. Write the least and the greatest value, as in -3,3.")
    return low, high


def command(
    directory: options.Directory = Path(),
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    attrs: options.AttrValues = None,
    op: options.Operator = None,
    formula: options.Formula = None,
    broadcast: options.Broadcast = False,
    shape: Annotated[str | None, typer.Option("--shape", help="Only this shape, such as 8,2048.")] = None,
    span: Annotated[str | None, typer.Option("--range", metavar="LO,HI", help="Only values in this range.")] = None,
    seed: Annotated[int, typer.Option("--seed", min=0, help="For the input values.")] = 0,
    no_auto_sync: options.NoAutoSync = False,
    harsh: Annotated[
        bool, typer.Option("--harsh", help="Also run with the worst arithmetic that a chip may have.")
    ] = False,
    examples: Annotated[
        bool, typer.Option("--examples", help="Also build and run the aclnn and GeIR examples.")
    ] = False,
    unit_tests: Annotated[bool, typer.Option("--ut", help="Also build and run the tests under tests/ut.")] = False,
    table: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write the accuracy table, in Markdown.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Build any operator folder on the CPU model, run it and judge it. Its C++ runs with your rights."""
    from opgen.spec.flags import split_list
    from opgen.verify.accuracy_table import accuracy_table
    from opgen.verify.judge import Settings, judge

    settings = Settings(
        split_list(socs), split_list(dtypes), attrs or (), op, formula, broadcast,
        None if shape is None else parse_shape(shape), None if span is None else parse_range(span),
        seed, not no_auto_sync, harsh, examples, unit_tests, table is not None,
    )  # fmt: skip
    options.check_writable(table)
    with verdict.progress() as show:
        report = judge(directory, settings, show)
    if table:
        table.write_text(accuracy_table(report), encoding="utf-8")
    if as_json:
        typer.echo(json.dumps(report.as_json(), indent=1))
    else:
        verdict.show_findings(report)
        verdict.show_verdict(report)
    raise typer.Exit(report.exit_code)
