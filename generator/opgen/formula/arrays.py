"""The NumPy values that the table of operations names."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from opgen.formula.along.meaning import meaning_of
from opgen.formula.graph import Node, Reduction
from opgen.formula.product import values as product  # noqa: F401
from opgen.formula.rounding import Array as Array
from opgen.formula.views import moves as moves

# Input and attribute values by name. An absent optional input is None, and add_n's input is a list.
Values = Mapping[str, Any]


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype({"float": "float64", "int": "int64", "list": "int64", "string": "str"}.get(name, name))


class _Special:
    def __getattr__(self, name: str) -> Any:
        import scipy.special  # slow to import, and most formulas do without

        return getattr(scipy.special, name)


special = _Special()


def power(a: Array, b: Array) -> Array:
    if a.dtype.kind == "f":
        return np.power(a, b)
    # NumPy refuses negative integer exponents; PyTorch truncates the result.
    return np.where((b < 0) & (np.abs(a) != 1), 0, np.power(a, np.where(b < 0, b & 1, b))).astype(a.dtype)


def of_parts(real: Array, imaginary: Array) -> Array:
    """Adding the two would turn an infinite part into NaN."""
    result = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), complex)
    result.real, result.imag = real, imaginary
    return result


def rsqrt(x: Array) -> Array:
    return 1 / np.sqrt(x)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def softplus(x: Array) -> Array:
    return np.logaddexp(0, x)


def choose(condition: Array, a: Array, b: Array) -> Array:
    return a if condition else b


def constant(n: Node, values: Values) -> Any:
    return n.value


def given(n: Node, values: Values) -> Any:
    return values[n.value]


def single(n: Node, values: Values) -> Array:
    return np.reshape(values[n.value], ())


def absent(n: Node, values: Values) -> bool:
    return values[n.value] is None


def size(n: Node, values: Values) -> int:
    return int(np.size(values[n.value]))


def add_n(n: Node, values: Values) -> Array:
    return np.sum([np.asarray(item).astype(numpy_dtype(n.dtype)) for item in values[n.value]], axis=0)


def expand_dims(n: Node, values: Values, x: Array) -> Array:
    return np.expand_dims(x, n.value)


def along(n: Node, values: Values, *args: Array) -> Array:
    return meaning_of(n).value(n, *args)


def cast(n: Node, values: Values, x: Array) -> Array:
    return convert(x, n.dtype, n.value)


def reduce(n: Node, values: Values, x: Array) -> Array:
    return _reduce(n.value.kind, x, **reduction_options(n.value, values, x.ndim))


def convert(values: Array, dtype: str, stored: str | None = None) -> Array:
    target = numpy_dtype(dtype)
    if stored:
        return values.astype(numpy_dtype(stored)).astype(target)
    if values.dtype.kind != "f" or target.kind not in "iu":
        return values.astype(target)
    limits = np.iinfo(target)
    inside = np.where(np.isnan(values) | (values >= limits.max), 0, np.maximum(values, limits.min)).astype(target)
    return np.where(values >= limits.max, target.type(limits.max), inside)


def reduction_options(how: Reduction, values: Values, rank: int) -> dict[str, Any]:
    axes = np.ravel(values[how.axis]).tolist() if isinstance(how.axis, str) else how.axis
    keepdims = values[how.keepdims] if isinstance(how.keepdims, str) else how.keepdims
    return {"axis": tuple(axes) if axes and rank else tuple(range(rank)), "keepdims": bool(keepdims)}


def _reduce(kind: str, x: Array, axis: tuple[int, ...], keepdims: bool) -> Array:
    if kind == "mean":
        return np.sum(x, axis, keepdims=keepdims) / np.prod([x.shape[a] for a in axis], dtype=float)
    if kind == "logsumexp":
        top = np.max(x, axis, keepdims=True, initial=-np.inf)
        top = np.where(np.isfinite(top), top, 0)
        total = np.log(np.sum(np.exp(x - top), axis, keepdims=True)) + top
        return total if keepdims else np.squeeze(total, axis)
    if kind in ("argmax", "argmin"):
        # Over several axes, the index counts through them in C order.
        last = np.moveaxis(x, sorted(a % x.ndim for a in axis), range(-len(axis), 0))
        kept = last.shape[: x.ndim - len(axis)]
        rows = last.reshape(*kept, int(np.prod(last.shape[len(kept) :])))
        found = getattr(np, kind)(rows, -1) if rows.shape[-1] else np.zeros(kept, int)
        return np.expand_dims(found, axis) if keepdims else found
    if kind in ("max", "min"):
        low, high = (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max) if x.dtype.kind in "iu" else (-np.inf, np.inf)
        return getattr(np, kind)(x, axis, keepdims=keepdims, initial=low if kind == "max" else high)
    return getattr(np, kind)(x, axis, keepdims=keepdims)
