"""What the sources that make up their own cases have in common."""

from __future__ import annotations

import itertools
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opgen.formula.graph import leaves
from opgen.formula.reference import evaluate
from opgen.formula.typed import needs
from opgen.spec import samples
from opgen.spec.binding import bind, nodes_of
from opgen.spec.rules import allows
from opgen.spec.samples import Shape
from opgen.spec.shapes import output_sizes
from opgen.targets.course import COURSE_SHAPE
from opgen.verify.cases import Case, Guess
from opgen.verify.cases.data import Data
from opgen.verify.cases.draw import Draw

PROBE_PER_CORE = 36_007  # a prime; several tiles of most kernels
_MOST_IN_AN_OUTPUT, _MOST_IN_A_SEARCH = 4_000_000, 1_000_000
# Pairs that take each path of a broadcast: one element, rows, columns, both, wide rows, and axes that do not merge.
_PAIRS = [
    ((5, 37), (1,)), ((1000,), ()), ((70, 37), (37,)), ((70, 37), (70, 1)), ((131, 1), (1, 67)), ((33, 64), (64,)),
    ((5000, 3), (5000, 1)), ((5000, 3), (3,)), ((3, 70001), (70001,)), ((2, 40003), (2, 1)), ((6, 1, 35), (6, 9, 1)),
    ((2, 1, 3, 1, 2, 1, 3, 5), (1, 3, 1, 2, 1, 2, 1, 5)), ((0, 5), (1, 5)), ((1, 1), (1,)),
]  # fmt: skip


@dataclass(frozen=True)
class Ground:
    """What all of a source's cases share."""

    attrs: Mapping[str, Any]  # those that do not vary
    draws: Mapping[str, Draw]
    guesses: Mapping[Guess, Sequence[str]]
    described: bool  # an opgen.yaml gave the formula
    only_ordinary: bool = False  # no values at the ends of a dtype
    rank: int | None = None  # the only one that the folder's own cases have
    shapes: Mapping[str, Shape] = field(default_factory=dict)  # inputs that are one element, or absent, in all of those
    absent: frozenset[str] = frozenset()


class GeneratedCases(ABC):
    def __init__(self, data: Data, ground: Ground, seed: int) -> None:
        spec, column = data.spec, data.column
        self.spec, self.column, self.data, self.ground, self.rng = spec, column, data, ground, random.Random(seed)
        self.fixed = {**ground.attrs, **samples.column_attrs(spec, column)}
        self.choices = {
            a.name: [self.fixed[a.name]] if a.name in self.fixed else samples.attr_samples(spec, a) for a in spec.attrs
        }
        self.usual = {name: values[0] for name, values in self.choices.items()}
        self.by_item = any(tensor.kind == "dynamic" for tensor in spec.outputs) and spec.formula is not None
        self.least_rank = samples.least_rank(spec)

    def at(self, whole: Shape, given: Mapping[str, Shape] | None = None, **more: Any) -> Case:
        if (rank := self.ground.rank) and len(whole) > rank and not given:
            whole = (math.prod(whole[: len(whole) - rank + 1]), *whole[len(whole) - rank + 1 :])
        whole = (1,) * (max(self.least_rank, rank or 0) - len(whole)) + whole
        for tensor in self.spec.inputs:  # a size that the spec fixes is the whole's too
            for back, size in enumerate(reversed(tensor.shape or ()), 1):
                if isinstance(size, int) and size > 1 and back <= len(whole):
                    whole = (*whole[: len(whole) - back], size, *whole[len(whole) - back + 1 :])
        shapes = samples.input_shapes(self.spec, whole, {**self.ground.shapes, **(given or {})})
        for name, draw in self.ground.draws.items():
            if (fixed := draw.fixed_shape(self.spec.input(name))) is not None:
                shapes[name] = fixed
        case = Case(
            shapes, self.usual, absent=self.ground.absent, draws=self.ground.draws, guesses=self.ground.guesses, **more
        )
        return self.with_lists(case, (whole, (1,), (0,), (301,), whole[::-1])) if self.by_item else case

    def named(self, whole: Shape, shapes: Mapping[str, Any], values: Mapping[str, Any]) -> Case:
        """For what somebody gave. A dynamic input has a tuple of shapes, and an absent one None."""
        firsts = {n: s[0] if self.spec.input(n).kind == "dynamic" else s for n, s in shapes.items() if s is not None}
        return self.at(whole, firsts)

    def with_lists(self, case: Case, items: tuple[Shape, ...]) -> Case:
        return replace(case, lists={t.name: items for t in self.spec.inputs if t.kind == "dynamic"})

    def witnesses(self) -> Iterator[Case]:
        return (self.modest(whole) for whole in (COURSE_SHAPE, (16, 64)))

    def others(self) -> list[Iterator[Case]]:
        return [self._unequal()]

    def _unequal(self) -> Iterator[Case]:
        """Later inputs as one element or one row, and the ranks that images and batches have."""
        names = list(self.ground.guesses.get(Guess.SHAPES, ()))
        for whole in (COURSE_SHAPE, (4, 16, 64), (2, 16, 32, 32), (64, 64)) if self.spec.formula is None else ():
            yield self.modest(whole)
            for small in ((1,), whole[-1:], whole[:1]) if names else ():
                yield from (
                    self.at(whole, dict.fromkeys(some, small))
                    for some in dict.fromkeys([(*names[1:],), (*names[-1:],)])
                )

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
        beyond = self.beyond_dtypes() if self.ground.described and self.spec.formula is not None else ()
        return (
            case for case in (*self.general(), *beyond) if case.values == "ordinary" or not self.ground.only_ordinary
        )

    @property
    def tries_extremes(self) -> bool:
        return self.spec.formula is not None and not self.ground.only_ordinary

    def extremes(self, passed: Sequence[Case]) -> Iterator[Case]:
        if self.tries_extremes and passed and all(case.values != "edges" for case in passed):
            yield replace(min(passed, key=lambda case: (case.size < 1000, case.size)), values="edges")

    def near(self, numbers: Sequence[int], deep: bool) -> Iterator[Case]:
        """Each number as a size, the length of an axis, a rank and an attribute. A deep search goes on at random."""
        shapes = [
            s for n in numbers for s in ((n,), (n + 1,), (3, n + 1), (n + 1, 3), (3, n), (n, 3), (2,) * min(n, 8))
        ]
        found = [
            self.modest(shape) for shape in dict.fromkeys(shapes) if math.prod(shape) <= _MOST_IN_A_SEARCH << 2 * deep
        ]
        free = (a for a in self.spec.attrs if a.type in ("int", "float") and len(self.choices[a.name]) > 1)
        base = self.modest((5, 211))
        for attr, n in itertools.product(free, numbers[:4]):
            if allows(attr, n):
                guesses = {} if self.ground.described else {**base.guesses, Guess.ATTRS: [attr.name]}
                found.insert(0, replace(base, attrs={**base.attrs, attr.name: attr.typed(n)}, guesses=guesses))
        yield from found[: 60 if deep else 12]
        for _turn in range(24 * deep):
            rank = self.rng.randint(1, 4)
            yield self.modest(tuple(round(2 ** self.rng.uniform(0, 19 / rank)) for _axis in range(rank)))

    def variations(self, base: Case) -> Iterator[Case]:
        """Other attribute values, one at a time and then together, and optional inputs left out."""
        modes = {attr.name for attr in self.spec.attrs if attr.choices or attr.type in ("string", "bool")}
        settings = [{**base.attrs, name: value} for name, values in self.choices.items() for value in values[1:32]]
        for attrs in settings:  # a mode has code of its own, which must meet long tiles and hard values too
            if any(attrs[name] != base.attrs[name] for name in modes):
                yield replace(self.at((3, 6007), values="edges" if self.tries_extremes else "ordinary"), attrs=attrs)
        for attr in self.spec.attrs if self.ground.described else ():
            if attr.type == "float" and attr.name not in self.fixed:
                signs = (value for value in (-abs(base.attrs[attr.name]) or -0.625, 0.0) if allows(attr, value))
                yield from (replace(base, attrs={**base.attrs, attr.name: value}, values="edges") for value in signs)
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

    def broadcast_cases(self, pairs: Sequence[tuple[Shape, Shape]] = _PAIRS, **more: Any) -> Iterator[Case]:
        written = {tensor.name for tensor in self.spec.outputs}
        referenced = {str(size).partition(".")[0] for tensor in self.spec.inputs for size in tensor.shape or ()}
        fixed = any(isinstance(size, int) and size > 1 for tensor in self.spec.inputs for size in tensor.shape or ())
        free = [
            t.name
            for t in self.spec.inputs
            if t.shape is None and not (t.scalar or t.value_depend) and t.name not in written | referenced
        ]
        plain = not (fixed or nodes_of(self.spec, "expand_dims")) and self.spec.broadcast
        for turn, pair in enumerate(pairs):
            rank = max(map(len, pair))
            whole = tuple(
                a * b if 1 in (a, b) else a for a, b in zip(*((1,) * (rank - len(s)) + s for s in pair), strict=True)
            )
            for swap in range(2 if plain and len(free) > 1 and turn < 10 else 1):
                given = {name: pair[(i + turn + swap) % 2] for i, name in enumerate(free)} if plain else None
                yield self.at(whole, given, **more)
                if plain and turn in (0, 2, 3):
                    yield self.at(whole, given, values="edges", **more)
