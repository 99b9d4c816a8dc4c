"""Which shapes, attributes and kinds of value an operator is tried on."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from opgen.formula.graph import leaves
from opgen.formula.reference import evaluate
from opgen.formula.typed import needs
from opgen.spec import samples
from opgen.spec.binding import bind, broadcasts, nodes_of
from opgen.spec.model import Column, Spec
from opgen.spec.samples import Shape
from opgen.targets.dtypes import DTYPES
from opgen.targets.formats import PLAIN_FORMATS

PROBE_PER_CORE = 36_007  # a prime; several tiles of most kernels
_EVERY_RANK = [
    (),
    (8, 2048),
    (7, 83),
    (3, 5, 7),
    (2, 3, 4, 5),
    (2, 1, 3, 2, 16),
    (2, 2, 1, 3, 2, 5),
    (1, 2, 3, 1, 2, 3, 4),
    (2, 1, 2, 3, 1, 2, 2, 3),
    (3, 0, 2),
]
# Pairs that take each path of a broadcast: one element, rows, columns, both, wide rows, and axes that do not merge.
_PAIRS = [
    ((5, 37), (1,)), ((1000,), ()), ((70, 37), (37,)), ((70, 37), (70, 1)), ((131, 1), (1, 67)), ((33, 64), (64,)),
    ((5000, 3), (5000, 1)), ((5000, 3), (3,)), ((3, 70001), (70001,)), ((2, 40003), (2, 1)), ((6, 1, 35), (6, 9, 1)),
    ((2, 1, 3, 1, 2, 1, 3, 5), (1, 3, 1, 2, 1, 2, 1, 5)), ((0, 5), (1, 5)), ((1, 1), (1,)),
]  # fmt: skip


@dataclass(frozen=True)
class Case:
    shapes: Mapping[str, Shape]  # by input
    attrs: Mapping[str, Any]
    values: str = "ordinary"  # or small, edges or every
    absent: frozenset[str] = frozenset()
    items: tuple[Shape, ...] = ()  # for lists that are mapped item by item
    list_length: int = 3
    given: Mapping[str, list[int]] = field(default_factory=dict)  # the values of inputs that hold axes

    @property
    def size(self) -> int:
        return max((math.prod(shape) for shape in (*self.shapes.values(), *self.items)), default=0)


class Cases:
    def __init__(self, spec: Spec, column: Column, fixed: Mapping[str, Any], seed: int) -> None:
        self.spec, self.column, self.rng = spec, column, random.Random(seed)
        self.fixed = {**fixed, **samples.column_attrs(spec, column)}
        self.choices = {
            a.name: [self.fixed[a.name]] if a.name in self.fixed else samples.attr_samples(spec, a) for a in spec.attrs
        }
        self.usual = {name: values[0] for name, values in self.choices.items()}
        self.by_item = any(tensor.kind == "dynamic" for tensor in spec.outputs) and spec.formula is not None
        self.least_rank = samples.least_rank(spec)

    def at(self, whole: Shape, given: Mapping[str, Shape] | None = None, **more: Any) -> Case:
        whole = (1,) * (self.least_rank - len(whole)) + whole
        for tensor in self.spec.inputs:  # a size that the spec fixes is the whole's too
            for back, size in enumerate(reversed(tensor.shape or ()), 1):
                if isinstance(size, int) and size > 1 and back <= len(whole):
                    whole = (*whole[: len(whole) - back], size, *whole[len(whole) - back + 1 :])
        case = Case(samples.input_shapes(self.spec, whole, given), self.usual, **more)
        return replace(case, items=(whole, (1,), (0,), (301,), whole[::-1])) if self.by_item else case

    def probe(self, cores: int) -> Case:
        """A large case. How the kernel cuts it shows where the other boundaries are."""
        return self.at((max(cores, 4) * PROBE_PER_CORE // (1 + 3 * self.by_item),))

    def around(self, tile: int, cores: int) -> Iterator[Case]:
        """Sizes at and around a block, a repeat, a tile and a core's share."""
        block = 32 // min(DTYPES[name].size for name in self.column.dtypes.values()) or 1
        edges = (block, 8 * block, 2048, tile)
        sizes = {
            0,
            1,
            *(edge + step for edge in edges for step in (-1, 0, 1)),
            2 * tile + 1,
            cores * 2048,
            cores * 2048 + 1,
            cores * tile + 1,
        }
        return (self.at((size,)) for size in sorted(sizes) if 0 <= size <= 4_000_000)

    def general(self) -> Iterator[Case]:
        yield from (self.at(shape) for shape in _EVERY_RANK if len(shape) >= self.least_rank)
        if self.spec.formula is None:
            return
        yield from self.value_cases()
        yield from self.variations(self.at((5, 211)))
        if any(tensor.kind == "dynamic" for tensor in self.spec.inputs):
            yield replace(self.at((300,)), list_length=1, items=((300,),) * self.by_item)
        if broadcasts(self.spec) and set(self.column.formats.values()) <= PLAIN_FORMATS:
            yield from self.broadcast_cases()

    def value_cases(self) -> Iterator[Case]:
        yield self.at((4099,), values="small")
        yield self.at((8191,), values="edges")
        tensors = [tensor for tensor in self.spec.inputs if not tensor.single]
        if len(tensors) == 1 and DTYPES[self.column.dtypes[tensors[0].name]].size == 2:
            yield self.at((65536,), values="every")

    def variations(self, base: Case) -> Iterator[Case]:
        """Other attribute values, one at a time and then together, and optional inputs left out."""
        settings = [{**base.attrs, name: value} for name, values in self.choices.items() for value in values[1:4]]
        if len(self.choices) > 1:
            settings += [{name: self.rng.choice(values) for name, values in self.choices.items()} for _ in range(3)]
        yield from (replace(base, attrs=attrs) for attrs in settings)
        optional = [tensor.name for tensor in self.spec.inputs if tensor.kind == "optional"]
        for absent in dict.fromkeys(
            [*(frozenset([name]) for name in optional), frozenset(optional)] if optional else ()
        ):
            allowed = (attrs for attrs in (base.attrs, *settings) if not self._needed(absent, attrs))
            yield from (replace(base, attrs=attrs, absent=absent) for attrs in itertools.islice(allowed, 2))

    def beyond_dtypes(self) -> Iterator[Case]:
        """Attributes that the tensors' dtype cannot hold: each alone, and all at alternate ends, as clip has them."""
        found = {k: v for k, v in samples.beyond_dtypes(self.spec, self.column).items() if v and k not in self.fixed}
        settings = [{name: value} for name, values in found.items() for value in values]
        settings += [{name: v[-(i % 2)] for i, (name, v) in enumerate(found.items())}] * (len(found) > 1)
        base = self.at((1031,), values="edges")
        return (replace(base, attrs={**base.attrs, **attrs}) for attrs in settings)

    def _needed(self, absent: frozenset[str], attrs: Mapping[str, Any]) -> bool:
        roots = list(bind(self.spec, self.column).outputs.values())
        conditions = [needs(roots, name) for name in absent]
        present = {name: None if name in absent else 0 for name in leaves(conditions, "absent", "size")}
        return any(evaluate(conditions, {**attrs, **present}))

    def broadcast_cases(self) -> Iterator[Case]:
        written = {tensor.name for tensor in self.spec.outputs}
        referenced = {str(size).partition(".")[0] for tensor in self.spec.inputs for size in tensor.shape or ()}
        fixed = any(isinstance(size, int) and size > 1 for tensor in self.spec.inputs for size in tensor.shape or ())
        free = [
            t.name
            for t in self.spec.inputs
            if t.shape is None and not (t.scalar or t.value_depend) and t.name not in written | referenced
        ]
        plain = not (fixed or nodes_of(self.spec, "expand_dims")) and self.spec.broadcast
        for turn, pair in enumerate(_PAIRS):
            rank = max(map(len, pair))
            whole = tuple(
                a * b if 1 in (a, b) else a for a, b in zip(*((1,) * (rank - len(s)) + s for s in pair), strict=True)
            )
            for swap in range(2 if plain and len(free) > 1 and turn < 5 else 1):
                yield self.at(
                    whole, {name: pair[(i + turn + swap) % 2] for i, name in enumerate(free)} if plain else None
                )
