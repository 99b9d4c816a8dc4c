"""Writes a newly generated operator into its folder."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.errors import InputError
from opgen.render import writer
from opgen.render.engine import File
from opgen.render.record import STATE_FOLDER, Record


@dataclass(frozen=True)
class Created:
    root: Path
    files: tuple[str, ...]
    replaced: tuple[str, ...]  # files that had other contents
    backup: str | None  # where those were copied to, inside the root


def create(
    root: Path, files: Mapping[str, File], options: Mapping[str, Any], force: bool = False, dry_run: bool = False
) -> Created:
    def check() -> dict[str, bytes]:
        if root.exists() and not root.is_dir():
            raise InputError.at(root, "this is a file. Give another folder with -o.")
        if not force and not writer.is_empty(root):
            raise InputError.at(
                root,
                "the folder is not empty. Give another with -o, or --force to replace files in it and keep copies.",
            )
        before = {path: writer.current(root / path) for path in files}
        return {path: data for path, data in before.items() if data is not None and data != files[path].data}

    replaced = check()
    if dry_run:
        return Created(root, tuple(files), tuple(replaced), None)
    with writer.locked(root):
        replaced = check()  # again, now that no one else can write
        backup = backup_folder(root) if replaced else None
        copies = {f"{backup}/{path}": File(data) for path, data in replaced.items()}
        writer.commit(
            root, {**copies, **files}, Record({path: file.data.decode() for path, file in files.items()}, options)
        )
    return Created(root, tuple(files), tuple(replaced), backup)


def backup_folder(root: Path) -> str:
    return next(name for i in itertools.count(1) if not (root / (name := f"{STATE_FOLDER}/backup/{i}")).exists())
