"""The line of the result through one place, in plain Python."""

from __future__ import annotations

from typing import Any

from opgen.formula.along.index import PUT_KINDS
from opgen.formula.graph import Node
from opgen.formula.numbers import convert
from opgen.formula.operations import evaluate_numbers
from opgen.formula.small import Place, Small, line_of, stretch


def take(n: Node, at: Place, indices: Small, data: Small, axis: int) -> list[Any]:
    line = line_of(data, at, axis)
    return [line[i] if -len(line) <= i < len(line) else convert(0, n.dtype) for i in line_of(indices, at, axis)]


def put(n: Node, at: Place, indices: Small, data: Small, updates: Small, axis: int, kind: int) -> list[Any]:
    line, updates = line_of(data, at, axis), stretch(updates, indices.shape)
    if all(i < size for i, size in zip(at, indices.shape, strict=True)):
        for i, update in zip(line_of(indices, at, axis), line_of(updates, at, axis), strict=True):
            if -len(line) <= i < len(line):
                line[i] = evaluate_numbers(PUT_KINDS[kind], [line[i], update], n.dtype) if kind else update
    return line
