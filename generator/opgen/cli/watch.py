"""`opgen test --watch`."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from opgen.base.errors import InputError, OpgenError
from opgen.cli.speech import say
from opgen.cli.verdict import show_error
from opgen.i18n import _

_WATCHED = (".h", ".hpp", ".cpp", ".cc", ".asc", ".yaml", "CMakeLists.txt", "CMakePresets.json", "build.sh")
_POLL_SECONDS = 0.3


def _state(paths: Sequence[Path]) -> dict[str, tuple[int, int]]:
    files = [str(path) for path in paths if path.is_file()]
    for place, folders, names in (entry for path in paths for entry in os.walk(path)):
        folders[:] = [name for name in folders if name[0] != "." and not name.startswith("build")]
        files += [os.path.join(place, name) for name in names if name.endswith(_WATCHED) and name[0] != "."]
    state = {}
    for file in files:
        with contextlib.suppress(OSError):  # an editor may be replacing it
            state[file] = os.stat(file).st_mtime_ns, os.stat(file).st_size
    return state


def on_each_save(paths: Sequence[Path], test: Callable[[], int]) -> int:
    """Until Ctrl-C, which gives the last exit status."""
    if missing := [path for path in paths if not path.exists()]:
        raise InputError.at(missing[0], _("there is no such folder."))
    status = 130
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            seen = _state(paths)
            try:
                status = test()
            except OpgenError as error:
                show_error(error)
                status = error.exit_code
            typer.echo(say("Watching for a save. Ctrl-C ends.") + "\n", err=True)
            while _state(paths) == seen:
                time.sleep(_POLL_SECONDS)
    return status
