"""Which operator each file of a folder belongs to, and which of its files only work together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from opgen.cxx.naming import snake_case
from opgen.render.style import Style
from opgen.spec.model import Spec

_COUPLED = re.compile(r"(op_host|op_kernel|tests/ut)/.*\.(h|cpp)|.*\.asc")


def is_coupled(path: str) -> bool:
    """Kernel, tiling, host code and their unit tests share fields and functions."""
    return bool(_COUPLED.fullmatch(path))


def _is_named_after(path: str, op: str, style: Style) -> bool:
    stem = re.escape(snake_case(op))
    named = (
        rf"op_(host|kernel)/{stem}(\.cpp|_tiling\.h)|op_graph/{stem}_proto\.h|examples/test_(aclnn|geir)_{stem}\.cpp"
        rf"|framework/\w+/(tensorflow_)?{stem}_plugin\.cc|README_{stem}\.md"
    )
    host, tiling = style.packages.get(op, ("", ""))
    # A package's tiling header changes sides with the tiling style.
    return bool(re.fullmatch(named, path)) or path == host or PurePosixPath(path).name == PurePosixPath(tiling).name


def files_by_spec(specs: Mapping[str, Spec], style: Style, paths: Iterable[str]) -> dict[str, list[str]]:
    """A project's build files are nobody's."""
    owned: dict[str, list[str]] = {name: [] for name in specs}
    first = next(iter(specs))
    for path in dict.fromkeys(paths):
        owner = next((name for name, spec in specs.items() if _is_named_after(path, spec.op, style)), None)
        if style.layout != "project" or path in ("README.md", "TASK.md") or path.startswith(("torch_", "tests/")):
            owner = first
        if len(specs) == 1 and is_coupled(path):  # also under the name that the operator had before
            owner = first
        if owner:
            owned[owner].append(path)
    return owned
