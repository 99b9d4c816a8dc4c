"""Integer operations that the vector unit lacks: the order of int32 before 950, and there all 64-bit arithmetic.

An int64 is then a `pair` of its low and its high 32 bits. A pair is joined only when a call or a store needs the whole.
"""

from __future__ import annotations

from opgen.formula.graph import Node, node
from opgen.formula.promotion import cast, const, make
from opgen.lowering.vector import EXACT, VectorBuilder, is_scalar, is_small, number

Words = tuple[Node, Node]
_BITWISE = ("bitand", "bitor")


def _word(value: int) -> Node:
    return number(value, "int32")


def _is_zero(value: Node) -> bool:
    return value.op == "const" and value.value == 0


class IntegerBuilder(VectorBuilder):
    def as_float(self, value: Node) -> Node:
        return self.convert(value, "float32")

    def comparison(self, mode: str, a: Node, b: Node) -> Node:
        if a.dtype != "int32":
            return self.compare(mode, a, b)
        # Conversion keeps order, and is exact near a small value, so one small side is enough.
        if is_small(a) or is_small(b):
            return self.compare(mode, self.as_float(a), self.as_float(b))
        # Before 950, Compare cannot order int32. A difference, though, is zero as a float exactly when it is zero.
        if mode in ("gt", "ge"):
            mode, a, b = {"gt": "lt", "ge": "le"}[mode], b, a
        if mode in ("lt", "le"):
            mode, a, b = ("ne", self.binary("min", a, b), b) if mode == "lt" else ("eq", self.binary("min", a, b), a)
        return self.compare(mode, self.as_float(self.binary("sub", a, b)), number(0, "float32"))

    def where(self, mask: Node, a: Node, b: Node) -> Node:
        if a.dtype == "mask":
            return node(
                "bitor", [node("bitand", [mask, a], "mask"), node("bitand", [self.flip(mask), b], "mask")], "mask"
            )
        if a.dtype != "int32":
            return self.select(mask, a, b)
        if is_small(a) and is_small(b):
            return self.convert(self.select(mask, self.as_float(a), self.as_float(b)), "int32", EXACT)
        return self.view(self.select(mask, self.view(a, "float32"), self.view(b, "float32")), "int32")

    def is_wide(self, value: Node) -> bool:
        return value.dtype == "int64" and not self.soc.has("Add", "int64")

    def words(self, value: Node) -> Words:
        if value.op == "pair":
            return value.args[0], value.args[1]
        if value.op == "const":
            return _word(value.value), _word(value.value >> 32)
        if value.op == "host":
            whole = cast(value.value, "int64")
            low, high = (cast(term, "int32") for term in (whole, make("shr", [whole, const(32, "int64")], "int64")))
            return node("host", (), "int32", low), node("host", (), "int32", high)
        if value.op == "convert" and value.args[0].dtype == "int32":
            return value.args[0], self.binary("shr", value.args[0], _word(31))
        if is_scalar(value):
            upper = node("shr", [value, _word(32)], "int64")
            return node("convert", [value], "int32"), node("convert", [upper], "int32")
        return node("words", [value], "int32", "LowWords"), node("words", [value], "int32", "HighWords")

    def pair(self, low: Node, high: Node) -> Node:
        return node("pair", [self.tensor(low), high], "int64")

    def tensor(self, value: Node) -> Node:
        if value.op != "pair" and not (self.is_wide(value) and is_scalar(value)):
            return super().tensor(value)
        # A float holds 24 bits exactly, so three of them bring all 64.
        if value.op in ("host", "const"):
            term = cast(value.value, "int64") if value.op == "host" else const(value.value, "int64")
            masks = (const(bits, "int64") for bits in (2**24 - 1, 2**48 - 2**24, -(2**48)))
            floats = [cast(make("bitand", [term, mask], "int64"), "float") for mask in masks]
            parts = [number(f.value, "float32") if f.op == "const" else node("host", (), "float32", f) for f in floats]
        else:
            low, high = self.words(value)
            middle = self._or(self._unsigned_shift(low, 24), self._shifted(self._and(high, _word(0xFFFF)), 8))
            pieces = ((self._and(low, _word(2**24 - 1)), 0), (middle, 24), (self._shifted(high, -16), 48))
            parts = [self.binary("mul", self.as_float(self.tensor(p)), number(2**at, "float32")) for p, at in pieces]
        first, second, third = (node("convert", [self.tensor(part)], "int64", "trunc") for part in parts)
        return node("bitor", [node("bitor", [first, second], "int64"), third], "int64")

    def unary(self, op: str, value: Node) -> Node:
        if value.op == "pair" and op == "invert":
            return self.pair(*(self.unary(op, word) for word in value.args))
        return super().unary(op, value)

    def negate(self, value: Node) -> Node:
        is_pair = self.is_wide(value) and value.op != "const"
        return self.binary("sub", number(0, "int64"), value) if is_pair else super().negate(value)

    def binary(self, op: str, a: Node, b: Node) -> Node:
        are_whole = op in _BITWISE and not any(side.op == "pair" or is_scalar(side) for side in (a, b))
        if not self.is_wide(a) or are_whole:
            return super().binary(op, a, b)
        if op in ("min", "max"):
            return self.select(self.compare("lt" if op == "min" else "gt", a, b), a, b)
        if op in ("shl", "shr"):
            return self.pair(*self._shift(self.words(a), b.value if op == "shl" else -b.value))
        x, y = self.words(a), self.words(b)
        if op in _BITWISE:
            return self.pair(*map(self._and if op == "bitand" else self._or, x, y))
        return self.pair(*{"add": self._add, "sub": self._subtract, "mul": self._multiply}[op](x, y))

    def compare(self, mode: str, a: Node, b: Node) -> Node:
        if not self.is_wide(a) or mode == "ne":
            return super().compare(mode, a, b)
        (a_low, a_high), (b_low, b_high) = self.words(a), self.words(b)
        if mode == "eq":
            return node("bitand", [self.comparison("eq", a_high, b_high), self.comparison("eq", a_low, b_low)], "mask")
        by_high = self.comparison(mode[0] + "t", a_high, b_high)
        if _is_zero(b_low) and mode in ("lt", "ge"):
            return self.comparison(mode, a_high, b_high)
        # With its sign bit flipped, an unsigned word has the order of a signed one.
        flipped = (_word(w.value + 2**31) if w.op == "const" else self._sum(w, _word(-(2**31))) for w in (a_low, b_low))
        by_low = node("bitand", [self.comparison("eq", a_high, b_high), self.comparison(mode, *flipped)], "mask")
        return node("bitor", [by_high, by_low], "mask")

    def select(self, mask: Node, a: Node, b: Node) -> Node:
        if not self.is_wide(a):
            return super().select(mask, a, b)
        return self.pair(*(self.where(mask, x, y) for x, y in zip(self.words(a), self.words(b), strict=True)))

    def _and(self, a: Node, b: Node) -> Node:
        if a.op == b.op == "const":
            return _word(a.value & b.value)
        if b.op == "const" and b.value in (0, -1):
            return a if b.value else b
        return a if _is_zero(a) else self.binary("bitand", a, b)

    def _or(self, a: Node, b: Node) -> Node:
        return b if _is_zero(a) else a if _is_zero(b) else self.binary("bitor", a, b)

    def _sum(self, a: Node, b: Node) -> Node:
        return b if _is_zero(a) else a if _is_zero(b) else self.binary("add", a, b)

    def _times(self, a: Node, b: Node) -> Node:
        return _word(0) if _is_zero(a) or _is_zero(b) else self.binary("mul", a, b)

    def _shifted(self, value: Node, left: int) -> Node:
        if value.op == "const":
            return _word(value.value << left if left > 0 else value.value >> -left)
        return self.binary("shl" if left > 0 else "shr", value, _word(abs(left))) if left else value

    def _unsigned_shift(self, value: Node, right: int) -> Node:
        shifted, mask = self._shifted(value, -right), 2 ** (32 - right) - 1
        return _word(shifted.value & mask) if shifted.op == "const" else self._and(shifted, _word(mask))

    def _shift(self, x: Words, left: int) -> Words:
        low, high = x
        if abs(left) >= 32:
            return (
                (_word(0), self._shifted(low, left - 32))
                if left > 0
                else (self._shifted(high, left + 32), self._shifted(high, -31))
            )
        if left > 0:
            return self._shifted(low, left), self._or(self._shifted(high, left), self._unsigned_shift(low, 32 - left))
        return (
            (self._or(self._unsigned_shift(low, -left), self._shifted(high, 32 + left)), self._shifted(high, left))
            if left
            else x
        )

    def _majority(self, a: Node, b: Node, c: Node) -> Node:
        """-1 where two of the three have their top bit set, and otherwise 0."""
        return self._shifted(self._or(self._and(a, b), self._and(self._or(a, b), c)), -31)

    def _add(self, x: Words, y: Words) -> Words:
        low = self._sum(x[0], y[0])
        return low, self.binary("sub", self._sum(x[1], y[1]), self._majority(x[0], y[0], self.unary("invert", low)))

    def _subtract(self, x: Words, y: Words) -> Words:
        low = self.binary("sub", x[0], y[0])
        return low, self._sum(self.binary("sub", x[1], y[1]), self._majority(self.unary("invert", x[0]), y[0], low))

    def _multiply(self, x: Words, y: Words) -> Words:
        """The high word of the low words' product comes from their 16-bit halves."""
        (a0, a1), (b0, b1) = ((self._and(w, _word(0xFFFF)), self._unsigned_shift(w, 16)) for w in (x[0], y[0]))
        first = self._sum(self._times(a1, b0), self._unsigned_shift(self._times(a0, b0), 16))
        second = self._sum(self._times(a0, b1), self._and(first, _word(0xFFFF)))
        high = self._sum(
            self._times(a1, b1), self._sum(self._unsigned_shift(first, 16), self._unsigned_shift(second, 16))
        )
        return self._times(x[0], y[0]), self._sum(high, self._sum(self._times(x[0], y[1]), self._times(x[1], y[0])))
