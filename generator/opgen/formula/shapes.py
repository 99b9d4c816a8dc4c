"""Symbolic shapes. A shape is a set of parts, and stands for what they broadcast to; the empty set is a scalar's."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from opgen.i18n import _

Sizes = tuple[int, ...]


@dataclass(frozen=True)
class Of:
    """An input's own."""

    name: str


@dataclass(frozen=True)
class Expanded:
    base: Shape
    axis: int


@dataclass(frozen=True)
class Reduced:
    """Axis and keepdims are literals, or the names of attributes or inputs. No axes means all."""

    base: Shape
    axis: tuple[int, ...] | str
    keepdims: bool | str


@dataclass(frozen=True)
class Dim:
    """One size of an input."""

    name: str
    axis: int


@dataclass(frozen=True)
class Listed:
    sizes: tuple[int | Dim | str, ...]  # a string names an attribute


Part = Of | Expanded | Reduced | Listed
Shape = frozenset[Part]
SCALAR: Shape = frozenset()


def only(part: Part) -> Shape:
    return frozenset([part])


# The shape rules. Each takes an operation's parameter, and the shapes of its arguments.


def broadcast(_: Any, *shapes: Shape) -> Shape:
    parts = SCALAR.union(*shapes)
    covered = {p for p in parts if isinstance(p, Reduced) and p.keepdims is True and p.base and p.base <= parts}
    return parts - covered


def named(name: str) -> Shape:
    return only(Of(name))


def expanded(axis: int, base: Shape) -> Shape:
    return only(Expanded(base, axis))


def computed(_: Any, *shapes: Shape) -> Shape:
    """Only the rules of views/ can tell it."""
    return only(Of(""))


def reduced(how: Any, base: Shape, *axes: Shape) -> Shape:
    return only(Reduced(base, how.axis, how.keepdims))


def is_whole(shape: Shape) -> bool:
    """Whether it has a tensor's shape from outside any reduction."""
    return any(not isinstance(part, Reduced) for part in shape)


def is_reduced(shape: Shape) -> bool:
    return bool(shape) and not is_whole(shape)


def keepdims_of(shape: Shape) -> frozenset[bool | str]:
    return frozenset(part.keepdims for part in shape if isinstance(part, Reduced))


def broadcast_sizes(*shapes: Sequence[int]) -> Sizes:
    sizes = [set(group) - {1} for group in itertools.zip_longest(*(s[::-1] for s in shapes), fillvalue=1)]
    if any(len(group) > 1 for group in sizes):
        raise ValueError(_("they do not broadcast together"))
    return tuple(min(group, default=1) for group in reversed(sizes))


def axes_of(axis: tuple[int, ...] | str, rank: int, values: Mapping[str, Any]) -> set[int]:
    given = values[axis] if isinstance(axis, str) else axis
    listed = [given] if isinstance(given, int) else [int(item) for item in given]
    if any(not -max(rank, 1) <= item < max(rank, 1) for item in listed):
        raise ValueError(_("a tensor of {0} axes has no axis {1}", rank, max(listed, key=abs)))
    return {item % rank for item in listed if rank} or set(range(rank))


def sizes_of(shape: Shape, inputs: Mapping[str, Sizes | None], values: Mapping[str, Any]) -> Sizes:
    """The shape in one call. An absent input is None. `values` has the attributes, and the inputs that hold axes."""

    def size(item: int | Dim | str) -> int:
        return (inputs[item.name] or ())[item.axis] if isinstance(item, Dim) else values.get(str(item), item)

    def of(part: Part) -> Sizes:
        if isinstance(part, Of):
            return inputs[part.name] or ()
        if isinstance(part, Listed):
            return tuple(map(size, part.sizes))
        base = sizes_of(part.base, inputs, values)
        if isinstance(part, Expanded):
            at = part.axis % (len(base) + 1)
            return (*base[:at], 1, *base[at:])
        axes = axes_of(part.axis, len(base), values)
        keep = values[part.keepdims] if isinstance(part.keepdims, str) else part.keepdims
        return tuple(1 if i in axes else n for i, n in enumerate(base) if keep or i not in axes)

    return broadcast_sizes(*map(of, shape))
