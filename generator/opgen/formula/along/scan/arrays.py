"""Their NumPy values, and how far a right kernel may be from those."""

from __future__ import annotations

import numpy as np

from opgen.formula.along.meaning import UFUNCS, Meaning
from opgen.formula.graph import Node
from opgen.formula.rounding import HUGE, ULP, Array, logs_of, product_bound, shares_of, sizes_of


def _scan(n: Node, x: Array, axis: Array) -> Array:
    return np.asarray(UFUNCS[n.value].accumulate(x, int(axis), x.dtype))


def _scan_bound(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    x, axis = args[0], int(args[1])
    if n.dtype != "float" or n.value in ("max", "min"):
        return np.maximum.accumulate(bounds[0], axis)
    if n.value == "add":
        size = np.cumsum(sizes_of(x), axis)
        one_by_one = any_order * ULP / 2 * np.cumsum(sizes_of(value), axis)
        return np.where(size > HUGE, np.inf, np.cumsum(bounds[0], axis) + 2 * ULP * size + one_by_one)
    logs = np.cumsum(logs_of(x), axis)  # a kernel may multiply any run of neighbours first
    span = np.maximum.accumulate(np.maximum(logs, 0), axis) - np.minimum.accumulate(np.minimum(logs, 0), axis)
    return product_bound(value, np.cumsum(shares_of(x, bounds[0]), axis), span)


MEANINGS = {"scan": Meaning(_scan, _scan_bound)}
