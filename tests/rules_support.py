"""What the tests of the rules share."""

import shutil
from pathlib import Path

from conftest import ROOT, edit

HOST, KERNEL = "op_host/double_it.cpp", "op_kernel/double_it.cpp"
TWICE = "y = 2 * x"


def copy_of_double(place, *replacements):
    """The hand-written operator, after replacements in whichever of its files has the text."""
    folder = Path(shutil.copytree(ROOT / "tests/data/double", place / "double"))
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        edit(next(path for path in sorted(folder.glob("*/*")) if old in path.read_text()), old, new)
    return folder


def rules_of(findings):
    return [found.rule for found in findings]


def line_of(path, text):
    (number,) = (number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)
    return number
