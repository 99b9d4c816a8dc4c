"""Formula text to untyped statements. The text is parsed with `ast` and never executed."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from opgen.base.errors import InputError, Problem
from opgen.formula import calls, language
from opgen.formula.graph import Node, Reduction, leaves, node
from opgen.i18n import _, joined
from opgen.targets.dtypes import find_dtype

_OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "floordiv", ast.Mod: "mod"},
    **{ast.Pow: "pow", ast.BitAnd: "bitand", ast.BitOr: "bitor", ast.LShift: "shl", ast.RShift: "shr"},
    **{ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"},
    **{ast.USub: "neg", ast.Invert: "invert", ast.Not: "not", ast.And: "and", ast.Or: "or"},
    ast.MatMult: "matmul",
}

# Tried in order on a line that does not parse.
_SYNTAX_HINTS = (
    (r"\\[a-zA-Z]|[$]|\^\{", _("This looks like LaTeX. Write \\frac{a}{b} as a / b, and e^{x} as exp(x).")),
    (r"[^\x00-\x7f]", _("It has a full-width or other non-ASCII character. Type ( ) , * - in English input mode.")),
    (r"\b\d+(\.\d*)?[a-df-zA-DF-Z(]|\)\s*[(\w]", _("Write every product with *, as in 2 * x.")),
    (r"&&|\|\||!(?!=)|\?", _("Write and, or, not and `a if c else b`, as in Python.")),
    (r"\|[^|]+\|", _("Write |x| as abs(x).")),
    (r"\blambda\b", _("lambda is a keyword; call it lambd.")),
)
_NONE = node("none")
_PLACEHOLDER = node("const", value=0)  # stands in for a refused part, so that parsing can go on


@dataclass(frozen=True)
class Statement:
    name: str
    value: Node
    text: str  # empty for the later names of `a, b = ...`
    where: str
    order: tuple[str, ...] = ()  # of the names in the text

    @property
    def reads(self) -> list[str]:
        found = leaves([self.value], "name")
        return [*(name for name in self.order if name in found), *(name for name in found if name not in self.order)]


@dataclass(frozen=True)
class Formula:
    statements: tuple[Statement, ...]

    def free_names(self, declared: Collection[str] = ()) -> list[str]:
        """The names that are read before they are assigned, in order of appearance."""
        assigned: set[str] = set()
        free: list[str] = []
        for statement in self.statements:
            free += [name for name in statement.reads if name not in assigned]
            assigned.add(statement.name)
        return [name for name in dict.fromkeys(free) if name in declared or name not in language.CONSTANTS]

    def results(self) -> list[str]:
        """The names that are assigned and never read afterwards."""
        unread: list[str] = []
        for statement in self.statements:
            gone = {statement.name, *leaves([statement.value], "name")}
            unread = [name for name in unread if name not in gone] + [statement.name]
        return [name for name in unread if name != "_" or unread == ["_"]]


def parse(text: str, where: str = "formula", result: str | None = None) -> Formula:
    """A bare expression is assigned to `result`; without one, to y, or to z if it reads y."""
    if len(text.encode(errors="replace")) > language.MAX_FORMULA_BYTES:
        raise InputError.at(where, _("the formula is over the limit of 64 KiB."))
    text = textwrap.dedent(re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")).expandtabs(4)).strip()
    body = _syntax_tree(text, where).body
    if not body:
        raise InputError.at(where, _("the formula is empty. Write one such as y = x * x."))
    reader = Reader(language.FUNCTIONS)
    statements = [one for item in body for one in reader.statements(item, text, where, result)]
    if reader.problems:
        raise InputError(*reader.problems)
    return Formula(tuple(statements))


def _syntax_tree(text: str, where: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise InputError.at(where, _("the formula is past the limits of nesting 100 and 2,000 operations.")) from None
    except (SyntaxError, ValueError) as error:
        line = (getattr(error, "text", None) or text).strip()
        reason = getattr(error, "msg", str(error))
        if "too many nested" in reason:
            raise InputError.at(where, _("the formula is past the limit of nesting 100.")) from None
        hint = next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line)), _("Write it as in Python."))
        place = _place(where, text, getattr(error, "lineno", None) or 1)
        raise InputError.at(place, _("cannot read `{0}`: {1}. {2}", line[:80], reason, hint)) from None


def _place(where: str, text: str, line: int) -> str:
    return f"{where}, line {line}" if "\n" in text else where


class Reader:
    """Turns Python's syntax tree into nodes, and collects what is outside the language."""

    def __init__(self, functions: Mapping[str, int]) -> None:
        self.functions = functions
        self.problems: list[Problem] = []
        self.operations = 0
        self.where = ""
        self.bound: dict[str, Node] | None = None  # the names inside a function that stands for its body

    def statements(self, item: ast.stmt, text: str, where: str, result: str | None) -> list[Statement]:
        self.where = _place(where, text, item.lineno)
        lines = [line.encode() for line in text.split("\n")[item.lineno - 1 : item.end_lineno]]
        lines[-1] = lines[-1][: item.end_col_offset]
        source = " ".join(b" ".join(lines)[item.col_offset :].decode().split())
        names = sorted((n for n in ast.walk(item) if isinstance(n, ast.Name)), key=lambda n: (n.lineno, n.col_offset))
        order = tuple(dict.fromkeys(n.id for n in names if isinstance(n.ctx, ast.Load)))
        if isinstance(item, ast.Expr | ast.Return) and item.value is not None:
            value = self.expression(item.value)
            name = result or ("z" if "y" in leaves([value], "name") else "y")
            return [Statement(name, value, f"{name} = {source.removeprefix('return ')}", self.where, order)]
        if not (assigned := self.assigned(item)):
            self.refuse(_("`{0}` is not of the form name = expression.", source[:60]))
            return [Statement("", _PLACEHOLDER, source, self.where)]
        read = leaves([value for _name, value in assigned], "name")
        if again := [name for name, _value in assigned[:-1] if name in read]:
            self.refuse(_("'{0}' is split and assigned in one statement. Give the part another name.", again[0]))
        return [Statement(*pair, "" if i else source, self.where, order) for i, pair in enumerate(assigned)]

    def assigned(self, item: ast.stmt, depth: int = 0) -> list[tuple[str, Node]]:
        match item:
            case ast.Assign([ast.Name(id=name)], value):
                return [(name, self.expression(value, depth))]
            case ast.Assign([ast.Tuple(targets) | ast.List(targets)], value):
                names, parts = [t.id for t in targets if isinstance(t, ast.Name)], self.expression(value, depth)
                each = [(name, self.operation("unpack", parts, value=(i, len(names)))) for i, name in enumerate(names)]
                return each if len(names) == len(targets) else []
        return []

    def refuse(self, message: str) -> Node:
        self.problems.append(Problem(self.where, message))
        return _PLACEHOLDER

    def operation(self, op: str, *args: Node, value: Any = None) -> Node:
        self.operations += 1
        if self.operations > language.MAX_OPERATIONS:
            raise InputError.at(self.where, _("the formula is past the limit of 2,000 operations."))
        return node(op, args, value=value)

    def expression(self, tree: ast.expr, depth: int = 0) -> Node:
        if depth > language.MAX_NESTING:
            raise InputError.at(self.where, _("the formula is past the limit of nesting 100."))
        depth += 1
        match tree:
            case ast.Constant(value=bool() | float() | str() as value):
                return node("const", value=value)
            case ast.Constant(value=int() as value):
                return node("const", value=value) if value <= 2**63 else self.refuse(_("an integer is over 64 bits."))
            case ast.Name(id=name):
                return (self.bound or {}).get(name) or node("name", value=name)
            case ast.Constant(value=complex() as value):
                return self.operation("complex", node("const", value=0.0), node("const", value=value.imag))
            case ast.Constant(value=None):
                return _NONE
            case ast.Constant(value=value) if value is ...:
                return node("ellipsis")
            case ast.BinOp():
                return self.chain(tree, depth)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.expression(tree.operand, depth)
            case ast.UnaryOp():
                return self.operation(_OPERATORS[type(tree.op)], self.expression(tree.operand, depth))
            case ast.BoolOp():
                return self.fold(_OPERATORS[type(tree.op)], [self.expression(part, depth) for part in tree.values])
            case ast.Compare():
                return self.comparison(tree, depth)
            case ast.IfExp():
                # Read in the order written, which is the order of the inputs.
                yes, test, no = (self.expression(part, depth) for part in (tree.body, tree.test, tree.orelse))
                if self.bound is not None and (taken := _truth(test)) is not None:
                    return yes if taken else no
                return self.operation("if", yes, test, no)
            case ast.Call():
                try:
                    return self.call(calls.called(tree, self.functions), depth)
                except calls.Refused as refusal:
                    return self.refuse(refusal.args[0])
            case ast.Tuple(items) | ast.List(items):
                return self.operation("sequence", *(self.expression(item, depth) for item in items))
            case ast.Starred(items):
                return self.operation("star", self.expression(items, depth))
            case ast.Slice():
                return node(
                    "bounds", (self.expression(b, depth) if b else _NONE for b in (tree.lower, tree.upper, tree.step))
                )
            case ast.Subscript(base, index):
                items = index.elts if isinstance(index, ast.Tuple) else [index]
                return self.operation("subscript", *(self.expression(part, depth) for part in (base, *items)))
            case ast.Attribute(base, name):
                return self.attribute(base, name, depth)
        return self.refuse(
            _("formulas have no {0} expression. `opgen list --functions` shows all.", type(tree).__name__)
        )

    def attribute(self, base: ast.expr, name: str, depth: int) -> Node:
        if calls.prefix_of(base):
            if name in language.CONSTANTS or find_dtype(name):
                return node("const", value=language.CONSTANTS.get(name, name))
            return _NONE if name == "newaxis" else self.refuse(_("formulas have no {0}.", name))
        value = self.expression(base, depth)
        if name in ("T", "mT"):
            last = (node("const", value=axis) for axis in (-1, -2))
            return (
                self.operation("transpose", value, _NONE) if name == "T" else self.operation("swapaxes", value, *last)
            )
        if name not in ("shape", "ndim", "size", "real", "imag"):
            return self.refuse(_("a tensor has .shape, .ndim, .size, .T and .mT, and no .{0}.", name))
        return self.operation(name, value)

    def fold(self, op: str, parts: list[Node]) -> Node:
        result = parts[0]
        for part in parts[1:]:
            result = self.operation(op, result, part)
        return result

    def chain(self, tree: ast.expr, depth: int) -> Node:
        """a + b + c leans left in the syntax tree, but is no deeper to its reader."""
        links = []
        while isinstance(tree, ast.BinOp):
            links.append(tree)
            tree = tree.left
        result = self.expression(tree, depth)
        for link in reversed(links):
            right = self.expression(link.right, depth)
            if isinstance(link.op, ast.BitXor):
                self.refuse(_("^ is not a power here. Write x ** 2 for a power and exp(x) for e^x."))
            else:
                result = self.operation(_OPERATORS[type(link.op)], result, right)
        return result

    def comparison(self, tree: ast.Compare, depth: int) -> Node:
        match tree:
            case ast.Compare(ast.Name(), [ast.Is() | ast.IsNot() as test], [ast.Constant(value=None)]):
                value = self.expression(tree.left)
                absent = self.operation("is_none", value) if self.bound is None else node("const", value=value is _NONE)
                return absent if isinstance(test, ast.Is) else self.operation("not", absent)
        if any(type(op) not in _OPERATORS for op in tree.ops):
            return self.refuse(_("compare with < <= > >= == or !=. `is None` is only for an optional input."))
        sides = [self.expression(side, depth) for side in (tree.left, *tree.comparators)]
        tests = [self.operation(_OPERATORS[type(op)], *sides[i : i + 2]) for i, op in enumerate(tree.ops)]
        return self.fold("and", tests)

    def call(self, call: calls.Called, depth: int) -> Node:
        name = call.name
        reduces = name not in self.functions or len(call.args) == 1 or call.is_numpys
        if name in language.REDUCTIONS and reduces:
            return self.reduction(call, depth)
        if name == "subscript" and call.is_numpys and len(call.args) == 1:
            return self.expression(call.args[0], depth)
        if (name not in self.functions or name == "expand_dims") and (definition := calls.definition(name)):
            given = {key: self.expression(tree, depth) for key, tree in calls.arguments(call, definition).items()}
            return self.inside(definition, given, depth) if definition.body else self.operation(name, *given.values())
        args = [self.expression(arg, depth) for arg in call.args]
        if name not in self.functions:
            fix = calls.unknown(name, [*self.functions, *language.REDUCTIONS])
            return self.refuse(
                joined(" ", (_("unknown function '{0}'.", name), fix, _("`opgen list --functions` shows all.")))
            )
        if call.keywords:
            return self.refuse(_("{0} takes its {1} argument(s) by position.", name, self.functions[name]))
        if len(args) != self.functions[name]:
            return self.refuse(_("{0} takes {1} argument(s), not {2}.", name, self.functions[name], len(args)))
        return self.operation(language.ALIASES.get(name, name), *args)

    def inside(self, definition: calls.Definition, given: dict[str, Node], depth: int) -> Node:
        """The value of a function's body. Its constants are not hidden by the user's names."""
        outer = self.bound
        names = self.bound = {name: node("const", value=value) for name, value in language.CONSTANTS.items()} | given
        result = _PLACEHOLDER
        for item in definition.body:
            returned = item.value if isinstance(item, ast.Return) else None
            for name, result in [("", self.expression(returned, depth))] if returned else self.assigned(item, depth):
                names[name] = result
        self.bound = outer
        return names[definition.result] if definition.result else result

    def reduction(self, call: calls.Called, depth: int) -> Node:
        name, options = call.name, dict(zip(("x", "axis"), call.args, strict=False))
        repeated = options.keys() & call.keywords.keys()
        given = {key: self.expression(tree, depth) for key, tree in (call.keywords | options).items()}
        is_sizes = name == "prod" and "x" in given and given["x"].op in ("shape", "subscript", "sequence")
        axis = given.get("axis", _NONE if call.is_numpys or is_sizes else None)
        if axis is None or not 0 < len(call.args) < 3 or repeated or given.keys() - {"x", "axis", "keepdims"}:
            pair = _(", or {0}(a, b) for two values", name) if name in self.functions else ""
            return self.refuse(
                _("write {0}(x, axis=-1) or {0}(x, axis=None), with keepdims=True if wanted{1}.", name, pair)
            )
        keep = given.get("keepdims", node("const", value=False))
        if keep.op != "name" and (keep.op != "const" or not isinstance(keep.value, int)):
            return self.refuse(_("keepdims is True, False or the name of an attribute."))
        how = Reduction(name, "", keep.value if keep.op == "name" else bool(keep.value))
        axes = [] if axis is _NONE else [*map(_literal, axis.args if axis.op == "sequence" else [axis])]
        if axis.op == "name" or all(type(one) is int for one in axes):
            return self.operation(
                "reduce", given["x"], value=replace(how, axis=axis.value if axis.op == "name" else tuple(axes))
            )
        if any(isinstance(one, bool | float | str) for one in axes):
            return self.refuse(_("axis is an integer, a list of integers, None, or the name of an attribute or input."))
        return self.operation("reduce", given["x"], axis, value=how)


def _literal(value: Node) -> Any:
    if value.op == "neg" and value.args[0].op == "const" and type(value.args[0].value) in (int, float):
        return -value.args[0].value
    return value.value if value.op == "const" else None


def _truth(test: Node) -> bool | None:
    """Where a function's arguments settle one of its own ifs."""
    if test.op == "eq" and None not in (sides := [*map(_literal, test.args)]):
        return bool(sides[0] == sides[1])
    return bool(test.value) if test.op == "const" else None
