"""The build cache. It is keyed by content, concurrent runs can share it, and a damaged entry is built again."""

from __future__ import annotations

import hashlib
import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from opgen.base.errors import CannotJudge
from opgen.base.files import cache_folder
from opgen.i18n import _

_SEAL = "done"


def digest(parts: Iterable[object]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(b"%d:%s" % (len(data), data))
    return total.hexdigest()[:32]


def _seal(folder: Path) -> bytes:
    """Of all that an entry holds, and of its place, since programs name their libraries by absolute paths."""
    parts: list[object] = []
    for place, folders, names in os.walk(folder):
        folders.sort()
        parts.append((place, folders))
        for name in sorted(set(names) - {_SEAL}):
            with open(os.path.join(place, name), "rb", buffering=0) as file:
                parts.append((name, zlib.crc32(file.read()), os.fstat(file.fileno()).st_mode & 0o100))
    return digest(parts).encode()


def _is_sound(folder: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == _seal(folder)
    except OSError:
        return False


def cached(kind: str, key: Iterable[object], make: Callable[[Path], None]) -> Path:
    """The folder that `make` fills, once for each key. It is sealed last, so a killed build is redone."""
    folder = cache_folder() / kind / digest(key)
    if not _is_sound(folder):
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(folder.with_suffix(".lock")).acquire()
        except OSError as error:
            raise CannotJudge(
                _("cannot write the build cache: {0}. Set OPGEN_CACHE to another folder.", error)
            ) from None
        with lock:
            if not _is_sound(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.unlink(missing_ok=True)
                folder.mkdir()
                make(folder)
                (folder / _SEAL).write_bytes(_seal(folder))
    return folder
