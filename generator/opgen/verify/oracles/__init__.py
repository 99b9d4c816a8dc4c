"""What an operator's outputs should be, and how far from that they may be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from opgen.cpu.request import Array


@dataclass(frozen=True)
class Expected:
    """One output tensor of one case. Floats are held as float64."""

    name: str
    result: Array
    operands: Mapping[str, Array] = field(default_factory=dict)  # the inputs to show beside a wrong element

    def unrounded(self) -> Array:
        """The result before it is rounded to the output's dtype."""
        return self.result.astype(float)

    def conditioning(self, saturates_float: bool) -> tuple[Array, str]:
        """The error beyond the dtype's tolerance that fp32 arithmetic explains in each element, and what causes it."""
        return np.zeros(()), ""


class Oracle(Protocol):
    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> Sequence[Expected]:
        """Each output in the OpDef's order, a dynamic one item by item. An input is an array, a list or None."""


class NoValues:
    """For an operator whose meaning is unknown. Only the model's own checks judge it."""

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> Sequence[Expected]:
        return ()
