"""Regenerates a folder, and merges the new text with the user's edits, three ways."""

from __future__ import annotations

import codecs
import difflib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.storage import writer
from opgen.storage.edits import LostName, text_of
from opgen.storage.file import File

_MARKER = re.compile(rb"(?m)^<{7} yours\r?$")
EDITS_FILE = "edits.diff"


@dataclass
class Update:
    """What is to happen to each file, and why."""

    changes: dict[str, File | None] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)
    before: dict[str, bytes | None] = field(default_factory=dict)
    held: dict[str, list[str]] = field(default_factory=dict)  # by op type, the edited files that it was not updated for
    lost: list[LostName] = field(default_factory=list)
    copies: dict[str, File] = field(default_factory=dict)  # by their paths within `backup`
    backup: str | None = None

    @property
    def conflicts(self) -> list[str]:
        return [path for path, outcome in self.outcomes.items() if outcome.startswith("conflict")]

    def after(self, path: str) -> bytes | None:
        if path not in self.changes:
            return self.before[path]
        return file.data if (file := self.changes[path]) else None

    def rewrite(self, root: Path, path: str, base: str, new: File | None) -> None:
        """Replace or remove a file without merging. What the user made of `base` goes into the backup."""
        saved = self.before[path] = writer.current(root / path)
        self.changes[path] = new and File(_saved_like(new.data, saved or b""), new.executable)
        self.outcomes[path] = (
            _("restored") if saved is None else _("{0}; a copy is kept", _("rewritten") if new else _("removed"))
        )
        if saved is not None:
            lines = difflib.unified_diff(
                base.split("\n"), text_of(saved).split("\n"), f"a/{path}", f"b/{path}", lineterm=""
            )
            earlier = self.copies.get(EDITS_FILE, File(b"")).data
            self.copies |= {path: File(saved), EDITS_FILE: File(earlier + "\n".join([*lines, ""]).encode())}


def _plain(data: bytes) -> bytes:
    """An editor's byte order mark and line ends are no edit."""
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _saved_like(data: bytes, model: bytes) -> bytes:
    data = data.replace(b"\n", b"\r\n") if 2 * model.count(b"\r\n") > model.count(b"\n") else data
    return codecs.BOM_UTF8 + data if model.startswith(codecs.BOM_UTF8) else data


def _merge(path: Path, yours: bytes, base: bytes, generated: bytes) -> tuple[bytes, bool]:
    """The merged text, and whether it has conflicts."""
    git = shutil.which("git")
    if git is None:
        raise InputError.at(path, _("merging your edits needs git, which is not installed."))
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        for name, data in (("yours", yours), ("base", base), ("generated", generated)):
            Path(folder, name).write_bytes(data)
        result = subprocess.run(
            [git, "merge-file", "-p", "yours", "base", "generated"], cwd=folder, capture_output=True
        )
    if not 0 <= result.returncode <= 127:
        raise InputError.at(
            path, _("git cannot merge this: {0}. Save it as UTF-8.", result.stderr.decode(errors="replace").strip())
        )
    return result.stdout, result.returncode > 0


def plan_update(root: Path, base: Mapping[str, str], generated: Mapping[str, File]) -> Update:
    update = Update()
    for path in dict.fromkeys([*generated, *base]):
        old = base[path].encode() if path in base else None
        new, saved = generated.get(path), writer.current(root / path)
        yours = None if saved is None else _plain(saved)
        update.before[path] = saved
        if yours is not None and _MARKER.search(yours):
            if new and new.data != old:
                raise InputError.at(
                    root / path, _("this still has conflict markers from the last update. Resolve them first.")
                )
            update.outcomes[path] = _("conflict: the markers of an earlier update are still there")
        elif new is None:
            if yours == old:
                update.changes[path], update.outcomes[path] = None, _("removed")
            elif yours is not None:
                update.outcomes[path] = _("no longer generated; kept, because you edited it")
        elif new.data in (old, yours):
            continue
        elif yours is None or saved is None:
            update.changes |= {path: new} if old is None else {}
            update.outcomes[path] = _("added") if old is None else _("changed, but left out, because you deleted it")
        else:
            merged, conflicts = (new.data, False) if yours == old else _merge(root / path, yours, old or b"", new.data)
            update.changes[path] = File(_saved_like(merged, saved), new.executable)
            update.outcomes[path] = (
                _("conflict") if conflicts else _("updated") if yours == old else _("merged with your edits")
            )
    return update
