"""Writes a newly generated operator into its folder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.spec.load import spec_paths
from opgen.storage import writer
from opgen.storage.file import File
from opgen.storage.record import STATE_FOLDER, Record


@dataclass(frozen=True)
class Created:
    root: Path
    files: tuple[str, ...]
    replaced: tuple[str, ...]  # files that had other contents
    removed: tuple[str, ...] = ()  # files of the operators that were there before
    backup: str | None = None  # where both were copied to, inside the root

    @property
    def strays(self) -> list[str]:
        """Other sources in the folders that the build takes whole."""
        found = (p for side in ("op_host", "op_kernel") for p in sorted((self.root / side).glob("[!.]*.cpp")))
        known = {*self.files, *self.removed, *writer.recorded(self.root).files}
        return [name for path in found if (name := path.relative_to(self.root).as_posix()) not in known]


def _superseded(root: Path, files: Mapping[str, File], record: Record) -> list[str]:
    """What opgen wrote here before and no longer records, with the specs that it was written from."""
    specs = [path.relative_to(root).as_posix() for path in spec_paths(root)]
    stale = [path for path in (*writer.recorded(root).files, *specs) if path not in files and path not in record.files]
    return [path for path in stale if (root / path).is_file()]


def create(
    root: Path,
    files: Mapping[str, File],
    record: Record,
    force: bool,
    dry_run: bool,
    beside_others: bool,
    keep_operators: bool = False,
) -> Created:
    visible = tuple(path for path in files if not path.startswith(STATE_FOLDER))

    def look() -> tuple[dict[str, bytes | None], Created]:
        if root.exists() and not root.is_dir():
            raise InputError.at(root, _("this is a file. Give another folder."))
        removed = () if keep_operators else tuple(_superseded(root, files, record))
        seen = {path: writer.current(root / path) for path in (*visible, *removed)}
        replaced = tuple(path for path in visible if seen[path] not in (None, files[path].data))
        occupied = replaced or removed or (root / "op_host").exists() if beside_others else not writer.is_empty(root)
        if occupied and not force and not writer.was_creating(root, record):
            raise InputError.at(
                root,
                _(
                    "the folder is not empty. Give another, or --force to replace files in it and keep copies. "
                    "`opgen update` and `opgen gen -m 1` change a project and keep your edits."
                ),
            )
        return seen, Created(root, visible, replaced, removed)

    _seen, created = look()
    if dry_run:
        return created
    force = force or writer.was_creating(root, record)
    with writer.locked(root):
        backup, done = writer.backup_folder(root), Created(root, visible, ())
        for _attempt in range(writer.ATTEMPTS):
            seen, found = look()  # again, now that no other opgen can write
            force = True
            copies = {f"{backup}/{path}": File(seen[path] or b"") for path in (*found.replaced, *found.removed)}
            left = writer.commit(root, {**copies, **files, **dict.fromkeys(found.removed)}, record, seen)
            replaced, removed = done.replaced + found.replaced, tuple(dict.fromkeys(done.removed + found.removed))
            done = Created(root, visible, replaced, removed, backup if replaced or removed else None)
            if not left:
                return done
    raise writer.keeps_changing(root / left[0])
