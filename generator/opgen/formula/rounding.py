"""What the error bounds know of fp32."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

ULP = 2.0**-23
TINY, HUGE = 2.0**-126, float(np.finfo(np.float32).max)
LOG_RANGE = 87  # exp(87) and exp(-87) are normal in fp32, with room for rounding
DEVIATIONS = 8  # n errors in random order stray further than so many times the root of n with a chance of exp(-32)


def dot_share(depth: int) -> float:
    """The error of a sum of so many products, in any order, over the sum of their sizes."""
    return (1 + min(depth, DEVIATIONS * math.sqrt(depth))) * ULP / 2


def sizes_of(x: Array) -> Array:
    return np.where(np.isfinite(x), np.abs(x), 0)


def logs_of(x: Array) -> Array:
    return np.where(np.isfinite(x) & (x != 0), np.log(np.abs(x)), 0)


def shares_of(x: Array, bound: Array) -> Array:
    """The relative error that each factor brings. A power of two multiplies exactly."""
    return np.where(bound > 0, bound / np.abs(x), 0) + (np.frexp(np.abs(x))[0] != 0.5) * ULP / 2


def product_bound(value: Array, shares: Array, span: Array) -> Array:
    """`span` is the logarithm of the most that a partial product may grow or shrink by."""
    return np.where((span > LOG_RANGE) | np.isinf(shares), np.inf, sizes_of(value) * np.expm1(shares))


def same(a: Array, b: Array) -> Array:
    return np.asarray((a == b) | ((a != a) & (b != b)))
