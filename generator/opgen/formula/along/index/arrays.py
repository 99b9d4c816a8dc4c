"""Their NumPy values, and how far a right kernel may be from those."""

from __future__ import annotations

import numpy as np

from opgen.formula.along.index import PUT_KINDS
from opgen.formula.along.meaning import UFUNCS, Meaning
from opgen.formula.arrays import convert
from opgen.formula.graph import Node
from opgen.formula.promotion import is_const
from opgen.formula.reference import Values, evaluate
from opgen.formula.rounding import HUGE, ULP, Array, logs_of, product_bound, same, shares_of, sizes_of


def positions(indices: Array, size: int) -> Array:
    """An index outside the axis gives `size`."""
    whole = (np.minimum(indices, np.uint64(size)) if indices.dtype == np.uint64 else indices).astype(np.int64)
    return np.where((whole < -size) | (whole >= size), size, np.where(whole < 0, whole + size, whole))


def _with_a_spare(x: Array, axis: int) -> Array:
    return np.pad(x, [(0, at == axis % x.ndim) for at in range(x.ndim)])


def taken(indices: Array, x: Array, axis: int) -> Array:
    return np.take_along_axis(_with_a_spare(x, axis), positions(indices, x.shape[axis]), axis)


def targets(indices: Array, size: int, axis: int, shape: tuple[int, ...]) -> Array:
    """Where each update goes in a flattened tensor of this shape, which has a spare place after the axis."""
    where: list[Array] = [*np.indices(indices.shape, sparse=True)]
    where[axis] = positions(indices, size)
    return np.ravel(np.ravel_multi_index(where, shape))


def combined(indices: Array, x: Array, updates: Array, axis: int, kind: str) -> Array:
    """Of several updates that replace one element, the last stays."""
    result = np.ascontiguousarray(_with_a_spare(x, axis))
    flat, updates = targets(indices, x.shape[axis], axis, result.shape), np.broadcast_to(updates, indices.shape).ravel()
    if kind in UFUNCS:
        UFUNCS[kind].at(result.reshape(-1), flat, updates)
    else:
        np.put(result, flat, updates)
    return np.delete(result, -1, axis)


def _take(n: Node, indices: Array, x: Array, axis: Array) -> Array:
    return taken(indices, x, int(axis))


def _put(n: Node, indices: Array, x: Array, updates: Array, axis: Array, kind: Array) -> Array:
    return combined(indices, x, updates, int(axis), PUT_KINDS[int(kind)])


def _take_bound(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    return np.where(bounds[0] > 0, np.inf, taken(args[0], bounds[1], int(args[2])))


def _put_bound(n: Node, value: Array, args: list[Array], bounds: list[Array], any_order: bool) -> Array:
    (indices, x, updates), axis, kind = args[:3], int(args[3]), PUT_KINDS[int(args[4])]

    def total(own: Array, added: Array) -> Array:
        return combined(indices, own, added, axis, "add")

    if kind == "add" and n.dtype == "float":
        size = total(sizes_of(x), sizes_of(updates))
        roundings = 4 + any_order * total(np.zeros(x.shape), np.ones(()))
        found = np.where(size > HUGE, np.inf, total(*bounds[1:3]) + roundings * ULP / 2 * size)
    elif kind == "mul" and n.dtype == "float":
        shares = total(shares_of(x, bounds[1]), shares_of(updates, bounds[2]))
        found = product_bound(value, shares, total(np.abs(logs_of(x)), np.abs(logs_of(updates))))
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


def _winners(n: Node, root: Node, values: Values, actual: Array) -> Array | None:
    """An element is right if it is any one of the updates that were put there."""
    if not is_const(n.args[4], 0):
        return None
    (indices, x, updates), axis = evaluate(list(n.args[:3]), values), int(n.args[3].value)
    size, updates = x.shape[axis], np.broadcast_to(updates, indices.shape)
    spare = np.pad(actual.reshape(x.shape), [(0, at == axis % x.ndim) for at in range(x.ndim)])
    stored = convert(updates, root.dtype, root.value if root.op == "cast" else None)
    found = spare.ravel()[targets(indices, size, axis, spare.shape)].reshape(indices.shape)
    won = np.where(same(found.astype(stored.dtype), stored), indices.astype(np.int64), size)
    return combined(won, combined(indices, x, updates, axis, "none"), updates, axis, "none")


MEANINGS = {"take": Meaning(_take, _take_bound), "put": Meaning(_put, _put_bound, _winners)}
