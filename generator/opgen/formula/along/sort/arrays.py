"""Their NumPy values, and how far a right kernel may be from those."""

from __future__ import annotations

import numpy as np

from opgen.formula.along.index.arrays import taken
from opgen.formula.along.meaning import Meaning
from opgen.formula.graph import Node
from opgen.formula.reference import Values, evaluate
from opgen.formula.rounding import Array, same


def _order(x: Array, axis: int, largest_first: bool) -> Array:
    if not largest_first:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def _rank(n: Node, x: Array, axis: Array, count: Array, largest_first: Array) -> Array:
    return _order(x, int(axis), bool(largest_first)).take(np.arange(int(count)), int(axis))


def _rank_bound(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    x, axis = args[0], int(args[1])
    keys = np.moveaxis(np.take_along_axis(x, _order(x, axis, bool(args[3])), axis), axis, -1)
    slack = np.moveaxis(np.max(bounds[0], axis, keepdims=True, initial=0), axis, -1)
    before, after = keys[..., :-1], keys[..., 1:]
    is_close = (slack > 0) & ~(np.abs(after.astype(float) - before) > 2 * slack)
    is_close |= any_order & same(before, after)
    edge = np.zeros((*keys.shape[:-1], 1), bool)
    is_open = np.concatenate([edge, is_close], -1) | np.concatenate([is_close, edge], -1)
    return np.where(np.moveaxis(is_open[..., : int(args[2])], -1, axis), np.inf, 0)


def _given_order(n: Node, root: Node, values: Values, actual: Array) -> Array:
    """A line's indices are right if they differ, and point at the keys that the stable order does."""
    stable, keys = evaluate([n, n.args[0]], values)
    given, axis = actual.astype(np.int64).reshape(stable.shape), int(n.args[1].value)
    is_right = (given >= 0) & (given < keys.shape[axis]) & same(taken(given, keys, axis), taken(stable, keys, axis))
    repeats = np.any(np.diff(np.sort(given, axis), axis=axis) == 0, axis, keepdims=True)
    return np.where(np.all(is_right, axis, keepdims=True) & ~repeats, given, stable).astype(stable.dtype)


MEANINGS = {"rank": Meaning(_rank, _rank_bound, _given_order)}
