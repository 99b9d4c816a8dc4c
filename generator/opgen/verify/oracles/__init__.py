"""What an operator's outputs should be, and how far from that they may be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgen.cpu.findings import Finding
from opgen.cpu.request import Array, Shape

Stated = Mapping[str, tuple[Shape, ...]]  # the outputs whose shapes a case gives


@dataclass(frozen=True)
class Expected:
    """One output tensor of one case. Floats are held as float64."""

    name: str
    result: Array
    operands: Mapping[str, Array] = field(default_factory=dict)  # the inputs to show beside a wrong element

    @property
    def port(self) -> str:
        return self.name.partition("[")[0]

    def unrounded(self) -> Array:
        """The result before it is rounded to the output's dtype."""
        return self.result.astype(float)

    def conditioning(self, saturates_float: bool) -> tuple[Array, str]:
        """The error beyond the dtype's tolerance that fp32 arithmetic explains in each element, and what causes it."""
        return np.zeros(()), ""


def parts_of(values: Array) -> Array:
    return np.stack([values.real, values.imag], -1)


@dataclass(frozen=True, kw_only=True)
class InParts(Expected):
    """A complex output, judged as floats along a last axis of two."""

    whole: Expected

    @classmethod
    def of(cls, whole: Expected) -> InParts:
        return cls(whole.name, parts_of(whole.result).astype(float), whole=whole)

    def conditioning(self, saturates_float: bool) -> tuple[Array, str]:
        bound, cause = self.whole.conditioning(saturates_float)
        return np.expand_dims(bound, -1), cause


class Unanswered(Exception):
    """The oracle has no answer for a case. That is no fault of the operator."""

    def __init__(self, found: Finding) -> None:
        self.finding = found


class Oracle:
    """This one is for an operator whose meaning is unknown. Only the model's own checks judge it."""

    chooses_range = False  # whether inputs are drawn again, from other ranges, while its results are not finite
    states_shapes = True  # otherwise only the number of its results' elements counts
    sees_products = False  # whether its conditioning has the error of a matrix product's sums
    unread: frozenset[str] = frozenset()  # optional inputs that it knows nothing of; only the user's cases have them

    def prepared(self, inputs: dict[str, Any], attrs: Mapping[str, Any]) -> dict[str, Any]:
        """The inputs that the operator gets."""
        return inputs

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated) -> Sequence[Expected]:
        """Each output in the OpDef's order, a dynamic one item by item. An input is an array, a list or None."""
        return ()

    def pairs(self, expected: Sequence[Expected], actual: Sequence[Array]) -> list[tuple[Expected, Array]]:
        """What is compared with what."""
        return list(zip(expected, actual, strict=True))

    def second_opinion(self, pairs: Sequence[tuple[Expected, Array]]) -> bool | None:
        """Whether they pass cann-bench's rule, for one of its tasks."""
        return None
