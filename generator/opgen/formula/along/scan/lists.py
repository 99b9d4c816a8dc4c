"""The line of the result through one place, in plain Python."""

from __future__ import annotations

import itertools
from typing import Any

from opgen.formula.graph import Node
from opgen.formula.operations import evaluate_numbers
from opgen.formula.small import Place, Small, line_of


def scan(n: Node, at: Place, data: Small, axis: int) -> list[Any]:
    return [*itertools.accumulate(line_of(data, at, axis), lambda *pair: evaluate_numbers(n.value, [*pair], n.dtype))]
