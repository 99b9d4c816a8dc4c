""".opgen/generated.json: the text that was last generated, which `update` merges from."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.storage.file import File
from opgen.version import __version__

STATE_FOLDER = ".opgen"
RECORD = f"{STATE_FOLDER}/generated.json"
RECORD_FORMAT = 1
FIRST_GENERATION = 1  # of a record that names none
# Raise it when kernel, tiling and host code change so much that an edited file no longer fits the others.
GENERATION = 2


def current_generation() -> int:
    return GENERATION


def is_inside(path: object) -> bool:
    """Whether a stored path stays within the operator's folder."""
    return (
        isinstance(path, str)
        and bool(path)
        and not path.startswith("/")
        and ".." not in PurePosixPath(path).parts
        and not {"\\", ":", "\0"} & set(path)
    )


@dataclass(frozen=True)
class Record:
    files: Mapping[str, str]
    options: Mapping[str, Any] = field(default_factory=dict)  # what was asked for that the spec does not hold
    generation: int = field(default_factory=current_generation)
    older: Mapping[str, int] = field(default_factory=dict)  # by path, where a file stayed in an earlier generation

    @classmethod
    def of(cls, files: Mapping[str, File], options: Mapping[str, Any]) -> Record:
        return cls({path: file.data.decode() for path, file in files.items()}, options)

    def generation_of(self, path: str) -> int:
        return self.older.get(path, self.generation)

    def keeping(self, old: Record, paths: Collection[str]) -> Record:
        """With what `old` says of these files, which were not written."""
        kept = {path: text for path, text in old.files.items() if path in paths}
        files = {path: text for path, text in (dict(self.files) | kept).items() if path in kept or path not in paths}
        generations = {path: (old if path in kept else self).generation_of(path) for path in files}
        return replace(self, files=files, older={path: n for path, n in generations.items() if n != self.generation})

    def encode(self) -> bytes:
        data = {
            "format": RECORD_FORMAT,
            "tool": __version__,
            "generation": self.generation,
            **({"older": self.older} if self.older else {}),
            "options": self.options,
            "files": self.files,
        }
        return (json.dumps(data, indent=1, ensure_ascii=False) + "\n").encode()

    @classmethod
    def read(cls, path: Path) -> Record:
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > RECORD_FORMAT:
                raise InputError.at(
                    path, _("this was written by opgen {0}, in a newer format. Upgrade opgen.", data["tool"])
                )
            generation, older = data.get("generation", FIRST_GENERATION), data.get("older", {})
            numbered = all(type(n) is int and n >= FIRST_GENERATION for n in (generation, *older.values()))
            if numbered and all(is_inside(name) and isinstance(text, str) for name, text in data["files"].items()):
                return cls(data["files"], dict(data["options"]), generation, older)
        except FileNotFoundError:
            raise InputError.at(
                path, _("this is missing, so there is nothing to merge from. Only folders that opgen wrote have it.")
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise InputError.at(path, _("this is damaged. Restore it from version control, or generate the folder anew."))


def written_in_chinese(path: Path) -> bool:
    """For an operator's folder, a file in it, or an exam package around it."""
    records = [path.parent / RECORD] if path.is_file() else [path / RECORD]
    if path.is_dir() and not records[0].exists():
        records = [*path.glob(f"*/{RECORD}"), *path.glob(f"*/*/{RECORD}")]
    try:
        return len(records) == 1 and Record.read(records[0]).options.get("lang") == "zh"
    except (InputError, OSError):
        return False
