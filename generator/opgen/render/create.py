"""Writes a newly generated operator into its folder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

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
    root: Path, files: Mapping[str, File], record: Record, force: bool, dry_run: bool, beside_others: bool
) -> Created:
    visible = tuple(path for path in files if not path.startswith(STATE_FOLDER))

    def check() -> dict[str, bytes]:
        if root.exists() and not root.is_dir():
            raise InputError.at(root, "this is a file. Give another folder.")
        before = {path: writer.current(root / path) for path in visible}
        replaced = {path: data for path, data in before.items() if data is not None and data != files[path].data}
        occupied = bool(replaced) or (root / "op_host").exists() if beside_others else not writer.is_empty(root)
        if occupied and not force and not writer.was_creating(root, record):
            raise InputError.at(
                root,
                "the folder is not empty. Give another, or --force to replace files in it and keep copies. "
                "`opgen update` and `opgen gen -m 1` change a project and keep your edits.",
            )
        return replaced

    replaced = check()
    if dry_run:
        return Created(root, visible, tuple(replaced), None)
    force = force or writer.was_creating(root, record)
    with writer.locked(root):
        replaced = check()  # again, now that no one else can write
        backup = writer.backup_folder(root) if replaced else None
        copies = {f"{backup}/{path}": File(data) for path, data in replaced.items()}
        writer.commit(root, {**copies, **files}, record)
    return Created(root, visible, tuple(replaced), backup)
