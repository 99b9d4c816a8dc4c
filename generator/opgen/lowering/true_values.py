"""Comparisons, min and max with an integer that may lie outside the tensor's type, without 64-bit vector calls.

Tiling clamps the integer to int32. That changes a result only where the result itself is outside int32, and then it
is the same for every element, so tiling can work it out by putting 0 for the tensors.
"""

from __future__ import annotations

from dataclasses import dataclass

from opgen.formula import language
from opgen.formula.graph import Level, Node, Notes, rewrite
from opgen.formula.promotion import cast, const, make
from opgen.formula.typed import apply
from opgen.targets.dtypes import DTYPES

_NARROW = ("bool", "int8", "uint8", "int16", "uint16")
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@dataclass(frozen=True)
class _Split:
    clamped: Node  # the value, kept within int32
    at_zero: Node  # what the host gets for it

    @property
    def fits(self) -> Node:
        return apply("eq", self.at_zero, _clamped(self.at_zero))


def _clamped(term: Node) -> Node:
    low, high = (const(limit, "int64") for limit in DTYPES["int32"].limits)
    return make("min", [make("max", [term, low], "int64"), high], "int64")


def _split(value: Node, known: dict[Node, _Split]) -> _Split | None:
    if value.dtype != "int64" or value in known:
        return known.get(value)
    if value.level <= Level.HOST:
        return _Split(cast(_clamped(value), "int32"), value)
    if value.op == "cast" and value.args[0].dtype in (*_NARROW, "int32"):
        return _Split(cast(value.args[0], "int32"), const(0, "int64"))
    return None


def _compared(n: Node, sides: list[_Split]) -> Node:
    inside = make(n.op, [side.clamped for side in sides], "bool")
    if any(arg.op == "cast" and arg.args[0].dtype in _NARROW for arg in n.args):
        return inside  # no such value reaches the ends of int32
    outside = make(n.op, [side.at_zero for side in sides], "bool")
    return make("choose", [apply("and", *(side.fits for side in sides)), inside, outside], "bool")


def _is_whole(term: Node) -> bool:
    """Whether a float term is an integer that fp32 may be too short for."""
    if term.op == "const":
        return bool(2**24 < abs(term.value) <= 2**63 and float(term.value).is_integer())
    return term.level <= Level.HOST and term.op == "cast" and term.args[0].dtype == "int"


def _compared_as_float(op: str, x: Node, term: Node) -> Node:
    """With the neighbour in fp32 that gives the same answer for every x."""
    near = cast(term, "float", "float32")
    if op in ("eq", "ne"):
        return make("choose", [apply("eq", near, term), apply(op, x, near), const(op == "ne")], "bool")
    up = op in ("lt", "ge")
    step = apply("mul", apply("abs", near), const((1.25 if up else -1.25) * 2.0**-24))  # rounds to one step
    return apply(op, x, apply("where", apply("lt" if up else "gt", near, term), apply("add", near, step), near))


def with_true_values(roots: list[Node], notes: Notes) -> list[Node]:
    known: dict[Node, _Split] = {}

    def rule(old: Node, args: list[Node]) -> Node:
        n = old.with_args(args)
        if n.level <= Level.HOST or n.op not in ("cast", "min", "max", *language.COMPARISONS):
            return n
        if n.op == "cast":
            if (split := known.get(args[0])) is None:
                return n
            arms = (cast(arm, n.dtype) for arm in (split.clamped, split.at_zero))
            return make("choose", [split.fits, *arms], n.dtype)
        if n.op in language.COMPARISONS and args[0].dtype == "float":
            op, (x, term) = (_MIRRORED.get(n.op, n.op), args[::-1]) if _is_whole(args[0]) else (n.op, args)
            return _compared_as_float(op, x, term) if _is_whole(term) else n
        sides = [side for arg in args if (side := _split(arg, known))]
        if len(sides) < 2:
            return n
        if n.op in language.COMPARISONS:
            return _compared(n, sides)
        split = _Split(make(n.op, [s.clamped for s in sides], "int32"), make(n.op, [s.at_zero for s in sides], "int64"))
        wide = make("choose", [split.fits, cast(split.clamped, "int64"), split.at_zero], "int64")
        known[wide] = split
        return wide

    return rewrite(roots, rule, notes)
