"""Their NumPy values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from opgen.formula.graph import Node
from opgen.formula.operations import PUT_KINDS

Array = np.ndarray[Any, Any]
UFUNCS: dict[str, Any] = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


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


def order(x: Array, axis: int, largest_first: bool) -> Array:
    if not largest_first:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def take(n: Node, values: Mapping[str, Any], indices: Array, x: Array, axis: Array) -> Array:
    return taken(indices, x, int(axis))


def put(
    n: Node, values: Mapping[str, Any], indices: Array, x: Array, updates: Array, axis: Array, kind: Array
) -> Array:
    return combined(indices, x, updates, int(axis), PUT_KINDS[int(kind)])


def scan(n: Node, values: Mapping[str, Any], x: Array, axis: Array) -> Array:
    return np.asarray(UFUNCS[n.value].accumulate(x, int(axis), x.dtype))


def rank(n: Node, values: Mapping[str, Any], x: Array, axis: Array, count: Array, largest_first: Array) -> Array:
    return order(x, int(axis), bool(largest_first)).take(np.arange(int(count)), int(axis))
