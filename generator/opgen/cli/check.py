from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from opgen.base.errors import CannotJudge
from opgen.cli import options, verdict


def command(
    directory: options.Directory = Path(),
    cann: Annotated[
        Path | None, typer.Option("--cann", envvar="ASCEND_HOME_PATH", help="An installed CANN toolkit.")
    ] = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    language: options.Language = None,
) -> None:
    """Run the review gates of ops-math and ops-nn on such a folder; with a toolkit, compile against its headers."""
    from opgen.report.wording import worded
    from opgen.review.check import check
    from opgen.spec.flags import split_list

    lang = options.language(language, directory)
    with verdict.progress() as show:
        checked = check(directory, cann, split_list(socs), split_list(dtypes), show)
    for name, passed in (checked.gates | checked.compiled).items():
        typer.echo(f"{'ok    ' if passed else 'failed'} {name}")
    verdict.show_findings(worded(checked.report, lang))
    if checked.report.has_faults:
        typer.secho("FAIL: see above.", fg="red", bold=True)
        raise typer.Exit(1)
    if any(found.is_error for found in checked.report.findings) or checked.kernel_unchecked:
        raise CannotJudge("the kernel could not be checked.")
    done = [f"{len(checked.gates)} review gate(s)"] * bool(checked.gates)
    done += [f"{len(checked.compiled)} syntax check(s) against the headers of {cann}"] * bool(checked.compiled)
    typer.secho(f"PASS: {', and '.join(done)}.", fg="green", bold=True)
