"""The files that an .asc file's main reads and writes. It runs on copies, so the user's folder stays as it is."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from opgen.base.files import read_source
from opgen.cpu.request import Array
from opgen.cxx import outline
from opgen.verify.given.scripts import data_script, written_by

_MOST_BYTES = 1 << 28
_DATA = (".bin", ".npy", ".txt", ".dat", ".csv")


@dataclass
class DataFiles:
    contents: dict[str, bytes | None] = field(default_factory=dict)  # by the path that main names; None for a folder
    missing: list[str] = field(default_factory=list)
    golden: list[Array] = field(default_factory=list)


def _named_paths(source: Path) -> Iterator[PurePosixPath]:
    code = re.sub(r"(?m)^\s*#\s*include.*", "", outline.without_comments(read_source(source)))
    for text in dict.fromkeys(re.findall(r'"([\w./-]{2,200})"', code)):
        path = PurePosixPath(text)
        if (
            not path.is_absolute()
            and ".." not in path.parts[1:]
            and path.name not in ("", "..")
            and re.search("[./]", text)
        ):
            yield path


def data_files(source: Path) -> DataFiles:
    """From gen_data.py if the folder has one, and else from the folder. `../` is taken to leave a build folder."""
    found, script = DataFiles(), data_script(source.parent)
    named = list(_named_paths(source))
    with contextlib.ExitStack() as stack:
        made, files = stack.enter_context(written_by(script)) if script and named else (source.parent, [])
        found.golden = [file.array() for file in files if file.is_golden]
        for path in named:
            inside = Path(*path.parts[path.parts[0] == ".." :])
            places = (made / inside, made / path, source.parent / inside, source.parent / path)
            real = next((place for place in places if place.exists()), None)
            found.contents[str(path.parent if path.suffix else path)] = None
            if real is None and path.suffix in _DATA and "out" not in path.name.lower():
                found.missing.append(str(path))
            for file in () if real is None else sorted(real.iterdir()) if real.is_dir() else [real]:
                if file.is_file() and file.stat().st_size <= _MOST_BYTES:
                    found.contents[str(path if file == real else path / file.name)] = file.read_bytes()
    return found
