"""What the sources that make up their own cases have in common."""

from __future__ import annotations

import itertools
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from opgen.formula.graph import leaves
from opgen.formula.reference import evaluate
from opgen.formula.typed import needs
from opgen.spec import samples
from opgen.spec.binding import bind, nodes_of
from opgen.spec.samples import Shape
from opgen.spec.shapes import output_sizes
from opgen.verify.cases import Case, Guess
from opgen.verify.cases.data import Data

PROBE_PER_CORE = 36_007  # a prime; several tiles of most kernels
_MOST_IN_AN_OUTPUT = 4_000_000
# Pairs that take each path of a broadcast: one element, rows, columns, both, wide rows, and axes that do not merge.
_PAIRS = [
    ((5, 37), (1,)), ((1000,), ()), ((70, 37), (37,)), ((70, 37), (70, 1)), ((131, 1), (1, 67)), ((33, 64), (64,)),
    ((5000, 3), (5000, 1)), ((5000, 3), (3,)), ((3, 70001), (70001,)), ((2, 40003), (2, 1)), ((6, 1, 35), (6, 9, 1)),
    ((2, 1, 3, 1, 2, 1, 3, 5), (1, 3, 1, 2, 1, 2, 1, 5)), ((0, 5), (1, 5)), ((1, 1), (1,)),
]  # fmt: skip


class GeneratedCases(ABC):
    def __init__(self, data: Data, fixed: Mapping[str, Any], seed: int, guess: Guess, described: bool) -> None:
        """`fixed` has the attributes that do not vary. `described` says that an opgen.yaml gave the formula."""
        spec, column = data.spec, data.column
        self.spec, self.column, self.data, self.rng = spec, column, data, random.Random(seed)
        self.guess, self.described = guess, described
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
        case = Case(samples.input_shapes(self.spec, whole, given), self.usual, guess=self.guess, **more)
        return replace(case, items=(whole, (1,), (0,), (301,), whole[::-1])) if self.by_item else case

    def modest(self, whole: Shape) -> Case:
        """An output's stated shape may multiply the inputs' sizes, so this shrinks those until it fits in memory."""
        case = self.at(whole)
        while any(tensor.shape is not None for tensor in self.spec.outputs) and max(whole, default=0) > 1:
            sizes = output_sizes(self.spec, case.shapes, case.attrs).values()
            if all(math.prod(shape or ()) <= _MOST_IN_AN_OUTPUT for shape in sizes):
                break
            case = self.at(whole := tuple(size // 2 if size == max(whole) else size for size in whole))
        return case

    def probe(self, cores: int) -> Case:
        """A large case. How the kernel cuts it shows where the other boundaries are."""
        return self.modest((max(cores, 4) * PROBE_PER_CORE // (1 + 3 * self.by_item),))

    @abstractmethod
    def around(self, tile: int, cores: int) -> Iterator[Case]: ...

    @abstractmethod
    def general(self) -> Iterator[Case]:
        """The cases that do not depend on how the kernel cuts its work."""

    def cases(self) -> Iterator[Case]:
        # Only a spec promises that any attribute value is taken.
        wanted = (*self.general(), *(self.beyond_dtypes() if self.described and self.spec.formula is not None else ()))
        return (case for case in wanted if case.values == "ordinary" or not self.data.given)

    def inputs(self, case: Case, seed: int) -> dict[str, Any]:
        return self.data.inputs(case, seed)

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
