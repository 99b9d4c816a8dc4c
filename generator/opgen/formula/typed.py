"""Types. Every operation of a typed graph has arguments of one type, with explicit casts where NumPy promotes.

The types are `float` (all float dtypes compute alike), the integer dtypes, `bool`, and for literals and attributes
`int`, which takes the type of the tensor that it meets, `string` and `list`. In a comparison, min or max an `int` keeps
its true value, and so those are typed wide enough for it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula import language
from opgen.formula.graph import Level, Node, Note, Notes, Reduction, annotate, node, rewrite
from opgen.formula.operations import OPERATIONS, Typing, evaluate_numbers
from opgen.formula.parser import Formula
from opgen.i18n import _
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES, find_dtype

_INT_ORDER = ("int8", "uint8", "int16", "int32", "int64")


class TypeProblem(Exception):
    """The message for a wrong use; whoever types the statement adds the place."""


@dataclass(frozen=True)
class Typed:
    """A formula bound to one dtype column. Each output is already cast to its dtype."""

    outputs: Mapping[str, Node]
    notes: Notes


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
        and (op == "cast" or (op in OPERATIONS and OPERATIONS[op].number))
    ):
        return const(evaluate_numbers(op, [arg.value for arg in args], dtype, value), dtype)
    return node(op, args, dtype, value)


def true_value(value: Node) -> Node:
    """The result of min or max has its tensor's type, and wraps to that only in arithmetic or when it is stored."""
    return value.args[0] if value.op == "cast" and value.value == value.dtype else value


def cast(value: Node, dtype: str, stored: str | None = None) -> Node:
    """`stored` names the float dtype to round to."""
    if value.dtype == dtype and stored is None:
        return value
    if (value := true_value(value)).dtype == dtype and stored is None:
        return value
    if value.dtype in ("string", "list"):
        raise TypeProblem(_("a {0} is not a number. A string can be compared, and a list can be an axis.", value.dtype))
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
    if "float" in kinds:
        return "float"
    sized = kinds & set(_INT_ORDER)
    if not sized:
        if kinds == {"bool"}:
            return "bool"
        return "int" if all(arg.level <= Level.HOST for arg in args) else common_type([*args, const(0, "int32")], exact)
    widest = max(sized | ({"int16"} if {"int8", "uint8"} <= sized else set()), key=_INT_ORDER.index)
    for arg in args:
        if arg.dtype == "int" and arg.op == "const":
            fitting = (t for t in (widest, "int32") if DTYPES[t].limits[0] <= arg.value <= DTYPES[t].limits[1])
            widest = max(widest, next(fitting, "int64"), key=_INT_ORDER.index)
        elif arg.dtype == "int" and exact:
            widest = "int64"
    return widest


def _promoted(op: str, args: list[Node]) -> Node:
    dtype = common_type(args)
    if dtype == "bool":
        if on_bools := OPERATIONS[op].on_bools:
            return make(on_bools, args, "bool")
        dtype = common_type([*args, const(0)])
    return make(op, [cast(arg, dtype) for arg in args], dtype)


def _compare(op: str, args: list[Node]) -> Node:
    if all(arg.dtype == "string" for arg in args) and op in ("eq", "ne"):
        return make(op, args, "bool")
    dtype = common_type([*map(true_value, args), const(0)], exact=True)
    return make(op, [cast(arg, dtype) for arg in args], "bool")


def _extreme(op: str, args: list[Node]) -> Node:
    dtype, wide = common_type(args), common_type([*map(true_value, args)], exact=True)
    if wide == dtype:
        return _promoted(op, args)
    return make("cast", [make(op, [cast(arg, wide) for arg in args], wide)], dtype, dtype)


def _select(condition: Node, a: Node, b: Node) -> Node:
    condition = cast(condition, "bool")
    dtype = common_type([a, b, condition])
    op = "choose" if condition.level <= Level.HOST else "where"
    return make(op, [condition, cast(a, dtype), cast(b, dtype)], dtype)


def _reduce(value: Node, how: Reduction) -> Node:
    if value.level < Level.TENSOR:
        raise TypeProblem(_("{0} needs a tensor to reduce.", how.kind))
    if how.kind == "mean":
        value = cast(value, "float")
    elif value.dtype != "float" and how.kind in ("sum", "prod"):
        value = cast(value, common_type([value, const(0, "int32")]))
    return node("reduce", [value], "int32" if how.kind.startswith("arg") else value.dtype, how)


def _stable_log(value: Node, plus_one: bool) -> Node | None:
    """log(1 + exp(a)) and log(sum(exp(a))) mean their values even where exp(a) alone would overflow."""
    if not plus_one and value.op == "add" and any(is_const(arg, 1) for arg in value.args):
        value, plus_one = value.args[is_const(value.args[0], 1)], True
    if plus_one:
        return make("softplus", list(value.args), "float") if value.op == "exp" else None
    if value.op == "reduce" and value.value.kind == "sum" and value.args[0].op == "exp":
        return node("reduce", value.args[0].args, "float", replace(value.value, kind="logsumexp"))
    return None


def apply(op: str, *args: Node) -> Node:
    """One operation of the language on typed arguments."""
    values, first = list(args), args[0]
    if op in ("log", "log1p") and (stable := _stable_log(first, op == "log1p")):
        return stable
    if op == "pow" and is_const(first, math.e):
        return apply("exp", args[1])
    if op == "pow" and is_const(args[1], 0.5):
        return apply("sqrt", first)  # as NumPy's ** does
    if op == "if":
        return _select(args[1], first, args[2])
    operation = OPERATIONS[op]
    match operation.typing:
        case Typing.FLOAT | Typing.TEST:
            return make(
                op, [cast(arg, "float") for arg in args], "bool" if operation.typing == Typing.TEST else "float"
            )
        case Typing.ROUNDING:
            return make(op, values, "float") if first.dtype == "float" else cast(first, common_type(values))
        case Typing.COMPARISON:
            return _compare(op, values)
        case Typing.LOGIC:
            return make(op, [cast(arg, "bool") for arg in args], "bool")
        case Typing.EXTREME:
            return _extreme(op, values)
        case Typing.OWN:
            return _OWN_RULES[op](*args)
        case Typing.BITS if common_type(values) == "float":
            raise TypeProblem(
                _("& | ~ << and >> need integers or bools. Put each comparison in brackets: (a < b) & (b < c).")
            )
    return _promoted(op, values)


def _cast_to_named(value: Node, name: Node) -> Node:
    dtype = find_dtype(name.value) if name.op == "const" and name.dtype == "string" else None
    if dtype is None or dtype.name not in FORMULA_DTYPES:
        raise TypeProblem(_("cast takes a dtype in quotes: {0}.", ", ".join(DTYPES[d].short for d in FORMULA_DTYPES)))
    return cast_to_dtype(value, dtype.name)


def _expand_dims(value: Node, axis: Node) -> Node:
    if axis.op != "const" or axis.dtype != "int" or not -8 <= axis.value < 8:
        raise TypeProblem(_("expand_dims takes a literal axis from -8 to 7."))
    if value.op == "reduce" and value.value.axis == (axis.value,) and value.value.keepdims is False:
        return node("reduce", value.args, value.dtype, replace(value.value, keepdims=True))
    if value.op not in ("input", "expand_dims"):
        raise TypeProblem(_("expand_dims applies to an input. For a reduction, write keepdims=True."))
    return node("expand_dims", [value], value.dtype, axis.value)


_OWN_RULES: dict[str, Callable[..., Node]] = {
    "where": _select,
    "clip": lambda x, low, high: apply("min", apply("max", x, low), high),
    "square": lambda x: apply("mul", x, x),
    "cast": _cast_to_named,
    "expand_dims": _expand_dims,
}


def type_expression(expression: Node, names: Mapping[str, Node], call: Callable[..., Node] = apply) -> Node:
    def rule(old: Node, args: list[Node]) -> Node:
        if old.op == "const":
            return const(old.value)
        if old.op == "name":
            if old.value in names:
                return names[old.value]
            if old.value in language.CONSTANTS:
                return const(language.CONSTANTS[old.value])
            raise TypeProblem(
                _("'{0}' is not an input, an attribute or an earlier name. {1}", old.value, suggest(old.value, names))
            )
        if old.op in ("is_none", "size", "add_n"):
            if args[0].op not in ("input", "single"):
                raise TypeProblem(_("{0} applies to an input's name.", old.op.replace("is_none", "`is None`")))
            op, dtype = {"is_none": ("absent", "bool"), "size": ("size", "int")}.get(old.op, (old.op, args[0].dtype))
            return node(op, (), dtype, args[0].value)
        return _reduce(args[0], old.value) if old.op == "reduce" else call(old.op, *args)

    return rewrite([expression], rule)[0]


def type_statements(formula: Formula, given: Mapping[str, Node]) -> tuple[dict[str, Node], Notes]:
    """The value of every name after the last statement."""
    names, problems = dict(given), []
    notes: Notes = {}
    for statement in formula.statements:
        try:
            names[statement.name] = type_expression(statement.value, names)
            if names[statement.name].dtype in ("string", "list"):
                raise TypeProblem(_("a string or a list is not a number."))
        except TypeProblem as problem:
            problems.append(Problem(statement.where, str(problem).strip()))
            names[statement.name] = node("input", (), "int32", statement.name)  # fits most uses, so one error stays one
        annotate(notes, names[statement.name], Note(statement.text, statement.name))
    if problems:
        raise InputError(*problems)
    return names, {n: note for n, note in notes.items() if n.args}


def specialise(roots: list[Node], known: Mapping[Node, Node], notes: Notes | None = None) -> list[Node]:
    """The graph with some nodes replaced, and all that follows from that folded."""
    return rewrite(roots, lambda old, args: known.get(old) or make(old.op, args, old.dtype, old.value), notes)


def needs(roots: list[Node], name: str) -> Node:
    """The host condition under which the result depends on this input's values or size."""

    def either(parts: list[Node]) -> Node:
        return reduce(lambda a, b: a if a is b else make("or", [a, b], "bool"), parts, const(False))

    def rule(old: Node, args: list[Node]) -> Node:
        if old.op == "choose":
            return either([args[0], make("choose", [old.args[0], *args[1:]], "bool")])
        return const(old.value == name) if old.op in ("input", "single", "size", "add_n") else either(args)

    return either(rewrite(roots, rule))
