from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from opgen.base.errors import CannotJudge
from opgen.cli import options, speech, verdict
from opgen.cli.speech import say
from opgen.i18n import _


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

    lang = speech.choose(language, directory)
    with verdict.progress() as show:
        checked = check(directory, cann, split_list(socs), split_list(dtypes), show)
    for name, passed in (checked.gates | checked.compiled).items():
        typer.echo(f"{'failed' if not passed else 'warned' if name in checked.warned else 'ok    '} {say(name)}")
    verdict.show_findings(worded(checked.report, lang))
    if checked.report.has_faults:
        typer.secho(say("FAIL: see above."), fg="red", bold=True)
        raise typer.Exit(1)
    if any(found.is_error for found in checked.report.findings) or checked.kernel_unchecked:
        raise CannotJudge(_("the kernel could not be checked."))
    done = [_("{0} review gate(s)", len(checked.gates))] * bool(checked.gates)
    done += [_("{0} syntax check(s) against the headers of {1}", len(checked.compiled), cann)] * bool(checked.compiled)
    typer.secho(
        say("PASS: {0}.", _("{0}, and {1}", *done) if len(done) > 1 else "".join(map(say, done))), fg="green", bold=True
    )
