"""Which lines of the user's code ran, by g++'s own counters and gcov."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgen.cpu.toolchain import JOBS, compiler

Notes = tuple[Path, ...]  # the .gcno files of one build


@cache
def _gcov() -> str | None:
    """It must be of the compiler's version, and reports in JSON from version 9."""
    major = re.search(r"\) (\d+)\.", compiler().version)
    if compiler().is_clang or not major or int(major[1]) < 9:
        return None
    return shutil.which(f"gcov-{major[1]}") or shutil.which("gcov")


def counting_flags() -> list[str]:
    """The user's files are compiled by relative paths, and the model's and the system's by absolute ones."""
    return ["--coverage", "-fprofile-exclude-files=^/"] if _gcov() else []


def counting_environment(folder: Path) -> dict[str, str]:
    """Without this, a run would write its counts to where it was compiled."""
    return {"GCOV_PREFIX": str(folder), "GCOV_PREFIX_STRIP": "999"}


@dataclass(frozen=True)
class Line:
    file: str
    number: int
    function: str
    ran: bool


class Coverage:
    """It keeps the counts of each build's runs."""

    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory(prefix="opgen-")
        self._folders: dict[Notes, Path] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        self._root.cleanup()

    def folder_for(self, notes: Notes) -> Path:
        with self._lock:
            if notes not in self._folders:
                folder = self._folders[notes] = Path(self._root.name, str(len(self._folders)))
                folder.mkdir()
                for name, path in {path.name: path for path in notes}.items():
                    (folder / name).symlink_to(path)
            return self._folders[notes]

    def lines(self) -> list[Line]:
        """A line comes once for each build and each instance of a template."""
        with ThreadPoolExecutor(JOBS) as pool:
            return [line for own in pool.map(lambda f: [*_read(f)], self._folders.values()) for line in own]


def _read(folder: Path) -> Iterator[Line]:
    counted: Sequence[str] = sorted(path.name for path in folder.glob("*.gcda"))
    if not (counted and (gcov := _gcov())):
        return
    done = subprocess.run([gcov, "--json-format", "--stdout", *counted], cwd=folder, capture_output=True, check=False)
    for text in done.stdout.decode(errors="replace").split("\n") if done.returncode == 0 else ():
        for file in json.loads(text, strict=False)["files"] if text else ():
            for row in file["lines"]:
                name = os.path.normpath(file["file"])
                yield Line(name, row["line_number"], row.get("function_name", ""), row["count"] > 0)
