"""What is done to rendered files: long lines are broken, or a repository's header and formatting applied."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from opgen.cxx import tokens
from opgen.cxx.wrapping import wrapped
from opgen.render.style import Style
from opgen.repository.formatting import CPP_SUFFIXES, formatted
from opgen.storage.file import File

_HASH_COMMENTS = (".txt", ".py", ".sh", ".yaml")


def with_header(path: str, file: File, style: Style) -> File:
    if style.checkout is None:
        return file
    lines = [tokens.comment(line) for line in (f"Copyright (c) {style.copyright}", *style.checkout.notice)]
    suffix = PurePosixPath(path).suffix
    if suffix in CPP_SUFFIXES:
        header = "/**\n" + "".join(f" * {line.replace('*/', '* /').replace('/*', '/ *')}\n" for line in lines) + " */\n"
    elif suffix in _HASH_COMMENTS:
        header = "".join(f"# {line}\n" for line in lines)
    else:
        return file
    return replace(file, data=f"{header}\n".encode() + file.data)


def finished(files: dict[str, File], style: Style) -> dict[str, File]:
    if not (style.repository or style.torch):
        code = {path: file for path, file in files.items() if path.endswith(CPP_SUFFIXES)}
        return files | {path: replace(file, data=wrapped(file.data.decode()).encode()) for path, file in code.items()}
    headed = {path: with_header(path, file, style) for path, file in files.items()}
    texts = formatted({path: file.data for path, file in headed.items()}, style.checkout)
    return {path: replace(file, data=texts[path]) for path, file in headed.items()}
