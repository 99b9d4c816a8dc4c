"""Changes a folder all or nothing.

The new contents go into .opgen/pending/ first, and one rename there commits them. After that each file is moved into
place, and whoever finds the folder half done finishes the job.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from opgen.errors import InputError
from opgen.render.engine import File
from opgen.render.record import RECORD, STATE_FOLDER, Record, is_inside

LOCK_SECONDS = 20
_SCRATCH = {"lock", "pending", "staging"}


def current(path: Path) -> bytes | None:
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise InputError.at(path, "opgen needs to write a file here, and a folder or file is in the way. Move it.")
    return path.read_bytes() if path.exists() else None


def _fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _write(path: Path, data: bytes, mode: int | None = None) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        path.chmod(mode)


def is_empty(root: Path) -> bool:
    state = root / STATE_FOLDER
    entries = [*root.iterdir(), *(state.iterdir() if state.is_dir() else ())] if root.exists() else []
    return all(path == state or (path.parent == state and path.name in _SCRATCH - {"pending"}) for path in entries)


def was_creating(root: Path, record: Record) -> bool:
    """Whether a run that was writing just this was interrupted, so that the folder is its own half-done work."""
    state = root / STATE_FOLDER
    return (state / "pending").exists() and record.encode() in (
        current(state / "pending/record"),
        current(root / RECORD),
    )


def backup_folder(root: Path) -> str:
    return next(name for i in itertools.count(1) if not (root / (name := f"{STATE_FOLDER}/backup/{i}")).exists())


@contextlib.contextmanager
def locked(root: Path) -> Iterator[None]:
    """Holds the folder against other runs of opgen, and first finishes what an interrupted one began."""
    from filelock import FileLock, Timeout

    state = root / STATE_FOLDER
    state.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(state / "lock").acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise InputError.at(root, "another opgen is writing here. Try again when it has finished.") from None
    with lock:
        _finish(root)
        try:
            yield
        finally:
            shutil.rmtree(state / "staging", ignore_errors=True)


def commit(root: Path, changes: Mapping[str, File | None], record: Record) -> None:
    """Write these files, and delete those that are None. Call it inside `locked`."""
    staging = root / STATE_FOLDER / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    journal: list[dict[str, object]] = []
    for path, file in changes.items():
        before = current(root / path)
        if before != (file and file.data):
            if file is not None:
                staged = staging / str(len(journal))
                _write(staged, file.data, None if before is None else (root / path).stat().st_mode)
                if file.executable and before is None:
                    staged.chmod(staged.stat().st_mode | 0o111)
            journal.append({"path": path, "before": _fingerprint(before), "deletes": file is None})
    _write(staging / "record", record.encode())
    _write(staging / "journal", json.dumps(journal).encode())
    os.replace(staging, root / STATE_FOLDER / "pending")
    _finish(root)


def _finish(root: Path) -> None:
    pending = root / STATE_FOLDER / "pending"
    if (pending / "record").exists():
        record = Record.read(pending / "record")
        files = dict(record.files)
        old = _recorded_files(root)
        for i, entry in enumerate(json.loads((pending / "journal").read_bytes())):
            target, staged = root / entry["path"], pending / str(i)
            if not is_inside(entry["path"]) or not (target if entry["deletes"] else staged).exists():
                continue
            if _fingerprint(current(target)) != entry["before"]:
                # Edited since the interruption. It stays, and keeps its old base, so that the next update merges it.
                files.pop(entry["path"], None)
                files |= {path: text for path, text in old.items() if path == entry["path"]}
            elif entry["deletes"]:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                os.replace(staged, target.resolve())
        if files != record.files:
            _write(pending / "amended", replace(record, files=files).encode())
            os.replace(pending / "amended", pending / "record")
        os.replace(pending / "record", root / RECORD)
    shutil.rmtree(pending, ignore_errors=True)


def _recorded_files(root: Path) -> Mapping[str, str]:
    try:
        return Record.read(root / RECORD).files
    except InputError:  # missing or damaged
        return {}
