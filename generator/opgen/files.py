"""Reading the files that users give, and where opgen keeps its own."""

import os
from pathlib import Path

import platformdirs

from opgen.errors import InputError

MAX_FILE_BYTES = 10_000_000


def cache_folder() -> Path:
    return Path(os.environ.get("OPGEN_CACHE") or platformdirs.user_cache_dir("opgen")).absolute()


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError.at(path, "the file is over the limit of 10 MB.")
    return data


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError.at(f"{path}:{line}", "the file is not UTF-8. Save it with the UTF-8 encoding.") from None
