"""Typed constants, casts, and NumPy's promotion. typed.py describes the types."""

from __future__ import annotations

from typing import Any

from opgen.formula.graph import Level, Node, node
from opgen.formula.operations import OPERATIONS, evaluate_numbers
from opgen.i18n import _
from opgen.targets.dtypes import DTYPES, INTEGERS

COMPLEX = "complex64"
NOT_NUMBERS = ("string", "list", "tuple", "none", "parts", "star")


class TypeProblem(Exception):
    """The message for a wrong use; whoever types the statement adds the place."""


def kind_of(dtype: str) -> str:
    return "float" if DTYPES[dtype].is_float else dtype


def const(value: Any, dtype: str = "") -> Node:
    return node("const", (), dtype or {bool: "bool", int: "int", float: "float", str: "string"}[type(value)], value)


def is_const(candidate: Node, value: object) -> bool:
    return candidate.op == "const" and candidate.value == value


def make(op: str, args: list[Node], dtype: str, value: Any = None) -> Node:
    """A node whose arguments are already of the right types, folded where that is exact."""
    if op in ("where", "choose") and (args[0].op == "const" or args[1] is args[2]):
        return args[1] if args[0].value else args[2]
    if op in ("and", "or") and any(arg.op == "const" for arg in args):
        known, other = args if args[0].op == "const" else args[::-1]
        if known.value == (op == "and"):
            return other
        if other.level <= Level.HOST:
            return known
    if (
        args
        and all(arg.op == "const" for arg in args)
        and op != "complex"
        and (op == "cast" or (op in OPERATIONS and OPERATIONS[op].number))
    ):
        return const(evaluate_numbers(op, [arg.value for arg in args], dtype, value), dtype)
    return node(op, args, dtype, value)


def true_value(value: Node) -> Node:
    """The result of min or max has its tensor's type, and wraps to that only in arithmetic or when it is stored."""
    return value.args[0] if value.op == "cast" and value.value == value.dtype else value


def integer_inside(value: Node) -> Node | None:
    """The integer, or the whole constant, that this float is an exact copy of."""
    if value.op == "const" and float(value.value).is_integer() and abs(value.value) < 2**31:
        return value
    is_copy = value.op == "cast" and value.value is None and value.args[0].dtype not in ("float", "bool")
    return value.args[0] if is_copy else None


def integer_quotient(value: Node, dtype: str) -> tuple[Node, ...]:
    """Its two sides, if this float is a quotient that needs no floats on its way to that integer type."""
    quotient = value.args[0] if value.op in ("floor", "trunc") else value
    sides = tuple(side for arg in quotient.args if quotient.op == "div" and (side := integer_inside(arg)))
    fits = all((side.dtype == "uint64") == (dtype == "uint64") for side in sides)
    return sides if len(sides) == 2 and fits else ()


def of_parts(real: Node, imaginary: Node) -> Node:
    return node("complex", [cast(real, "float"), cast(imaginary, "float")], COMPLEX)


def parts_of(value: Node) -> tuple[Node, Node]:
    if value.op == "complex":
        return value.args[0], value.args[1]
    if value.dtype == COMPLEX:
        return node("real", [value], "float"), node("imag", [value], "float")
    return cast(value, "float"), const(0.0)


def cast(value: Node, dtype: str, stored: str | None = None) -> Node:
    """`stored` names the float dtype to round to."""
    if value.dtype == dtype and stored is None:
        return value
    if (value := true_value(value)).dtype == dtype and stored is None:
        return value
    if value.dtype in NOT_NUMBERS:
        raise TypeProblem(_("a {0} is not a number. A string can be compared, and a list can be an axis.", value.dtype))
    if dtype == COMPLEX:
        return of_parts(*parts_of(value))
    if value.dtype == COMPLEX:
        raise TypeProblem(_("a complex number does not become a real one by itself. Use real(z), imag(z) or abs(z)."))
    if dtype == "bool":
        return make("ne", [value, cast(const(0), value.dtype)], "bool")
    if stored and value.dtype != "float":
        value = cast(value, "float")
    return make("cast", [value], dtype, stored)


def cast_to_dtype(value: Node, dtype: str) -> Node:
    return cast(value, "float", dtype) if DTYPES[dtype].is_float else cast(true_value(value), dtype)


def common_type(args: list[Node], exact: bool = False) -> str:
    """NumPy's promotion. With `exact`, an attribute is not narrowed to the tensor's type, as in a comparison."""
    kinds = {arg.dtype for arg in args}
    if kinds & {COMPLEX, "float"}:
        return COMPLEX if COMPLEX in kinds else "float"
    sized = kinds & set(INTEGERS)
    if not sized:
        if kinds == {"bool"}:
            return "bool"
        return "int" if all(arg.level <= Level.HOST for arg in args) else common_type([*args, const(0, "int32")], exact)
    for arg in args:
        if arg.dtype == "int" and arg.op == "const":
            own = (dtype for dtype in (_covering(sized), "int32") if dtype != "float" and _holds(dtype, arg.value))
            sized.add(next(own, "int64"))
        elif arg.dtype == "int" and exact:
            sized.add("int64")
    return _covering(sized)


def _holds(dtype: str, value: int) -> bool:
    return DTYPES[dtype].limits[0] <= value <= DTYPES[dtype].limits[1]


def _covering(dtypes: set[str]) -> str:
    """No integer type holds both a uint64 and a negative number."""
    ends = [end for dtype in dtypes for end in DTYPES[dtype].limits]
    return next((dtype for dtype in INTEGERS if all(_holds(dtype, end) for end in ends)), "float")
