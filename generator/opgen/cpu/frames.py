"""The lines of the user's code that were on the stack at a finding."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from opgen.base.files import cache_folder
from opgen.cpu.diagnostics import WRAPPER
from opgen.cpu.toolchain import OWN


@cache
def _lines(program: str, addresses: tuple[int, ...]) -> list[tuple[str, int]]:
    """Without binutils, as on macOS, there are none."""
    if (tool := shutil.which("addr2line")) is None:
        return []
    done = subprocess.run([tool, "-i", "-e", program, *map(hex, addresses)], capture_output=True, check=False)
    places = re.findall(r"(?m)^(.+):([1-9]\d*)", os.fsdecode(done.stdout))
    return [(file[len(OWN) + 1 :], int(line)) for file, line in places if file.startswith(OWN)]


def users_lines(frames: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
    """`frames` has the binary and the offset of each, the innermost first."""
    own = [frame for frame in frames if frame[0].startswith(str(cache_folder())) and "libmodel" not in frame[0]]
    found = [
        (os.path.normpath(file), line)
        for program, group in groupby(own, lambda frame: frame[0])
        for file, line in _lines(program, tuple(offset for _program, offset in group))
    ]
    return [place for place, _same in groupby(found) if place[0] != WRAPPER]
