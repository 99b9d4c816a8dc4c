"""Values for the inputs that a formula reads as indices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgen.formula.along.indices import index_inputs, shortest_axes
from opgen.formula.graph import Node
from opgen.formula.reference import Array, known_of
from opgen.targets.dtypes import DTYPES


class Indices:
    def __init__(self, roots: Sequence[Node], may_stray: bool) -> None:
        """`may_stray` is for a kernel as opgen wrote it. No other must take an index outside its axis."""
        self.lengths, self.may_stray = index_inputs(roots), may_stray
        self._addresses = index_inputs(roots, labels=False)

    def _sizes(self, lengths: Mapping[str, list[Node]], values: Mapping[str, Any]) -> dict[str, int]:
        arrays = {name for name in lengths if isinstance(values[name], np.ndarray) and values[name].dtype.kind in "iu"}
        return shortest_axes({name: lengths[name] for name in lengths if name in arrays}, known_of(values))

    def drawn(self, values: Mapping[str, Any], kind: str, rng: np.random.Generator) -> dict[str, Array]:
        """`values` has the attributes, and arrays of the right shapes and dtypes."""
        named = [value for value in values.values() if type(value) is int]
        sizes = self._sizes(self.lengths, values) if self.lengths else {}
        return {name: self._array(values[name], size, kind, named, rng) for name, size in sizes.items()}

    def _array(self, like: Array, size: int, kind: str, named: list[int], rng: np.random.Generator) -> Array:
        low, high = DTYPES[like.dtype.name].limits
        last = max(min(size - 1, high), 0)
        array = rng.integers(0, last, 1 if kind == "repeats" else like.size, like.dtype, endpoint=True)
        array = np.resize(array, like.size)
        if kind == "edges" or (self.may_stray and kind != "repeats"):
            shares = rng.random(like.size)
            if low < 0 and size > 0:
                array[shares < 0.25] = rng.integers(max(-size, low), 0, int(np.sum(shares < 0.25)))
            ends = [0, last, -1, -size]
            ends += [size, -size - 1, low, high, 2**32 + last, *named] if self.may_stray else []
            ends = [end for end in ends if low <= end <= high and (self.may_stray or -size <= end <= last)]
            array[shares > 0.9] = rng.choice(np.array(ends, like.dtype), int(np.sum(shares > 0.9)))
        return array.reshape(like.shape)

    def strays(self, values: Mapping[str, Any]) -> list[str]:
        """The inputs with an index outside its axis, where that is no test of the kernel."""
        sizes = self._sizes(self._addresses, values) if self._addresses and not self.may_stray else {}
        return [name for name, size in sizes.items() if ((values[name] < -size) | (values[name] >= size)).any()]
