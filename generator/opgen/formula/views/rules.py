"""Views as sizes, strides and an offset, and the lists of integers that describe them.

templates/op_host/staged/rules.j2 has each rule under the same name in C++, where a size may also be unknown. The
folders of formula/along/ add their own.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from opgen.i18n import _

Ints = tuple[int, ...]
END = 2**63 - 1  # a bound past any axis
RULES: dict[str, Callable[..., Any]] = {}
_Rule = TypeVar("_Rule", bound=Callable[..., Any])


@dataclass(frozen=True)
class View:
    sizes: Ints
    strides: Ints
    offset: int = 0


class Misfit(ValueError):
    """A rule that these shapes break. `sizes` are two that should have been equal, if that is the cause."""

    def __init__(self, message: str, *sizes: int) -> None:
        super().__init__(message)
        self.sizes = sizes


def rule(function: _Rule) -> _Rule:
    RULES[function.__name__.rstrip("_")] = function
    return function


def require(holds: bool, message: str, *sizes: int) -> None:
    if not holds:
        raise Misfit(message, *sizes)


def axis_of(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, _("a tensor of {0} axes has no axis {1}", rank, axis))
    return axis % rank


def _axes(axes: Ints, rank: int) -> list[int]:
    found = [axis_of(axis, rank) for axis in axes]
    require(len(set(found)) == len(found), _("an axis is given twice"))
    return found


def _with(view: View, axis: int, size: int, stride: int, skip: int = 0) -> View:
    sizes, strides = list(view.sizes), list(view.strides)
    sizes[axis], strides[axis] = size, stride
    return View(tuple(sizes), tuple(strides), view.offset + skip * view.strides[axis])


def _only_axes(view: View, axes: Sequence[int]) -> View:
    return View(tuple(view.sizes[a] for a in axes), tuple(view.strides[a] for a in axes), view.offset)


def _without(view: View, axes: Sequence[int]) -> View:
    return _only_axes(view, [a for a in range(len(view.sizes)) if a not in axes])


# Lists


@rule
def sizes_of(view: View) -> Ints:
    return view.sizes


@rule
def rank_of(view: View) -> int:
    return len(view.sizes)


@rule
def length(items: Sequence[Any]) -> int:
    return len(items)


@rule
def item(items: Ints, index: int) -> int:
    require(-len(items) <= index < len(items), _("a list of {0} has no item {1}", len(items), index))
    return items[index]


@rule
def counted(items: Ints, count: int) -> Ints:
    require(len(items) == count, _("a list has {0} items where {1} are needed", len(items), count))
    return items


@rule
def sole(items: Ints) -> int:
    return counted(items, 1)[0]


@rule
def sublist(items: Ints, start: int, stop: int, step: int) -> Ints:
    return items[start:stop:step]


@rule
def chain(first: Ints, second: Ints) -> Ints:
    return first + second


@rule
def copies(items: Ints, times: int) -> Ints:
    require(times <= 64, _("a list is too long"))
    return items * times


@rule
def steps(start: int, stop: int, step: int) -> int:
    return len(range(start, stop, step))


@rule
def count_up(start: int, stop: int, step: int) -> Ints:
    require(steps(start, stop, step) <= 64, _("a list is too long"))
    return tuple(range(start, stop, step))


@rule
def product(items: Ints) -> int:
    return math.prod(items)


# Views


@rule
def whole(sizes: Ints) -> View:
    require(min(sizes, default=0) >= 0, _("a size is negative"))
    return View(sizes, tuple(math.prod(sizes[i + 1 :]) for i in range(len(sizes))))


@rule
def with_rank(view: View, least: int) -> View:
    require(len(view.sizes) >= least, _("there are more indices than axes"))
    return view


@rule
def slice_(view: View, axis: int, start: int, stop: int, step: int) -> View:
    at = axis_of(axis, len(view.sizes))
    taken = range(view.sizes[at])[start:stop:step]
    return _with(view, at, len(taken), view.strides[at] * step, taken.start)


@rule
def pick(view: View, axis: int, index: int) -> View:
    at = axis_of(axis, len(view.sizes))
    require(-view.sizes[at] <= index < view.sizes[at], _("an axis of {0} has no index {1}", view.sizes[at], index))
    return _without(_with(view, at, 1, 0, index % view.sizes[at]), [at])


@rule
def expand_dims(view: View, axes: Ints) -> View:
    sizes, strides = list(view.sizes), list(view.strides)
    for at in sorted(_axes(axes, len(sizes) + len(axes))):
        sizes.insert(at, 1)
        strides.insert(at, 0)
    return View(tuple(sizes), tuple(strides), view.offset)


@rule
def squeeze(view: View, axes: Ints) -> View:
    gone = _axes(axes, len(view.sizes)) or [a for a, size in enumerate(view.sizes) if size == 1]
    for at in gone:
        require(view.sizes[at] == 1, _("only an axis of size 1 can be squeezed"), view.sizes[at], 1)
    return _without(view, gone)


@rule
def transpose(view: View, order: Ints) -> View:
    rank = len(view.sizes)
    return _only_axes(view, _axes(counted(order, rank), rank) if order else range(rank)[::-1])


@rule
def moveaxis(view: View, sources: Ints, destinations: Ints) -> View:
    rank = len(view.sizes)
    moved = _axes(sources, rank)
    order = [a for a in range(rank) if a not in moved]
    for to, source in sorted(zip(_axes(counted(destinations, len(sources)), rank), moved, strict=True)):
        order.insert(to, source)
    return _only_axes(view, order)


@rule
def swapaxes(view: View, first: int, second: int) -> View:
    a, b = axis_of(first, len(view.sizes)), axis_of(second, len(view.sizes))
    return _only_axes(view, [{a: b, b: a}.get(at, at) for at in range(len(view.sizes))])


@rule
def reshape(view: View, sizes: Ints) -> View:
    """Its strides hold only for a view without gaps."""
    total, given = math.prod(view.sizes), math.prod(size for size in sizes if size != -1)
    require(sizes.count(-1) <= (given != 0), _("the size for -1 cannot be worked out"))
    new = whole(tuple(total // given if size == -1 else size for size in sizes))
    require(math.prod(new.sizes) == total, _("{0} cannot be reshaped to {1}", view.sizes, sizes), total, given)
    return View(new.sizes, new.strides, view.offset)


@rule
def broadcast_to(view: View, sizes: Ints) -> View:
    more = len(whole(sizes).sizes) - len(view.sizes)
    require(more >= 0, _("they do not broadcast together"))
    for own, wanted in zip(view.sizes, sizes[more:], strict=True):
        require(own in (1, wanted), _("they do not broadcast together"), own, wanted)
    strides = (0 if size == 1 else stride for size, stride in zip(view.sizes, view.strides, strict=True))
    return View(sizes, (0,) * more + tuple(strides), view.offset)


@rule
def together(views: Sequence[View]) -> View:
    rank = max(len(view.sizes) for view in views)
    sizes = [1] * rank
    for view in views:
        for at, size in enumerate(view.sizes, rank - len(view.sizes)):
            require(1 in (size, sizes[at]) or size == sizes[at], _("they do not broadcast together"), size, sizes[at])
            sizes[at] = size if sizes[at] == 1 else sizes[at]
    return whole(tuple(sizes))


@rule
def flip(view: View, axes: Ints) -> View:
    for at in _axes(axes, len(view.sizes)):
        view = slice_(view, at, END, -END, -1)
    return view


@rule
def diagonal(view: View, offset: int, first: int, second: int) -> View:
    a, b = _axes((first, second), len(view.sizes))
    view = slice_(slice_(view, a, max(-offset, 0), END, 1), b, max(offset, 0), END, 1)
    rest, size = _without(view, [a, b]), min(view.sizes[a], view.sizes[b])
    return View((*rest.sizes, size), (*rest.strides, view.strides[a] + view.strides[b]), view.offset)


@rule
def windows(view: View, lengths: Ints, axes: Ints) -> View:
    rank = len(view.sizes)
    for size, axis in zip(lengths, counted(axes, len(lengths)), strict=True):
        at = axis_of(axis, rank)
        require(0 <= size <= view.sizes[at], _("a window is longer than its axis"), view.sizes[at], size)
        view = _with(view, at, view.sizes[at] - size + 1, view.strides[at])
        view = View((*view.sizes, size), (*view.strides, view.strides[at]), view.offset)
    return view


@rule
def tiles(view: View, times: Ints) -> View:
    """Before each axis, one for its copies."""
    view = expand_dims(view, tuple(range(len(times) - len(view.sizes))))
    times = (1,) * (len(view.sizes) - len(times)) + whole(times).sizes
    sizes = (size for pair in zip(times, view.sizes, strict=True) for size in pair)
    return View(tuple(sizes), tuple(step for stride in view.strides for step in (0, stride)), view.offset)


@rule
def tiled_sizes(view: View) -> Ints:
    return tuple(a * b for a, b in zip(view.sizes[::2], view.sizes[1::2], strict=True))


@rule
def repeats(view: View, times: int, axis: int) -> View:
    """As `tiles` gives it, with the copies of one axis after it."""
    at = 2 * axis_of(axis, len(view.sizes))
    return swapaxes(_with(tiles(view, ()), at, whole((times,)).sizes[0], 0), at, at + 1)


@rule
def even_cuts(view: View, parts: int, axis: int) -> Ints:
    size = view.sizes[axis_of(axis, len(view.sizes))]
    require(0 < parts <= 1024 and size % parts == 0, _("{0} does not divide into {1} parts", size, parts), size, parts)
    return tuple(size // parts * i for i in range(parts + 1))


@rule
def sized_cuts(view: View, sizes: Ints, axis: int) -> Ints:
    size = view.sizes[axis_of(axis, len(view.sizes))]
    rest = size - sum(sizes) - 1
    sizes = whole(tuple(rest if own == -1 else own for own in sizes)).sizes
    require(sum(sizes) == size, _("the parts do not add up to {0}", size), size, sum(sizes))
    return tuple(sum(sizes[:i]) for i in range(len(sizes) + 1))


@rule
def part(view: View, cuts: Ints, axis: int, index: int) -> View:
    return slice_(view, axis, cuts[index], cuts[index + 1], 1)


@rule
def box(view: View, offsets: Ints, sizes: Ints) -> View:
    rank = len(view.sizes)
    for at, (start, size) in enumerate(zip(counted(offsets, rank), counted(sizes, rank), strict=True)):
        stop = view.sizes[at] if size == -1 else start + size
        require(0 <= start <= stop <= view.sizes[at], _("a slice leaves its tensor"), view.sizes[at], stop)
        view = slice_(view, at, start, stop, 1)
    return view


@rule
def strided_slice(view: View, begin: Ints, end: Ints, strides: Ints, masks: Ints) -> View:
    """The masks are those of TensorFlow: begin, end, ellipsis, new axis and shrink."""
    open_begin, open_end, ellipsis, new, shrink = masks
    count, at = len(counted(end, len(counted(strides, len(begin))))), 0
    dots = next((i for i in range(count) if ellipsis >> i & 1), count)
    for i in range(count):
        if i == dots:
            later = sum(not new >> j & 1 for j in range(i + 1, count))
            at = len(with_rank(view, at + later).sizes) - later
        elif new >> i & 1:
            view, at = expand_dims(view, (at,)), at + 1
        elif shrink >> i & 1:
            view = pick(view, at, begin[i])
        else:
            far = END if strides[i] > 0 else -END
            start, stop = -far if open_begin >> i & 1 else begin[i], far if open_end >> i & 1 else end[i]
            view, at = slice_(view, at, start, stop, strides[i]), at + 1
    return view


# Values that are more than a view of one tensor


@rule
def nth(views: Sequence[View], index: int) -> View:
    require(index < len(views), _("the lists differ in length"))
    return views[index]


@rule
def stacked(views: Sequence[View], axis: int) -> tuple[View, ...]:
    return tuple(expand_dims(view, (axis,)) for view in views)


@rule
def joined(views: Sequence[View], axis: int) -> View:
    require(bool(views), _("a list is empty"))
    first = views[0].sizes
    at = axis_of(axis, len(first))
    for view in views:
        for i, (own, wanted) in enumerate(zip(counted(view.sizes, len(first)), first, strict=True)):
            require(i == at or own == wanted, _("the tensors to join differ in another axis"), own, wanted)
    return whole((*first[:at], sum(view.sizes[at] for view in views), *first[at + 1 :]))


@rule
def pad_widths(view: View, widths: Ints) -> Ints:
    """Before and after each axis."""
    rank = len(view.sizes)
    return whole(counted(widths * (2 * rank // len(widths)) if len(widths) in (1, 2) else widths, 2 * rank)).sizes


@rule
def padded(view: View, widths: Ints, copies_values: bool) -> View:
    for size, before, after in zip(view.sizes, widths[::2], widths[1::2], strict=True):
        require(size > 0 or before + after == 0 or not copies_values, _("an empty axis has no values to pad with"))
    return whole(tuple(map(sum, zip(view.sizes, widths[::2], widths[1::2], strict=True))))


@rule
def rolled(view: View, shifts: Ints, axes: Ints) -> View:
    require(1 in (len(shifts), len(axes)) or len(shifts) == len(axes), _("the lists differ in length"))
    for axis in axes:
        axis_of(axis, len(view.sizes))
    return whole(view.sizes)


@rule
def axes_or_all(view: View, axes: Ints) -> Ints:
    return axes or tuple(range(len(view.sizes)))


def _reduced_axes(view: View, axes: Ints) -> list[int]:
    """A scalar can be reduced along axis 0."""
    return _axes(axes, max(len(view.sizes), 1))[: len(view.sizes)]


@rule
def reduced(view: View, axes: Ints, keep: bool) -> View:
    gone = _reduced_axes(view, axes)
    return whole(tuple(1 if at in gone else size for at, size in enumerate(view.sizes) if keep or at not in gone))


@rule
def sizes_along(view: View, axes: Ints) -> Ints:
    """1 for the other axes."""
    along = _reduced_axes(view, axes)
    return tuple(size if at in along else 1 for at, size in enumerate(view.sizes))


# Along an axis


@rule
def length_of(view: View, axis: int) -> int:
    return view.sizes[axis_of(axis, len(view.sizes))]


@rule
def spliced(view: View, axis: int, sizes: Ints) -> Ints:
    """Its sizes, with others in place of one."""
    at = axis_of(axis, len(view.sizes))
    return (*view.sizes[:at], *sizes, *view.sizes[at + 1 :])


class Lying(IntEnum):
    """How an operand of a product lies in memory: as it is written, as its .mT, or as its .T."""

    PLAIN, SWAPPED, REVERSED = range(3)


@rule
def matrices(view: View, lying: int) -> View:
    require(len(view.sizes) >= 2, _("@ needs matrices, of 2 axes or more"))
    require(lying != Lying.REVERSED or len(view.sizes) == 2, _("in a product, .T is for 2 axes. Use .mT"))
    return swapaxes(view, -1, -2) if lying else view


@rule
def multiplied(a: View, b: View) -> View:
    depths = a.sizes[-1], b.sizes[-2]
    require(depths[0] == depths[1], _("rows of {0} cannot be multiplied by columns of {1}", *depths), *depths)
    return together([whole((*a.sizes[:-1], 1)), whole((*b.sizes[:-2], 1, b.sizes[-1]))])
