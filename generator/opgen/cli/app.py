"""The command line, and the one place where errors become messages and exit statuses."""

from __future__ import annotations

import atexit
import gc
import io
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from opgen.base.errors import OpgenError, system_errors
from opgen.cli import check, doctor, explain, gen, hint, listing, new, run, schema, speech, test, update, verdict
from opgen.version import __version__

_JUDGING = ("test", "run", "explain", "hint", "check")


class _Group(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        speech.choose()
        try:
            with system_errors(judging=lambda: ctx.invoked_subcommand in _JUDGING):
                return super().invoke(ctx)
        except OpgenError as error:
            verdict.show_error(error)
            raise typer.Exit(error.exit_code) from None


app = typer.Typer(
    cls=_Group,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("new")(new.command)
app.command("test")(test.command)
app.command("run")(run.command)
app.command("explain")(explain.command)
app.command("hint")(hint.command)
app.command("check")(check.command)
app.command("update")(update.command)
app.command("gen")(gen.command)
app.command("list")(listing.command)
app.command("schema")(schema.command)
app.command("doctor")(doctor.command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"opgen {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Generate Ascend C operators, and judge any operator on a CPU.

    Exit status: 0 done or passed, 1 the operator is wrong or a merge has conflicts, 2 bad input, 3 could not be judged.
    """


def _stop(number: int, _: object) -> None:
    from opgen.cpu.processes import stop_all

    stop_all()
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def main() -> None:
    for number in (getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")):
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    # Imports make many objects and no garbage, so looking for it then, and again at exit, only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Typer would read every command's signature first.
    if named := [command for command in app.registered_commands if [command.name] == sys.argv[1:2]]:
        app.registered_commands = named
    app(prog_name="opgen")
