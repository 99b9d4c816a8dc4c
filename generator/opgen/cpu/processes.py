"""Child processes, which must not outlive opgen."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from typing import Any

_running: set[subprocess.Popen[Any]] = set()
_stopping = threading.Event()


def _kill(process: subprocess.Popen[Any]) -> None:
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses for a group that has ended
            os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def started(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[Any]]:
    """In a process group of its own, so that whatever it starts ends with it."""
    with subprocess.Popen([*map(str, command)], start_new_session=True, **options) as process:
        _running.add(process)
        try:
            if _stopping.is_set():
                _kill(process)
            yield process
        finally:
            _kill(process)
            _running.discard(process)


def stop_all() -> None:
    """For a signal handler. The threads that wait for children then return, and clean up after themselves."""
    _stopping.set()
    for process in list(_running):
        _kill(process)
