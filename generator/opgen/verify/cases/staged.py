"""The cases of a formula in stages. Each is a call that its shape rule accepts, near a shape that is wanted."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgen.spec.calls import Call
from opgen.spec.samples import Shape
from opgen.spec.search import Search, Wish
from opgen.verify.cases import Case
from opgen.verify.cases.data import Data
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.generated import GeneratedCases, Ground

_MOST = 2_000_000  # elements in any value
# Rows of whole blocks and not, short and long, and enough of them for several tiles and cores.
_SHAPES: list[Shape] = [
    (4, 6), (7, 84), (3, 5, 8), (2, 4, 6, 10), (1, 1), (36,), (2, 1, 4, 2, 6), (16, 64), (300, 260), (3, 40002),
    (9000, 4), (6, 36, 70), (2, 8, 33, 34), (40, 20, 2), (0, 6), (4, 0), (2, 2, 1, 4, 2, 1, 2, 6), (),
]  # fmt: skip
_MATRICES: list[Shape] = [(128, 64), (129, 300), (260, 17), (1, 512), (384, 256), (3, 130, 40), (50, 1)]
_LINES = [((130, 40), "repeats"), ((2, 70001), "edges"), ((700, 33), "edges"), ((20, 1500), "ordinary")]


class StagedCases(GeneratedCases):
    def __init__(self, data: Data, ground: Ground, seed: int) -> None:
        super().__init__(data, ground, seed)
        self.search = Search(self.spec, self.rng)
        data.small = self._small
        known = {
            name: d.values.ravel().tolist() for name, d in ground.draws.items() if isinstance(d.values, np.ndarray)
        }
        self.settled = {
            **self.fixed,
            **{name: own for name, own in known.items() if self.spec.input(name).value_depend},
        }

    def at(self, whole: Shape, given: Mapping[str, Shape] | None = None, **more: Any) -> Case:
        """For shapes that somebody named. If no call has them, the oracle says why."""
        return replace(self.named(whole, given or {}, {}), **more)

    def named(self, whole: Shape, shapes: Mapping[str, Any], values: Mapping[str, Any]) -> Case:
        lead = next((tensor for tensor in self.search.free), None)
        if lead and not any(own is not None for own in shapes.values()):
            shapes = {**shapes, lead.name: (whole,) * 3 if lead.kind == "dynamic" else whole}
        wish = Wish(whole, _MOST, shapes, {**values, **self.settled})
        return self._case(self.search.find(wish) or self.search.drawn(wish))

    def _case(self, call: Call, values: str = "ordinary") -> Case:
        inputs, shapes = self.spec.inputs, dict(call.shapes)
        lists = {t.name: shapes[t.name] for t in inputs if t.kind == "dynamic"}
        absent = frozenset(name for name, shape in shapes.items() if shape is None)
        shapes |= {name: own[0] if own else () for name, own in lists.items()} | dict.fromkeys(absent, ())
        draws = {t.name: Draw(values=np.array(call.values[t.name], int)) for t in inputs if t.name in call.values}
        attrs = {attr.name: call.values[attr.name] for attr in self.spec.attrs}
        return Case(shapes, attrs, values, absent, lists, {**draws, **self.ground.draws}, guesses=self.ground.guesses)

    def _near(self, like: Shape, kind: str = "ordinary", **wished: Any) -> Iterator[Case]:
        wish = Wish(like, _MOST, **wished)
        call = self.search.find(replace(wish, values={**wish.values, **self.settled}))
        if call and (self.ground.described or not self.search.products or self._is_one_product(call)):
            yield self._case(call, kind)

    @staticmethod
    def _is_one_product(call: Call) -> bool:
        """Only an opgen.yaml promises batches, or K = 0."""
        return all(len(shape) <= 2 and 0 not in shape for shape in call.shapes.values() if shape)

    def _small(self, case: Case) -> Case:
        """It has a generator of its own, since cases run in any order."""
        values = {name: value for name, value in case.attrs.items() if name not in self.search.roles}
        call = Search(self.spec, random.Random(0)).find(Wish((4, 16), 20_000, dict.fromkeys(case.absent), values))
        return self._case(call) if call else case

    def modest(self, whole: Shape) -> Case:
        return next(self._near(whole), None) or self.at(whole)

    def probe(self, cores: int) -> Case:
        return self.modest((max(cores, 4) * 12, 1030))

    def around(self, tile: int, cores: int) -> Iterator[Case]:
        for size in (tile - 2, tile, tile + 2):
            yield from self._near((2, min(max(size, 2), 100_000)))

    def near(self, numbers: Sequence[int], deep: bool) -> Iterator[Case]:
        for _turn in range(24 if deep else 4 * self.ground.described):
            rank = self.rng.randint(1, 4)
            yield from self._near(
                tuple(round(2 ** self.rng.uniform(0, 17 / rank)) for _axis in range(rank)), plain=False
            )

    def beyond_dtypes(self) -> Iterator[Case]:
        return iter(())

    def _along_each_axis(self) -> Iterator[Case]:
        """Short, long and very long lines, as the first axis and as the last."""
        axes = [name for name, role in self.search.roles.items() if role == "axis"]
        for like, kind in _LINES:
            for axis in (0, -1) if axes else (-1,):
                yield from self._near(like[:: 1 if axis else -1], kind, values=dict.fromkeys(axes, axis))
            yield from () if axes else self._near(like[::-1], kind)

    def general(self) -> Iterator[Case]:
        """Only an opgen.yaml promises that any attribute value, and any shapes that broadcast, are taken."""
        for shape in _SHAPES + _MATRICES * bool(self.search.products):
            yield from self._near(shape)
            if self.ground.described and math.prod(shape) > 1 and (self.search.roles or len(self.search.free) > 1):
                yield from self._near(shape, plain=False, items=self.rng.choice([1, 2, 5]))
        yield from self._near((34, 130), "edges")
        if self.search.works_along_an_axis:
            yield from self._along_each_axis()
        for name, own in self.choices.items():
            for value in own[1:32] if name not in self.search.roles else ():
                yield from (
                    case for like in ((6, 40), (2, 70, 6, 66)) for case in self._near(like, values={name: value})
                )
        for tensor in (tensor for tensor in self.spec.inputs if tensor.kind == "optional"):
            yield from self._near((6, 40), shapes={tensor.name: None})
