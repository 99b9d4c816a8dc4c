"""Reading the files that users give, and where opgen keeps its own."""

import os
from pathlib import Path
from typing import Any

import platformdirs

from opgen.base.errors import InputError
from opgen.i18n import _

MAX_FILE_BYTES = 10_000_000


def cache_folder() -> Path:
    return Path(os.environ.get("OPGEN_CACHE") or platformdirs.user_cache_dir("opgen")).absolute()


def shipped(name: str) -> Path:
    """A top-level folder of the project, which a wheel holds inside the package."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name


def shipped_yaml(path: Path) -> Any:
    """One of opgen's own tables."""
    import yaml

    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError.at(path, _("the file is over the limit of 10 MB."))
    return data


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError.at(f"{path}:{line}", _("the file is not UTF-8. Save it with the UTF-8 encoding.")) from None


def read_source(path: Path) -> str:
    """C++, CMake or Python that is only searched. Its comments may be in any encoding."""
    return read_bytes(path).decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")
