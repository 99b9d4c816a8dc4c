"""Keeps the two sources of a call out of each other's UB banks.

Tiles are multiples of 512 bytes, so every tensor starts on one of two sides, 256 bytes apart. Two sources on the same
side are read one after the other. This chooses sides; a cycle of odd length leaves one conflict.
"""

from __future__ import annotations

from collections.abc import Sequence

from opgen.formula.graph import Node

BANK_GAP = 256  # bytes
ONE_CYCLE = ("add", "sub", "mul", "max", "min", "axpy", "compare", "select", "bitand", "bitor")  # slower ones hide it


def side_of_input(name: str, inputs: Sequence[str]) -> int:
    return inputs.index(name) % 2


class Sides:
    """Groups of values whose sides follow from each other. None stands for side 0."""

    def __init__(self) -> None:
        self._towards: dict[Node, tuple[Node | None, int]] = {}

    def _root(self, value: Node | None) -> tuple[Node | None, int]:
        differs = 0
        while value is not None and value in self._towards:
            value, step = self._towards[value]
            differs ^= step
        return value, differs

    def relate(self, a: Node, b: Node | None, differ: int) -> bool:
        """Whether it holds now. Earlier relations may have decided against it."""
        (first, x), (second, y) = self._root(a), self._root(b)
        if first is None:
            first, second = second, first
        if first is not None and first is not second:
            self._towards[first] = second, x ^ y ^ differ
        return first is not second or x ^ y == differ

    def of(self, value: Node) -> int | None:
        root, differs = self._root(value)
        return differs if root is None else None
