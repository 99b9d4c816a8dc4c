"""How far each may be from its float64 value, given how far its tensors may be. conditioning.py calls these."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from opgen.formula.along.values import Array, combined, order, taken
from opgen.formula.graph import Node
from opgen.formula.operations import PUT_KINDS

ULP = 2.0**-23
TINY, HUGE = 2.0**-126, float(np.finfo(np.float32).max)
LOG_RANGE = 87  # exp(87) and exp(-87) are normal in fp32, with room for rounding


def _sizes(x: Array) -> Array:
    return np.where(np.isfinite(x), np.abs(x), 0)


def _logs(x: Array) -> Array:
    return np.where(np.isfinite(x) & (x != 0), np.log(np.abs(x)), 0)


def _shares(x: Array, bound: Array) -> Array:
    """The relative error that each factor brings. A power of two multiplies exactly."""
    return np.where(bound > 0, bound / np.abs(x), 0) + (np.frexp(np.abs(x))[0] != 0.5) * ULP / 2


def _of_product(value: Array, shares: Array, span: Array) -> Array:
    """`span` is the logarithm of the most that a partial product may grow or shrink by."""
    return np.where((span > LOG_RANGE) | np.isinf(shares), np.inf, _sizes(value) * np.expm1(shares))


def _take(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    return np.where(bounds[0] > 0, np.inf, taken(args[0], bounds[1], int(args[2])))


def _put(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    (indices, x, updates), axis, kind = args[:3], int(args[3]), PUT_KINDS[int(args[4])]

    def total(own: Array, added: Array) -> Array:
        return combined(indices, own, added, axis, "add")

    if kind == "add" and n.dtype == "float":
        size = total(_sizes(x), _sizes(updates))
        roundings = 4 + any_order * total(np.zeros(x.shape), np.ones(()))
        found = np.where(size > HUGE, np.inf, total(*bounds[1:3]) + roundings * ULP / 2 * size)
    elif kind == "mul" and n.dtype == "float":
        shares = total(_shares(x, bounds[1]), _shares(updates, bounds[2]))
        found = _of_product(value, shares, total(np.abs(_logs(x)), np.abs(_logs(updates))))
    else:
        found = combined(indices, bounds[1], bounds[2], axis, "max")
    if kind == "none" and any_order:
        found = np.where(total(np.zeros(x.shape), np.ones(())) > 1, np.inf, found)
    if bounds[0].any():  # an update may go anywhere in its line
        lines = np.any(bounds[0] > 0, axis, keepdims=True)
        widths = [
            (0, (a - b) * (at != axis % x.ndim)) for at, (a, b) in enumerate(zip(x.shape, lines.shape, strict=True))
        ]
        found = np.where(np.pad(lines, widths), np.inf, found)
    return found


def _scan(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    x, axis = args[0], int(args[1])
    if n.dtype != "float" or n.value in ("max", "min"):
        return np.maximum.accumulate(bounds[0], axis)
    if n.value == "add":
        size = np.cumsum(_sizes(x), axis)
        one_by_one = any_order * ULP / 2 * np.cumsum(_sizes(value), axis)
        return np.where(size > HUGE, np.inf, np.cumsum(bounds[0], axis) + 2 * ULP * size + one_by_one)
    logs = np.cumsum(_logs(x), axis)  # a kernel may multiply any run of neighbours first
    span = np.maximum.accumulate(np.maximum(logs, 0), axis) - np.minimum.accumulate(np.minimum(logs, 0), axis)
    return _of_product(value, np.cumsum(_shares(x, bounds[0]), axis), span)


def _rank(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    x, axis = args[0], int(args[1])
    keys = np.moveaxis(np.take_along_axis(x, order(x, axis, bool(args[3])), axis), axis, -1)
    slack = np.moveaxis(np.max(bounds[0], axis, keepdims=True, initial=0), axis, -1)
    before, after = keys[..., :-1], keys[..., 1:]
    is_close = (slack > 0) & ~(np.abs(after.astype(float) - before) > 2 * slack)
    is_close |= any_order & ((before == after) | ((before != before) & (after != after)))
    edge = np.zeros((*keys.shape[:-1], 1), bool)
    is_open = np.concatenate([edge, is_close], -1) | np.concatenate([is_close, edge], -1)
    return np.where(np.moveaxis(is_open[..., : int(args[2])], -1, axis), np.inf, 0)


# With `any_order`, a kernel may settle ties in its own way, and add its terms one by one.
BOUNDS: dict[str, Callable[[Node, Array, list[Array], list[Array], bool], Array]] = {
    "take": _take,
    "put": _put,
    "scan": _scan,
    "rank": _rank,
}
