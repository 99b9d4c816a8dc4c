"""The files that a source may include, by a scan that needs no compiler."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = re.compile(rb'^((?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*)["<]([^">\r\n]+)[">]', re.MULTILINE)
Finder = Callable[[Path, str], Path | None]  # the file that a header's name means in another file


@dataclass
class Scanned:
    files: dict[Path, bytes] = field(default_factory=dict)
    unfound: set[str] = field(default_factory=set)


def first_file(paths: Iterable[Path]) -> Path | None:
    return next((Path(os.path.normpath(path)) for path in paths if os.path.isfile(path)), None)


def in_folders(search: Sequence[Path]) -> Finder:
    return lambda file, header: first_file(folder / header for folder in (file.parent, *search))


def scan(sources: Iterable[Path], find: Finder) -> Scanned:
    found, todo = Scanned(), [Path(os.path.normpath(path)) for path in sources]
    while todo:
        if (path := todo.pop()) not in found.files:
            found.files[path] = path.read_bytes()
            for header in (os.fsdecode(match[2]) for match in INCLUDE.finditer(found.files[path])):
                if included := find(path, header):
                    todo.append(included)
                else:
                    found.unfound.add(header)
    return found
