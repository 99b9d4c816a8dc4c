"""Builds machine nodes: operations that one vector call performs on this SoC.

Their types are dtypes, and `mask` for the bits that Compare writes. A node up to Level.UNIFORM is a scalar.
"""

from __future__ import annotations

import math

from opgen.formula import numbers
from opgen.formula.graph import Level, Node, node
from opgen.targets.socs import Soc

# Operation: its call on tensors, and the one whose last operand is a scalar.
CALLS = {
    "add": ("Add", "Adds"),
    "sub": ("Sub", ""),
    "mul": ("Mul", "Muls"),
    "div": ("Div", ""),
    "max": ("Max", "Maxs"),
    "min": ("Min", "Mins"),
    "abs": ("Abs", ""),
    "sqrt": ("Sqrt", ""),
    "exp": ("Exp", ""),
    "log": ("Ln", ""),
    "shl": ("", "ShiftLeft"),
    "shr": ("", "ShiftRight"),
    "bitand": ("And", ""),
    "bitor": ("Or", ""),
    "invert": ("Not", ""),
    "compare": ("Compare", "CompareScalar"),
    "select": ("Select", "Select"),
    "fill": ("", "Duplicate"),
}
SCALAR_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "shr": ">>"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq"}
EXACT = "exact"  # the mode of a conversion that cannot round


def is_scalar(value: Node) -> bool:
    return value.level <= Level.UNIFORM


def number(value: float, dtype: str) -> Node:
    return node("const", (), dtype, float(value) if "float" in dtype else numbers.convert(int(value), dtype))


def is_small(value: Node) -> bool:
    """Whether an int32 is known to be exact as a float."""
    return (value.op == "const" and abs(value.value) < 2**24) or (value.op == "convert" and value.value == EXACT)


class VectorBuilder:
    def __init__(self, soc: Soc) -> None:
        self.soc = soc
        # Without it, masks are kept one repeat to a block, and the same layout cannot serve half and float.
        self.selects_per_element = soc.has("Select.per_element")

    def tensor(self, value: Node) -> Node:
        return node("fill", [value], value.dtype) if is_scalar(value) else value

    def unary(self, op: str, value: Node) -> Node:
        return node(op, [self.tensor(value)], value.dtype)

    def negate(self, value: Node) -> Node:
        if value.op == "const":
            return number(-value.value, value.dtype)
        return self.binary("mul", value, number(-1, value.dtype))

    def binary(self, op: str, a: Node, b: Node) -> Node:
        if op in ("add", "mul", "max", "min", "bitand", "bitor") and a.level < b.level:
            a, b = b, a
        if op == "mul" and b.op == "const":
            if b.value == 1:
                return a
            if a.op == "mul" and a.args[1].op == "const" and -1 in (b.value, a.args[1].value):
                return self.binary("mul", a.args[0], number(a.args[1].value * b.value, a.dtype))
        if is_scalar(a) and is_scalar(b) and a.dtype == "float32" and op in SCALAR_OPERATORS:
            return node(op, [a, b], a.dtype)
        if op == "sub" and (is_scalar(a) or (is_scalar(b) and (b.op == "const" or b.dtype == "float32"))):
            return self.binary("add", a, self.negate(b))
        if op == "sub" and b.op == "mul" and b.args[1].op == "const":
            return self.binary("add", a, self.negate(b))  # which may become one Axpy
        return node(op, [self.tensor(a), b if self.soc.has(CALLS[op][1], a.dtype) else self.tensor(b)], a.dtype)

    def compare(self, mode: str, a: Node, b: Node) -> Node:
        if mode == "ne":  # on 910b, NE is false for NaN
            return self.flip(self.compare("eq", a, b))
        if is_scalar(a) and not is_scalar(b):
            mode, a, b = _MIRRORED[mode], b, a
        if a.dtype == "float32" and (halves := self.all_half([a, b], rounding=False)) and self.selects_per_element:
            a, b = halves
        return node(
            "compare", [self.tensor(a), b if self.soc.has("CompareScalar", a.dtype) else self.tensor(b)], "mask", mode
        )

    def flip(self, mask: Node) -> Node:
        return mask.args[0] if mask.op == "invert" else node("invert", [mask], "mask")

    def select(self, mask: Node, a: Node, b: Node) -> Node:
        if mask.op == "invert" and (is_scalar(a) or not is_scalar(b)):
            mask, a, b = mask.args[0], b, a
        elif is_scalar(a) and not is_scalar(b) and self.selects_per_element:
            mask, a, b = self.flip(mask), b, a
        return node("select", [mask, self.tensor(a), b if self.selects_per_element else self.tensor(b)], a.dtype)

    def view(self, value: Node, dtype: str) -> Node:
        """The same bits as another type. It costs no call."""
        if value.op == "const" and repr(value.value) in ("0", "0.0") and dtype[0] != "u":
            return number(0, dtype)
        value = value.args[0] if value.op == "view" else self.tensor(value)
        return value if value.dtype == dtype else node("view", [value], dtype)

    def convert(self, value: Node, dtype: str, mode: str = "rint") -> Node:
        if value.dtype == dtype:
            return value
        if value.op == "const":
            kind, stored = ("float", dtype) if "float" in dtype else (dtype, None)
            if self.soc.has("Duplicate", dtype) and dtype != "bfloat16":
                return number(numbers.convert(value.value, kind, stored), dtype)
        if is_scalar(value) and (value.dtype, dtype) in (("int32", "float32"), ("int32", "int64")):
            return node("convert", [value], dtype, mode)
        if value.op == "convert" and value.value == EXACT and "float" in dtype and "float" in value.args[0].dtype:
            inner = value.args[0]
            if dtype in (inner.dtype, "float32"):
                return self.convert(inner, dtype, EXACT)
        if (value.dtype, dtype) == ("float32", "float16") and (half := self.as_half(value, rounding=True)):
            return half
        if (value.dtype, dtype, value.op) == ("float32", "float16", "select") and self.selects_per_element:
            mask, *arms = value.args
            if any(self.as_half(arm, rounding=True) for arm in arms):  # so that the choice is made in fp16
                return self.select(mask, *(self.convert(arm, dtype, mode) for arm in arms))
        return node("convert", [self.tensor(value)], dtype, mode)

    def all_half(self, values: list[Node], rounding: bool, depth: int = 0) -> list[Node] | None:
        halves = [half for value in values if (half := self.as_half(value, rounding, depth + 1))]
        return halves if len(halves) == len(values) else None

    def as_half(self, value: Node, rounding: bool, depth: int = 0) -> Node | None:
        """The same fp32 value computed in fp16 alone, if that needs no cast and rounds at most once, at the end."""
        if value.op == "convert" and value.args[0].dtype == "float16":
            return value.args[0]
        if value.op == "const":
            rounded = numbers.round_to(value.value, "float16")
            fits = rounded == value.value or (rounding and math.isfinite(rounded))
            return number(rounded, "float16") if fits and not (self.soc.saturates and math.isinf(rounded)) else None
        if depth > 6 or is_scalar(value):
            return None
        negation = value.op == "mul" and value.args[1].op == "const" and value.args[1].value == -1
        if value.op == "select" and self.selects_per_element:
            arms = self.all_half(list(value.args[1:]), rounding, depth)
            return self.select(value.args[0], *arms) if arms else None
        if value.op in ("fill", "abs", "max", "min") or negation:
            args = self.all_half(list(value.args), rounding, depth)
        elif value.op in ("add", "sub", "mul") and rounding:
            args = self.all_half(list(value.args), False, depth)
        else:
            return None
        if not args or value.op == "fill":
            return args[0] if args else None
        return self.unary("abs", *args) if value.op == "abs" else self.binary(value.op, *args)
