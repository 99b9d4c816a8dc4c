"""The NumPy values of the nodes that move elements. They use NumPy's own functions, and none of rules.py."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opgen.formula.graph import Node

Array = np.ndarray[Any, Any]


def _along(x: Array, axis: int, index: Any) -> Array:
    return np.asarray(x[(slice(None),) * range(x.ndim)[axis] + (index,)])


def _tiles(x: Array, times: list[int]) -> Array:
    rank = max(x.ndim, len(times))
    pairs = zip([1] * (rank - len(times)) + times, (1,) * (rank - x.ndim) + x.shape, strict=True)
    return np.tile(x, times).reshape([size for pair in pairs for size in pair])


def _repeats(x: Array, times: int, axis: int) -> Array:
    pairs = [(size, times) if at == axis % x.ndim else (1, size) for at, size in enumerate(x.shape)]
    return np.repeat(x, times, axis).reshape([size for pair in pairs for size in pair])


def _strided_slice(x: Array, begin: list[int], end: list[int], strides: list[int], masks: list[int]) -> Array:
    index: list[Any] = []
    for i, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        open_begin, open_end, dots, new, shrink = (mask >> i & 1 for mask in masks)
        bounds = slice(None if open_begin else start, None if open_end else stop, step)
        index.append(... if dots and ... not in index else None if new else start if shrink else bounds)
    return np.asarray(x[tuple(index)])


_VIEWS: dict[str, Callable[..., Array]] = {
    "with_rank": lambda x, least: x[(slice(None),) * least],
    "slice": lambda x, axis, *bounds: _along(x, axis, slice(*bounds)),
    "pick": _along,
    "part": lambda x, cuts, axis, i: np.split(x, cuts[1:-1], axis)[i],
    "box": lambda x, starts, sizes: x[
        tuple(slice(a, None if n < 0 else a + n) for a, n in zip(starts, sizes, strict=True))
    ],
    "strided_slice": _strided_slice,
    "expand_dims": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "squeeze": lambda x, axes: np.squeeze(x, tuple(axes) or None),
    "transpose": lambda x, order: np.transpose(x, order or None),
    "windows": lambda x, lengths, axes: np.lib.stride_tricks.sliding_window_view(x, lengths, tuple(axes)),
    "tiles": _tiles,
    "repeats": _repeats,
    **{name: getattr(np, name) for name in ("moveaxis", "swapaxes", "reshape", "broadcast_to", "flip", "diagonal")},
}


def viewed(n: Node, values: Mapping[str, Any], x: Array, *parameters: Array) -> Array:
    return _VIEWS[n.value](x, *(parameter.tolist() for parameter in parameters))


def join(n: Node, values: Mapping[str, Any], axis: Array, *items: Array) -> Array:
    return np.concatenate(items, int(axis))


def join_list(n: Node, values: Mapping[str, Any], axis: Array) -> Array:
    name, stacks = n.value
    return np.stack(values[name], int(axis)) if stacks else np.concatenate(values[name], int(axis))


def pad(n: Node, values: Mapping[str, Any], x: Array, widths: Array, filling: Array) -> Array:
    more: dict[str, Any] = {"constant_values": filling} if n.value == "constant" else {}
    return np.pad(x, widths.reshape(-1, 2), n.value, **more) if x.ndim else x


def roll(n: Node, values: Mapping[str, Any], x: Array, shifts: Array, axes: Array) -> Array:
    return np.roll(x, shifts.tolist(), tuple(axes.tolist())) if shifts.size and axes.size else x


def iota(n: Node, values: Mapping[str, Any], count: Array) -> Array:
    return np.arange(int(count))
