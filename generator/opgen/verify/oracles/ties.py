"""Where a formula leaves several answers right, the one that a kernel gave."""

from __future__ import annotations

import numpy as np

from opgen.formula.along.values import combined, taken, targets
from opgen.formula.arrays import convert
from opgen.formula.graph import Node
from opgen.formula.promotion import is_const
from opgen.formula.reference import Array, Values, evaluate


def _same(a: Array, b: Array) -> Array:
    return np.asarray((a == b) | ((a != a) & (b != b)))


def _order(n: Node, values: Values, actual: Array) -> Array:
    """A line's indices are right if they differ, and point at the keys that the stable order does."""
    stable, keys = evaluate([n, n.args[0]], values)
    given, axis = actual.astype(np.int64).reshape(stable.shape), int(n.args[1].value)
    is_right = (given >= 0) & (given < keys.shape[axis]) & _same(taken(given, keys, axis), taken(stable, keys, axis))
    repeats = np.any(np.diff(np.sort(given, axis), axis=axis) == 0, axis, keepdims=True)
    return np.where(np.all(is_right, axis, keepdims=True) & ~repeats, given, stable).astype(stable.dtype)


def _winners(n: Node, root: Node, values: Values, actual: Array) -> Array:
    """An element is right if it is any one of the updates that were put there."""
    (indices, x, updates), axis = evaluate(list(n.args[:3]), values), int(n.args[3].value)
    size, updates = x.shape[axis], np.broadcast_to(updates, indices.shape)
    spare = np.pad(actual.reshape(x.shape), [(0, at == axis % x.ndim) for at in range(x.ndim)])
    stored = convert(updates, root.dtype, root.value if root.op == "cast" else None)
    found = spare.ravel()[targets(indices, size, axis, spare.shape)].reshape(indices.shape)
    won = np.where(_same(found.astype(stored.dtype), stored), indices.astype(np.int64), size)
    return combined(won, combined(indices, x, updates, axis, "none"), updates, axis, "none")


def choice_in(root: Node, values: Values, actual: Array) -> tuple[Node, Array] | None:
    """If this output shows how ties were settled: the node that has them, and its right value that is nearest."""
    n = root
    while n.op == "cast" or (n.op, n.value) == ("viewed", "reshape"):
        n = n.args[0]
    if n.op == "rank":
        return n, _order(n, values, actual)
    return (n, _winners(n, root, values, actual)) if n.op == "put" and is_const(n.args[4], 0) else None
