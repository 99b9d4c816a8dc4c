""".opgen/generated.json: the text that was last generated, which `update` merges from."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from opgen.base.errors import InputError
from opgen.version import __version__

STATE_FOLDER = ".opgen"
RECORD = f"{STATE_FOLDER}/generated.json"
RECORD_FORMAT = 1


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

    def encode(self) -> bytes:
        data = {"format": RECORD_FORMAT, "tool": __version__, "options": self.options, "files": self.files}
        return (json.dumps(data, indent=1, ensure_ascii=False) + "\n").encode()

    @classmethod
    def read(cls, path: Path) -> Record:
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > RECORD_FORMAT:
                raise InputError.at(
                    path, f"this was written by opgen {data['tool']}, in a newer format. Upgrade opgen."
                )
            if all(is_inside(name) and isinstance(text, str) for name, text in data["files"].items()):
                return cls(data["files"], dict(data["options"]))
        except FileNotFoundError:
            raise InputError.at(
                path, "this is missing, so there is nothing to merge from. Only folders that opgen wrote have it."
            ) from None
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise InputError.at(path, "this is damaged. Restore it from version control, or generate the folder anew.")


def written_in_chinese(path: Path) -> bool:
    """For an operator's folder, a file in it, or an exam package around it."""
    records = [path.parent / RECORD] if path.is_file() else [path / RECORD]
    if path.is_dir() and not records[0].exists():
        records = [*path.glob(f"*/{RECORD}"), *path.glob(f"*/*/{RECORD}")]
    try:
        return len(records) == 1 and Record.read(records[0]).options.get("lang") == "zh"
    except (InputError, OSError):
        return False
