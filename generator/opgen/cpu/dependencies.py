"""What a build reads, by the compiler's own list. It is the key of the build in the cache."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.base.files import cache_folder
from opgen.cpu.folder import Folder
from opgen.cpu.includes import in_folders, scan
from opgen.cpu.toolchain import compiler


@dataclass(frozen=True)
class Dependencies:
    own: dict[str, bytes]  # found by relative paths, and so the user's
    others: tuple[tuple[str, int, int], ...]  # the system's headers, each with its size and time of change


def dependencies(folder: Folder, source: Path, flags: Sequence[object]) -> Dependencies:
    """The model's own headers are left out, since its version stands for them."""
    names = compiler().dependencies(folder.relative(source), flags, folder.root)
    own = {name: (folder.root / name).read_bytes() for name in names if not os.path.isabs(name)}
    model = (str(cache_folder() / "include"), str(cache_folder() / "stand_ins"))
    others = ((name, os.stat(name)) for name in names if os.path.isabs(name) and not name.startswith(model))
    return Dependencies(own, tuple((name, status.st_size, status.st_ctime_ns) for name, status in others))


def to_stage(folder: Folder, found: Dependencies, search: list[Path]) -> tuple[dict[str, bytes], set[str]]:
    """With the files that another compiler, or other macros, would include too; and the headers that are not here."""
    scanned = scan([folder.root / name for name in found.own], in_folders(search))
    return {folder.relative(path): data for path, data in scanned.files.items()}, scanned.unfound
