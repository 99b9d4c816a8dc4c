"""The system's C++ compilers, and a build cache keyed by content that concurrent runs can share."""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from opgen.errors import CannotJudge
from opgen.files import cache_folder

JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
COMPILE_SECONDS = 300
SHARED = ["-shared", "-fPIC", *(["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else [])]
_slots = threading.Semaphore(JOBS + 1)


@dataclass(frozen=True)
class Compiler:
    path: str
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def run(self, arguments: Sequence[object], cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
        command = [self.path, *map(str, arguments)]
        # Its own process group lets a timeout end the compiler proper too. The C locale keeps diagnostics parsable.
        with (
            _slots,
            subprocess.Popen(
                command,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"LC_ALL": "C"},
                start_new_session=True,
            ) as process,
        ):
            try:
                out, err = process.communicate(timeout=COMPILE_SECONDS)
            except BaseException as error:
                os.killpg(process.pid, signal.SIGKILL)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise CannotJudge(f"the C++ compiler was still running after {COMPILE_SECONDS} s.") from None
                raise
        return subprocess.CompletedProcess(command, process.returncode, out, err)


@cache
def find_compiler(name: str) -> Compiler | None:
    path = shutil.which(name)
    if path is None:
        return None
    version = subprocess.run([path, "--version"], capture_output=True, text=True, errors="replace").stdout
    return Compiler(path, version.partition("\n")[0])


def compiler() -> Compiler:
    if os.name == "nt":
        raise CannotJudge("the CPU model needs Linux or macOS. On Windows, run opgen inside WSL.")
    names = [os.environ["CXX"]] if os.environ.get("CXX") else ["g++", "clang++", "c++"]
    found = next((found for name in names if (found := find_compiler(name))), None)
    if found is None:
        raise CannotJudge(f"no C++ compiler found (tried {', '.join(names)}). Install g++ or clang++, or set CXX.")
    return found


def digest(parts: Iterable[object]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(b"%d:%s" % (len(data), data))
    return total.hexdigest()[:32]


def cached(kind: str, key: Iterable[object], make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, once for each key. It counts only when marked done, so a killed build is redone."""
    folder = cache_folder() / kind / digest(key)
    if not (folder / "done").exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder.with_suffix(".lock")).acquire()
        except OSError as error:
            raise CannotJudge(f"cannot write the build cache: {error}. Set OPGEN_CACHE to another folder.") from None
        with lock:
            if not (folder / "done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                (folder / "done").touch()
    return folder
