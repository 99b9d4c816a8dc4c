"""Attribute values and input shapes that a spec accepts, for the generated examples and for test cases."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from opgen.formula.graph import Level, leaves, walk
from opgen.formula.language import COMPARISONS
from opgen.formula.numbers import round_to
from opgen.spec.binding import bind, inserted_axes, nodes_of
from opgen.spec.model import Attr, Column, Spec
from opgen.spec.rules import allows
from opgen.spec.shapes import SIZE_OF_INPUT
from opgen.targets.dtypes import DTYPES

Shape = tuple[int, ...]
_WITHOUT_DEFAULT: dict[str, Any] = {
    "float": 0.75,
    "int": 1,
    "bool": False,
    "string": "",
    "list_int": [0],
    "list_float": [1.0],
    "list_bool": [False],
}


def attr_samples(spec: Spec, attr: Attr) -> list[Any]:
    """The default, or a plausible value, and then others that the attribute allows."""
    compared = [
        arg.value
        for op in ("eq", "ne")
        for n in nodes_of(spec, op)
        if any(side.op == "attr" and side.value == attr.name for side in n.args)
        for arg in n.args
        if arg.op == "const" and (arg.dtype == attr.type)
    ]
    values = [] if attr.default is None else [attr.default]
    values += attr.choices or compared
    if attr.range and not attr.choices:
        low, high = max(attr.range[0], min(-8.0, attr.range[1] - 8)), min(attr.range[1], max(8.0, attr.range[0] + 8))
        inside = [low + (high - low) * part for part in (0.375, 0.75)]
        values += (
            [min(max(round(v), math.ceil(low)), math.floor(high)) for v in inside] if attr.type == "int" else inside
        )
    if attr.default is None and not values and attr.name in [n.value.axis for n in nodes_of(spec, "reduce")]:
        values = [-1 if attr.type == "int" else [-1]]
    first = values[0] if values else _WITHOUT_DEFAULT[attr.type]
    if attr.type == "float":
        values += [first, first * 1.75 if first and math.isfinite(first) else 0.625, first * 0.375]
    elif attr.type in ("int", "bool"):
        values += [first, not first] if attr.type == "bool" else [first, first + 1, first + 2]
    values = [as_passed(attr, value) for value in values if allows(attr, value)] or [first]
    return [value for i, value in enumerate(values) if value not in values[:i]]


def beyond_dtypes(spec: Spec, column: Column) -> dict[str, list[int]]:
    """For each int attribute that must keep its true value, values that the column's integers cannot hold."""
    graph = walk(bind(spec, column).outputs.values())
    terms = [a for n in graph if n.op in ("min", "max", *COMPARISONS) and n.level > Level.HOST for a in n.args]
    names = leaves((term for term in terms if term.level <= Level.HOST and term.dtype == "int64"), "attr")
    limits = [DTYPES[name].limits for name in column.dtypes.values() if DTYPES[name].is_int and name != "int64"]
    values = sorted({-(2**32) + 1, 2**32 + 1, *(v for low, high in limits for v in (low - 1, high + 1))})
    structural = {part for n in graph if n.op == "reduce" for part in (n.value.axis, n.value.keepdims)}
    attrs = (a for a in spec.attrs if a.name in names and a.type == "int" and a.name not in structural)
    return {attr.name: [value for value in values if allows(attr, value)] for attr in attrs}


def as_passed(attr: Attr, value: Any) -> Any:
    """The value that tiling sees: float attributes are stored in 32 bits."""
    return round_to(float(value), "float32") if attr.type == "float" else value


def column_attrs(spec: Spec, column: Column) -> dict[str, int]:
    """The attributes that must name an output's dtype."""
    return {t.dtype_from: DTYPES[column.dtypes[t.name]].code for t in spec.outputs if t.dtype_from}


def with_inserted_axes(shape: Shape, axes: tuple[int, ...]) -> Shape:
    sizes = list(shape)
    for axis in axes:
        sizes.insert(axis % (len(sizes) + 1), 1)
    return tuple(sizes)


def input_shapes(spec: Spec, whole: Shape, given: Mapping[str, Shape] | None = None) -> dict[str, Shape]:
    """A shape for each input, such that together they cover `whole`."""
    shapes, inserted = dict(given or {}), inserted_axes(spec)
    for tensor in spec.inputs:
        sizes = list(shapes.get(tensor.name, whole))
        for axis in reversed(inserted.get(tensor.name, ())):
            if -len(sizes) <= axis < len(sizes):
                del sizes[axis]
            else:
                sizes = [1] * 8  # too few axes for expand_dims to have been applied; any size 1 broadcasts
                del sizes[max(axis, -axis - 1) :]
        shapes[tensor.name] = () if tensor.scalar else tuple(sizes)
    for tensor in spec.inputs:
        if tensor.shape is not None:
            shapes[tensor.name] = tuple(_size(size, shapes) for size in tensor.shape)
    return shapes


def _size(size: int | str, shapes: Mapping[str, Shape]) -> int:
    match = SIZE_OF_INPUT.fullmatch(size) if isinstance(size, str) else None
    if match is None:
        return int(size)
    shape, axis = shapes[match[1]], int(match[2])
    return shape[axis] if -len(shape) <= axis < len(shape) else 1


def least_rank(spec: Spec) -> int:
    """The least rank that the spec's axes and shapes make sense for."""
    declared = [size for t in spec.inputs for size in t.shape or ()] + [s for t in spec.outputs for s in t.shape or ()]
    axes = [int(m[2]) for size in declared if (m := SIZE_OF_INPUT.fullmatch(str(size)))]
    axes += [axis for inserted in inserted_axes(spec).values() for axis in inserted]
    ranks = [max(axis + 1, -axis) for axis in axes] + [len(inserted) + 1 for inserted in inserted_axes(spec).values()]
    for n in nodes_of(spec, "reduce"):
        if isinstance(n.value.axis, tuple):
            ranks.append(max([0, *(axis + 1 for axis in n.value.axis)]) + max([0, *(-axis for axis in n.value.axis)]))
    return max(ranks, default=0)
