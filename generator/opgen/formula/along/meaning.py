"""What a family's arrays.py gives for each of its operations, as `MEANINGS`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node
from opgen.formula.rounding import Array

UFUNCS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


@dataclass(frozen=True)
class Meaning:
    value: Callable[..., Array]  # from the node and its arguments
    # How far it may be from that, given how far its arguments may be. With the last, `any_order`, a kernel may settle
    # ties in its own way, and add its terms one by one.
    bound: Callable[[Node, Array, list[Array], list[Array], bool], Array]
    # Where several answers are right, the one nearest to a kernel's. It gets the node, the output's, and the inputs.
    nearest: Callable[[Node, Node, Mapping[str, Any], Array], Array | None] | None = None


def meaning_of(n: Node) -> Meaning:
    meanings: dict[str, Meaning] = ALONG[n.op].in_module("arrays", "MEANINGS")
    return meanings[n.op]
