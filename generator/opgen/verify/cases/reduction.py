"""The cases of an operator with reductions: shapes that reach each strategy, along each axis that it allows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgen.formula.graph import leaves
from opgen.spec.binding import nodes_of
from opgen.spec.rules import allows
from opgen.spec.samples import Shape
from opgen.verify.cases import Case
from opgen.verify.cases.data import Data
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.generated import GeneratedCases, Ground

_SHAPES = [(1,), (7, 83), (100000, 3), (3, 200003), (5, 1, 129, 17), (0, 5), (2, 1, 3, 2, 1, 2, 3, 5)]
# Elements before, along and after the reduced axis.
_SPLITS = [
    (300, 64, 1),
    (70, 1000, 1),
    (9, 2041, 1),
    (2, 20011, 1),
    (13, 100003, 1),
    (1, 300, 4000),
    (3, 40, 70),
    (2, 1, 1),
    (3, 2, 3001),
]
_APART = [((3000, 3, 40), (3000, 3, 1))]  # over the last two axes, a tile takes every third value of the column


class ReductionCases(GeneratedCases):
    def __init__(self, data: Data, ground: Ground, seed: int) -> None:
        super().__init__(data, ground, seed)
        self.axis = nodes_of(self.spec, "reduce")[0].value.axis
        self.attr = next((attr for attr in self.spec.attrs if attr.name == self.axis), None)
        self.free = isinstance(self.axis, str) and self.axis not in (*self.fixed, *ground.draws)
        if self.attr:
            self.choices[self.attr.name] = self.choices[self.attr.name][:1]
        usual = self.usual.get(self.axis, [-1]) if isinstance(self.axis, str) else self.axis
        self.usual_axes = list(usual) if isinstance(usual, list | tuple) else [usual]

    def at(self, whole: Shape, given: Any = None, axes: list[int] | None = None, **more: Any) -> Case:
        axes = self.usual_axes if axes is None else axes
        rank = max([0, *(axis + 1 for axis in axes)]) + max([0, *(-axis for axis in axes)])
        ones = (1,) * (min(rank, 8) - len(whole))
        given = given and {name: ones + own if len(own) == len(whole) else own for name, own in given.items()}
        case = super().at(ones + whole, given, **more)
        if self.attr:
            return replace(case, attrs={**case.attrs, self.attr.name: axes[0] if self.attr.type == "int" else axes})
        if not isinstance(self.axis, str) or self.axis in case.draws:
            return case
        draws = {**case.draws, self.axis: Draw(values=np.array(axes, int))}
        return replace(case, shapes={**case.shapes, self.axis: (len(axes),)}, draws=draws)

    def along(self, before: int, length: int, after: int, **more: Any) -> Case:
        """A shape that has these elements around a reduced axis, as far as the operator's axis leaves room."""
        if self._takes([1]):
            return self.at((before, length, after), axes=[1], **more)
        axis = max(self.usual_axes, default=0)
        if axis < 0:
            return self.at((before, length, *((after,) + (1,) * (-axis - 2) if axis < -1 else ())), **more)
        return self.at((*((1,) * (axis - 1) + (before,) if axis else ()), length, after), **more)

    def _takes(self, axes: list[int]) -> bool:
        if self.attr and self.attr.type == "int":
            return self.free and len(axes) == 1 and allows(self.attr, axes[0])
        return self.free

    def around(self, tile: int, cores: int) -> Iterator[Case]:
        yield from (self.at((size,)) for size in (0, 7, 8, 9, 63, 64, 65, 129, tile - 1, tile, tile + 1, 2 * tile + 1))

    def extremes(self, passed: Sequence[Case]) -> Iterator[Case]:
        """Values far from 0, and a few far above the rest, also where a row is longest."""
        yield from super().extremes(passed)
        modest = [case for case in passed if case.values == "ordinary" and case.size <= 1_000_000]
        if self.tries_extremes and modest and not self.data.given:
            longest = max(modest, key=lambda case: (self._length(case), -case.size))
            yield from (replace(longest, values=values) for values in ("low", "peaks"))

    def _length(self, case: Case) -> int:
        whole, axes = max(case.shapes.values(), key=len), case.attrs.get(str(self.axis), self.usual_axes)
        return math.prod(
            whole[axis] for axis in np.ravel(axes) if axis is not None and -len(whole) <= axis < len(whole)
        )

    def general(self) -> Iterator[Case]:
        yield self.at(())
        for shape in _SHAPES:
            each = [[axis] for axis in range(min(len(shape), 4))] + (
                [[0, -1], [], [0, 2], [1, -2]] if len(shape) > 3 else []
            )
            yield from (self.at(shape, axes=axes) for axes in [a for a in each if self._takes(a)] or [self.usual_axes])
        for axis in (-2, -3, -5, 4, 6, 7):
            yield from [self.at((2, 3, 2, 4, 3, 2, 3, 5), axes=[axis])] if self._takes([axis]) else ()
        yield from (self.along(*split) for split in _SPLITS)
        yield self.along(3, 0, 1)
        for values in ("small", "edges"):
            yield self.along(2047, 4, 1, values=values)
            yield self.along(1, 3, 2047, values=values)
        yield from self.variations(self.at((5, 211)))
        if self.spec.broadcast and all(
            set(leaves([n], "input")) >= {t.name for t in self.spec.inputs if not t.single}
            for n in nodes_of(self.spec, "reduce")
        ):
            yield from self.broadcast_cases()
            yield from self.broadcast_cases(_APART, axes=[-2, -1] if self._takes([-2, -1]) else None)
