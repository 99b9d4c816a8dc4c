"""The line of the result through one place, in plain Python."""

from __future__ import annotations

from typing import Any

from opgen.formula.graph import Node
from opgen.formula.small import Place, Small, line_of


def rank(n: Node, at: Place, data: Small, axis: int, kept: int, largest_first: bool) -> list[Any]:
    keys = [(key != key, key if key == key else 0) for key in line_of(data, at, axis)]
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=largest_first)[:kept]
