"""Which shapes, attributes and values an operator is tried on."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from opgen.spec.samples import Shape


class Guess(Enum):
    """What a case assumes that nobody stated."""

    NONE = auto()
    ACCEPTED = auto()  # that the operator takes these shapes and attributes
    EQUAL_SHAPES = auto()  # that too, and that its inputs have one shape


@dataclass(frozen=True)
class Case:
    shapes: Mapping[str, Shape]  # by input
    attrs: Mapping[str, Any]
    values: str = "ordinary"  # or small, edges or every
    absent: frozenset[str] = frozenset()
    items: tuple[Shape, ...] = ()  # for lists that are mapped item by item
    list_length: int = 3
    given: Mapping[str, list[int]] = field(default_factory=dict)  # the values of inputs that hold axes
    guess: Guess = Guess.NONE

    @property
    def size(self) -> int:
        return max((math.prod(shape) for shape in (*self.shapes.values(), *self.items)), default=0)


class CaseSource(Protocol):
    """For one dtype column on one chip."""

    def cases(self) -> Iterable[Case]: ...

    def probe(self, cores: int) -> Case | None:
        """A large case, if the source has more cases for the boundaries that it shows."""

    def around(self, tile: int, cores: int) -> Iterable[Case]:
        """Those cases, given the tile length and the cores that the probe ran with."""

    def inputs(self, case: Case, seed: int) -> dict[str, Any]:
        """By name: an array, a list of arrays, or None."""
