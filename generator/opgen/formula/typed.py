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

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula import complex_numbers, language
from opgen.formula.along.table import ALONG
from opgen.formula.graph import Level, Node, Note, Notes, Reduction, annotate, leaves, node, rewrite
from opgen.formula.operations import OPERATIONS, Typing
from opgen.formula.parser import Formula
from opgen.formula.product import typing as product
from opgen.formula.promotion import (
    COMPLEX,
    NOT_NUMBERS,
    TypeProblem,
    cast,
    cast_to_dtype,
    common_type,
    const,
    is_const,
    make,
    of_parts,
    parts_of,
    true_value,
)
from opgen.formula.views import indexing
from opgen.formula.views import typing as views
from opgen.formula.views.shaping import call as host_call
from opgen.i18n import _
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES, find_dtype

_READS = ("input", "single", "size", "add_n", "given")


@dataclass(frozen=True)
class Typed:
    """A formula bound to one dtype column. Each output is already cast to its dtype."""

    outputs: Mapping[str, Node]
    notes: Notes
    count: Node | None = None  # of the items of its dynamic outputs, if it runs in stages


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
    if wide in (dtype, "float"):
        return _promoted(op, args)
    return make("cast", [make(op, [cast(arg, wide) for arg in args], wide)], dtype, dtype)


def _select(condition: Node, a: Node, b: Node) -> Node:
    condition = cast(condition, "bool")
    if a.dtype == b.dtype == "list" and condition.level <= Level.HOST:
        return make("choose", [condition, a, b], "list")
    dtype = common_type([a, b, condition])
    op = "choose" if condition.level <= Level.HOST else "where"
    return make(op, [condition, cast(a, dtype), cast(b, dtype)], dtype)


def _reduce(how: Reduction, value: Node, *axes: Node) -> Node:
    if value.dtype == "list" and how.kind == "prod":
        return host_call("product", value)
    if value.level < Level.TENSOR or value.dtype in NOT_NUMBERS:
        raise TypeProblem(_("{0} needs a tensor to reduce.", how.kind))
    if value.dtype == COMPLEX and how.kind in ("sum", "mean"):
        return of_parts(*(_reduce(how, part, *axes) for part in parts_of(value)))
    if value.dtype == COMPLEX:
        return complex_numbers.apply_complex(how.kind, [value], apply)
    if how.kind == "mean":
        value = cast(value, "float")
    elif value.dtype != "float" and how.kind in ("sum", "prod") and DTYPES[value.dtype].size < 4:
        value = cast(value, "int32")
    return node("reduce", [value, *map(indexing.as_list, axes)], "int32" if "arg" in how.kind else value.dtype, how)


def _with_axis(how: Reduction, args: list[Node], names: Mapping[str, Node]) -> Node:
    """An axis that an earlier statement named counts as computed."""
    given = names.get(how.axis) if isinstance(how.axis, str) else None
    if given is None or (given.op in ("attr", "named", "input") and given.value == how.axis):
        return _reduce(how, *args)
    if given.op == "const" and given.dtype == "int":
        return _reduce(replace(how, axis=(given.value,)), *args)
    return _reduce(replace(how, axis=""), *args, given)


def _stable_log(value: Node, plus_one: bool) -> Node | None:
    """log(1 + exp(a)) and log(sum(exp(a))) mean their values even where exp(a) alone would overflow."""
    if not plus_one and value.op == "add" and any(is_const(arg, 1) for arg in value.args):
        value, plus_one = value.args[is_const(value.args[0], 1)], True
    if plus_one:
        return make("softplus", list(value.args), "float") if value.op == "exp" else None
    if value.op == "reduce" and value.value.kind == "sum" and value.args[0].op == "exp":
        return node("reduce", [*value.args[0].args, *value.args[1:]], "float", replace(value.value, kind="logsumexp"))
    return None


def _as_numbers(op: str, args: tuple[Node, ...]) -> tuple[Node, ...]:
    """A value_depend input in arithmetic is its one number, unless it meets a tensor."""
    if sum(arg.op == "named" for arg in args[:: 2 if op == "if" else 1]) > 1 and op == "if":
        return args
    if any(arg.level == Level.TENSOR and not leaves([arg], "iota") for arg in args):
        return tuple(node("input", (), "int64", arg.value) if arg.op == "named" else arg for arg in args)
    return tuple(indexing.as_int(arg) if arg.op == "named" else arg for arg in args)


def apply(op: str, *args: Node) -> Node:
    """One operation of the language on typed arguments."""
    if op in ("add", "mul") and any(arg.dtype == "list" and arg.op != "named" for arg in args):
        return indexing.on_lists(op, *args)
    if op != "expand_dims" and any(arg.op == "named" for arg in args):
        args = _as_numbers(op, args)
    if op in ("and", "or") and args[0].level == args[1].level == Level.HOST and leaves(args[1:], "given"):
        first, second = (cast(arg, "bool") for arg in args)  # the second may ask for an axis that the first tests for
        return make("choose", [first, second, first] if op == "and" else [first, first, second], "bool")
    values, first = list(args), args[0]
    is_complex = any(arg.dtype == COMPLEX for arg in args) and op not in ("if", "where", "cast", "expand_dims")
    if is_complex or op in complex_numbers.FUNCTIONS:
        return complex_numbers.apply_complex(op, values, apply)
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
        case Typing.BITS if op == "gcd" and max(arg.level for arg in args) == Level.HOST:
            raise TypeProblem(_("{0} needs a tensor.", op))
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
    if axis.op == "const" and axis.dtype == "int" and -8 <= axis.value < 8:
        if value.op == "reduce" and value.value.axis == (axis.value,) and value.value.keepdims is False:
            return node("reduce", value.args, value.dtype, replace(value.value, keepdims=True))
        if value.op in ("input", "expand_dims"):  # which needs no stage
            return node("expand_dims", [value], value.dtype, axis.value)
    return indexing.viewed("expand_dims", value, indexing.as_list(axis))


_OWN_RULES: dict[str, Callable[..., Node]] = {
    "where": _select,
    "clip": lambda x, low, high: apply("min", apply("max", x, low), high),
    "bitwise_xor": lambda a, b: apply("bitand", apply("bitor", a, b), apply("invert", apply("bitand", a, b))),
    "is_floating_point": lambda x: const(x.dtype == "float"),
    "square": lambda x: apply("mul", x, x),
    "cast": _cast_to_named,
    "expand_dims": _expand_dims,
}
_BY_NAME = {name: own for row in ALONG.values() for name, own in row.in_module("typing", "RULES").items()}
_BY_NAME |= views.RULES | product.RULES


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
        if old.op == "unpack":
            return views.unpacked(args[0], *old.value)
        if own := _BY_NAME.get(old.op):
            return own(*args)
        is_input = bool(args) and args[0].op in ("input", "single", "item_of")
        if old.op == "size" and not is_input:
            return views.RULES["len" if args[0].dtype == "list" else "numel"](*args)
        if old.op in ("is_none", "size", "add_n"):
            if not is_input:
                raise TypeProblem(_("{0} applies to an input's name.", old.op.replace("is_none", "`is None`")))
            op, dtype = {"is_none": ("absent", "bool"), "size": ("size", "int")}.get(old.op, (old.op, args[0].dtype))
            return node(op, (), dtype, args[0].value)
        return _with_axis(old.value, args, names) if old.op == "reduce" else call(old.op, *args)

    return rewrite([expression], rule)[0]


def type_statements(formula: Formula, given: Mapping[str, Node]) -> tuple[dict[str, Node], Notes]:
    """The value of every name after the last statement."""
    names, problems = dict(given), []
    notes: Notes = {}
    text = ""
    for statement in formula.statements:
        text = statement.text or text
        try:
            names[statement.name] = type_expression(statement.value, names)
            if names[statement.name].dtype in ("string", "none"):
                raise TypeProblem(_("a string or a list is not a number."))
        except TypeProblem as problem:
            problems.append(Problem(statement.where, problem.args[0].strip()))
            names[statement.name] = node("input", (), "int32", statement.name)  # fits most uses, so one error stays one
        annotate(notes, names[statement.name], Note(text, statement.name))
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
        return const(old.value == name) if old.op in _READS else either(args)

    return either(rewrite(roots, rule))
