"""Which shapes, attributes and values an operator is tried on."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from opgen.spec.model import Input
from opgen.spec.samples import Shape
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase


class Guess(Enum):
    """What a case assumes that nobody stated."""

    SHAPES = auto()  # how the shapes of several inputs relate
    OUTPUTS = auto()  # an output's shape
    RANK = auto()  # that the operator takes this number of axes
    ATTRS = auto()  # the value of an attribute with no default
    INDICES = auto()  # the values of an input that may hold indices or sizes
    STRAYS = auto()  # that the kernel takes an index outside its axis


@dataclass(frozen=True)
class Case:
    shapes: Mapping[str, Shape]  # by input
    attrs: Mapping[str, Any]
    values: str = "ordinary"  # or another of given.flags.KINDS
    absent: frozenset[str] = frozenset()
    lists: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)  # the items of dynamic tensors
    draws: Mapping[str, Draw] = field(default_factory=dict)
    outputs: Mapping[str, tuple[Shape, ...]] = field(default_factory=dict)  # the shapes that were stated
    guesses: Mapping[Guess, Sequence[str]] = field(default_factory=dict)  # each with the names that it is about
    origin: GivenCase | None = None

    def shapes_of(self, tensor: Input) -> tuple[Shape, ...]:
        if tensor.name in self.absent:
            return ()
        return self.lists.get(tensor.name, (self.shapes[tensor.name],) * (3 if tensor.kind == "dynamic" else 1))

    @property
    def is_demanded(self) -> bool:
        """Whether the user gave its shapes, so that the operator must take them."""
        return self.origin is not None and not self.origin.is_learned

    @property
    def demanded_tensors(self) -> set[str]:
        return set(self.origin.tensors) if self.origin and self.is_demanded else set()

    @property
    def size(self) -> int:
        items = (shape for shapes in self.lists.values() for shape in shapes)
        return max(map(math.prod, (*self.shapes.values(), *items)), default=0)


class CaseSource(Protocol):
    """For one dtype column on one chip."""

    def cases(self) -> Iterable[Case]: ...

    def probe(self, cores: int) -> Case | None:
        """A large case, if the source has more cases for the boundaries that it shows."""

    def around(self, tile: int, cores: int) -> Iterable[Case]:
        """Those cases, given the tile length and the cores that the probe ran with."""

    def others(self) -> Iterable[Iterable[Case]]:
        """Batches to try in turn, for as long as the host has refused everything."""

    def extremes(self, passed: Sequence[Case]) -> Iterable[Case]:
        """Hard values for one of the kernel's paths, given the cases that took it."""

    def near(self, numbers: Sequence[int], deep: bool) -> Iterable[Case]:
        """Cases that may reach the lines that have these numbers in their conditions."""

    def witnesses(self) -> Iterable[Case]:
        """Plain cases on the same guesses, which may show that those are right."""
