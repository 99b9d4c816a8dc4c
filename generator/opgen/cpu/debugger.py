"""Opens one run of the model in gdb or lldb, stopped where the kernel starts."""

from __future__ import annotations

import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from opgen.base.errors import CannotJudge
from opgen.cpu.toolchain import OWN
from opgen.i18n import _

_STOPS = ("opgen_entry", "opgen::Report")  # the kernel's start, and each finding


def _command(sources: Path, program: Sequence[object]) -> list[object]:
    mapped = f'{OWN} "{sources}"'
    if shutil.which("gdb"):
        steps = ["set breakpoint pending on", f"set substitute-path {mapped}", "set print thread-events off"]
        steps += [f"tbreak {_STOPS[0]}", f"break {_STOPS[1]}", "run"]
        return ["gdb", "-q", *(word for step in steps for word in ("-ex", step)), "--args", *program]
    if shutil.which("lldb"):
        steps = [f"settings set target.source-map {mapped}", f"tbreak {_STOPS[0]}", f"b {_STOPS[1]}", "run"]
        return ["lldb", *(word for step in steps for word in ("-o", step)), "--", *program]
    raise CannotJudge(_("--debug needs gdb or lldb. Install one, as with `apt install gdb`."))


def debug(program: Sequence[object], sources: Path, cwd: Path, environment: Mapping[str, str]) -> None:
    command = [*map(str, _command(sources, program))]
    with subprocess.Popen(command, cwd=cwd, env={**environment, "OPGEN_DEBUG": "1"}) as process:
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the debugger
        try:
            process.wait()
        finally:
            signal.signal(signal.SIGINT, usual)
