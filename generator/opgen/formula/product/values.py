"""A product's NumPy value, and how far fp32 sums may be from it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from opgen.formula.graph import Node
from opgen.formula.rounding import HUGE, TINY, Array, dot_share


def _product(n: Node, a: Array, b: Array) -> Array:
    """In float64, which holds any sum of products of bytes exactly."""
    sides = (np.swapaxes(x, -1, -2) if lying else x for x, lying in zip((a, b), n.value, strict=True))
    return np.asarray(np.matmul(*(np.asarray(side, float) for side in sides)))


def multiplied(n: Node, values: Mapping[str, Any], a: Array, b: Array) -> Array:
    product = _product(n, a, b)
    return product if n.dtype == "float" else np.clip(product, -(2**31), 2**31 - 1).astype(np.int32)


def bound(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    """docs/accuracy.md derives this."""
    sizes = [np.where(np.isfinite(x), np.abs(x + 0.0), 0) for x in args]
    size, depth = _product(n, *sizes), args[0].shape[-2 if n.value[0] else -1]
    inherited: Any = 0
    if any(own.any() for own in bounds):
        a, b = (np.where(np.isinf(own), 0, own) for own in bounds)
        lost = _product(n, np.isinf(bounds[0]), np.ones(b.shape)) + _product(n, np.ones(a.shape), np.isinf(bounds[1]))
        inherited = np.where(lost > 0, np.inf, _product(n, a, sizes[1] + b) + _product(n, sizes[0], b))
    if n.dtype != "float":
        return np.where(inherited + np.zeros(size.shape) > 0, np.inf, 0)
    return np.where(size > HUGE, np.inf, inherited + dot_share(depth) * size + depth * TINY)
