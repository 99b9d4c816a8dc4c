"""The files of a kernel's build. As in the toolkit it sees op_kernel/, and in a repository other operators' too."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from opgen.cpu.folder import Folder
from opgen.cpu.includes import INCLUDE, Scanned, first_file, scan
from opgen.cpu.runtime import include_folder
from opgen.cxx import tokens


def _find(folder: Folder, file: Path, header: str) -> Path | None:
    own, top = folder.root / "op_kernel", folder.repository
    given = folder.flags(for_kernel=True).includes
    near = first_file([file.parent / header, own / header])
    if near and (own in near.parents or own not in file.parents or (top and "op_host" not in near.parts)):
        return near
    if (include_folder("kernel") / header).is_file():
        return None
    places = [place / header for place in given]
    if top and (beside := re.fullmatch(r"(?:\.\./)+(\w+)/(?:op_kernel/)?(.+)", header)):
        # A repository installs each operator's op_kernel/ under its name, and the shared headers as inc/.
        homes = [top / "common/inc"] if beside[1] in ("inc", "common") else folder.neighbours(beside[1])
        places += [home / "op_kernel" / beside[2] for home in homes]
    return first_file([*places, *([top / "common/inc" / header] if top else [])])


def kernel_files(folder: Folder, sources: Iterable[Path]) -> Scanned:
    return scan(sources, partial(_find, folder))


def staged(folder: Folder, found: Scanned) -> dict[str, bytes]:
    """A file from elsewhere moves into op_kernel/, keeps its name in messages, and is included from there."""
    own = folder.root / "op_kernel"
    names = {
        path: folder.relative(path) if own in path.parents else f"op_kernel/.elsewhere/{i}{path.suffix}"
        for i, path in enumerate(found.files)
    }

    def moved(path: Path) -> bytes:
        def included(line: re.Match[bytes]) -> bytes:
            target = _find(folder, path, os.fsdecode(line[2]))
            if target is None or (
                own in path.parents
                and target == first_file([path.parent / os.fsdecode(line[2])])
                and own in target.parents
            ):
                return line[0]
            return b'%s"%s"' % (line[1], os.fsencode(posixpath.relpath(names[target], posixpath.dirname(names[path]))))

        data = INCLUDE.sub(included, found.files[path])
        named = f"#line 1 {tokens.string(folder.relative(path))}\n".encode()
        return data if own in path.parents else named + data.removeprefix(b"\xef\xbb\xbf")

    return {name: moved(path) for path, name in names.items()}
