"""Changes a folder all or nothing.

The new contents go into .opgen/pending/ first, and one rename there commits them. After that each file is moved into
place, and whoever finds the folder half done finishes the job.
"""

from __future__ import annotations

import contextlib
import errno
import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.storage.file import File
from opgen.storage.record import RECORD, STATE_FOLDER, Record, is_inside

LOCK_SECONDS = 20
ATTEMPTS = 3  # at changing a file that an editor saves meanwhile
_SCRATCH = {"lock", "pending", "staging"}


@dataclass(frozen=True)
class _Entry:
    path: str
    before: str | None  # the fingerprint that the file must still have
    deletes: bool


def current(path: Path) -> bytes | None:
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise InputError.at(path, _("opgen needs to write a file here, and a folder or file is in the way. Move it."))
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
    return (state / "pending").is_dir() and record.encode() in (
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
        raise InputError.at(root, _("another opgen is writing here. Try again when it has finished.")) from None
    with lock:
        _finish(root)
        try:
            yield
        finally:
            shutil.rmtree(state / "staging", ignore_errors=True)


def commit(
    root: Path, changes: Mapping[str, File | None], record: Record, seen: Mapping[str, bytes | None]
) -> list[str]:
    """Write these files, and delete those that are None. Call it inside `locked`.

    `seen` holds the bytes that the changes were worked out from. It returns the files that were saved since, which
    stay as they are.
    """
    staging = root / STATE_FOLDER / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    journal: list[dict[str, object]] = []
    for path, file in changes.items():
        before = seen[path] if path in seen else current(root / path)
        if before != (file and file.data):
            _require_writable(root / path if file is None else _real(root / path))
            if file is not None:
                staged = staging / str(len(journal))
                _write(staged, file.data, (root / path).stat().st_mode if (root / path).exists() else None)
                if file.executable and before is None:
                    staged.chmod(staged.stat().st_mode | 0o111)
            journal.append({"path": path, "before": _fingerprint(before), "deletes": file is None})
    _write(staging / "record", record.encode())
    _write(staging / "journal", json.dumps(journal).encode())
    os.replace(staging, root / STATE_FOLDER / "pending")
    return _finish(root)


def keeps_changing(path: Path) -> InputError:
    return InputError.at(
        path, _("this is saved again and again, so it was left as it is. Stop that, and run this again.")
    )


def _real(path: Path) -> Path:
    """A link stays, and what it leads to is replaced."""
    return Path(os.path.realpath(path))


def _require_writable(path: Path) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not os.access(folder, os.W_OK):
        raise InputError.at(path, _("cannot write in {0}. Make it writable.", folder))


def _place(staged: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(staged, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        beside = target.with_name(f".{target.name}.opgen")  # a rename is all or nothing, but stays on one disk
        try:
            _write(beside, staged.read_bytes(), staged.stat().st_mode)
            os.replace(beside, target)
        finally:
            beside.unlink(missing_ok=True)


def _pending(folder: Path) -> tuple[Record, list[_Entry]] | None:
    """A damaged job is dropped. The folder then keeps its old record, from which the next run works it out again."""
    try:
        entries = [_Entry(**row) for row in json.loads((folder / "journal").read_bytes())]
        record = Record.read(folder / "record")
    except (FileNotFoundError, IsADirectoryError, InputError, ValueError, TypeError, RecursionError):
        return None
    return (record, entries) if all(is_inside(entry.path) for entry in entries) else None


def _finish(root: Path) -> list[str]:
    pending, left = root / STATE_FOLDER / "pending", []
    if job := pending.is_dir() and _pending(pending):
        record, entries = job
        for i, entry in enumerate(entries):
            target, staged = root / entry.path, pending / str(i)
            if not (target if entry.deletes else staged).exists():
                continue
            now = current(target)
            if _fingerprint(now) != entry.before:
                left += [entry.path] if entry.deletes or now != staged.read_bytes() else []
            elif entry.deletes:
                _remove(root, target)
            else:
                _place(staged, _real(target))
        if left:  # they keep their old bases, so that the next run merges them
            _write(pending / "amended", record.keeping(recorded(root), left).encode())
            os.replace(pending / "amended", pending / "record")
        _place(pending / "record", _real(root / RECORD))
    if pending.is_file():
        pending.unlink()
    shutil.rmtree(pending, ignore_errors=True)
    return left


def _remove(root: Path, path: Path) -> None:
    """The file, and the folders that it leaves empty."""
    os.unlink(path)
    with contextlib.suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()


def recorded(root: Path) -> Record:
    try:
        return Record.read(root / RECORD)
    except (InputError, NotADirectoryError):  # missing or damaged
        return Record({})
