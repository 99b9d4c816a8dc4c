"""Values for the inputs that a formula reads as indices."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgen.formula.along.index.arrays import positions
from opgen.formula.along.indices import index_inputs, inputs_in, shortest_axes, uses
from opgen.formula.graph import Node, walk
from opgen.formula.reference import Array, evaluate, known_of
from opgen.formula.views.known import settled
from opgen.targets.dtypes import DTYPES


class Indices:
    def __init__(self, roots: Sequence[Node], may_stray: bool) -> None:
        """`may_stray` is for a kernel as opgen wrote it. No other must take an index outside its axis."""
        self.roots, self.lengths, self.may_stray = roots, index_inputs(roots), may_stray

    def drawn(self, values: Mapping[str, Any], kind: str, rng: np.random.Generator) -> dict[str, Array]:
        """`values` has the attributes, and arrays of the right shapes and dtypes."""
        named = [value for value in values.values() if type(value) is int]
        whole = {n: own for n, own in self.lengths.items() if getattr(values[n], "dtype", np.dtype(bool)).kind in "iu"}
        sizes = shortest_axes(whole, known_of(values)) if whole else {}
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
        """The inputs that give an index outside its axis, where that is no test of the kernel."""
        if self.may_stray or not self.lengths:
            return []
        known, found = known_of(values), dict[str, None]()
        for indices, length in (use for n in walk(self.roots) for use in uses(n, labels=False)):
            with contextlib.suppress(ValueError):  # a branch that this call does not take
                if names := inputs_in(indices):
                    (array,), size = evaluate(settled([indices], known), values), known.of(length)
                    found |= dict.fromkeys(names if (positions(array, size) == size).any() else ())
        return list(found)
