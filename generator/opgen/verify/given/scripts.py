"""Runs a folder's gen_data.py in a scratch folder. Its raw files have no shapes, so it is watched as it writes them."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opgen.cpu.processes import started
from opgen.cpu.request import Array, Shape
from opgen.targets.dtypes import DTYPES
from opgen.verify.arrays import storage

_PLACES = ("scripts", ".", "AclNNInvocation/scripts", "../AclNNInvocation/scripts", "examples", "examples/scripts")
_SECONDS = 60
_WATCHER = Path(__file__).with_name("watcher.py")


@dataclass(frozen=True)
class Written:
    path: Path
    shape: Shape
    dtype: str

    @property
    def is_golden(self) -> bool:
        return bool(re.search("golden|expect", self.path.stem, re.IGNORECASE)) or self.path.parent.name == "output"

    def array(self) -> Array:
        return np.fromfile(self.path, storage(DTYPES[self.dtype])).reshape(self.shape)


def data_script(root: Path) -> Path | None:
    return next((path for place in _PLACES if (path := root / place / "gen_data.py").is_file()), None)


@contextlib.contextmanager
def written_by(script: Path) -> Iterator[tuple[Path, list[Written]]]:
    """The folder that it ran in, and its files in the order of writing. A script that fails has written none."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        folder, log = Path(name, "project", "run").resolve(), Path(name, "log")
        home = folder / "scripts" if script.parent.name == "scripts" else folder
        for place in (home, folder / "input", folder / "output"):
            place.mkdir(parents=True, exist_ok=True)
        for module in script.parent.glob("*.py"):
            shutil.copy(module, home)
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        status = None
        with (
            started(
                [sys.executable, "-c", _WATCHER.read_text("utf-8"), home / script.name, log], cwd=folder, **quiet
            ) as process,
            contextlib.suppress(subprocess.TimeoutExpired),
        ):
            status = process.wait(_SECONDS)
        rows = json.loads(log.read_text()) if status == 0 and log.exists() else []
        files = [Written(Path(path), tuple(shape), dtype) for path, shape, dtype in rows if dtype in DTYPES]
        yield folder, [file for file in files if os.path.isfile(file.path)] if len(files) == len(rows) else []
