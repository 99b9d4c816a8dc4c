"""Formats C++ and Python as the hooks of ops-math and ops-nn do."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.repository.checkout import Checkout

CPP_SUFFIXES = (".c", ".h", ".cpp", ".hpp", ".cc", ".hh", ".cxx", ".hxx", ".asc")
# The settings that both repositories have, for a folder that is in neither.
_STYLE = {
    "BasedOnStyle": "Google",
    "ColumnLimit": 120,
    "IndentWidth": 4,
    "AccessModifierOffset": -4,
    "SortIncludes": False,
    "BreakBeforeBraces": "Custom",
    "BraceWrapping": {"AfterFunction": True, "SplitEmptyFunction": False},
    "PointerAlignment": "Left",
    "DerivePointerAlignment": False,
    "PenaltyBreakAssignment": 1000,
    "BreakBeforeTernaryOperators": False,
    "SpacesBeforeTrailingComments": 1,
    "AlwaysBreakBeforeMultilineStrings": False,
    "AllowShortIfStatementsOnASingleLine": False,
    "AllowShortLoopsOnASingleLine": False,
}
_MOST_PASSES = 4  # clang-format does not always settle in one


def _clang_format(style: Path | None) -> list[str]:
    package = find_spec("clang_format")  # the pinned one, whichever is on PATH
    assert package and package.origin
    program = Path(package.origin).parent / "data/bin/clang-format"
    return [str(program), "-i", f"--style={f'file:{style.absolute()}' if style else json.dumps(_STYLE)}"]


def _ruff() -> list[str]:
    from ruff.__main__ import find_ruff_bin

    return [find_ruff_bin(), "format", "--isolated", "--no-cache", "--quiet"]


def formatted(files: Mapping[str, bytes], checkout: Checkout | None, settle: bool = True) -> dict[str, bytes]:
    """The files after formatting, by path. Python that does not parse stays as it is."""
    style = checkout.clang_format if checkout else None
    with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
        paths = {name: Path(folder, name) for name in files}
        for name, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name])
        if python := [path for path in paths.values() if path.suffix == ".py"]:
            subprocess.run([*_ruff(), *python], capture_output=True)
        changing = {name: data for name, data in files.items() if PurePosixPath(name).suffix in CPP_SUFFIXES}
        for _pass in range(_MOST_PASSES if settle else 1):
            if not changing:
                break
            result = subprocess.run([*_clang_format(style), *(paths[name] for name in changing)], capture_output=True)
            if result.returncode != 0:
                said = result.stderr.decode(errors="replace").strip().partition("\n")[0]
                raise InputError.at(style or "", _("clang-format fails: {0}. Restore the file from git.", said))
            changing = {name: new for name, old in changing.items() if (new := paths[name].read_bytes()) != old}
        return {name: path.read_bytes() for name, path in paths.items()}
