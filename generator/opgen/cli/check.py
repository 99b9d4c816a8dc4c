from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from opgen.cli import options, verdict
from opgen.errors import CannotJudge


def command(
    directory: options.Directory = Path(),
    cann: Annotated[
        Path | None, typer.Option("--cann", envvar="ASCEND_HOME_PATH", help="An installed CANN toolkit.")
    ] = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
) -> None:
    """Compile an operator against a toolkit's real headers, for each SoC and dtype column. Nothing is linked."""
    from opgen.spec.flags import split_list
    from opgen.verify.check import check

    if cann is None:
        raise CannotJudge("no CANN toolkit given. Use --cann PATH or set ASCEND_HOME_PATH; `opgen test` needs neither.")
    with verdict.progress() as show:
        report, results = check(directory, cann, split_list(socs), split_list(dtypes), show)
    for name, passed in results:
        typer.echo(f"{'ok    ' if passed else 'failed'} {name}")
    verdict.show_findings(report)
    if report.has_faults:
        typer.secho("FAIL: see above.", fg="red", bold=True)
        raise typer.Exit(1)
    if any(found.is_error for found in report.findings) or not any(" for " in name for name, _ in results):
        raise CannotJudge("the kernel could not be checked.")
    typer.secho(f"PASS: {len(results)} syntax check(s) against the headers of {cann}.", fg="green", bold=True)
