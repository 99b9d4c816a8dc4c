"""A typed formula on tensors of a few elements, in plain Python: the examples' expected values."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, walk
from opgen.formula.numbers import convert
from opgen.formula.operations import evaluate_numbers
from opgen.formula.shapes import axes_of, broadcast_sizes
from opgen.formula.views import rules

Place = tuple[int, ...]


@dataclass(frozen=True)
class Small:
    shape: tuple[int, ...]
    values: list[Any]


def _indices(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    return list(itertools.product(*map(range, shape)))


def stretch(tensor: Small, *others: tuple[int, ...]) -> Small:
    """The tensor broadcast together with these shapes."""
    shape = broadcast_sizes(tensor.shape, *others)
    if shape == tensor.shape:
        return tensor
    at = dict(zip(_indices(tensor.shape), tensor.values, strict=True))
    skip = len(shape) - len(tensor.shape)
    return Small(
        shape, [at[tuple(i % n for i, n in zip(index[skip:], tensor.shape, strict=True))] for index in _indices(shape)]
    )


def _fold(kind: str, items: list[Any], dtype: str) -> Any:
    if kind in ("argmax", "argmin"):
        return items.index(max(items) if kind == "argmax" else min(items))
    if kind == "logsumexp":
        return max(items) + math.log(sum(math.exp(item - max(items)) for item in items))
    op = {"sum": "add", "mean": "add", "prod": "mul"}.get(kind, kind)
    total = reduce(lambda a, b: evaluate_numbers(op, [a, b], dtype), items)
    return total / len(items) if kind == "mean" else total


def _reduce(n: Node, tensor: Small, values: Mapping[str, Any]) -> Small:
    how, rank = n.value, len(tensor.shape)
    given = values[how.axis] if isinstance(how.axis, str) else list(how.axis)
    listed = given.values if isinstance(given, Small) else given if isinstance(given, list) else [given]
    axes = axes_of(tuple(listed), rank, {})
    groups: dict[tuple[int, ...], list[Any]] = {}
    for index, value in zip(_indices(tensor.shape), tensor.values, strict=True):
        groups.setdefault(tuple(i for axis, i in enumerate(index) if axis not in axes), []).append(value)
    keep = values[how.keepdims] if isinstance(how.keepdims, str) else how.keepdims
    shape = tuple(1 if axis in axes else size for axis, size in enumerate(tensor.shape) if keep or axis not in axes)
    return Small(shape, [_fold(how.kind, items, n.dtype) for items in groups.values()])


def _read(tensor: Small, view: rules.View) -> Small:
    places = (view.offset + sum(map(operator.mul, index, view.strides)) for index in _indices(view.sizes))
    return Small(view.sizes, [tensor.values[place] for place in places])


def _join(n: Node, items: list[Small], axis: int) -> Small:
    views = [rules.whole(item.shape) for item in items]
    shape = rules.joined(rules.stacked(views, axis) if n.value and n.value[1] else views, axis).sizes
    runs = math.prod(shape[: axis % len(shape)])
    parts = (x.values[i * len(x.values) // runs : (i + 1) * len(x.values) // runs] for i in range(runs) for x in items)
    return Small(shape, [value for part in parts for value in part])


def _shifted(n: Node, tensor: Small, amounts: tuple[int, ...], other: Any) -> Small:
    """A pad, with its widths and its constant, or a roll, with its shifts and their axes."""
    at, rank = dict(zip(_indices(tensor.shape), tensor.values, strict=True)), len(tensor.shape)
    if n.op == "roll":
        pairs = list(zip(amounts * len(other), other * len(amounts), strict=True))[: max(len(amounts), len(other))]
        shape, before = tensor.shape, [sum(s for s, axis in pairs if axis % rank == a) for a in range(rank)]
    else:
        shape, before = rules.padded(rules.whole(tensor.shape), amounts, False).sizes, list(amounts[::2])

    def source(i: int, shift: int, size: int) -> int:
        i, period = i - shift, max(2 * size - 2, 1)
        if n.value in ("edge", "reflect"):
            return min(max(i, 0), size - 1) if n.value == "edge" else min(i % period, -i % period)
        return i % size if n.op == "roll" else i

    return Small(shape, [at.get(tuple(map(source, index, before, tensor.shape)), other) for index in _indices(shape)])


def line_of(tensor: Small, index: Place, axis: int) -> list[Any]:
    """The elements along an axis, through this place in the shape that it is broadcast to."""
    view = rules.whole(tensor.shape)
    places = enumerate(zip(index, view.sizes, view.strides, strict=True))
    start = sum(i * stride for at, (i, size, stride) in places if at != axis and size > 1)
    return [tensor.values[start + i * view.strides[axis]] for i in range(view.sizes[axis])]


def _along(n: Node, args: list[Small]) -> Small:
    row = ALONG[n.op]
    tensors, (axis, *numbers) = args[: row.tensors], [arg.values[0] for arg in args[row.tensors :]]
    axis %= len(tensors[0].shape)
    named, (rule, *reads) = row.named([*(rules.whole(x.shape) for x in tensors), axis, *numbers]), row.shape
    shape, line = rules.RULES[rule](*(named[name] for name in reads)).sizes, row.in_module("lists", n.op)
    line_at = cache(lambda at: line(n, at, *tensors, axis, *numbers))
    return Small(shape, [line_at((*i[:axis], 0, *i[axis + 1 :]))[i[axis]] for i in _indices(shape)])


def _product(n: Node, args: list[Small]) -> Small:
    a, b = (_read(x, rules.matrices(rules.whole(x.shape), lying)) for x, lying in zip(args, n.value, strict=True))
    shape = rules.multiplied(rules.whole(a.shape), rules.whole(b.shape)).sizes
    a, b = (Small((1,) * (len(shape) - len(x.shape)) + x.shape, x.values) for x in (a, b))
    pairs = ((line_of(a, index, len(shape) - 1), line_of(b, index, len(shape) - 2)) for index in _indices(shape))
    return Small(shape, [convert(sum(map(operator.mul, *pair)), n.dtype) for pair in pairs])


def _compute(n: Node, args: list[Small], values: Mapping[str, Any]) -> Small:
    match n.op:
        case "const" | "attr" | "absent":
            return Small((), [n.value if n.op == "const" else n.op == "attr" and values[n.value]])
        case "input" | "item_of":
            return Small(values[n.value].shape, values[n.value].values)
        case "single" | "size":
            return Small((), values[n.value].values if n.op == "single" else [len(values[n.value].values)])
        case "add_n":
            items = zip(*(item.values for item in values[n.value]), strict=True)
            return Small(values[n.value][0].shape, [_fold("sum", list(group), n.dtype) for group in items])
        case "expand_dims":
            at = n.value % (len(args[0].shape) + 1)
            return Small((*args[0].shape[:at], 1, *args[0].shape[at:]), args[0].values)
        case "choose":
            return args[1] if args[0].values[0] else args[2]
        case "reduce":
            return _reduce(n, args[0], values)
        case "iota":
            return Small((args[0].values[0],), list(range(args[0].values[0])))
        case "viewed":
            return _read(args[0], rules.RULES[n.value](rules.whole(args[0].shape), *(a.values[0] for a in args[1:])))
        case "join" | "join_list":
            return _join(n, args[1:] if n.op == "join" else values[n.value[0]], args[0].values[0])
        case "matmul":
            return _product(n, args)
        case "pad" | "roll":
            return _shifted(n, args[0], args[1].values[0], args[2].values[0])
    if n.op in ALONG:
        return _along(n, args)
    args = [stretch(arg, *(other.shape for other in args)) for arg in args]
    rows = zip(*(arg.values for arg in args), strict=True)
    return Small(args[0].shape, [evaluate_numbers(n.op, list(row), n.dtype, n.value) for row in rows])


def evaluate_small(root: Node, values: Mapping[str, Any]) -> Small:
    known: dict[Node, Small] = {}
    for n in walk([root]):
        known[n] = _compute(n, [known[arg] for arg in n.args], values)
    return known[root]
