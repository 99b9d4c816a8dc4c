"""Finds calls that a formula's shape rule accepts, by drawing one and mending what the rule objects to."""

from __future__ import annotations

import contextlib
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from opgen.formula.along.indices import index_inputs
from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, leaves, walk
from opgen.formula.shapes import Sizes, sizes_of
from opgen.formula.views.known import Known
from opgen.formula.views.rules import Lying, Misfit
from opgen.formula.views.shaping import view_of
from opgen.spec.calls import Call, ShapeRule
from opgen.spec.model import Attr, Spec
from opgen.spec.rules import allows
from opgen.spec.samples import attr_samples
from opgen.spec.shapes import declared_shape

_STARTS, _ALIKE_STARTS, _REPAIRS, _INDEX_DRAWS = 40, 8, 60, 24
_MOST_REREAD = 2**26  # an axis's length times its indices; past that, narrow rows take the CPU model too long
_COLUMNS = (1, 5, 16, 43, 64, 130, 272, 523)  # of a product
# What the arguments of a rule are, after its tensor. An attribute is drawn for the first role that it has.
_ROLES = {
    **{"slice": "axis start stop step", "pick": "axis start", "expand_dims": "axes", "squeeze": "axes", "flip": "axes"},
    **{"transpose": "order", "moveaxis": "axes axes", "swapaxes": "axis axis", "diagonal": "start axis axis"},
    **{
        "reshape": "sizes",
        "broadcast_to": "wider",
        "windows": "counts axes",
        "tiles": "counts",
        "repeats": "count axis",
    },
    **{"even_cuts": "count axis", "sized_cuts": "parts axis", "box": "offsets lengths", "part": "- axis"},
    **{"strided_slice": "starts stops steps masks", "pad_widths": "widths", "rolled": "starts axes"},
    **{"joined": "axis", "stacked": "axis", "axes_or_all": "axes", "reduced": "axes", "spliced": "axis sizes"},
    **{row.shape[0]: " ".join(row.shape[2:]) for row in ALONG.values()},
}


@dataclass(frozen=True)
class Wish:
    """What the call should be like. `shapes` and `values` are fixed."""

    like: Sizes  # the first input's shape, as far as the rule allows
    most: int  # elements in any value
    shapes: Mapping[str, Any] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    plain: bool = True  # attributes keep their defaults, and inputs their common shape, where they can
    items: int = 3

    @property
    def is_named(self) -> bool:
        return any(shape is not None for shape in self.shapes.values())


class Search:
    def __init__(self, spec: Spec, rng: random.Random) -> None:
        self.spec, self.rng, self.rule = spec, rng, ShapeRule(spec)
        self.free = [t for t in spec.inputs if t.shape is None and not (t.scalar or t.value_depend)]
        self.samples = {attr.name: attr_samples(spec, attr) for attr in spec.attrs}
        self.attrs = {attr.name: attr for attr in spec.attrs}
        self.roles = self._roles()
        self.works_along_an_axis = any(n.op in ALONG for n in self.rule.graph)
        self.products = [n for n in self.rule.graph if n.op == "matmul"]
        self._rereading = [ALONG[n.op].named(n.args) for n in self.rule.graph if n.op in ALONG and ALONG[n.op].rereads]
        self._indices = index_inputs(self.rule.graph)

    def _roles(self) -> dict[str, str]:
        """For each integer attribute, and each value_depend input, that has a part in the shapes."""
        graph, roles = walk([*self.rule.views.values(), *self.rule.graph]), dict[str, str]()
        for n in (n for n in graph if n.op == "rule"):
            for arg, role in zip(n.args[1:], _ROLES.get(n.value, "").split(), strict=False):
                for own in (arg, *(arg.args if arg.op == "list" else ())):
                    if own.op in ("attr", "named"):
                        roles.setdefault(own.value, role if own is arg else {"axes": "axis"}.get(role, role[:-1]))
        for name in leaves([n for n in graph if n.op == "rule"], "attr", "named"):
            roles.setdefault(
                name, "counts" if name not in self.attrs or self.attrs[name].type == "list_int" else "count"
            )
        return {n: role for n, role in roles.items() if n not in self.attrs or "int" in self.attrs[n].type}

    def find(self, wish: Wish) -> Call | None:
        defaults = {name: own[0] for name, own in self.samples.items() if self.attrs[name].default is not None}
        may_stray = wish.plain and defaults.keys() & (self.roles.keys() - wish.values.keys())
        if may_stray and (call := self.find(replace(wish, values=defaults | dict(wish.values)))):
            return call
        for _turn in range(_INDEX_DRAWS if self._indices and wish.plain else 0):  # mending would lose the wished size
            if self._score(call := self.drawn(wish), wish)[1] is None:
                return call
        for start in range(_STARTS):
            call = self.drawn(wish, start)
            score, why = self._score(call, wish)
            for _turn in range(_REPAIRS if why else 0):
                other = self._mended(call, wish, why, start)
                own, problem = self._score(other, wish)
                call, score, why = (other, own, problem) if own >= score else (call, score, why)
                if why is None:
                    break
            if why is None:
                return call
        return None

    def _score(self, call: Call, wish: Wish) -> tuple[float, ValueError | None]:
        """More for a call that fewer rules object to."""
        known = Known(call.shapes, call.values)
        try:
            outputs = self.rule.outputs(call, known)
        except ValueError as error:
            return -sum(isinstance(value, ValueError) for value in known.found.values()) or -1000, error
        if (largest := self.rule.largest(call, known)) > wish.most and not wish.is_named:
            return -0.5 + 0.1 / largest, Misfit("large")
        if not wish.is_named and any(_rereads_too_much(args, known) for args in self._rereading):
            return -0.5, Misfit("large")
        if 0 not in wish.like and not wish.is_named and any(0 in s for own in outputs.values() for s in own):
            return -0.25, Misfit("empty")
        return 0, None

    def _keeps_alike(self, start: int) -> bool:
        """Without `broadcast` nothing promises that shapes may differ, so they do only where the rule needs it."""
        return not (self.spec.broadcast or self._indices or self.products) and start < _ALIKE_STARTS

    def drawn(self, wish: Wish, start: int = 0) -> Call:
        rng, like = self.rng, wish.like
        if start % 4 and not wish.is_named:  # the rule may need another rank
            rank = rng.choice([1, 2, 3, 4, 4, 5])
            like = ((*(rng.choice([1, 2, 2, 3, 4]) for _axis in range(rank)), *like))[-rank:]
        shapes: dict[str, Any] = {}
        alike = self._keeps_alike(start) or (wish.plain and start < _ALIKE_STARTS)
        for tensor in self.free:
            own = like if alike or not shapes or rng.random() < 0.5 else self._related(like)
            shapes[tensor.name] = (own,) * wish.items if tensor.kind == "dynamic" else own
            if tensor.kind == "dynamic" and own and not wish.plain:
                at = rng.randrange(len(own))
                shapes[tensor.name] = tuple(_with(own, at, rng.choice([own[at], 1, 5])) for _item in range(wish.items))
        values = {name: own[0] if wish.plain else rng.choice(own) for name, own in self.samples.items()}
        for name in self.roles:
            is_usual = wish.plain and start < 12 and name in self.attrs and self.attrs[name].default is not None
            values[name] = values[name] if is_usual else self._value(name, like)
        if self._indices and like and (start % 4 < 3 or wish.is_named):
            shapes |= self._around_indices(like, {**values, **wish.values}, wish)
        if self.products and start % 8 < 6:
            shapes |= self._around_products(like, {**values, **wish.values}, wish)
        return self._completed(Call(shapes, values), wish)

    def _around_products(self, like: Sizes, values: Mapping[str, Any], wish: Wish) -> dict[str, Sizes]:
        """The first left matrix is like the wish. A right one fits its left, and other inputs the last result."""
        rng, free = self.rng, [t.name for t in self.free if t.kind != "dynamic"]
        shapes = {name: own for name, own in wish.shapes.items() if name in free and own is not None}
        result = (7, 5)[len(like) :] + like
        in_blocks = any(entry.soc.npu_arch == 2002 for entry in self.spec.socs)  # it stores no ragged rows
        widths = [n for n in _COLUMNS if n % 16 == 0 or not in_blocks]

        def settle(operand: Node, sizes: Sizes, lying: int) -> Sizes:
            def turned(own: Sizes) -> Sizes:
                return (*own[:-2], *own[:-3:-1]) if lying else own

            names = [name for name in leaves([operand], "input") if name in free and name not in shapes]
            own = turned(sizes[-2:] if lying == Lying.REVERSED else sizes)
            shapes.update({name: own[-1:] if i else own for i, name in enumerate(names)})
            with contextlib.suppress(ValueError, KeyError):
                return (1, 1)[len(found := Known(shapes, values).of(view_of(operand)).sizes) :] + turned(found)
            return sizes

        for product in self.products:
            *batch, rows, depth = settle(product.args[0], result, product.value[0])
            room = wish.most // max(math.prod(batch) * max(rows, depth), 1)
            fitting = [n for n in widths if n <= max(room, widths[0])]
            cols = rng.choice(fitting[-4 if wish.plain else 0 :] + [0] * (0 in like))
            own = batch if wish.plain else self._related(tuple(batch))
            result = (*batch, rows, settle(product.args[1], (*own, depth, cols), product.value[1])[-1])
        near = [result[-1:]] * 3 + [result[:-1], result] if wish.plain else [result, result[:-1], self._related(result)]
        return {name: rng.choice(near) for name in free} | shapes

    def _around_indices(self, like: Sizes, values: Mapping[str, Any], wish: Wish) -> dict[str, Sizes]:
        """Indices are seldom as many as their axis is long, and updates are as many as the indices."""
        rng, rest = self.rng, [t.name for t in self.free[1:] if t.kind != "dynamic"]
        axes = [values[name] for name, role in self.roles.items() if role == "axis" and isinstance(values[name], int)]
        at = (axes[0] if axes else rng.choice([0, -1, 1])) % len(like)
        count = rng.choice([like[at] // 2 + 1, like[at] + 3, min(like[at], 20) + 17])
        if self._rereading and at < len(like) - 1:  # `_score` would refuse more, and mending would shorten the axis
            count = min(count, _MOST_REREAD // max(like[at], 1))
        changed, without = _with(like, at, count), (*like[:at], *like[at + 1 :])
        indices = rng.choice([changed, changed, (count,), (count,), without, like[:-1], like[:1]])
        indices = next((own for name, own in wish.shapes.items() if name in self._indices and own), indices)
        others = [_with(like, at, indices[0]) if len(indices) == 1 else indices, changed, indices, like]
        return {name: indices if name in self._indices else rng.choice(others) for name in rest}

    def _related(self, like: Sizes) -> Sizes:
        """One that may broadcast with it."""
        sizes = like[self.rng.randint(0, len(like) // 2 + bool(like)) :]
        return tuple(size if self.rng.random() < 0.7 else 1 for size in sizes)

    def _completed(self, call: Call, wish: Wish) -> Call:
        values, shapes = {**call.values, **wish.values}, {**call.shapes, **wish.shapes}
        for tensor in (t for t in self.spec.inputs if t not in self.free and t.name not in wish.shapes):
            shapes[tensor.name] = (
                () if tensor.scalar else (len(values.setdefault(tensor.name, [1])),) if tensor.value_depend else (1,)
            )
            if tensor.shape is not None and not tensor.value_depend:
                with contextlib.suppress(IndexError, TypeError):
                    shapes[tensor.name] = sizes_of(declared_shape(tensor) or frozenset(), shapes, {})
        return Call(shapes, values)

    def _value(self, name: str, like: Sizes) -> Any:
        attr = self.attrs.get(name)
        value = _drawn(self.rng, self.roles[name], like or (1,))
        if attr is None or attr.type == "list_int":
            return value if isinstance(value, list) else [value]
        return _allowed(attr, value[0] if isinstance(value, list) and value else value, self.rng, self.samples[name])

    def _mended(self, call: Call, wish: Wish, why: ValueError | None, start: int) -> Call:
        rng, shapes, values = self.rng, dict(call.shapes), dict(call.values)
        open_inputs = [t for t in self.free if t.name not in wish.shapes]
        open_values = [name for name in self.roles if name not in wish.values]
        lead = next((own[0] if t.kind == "dynamic" else own for t in self.free if (own := shapes[t.name])), ())
        if open_values and (not open_inputs or rng.random() < (0.15 if wish.plain else 0.4)):
            name = rng.choice(open_values)
            values[name] = self._value(name, lead)
        elif open_inputs:
            chosen, all_alike = rng.choice(open_inputs), rng.random() < 0.4 or self._keeps_alike(start)
            old = shapes[chosen.name][0] if chosen.kind == "dynamic" else shapes[chosen.name]
            new = self._reshaped(old, lead, getattr(why, "sizes", ()), str(why) == "large")
            for t in open_inputs:
                if t is chosen or (all_alike and shapes[t.name] in (old, (old,) * wish.items)):
                    shapes[t.name] = (new,) * wish.items if t.kind == "dynamic" else new
        return self._completed(replace(call, shapes=shapes, values=values), wish)

    def _reshaped(self, shape: Sizes, lead: Sizes, clash: Sequence[int], too_large: bool) -> Sizes:
        rng = self.rng
        if too_large and shape:
            return _with(shape, shape.index(max(shape)), max(shape) // 4 * 2 or 1)
        if not shape or rng.random() < (0.15 if clash else 0.5):
            at = rng.randint(0, len(shape))
            grown = (*shape[:at], rng.choice([1, 2, *lead]), *shape[at:])[-6:]
            return rng.choice(
                [grown, shape[:at] + shape[at + 1 :], shape[1:], tuple(s for s in lead if rng.random() < 0.6)]
            )
        a, b = rng.sample(list(clash), 2) if clash else (1, rng.choice([2, 3, 4]))
        at = rng.choice([i for i, size in enumerate(shape) if size == a or rng.random() < 0.3] or [len(shape) - 1])
        size = shape[at]
        sizes = [b, size + b - a, *([size * b // a] if a else []), *([-(-size // b) * b] if b else [])]
        return _with(shape, at, rng.choice([one for one in sizes if 0 < one <= 4 * max(size, 64)] or [size]))


def _rereads_too_much(args: Mapping[str, Node], known: Known) -> bool:
    with contextlib.suppress(ValueError):  # a branch that this call does not take
        data, indices = (known.of(view_of(args[name])).sizes for name in ("data", "indices"))
        axis = known.of(args["axis"]) % len(data)
        return bool(axis < len(data) - 1 and data[axis] * indices[axis] > _MOST_REREAD)
    return False


def _with(shape: Sizes, axis: int, size: int) -> Sizes:
    return (*shape[:axis], size, *shape[axis + 1 :])


def _allowed(attr: Attr, value: Any, rng: random.Random, samples: list[Any]) -> Any:
    return value if isinstance(value, int) and allows(attr, value) and not attr.choices else rng.choice(samples)


def _drawn(rng: random.Random, role: str, like: Sizes) -> Any:
    rank = len(like)
    axes = [axis - rank * rng.randint(0, 1) for axis in rng.sample(range(rank), rank)]
    cut = rng.randint(0, like[-1])
    lists = {
        "order": axes,
        "axes": axes[: rng.choice([1, 1, 2])],
        "sizes": rng.choice([[-1], [like[-1], -1], list(like[::-1])]),
        "wider": [rng.randint(1, 3), *(size if size != 1 else rng.randint(1, 40) for size in like)],
        "counts": [rng.randint(1, 3) for _axis in range(rng.choice([1, 2, rank]))],
        "parts": rng.choice([[cut, -1], [like[0] // 3, -1, 1], [-1, 1]]),
        "offsets": [rng.randint(0, size // 3) for size in like],
        "lengths": [rng.choice([-1, rng.randint(size // 3, size - size // 3) or 1]) for size in like],
        "starts": [rng.choice([0, 1, -2, size // 4, -size]) for size in like][: rng.choice([1, rank, rank])],
        "stops": [rng.choice([-1, size, size + 5, size - size // 4]) for size in like],
        "steps": [rng.choice([1, 1, 1, 2, 3, 20, -1]) for _size in like],
        "widths": [rng.choice([0, 0, 1, 2, 5]) for _end in range(2 * rank)],
    }
    singles = {
        "axis": axes[0],
        "start": rng.choice([0, 1, -1, 2, -3, min(like) // 3]),
        "stop": rng.choice([-1, max(like), max(like) // 2 + 1]),
        "step": rng.choice([1, 2, 3, -1, 20]),
        "kept": rng.choice([1, 2, 5, min(like), like[-1] // 3, max(like) // 2]) or 1,
        "mask": rng.choice([0, 0, 0, 1, 2, 3]),
    }
    return lists.get(role, singles.get(role, rng.choice([1, 2, 2, 3, 4, 5])))
