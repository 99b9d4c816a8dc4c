"""Formula text to untyped statements. The text is parsed with `ast` and never executed."""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import InputError, Problem, suggest
from opgen.formula import language
from opgen.formula.graph import Node, Reduction, leaves, node
from opgen.i18n import _, joined

_OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.FloorDiv: "floordiv", ast.Mod: "mod"},
    **{ast.Pow: "pow", ast.BitAnd: "bitand", ast.BitOr: "bitor", ast.LShift: "shl", ast.RShift: "shr"},
    **{ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"},
    **{ast.USub: "neg", ast.Invert: "invert", ast.Not: "not", ast.And: "and", ast.Or: "or"},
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
_PLACEHOLDER = node("const", value=0)  # stands in for a refused part, so that parsing can go on


@dataclass(frozen=True)
class Statement:
    name: str
    value: Node
    text: str
    where: str


@dataclass(frozen=True)
class Formula:
    statements: tuple[Statement, ...]

    def free_names(self, declared: Collection[str] = ()) -> list[str]:
        """The names that are read before they are assigned, in order of appearance."""
        assigned: set[str] = set()
        free: list[str] = []
        for statement in self.statements:
            free += [name for name in leaves([statement.value], "name") if name not in assigned]
            assigned.add(statement.name)
        return [name for name in dict.fromkeys(free) if name in declared or name not in language.CONSTANTS]

    def results(self) -> list[str]:
        """The names that are assigned and never read afterwards."""
        unread: list[str] = []
        for statement in self.statements:
            gone = {statement.name, *leaves([statement.value], "name")}
            unread = [name for name in unread if name not in gone] + [statement.name]
        return unread


def parse(text: str, where: str = "formula", result: str | None = None) -> Formula:
    """A bare expression is assigned to `result`; without one, to y, or to z if it reads y."""
    if len(text.encode(errors="replace")) > language.MAX_FORMULA_BYTES:
        raise InputError.at(where, _("the formula is over the limit of 64 KiB."))
    text = textwrap.dedent(re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")).expandtabs(4)).strip()
    body = _syntax_tree(text, where).body
    if not body:
        raise InputError.at(where, _("the formula is empty. Write one such as y = x * x."))
    reader = Reader(language.FUNCTIONS)
    statements = [reader.statement(item, text, where, result) for item in body]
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

    def statement(self, item: ast.stmt, text: str, where: str, result: str | None) -> Statement:
        self.where = _place(where, text, item.lineno)
        lines = [line.encode() for line in text.split("\n")[item.lineno - 1 : item.end_lineno]]
        lines[-1] = lines[-1][: item.end_col_offset]
        source = " ".join(b" ".join(lines)[item.col_offset :].decode().split())
        if isinstance(item, ast.Expr | ast.Return) and item.value is not None:
            value = self.expression(item.value)
            name = result or ("z" if "y" in leaves([value], "name") else "y")
            return Statement(name, value, f"{name} = {source.removeprefix('return ')}", self.where)
        if isinstance(item, ast.Assign) and len(item.targets) == 1 and isinstance(item.targets[0], ast.Name):
            return Statement(item.targets[0].id, self.expression(item.value), source, self.where)
        self.refuse(_("`{0}` is not of the form name = expression.", source[:60]))
        return Statement("", _PLACEHOLDER, source, self.where)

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
                return node("name", value=name)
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
                return self.operation("if", *(self.expression(p, depth) for p in (tree.body, tree.test, tree.orelse)))
            case ast.Call(func=ast.Name(id=name)):
                return self.call(name, tree, depth)
            case ast.Call(func=ast.Attribute(attr=name)):
                return self.refuse(_("write {0}(...) with nothing before it: there are no modules or methods.", name))
        return self.refuse(
            _("formulas have no {0} expression. `opgen list --functions` shows all.", type(tree).__name__)
        )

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
            elif isinstance(link.op, ast.MatMult):
                self.refuse(_("formulas have no matrix product."))
            else:
                result = self.operation(_OPERATORS[type(link.op)], result, right)
        return result

    def comparison(self, tree: ast.Compare, depth: int) -> Node:
        match tree:
            case ast.Compare(ast.Name(), [ast.Is() | ast.IsNot() as test], [ast.Constant(value=None)]):
                absent = self.operation("is_none", self.expression(tree.left))
                return absent if isinstance(test, ast.Is) else self.operation("not", absent)
        if any(type(op) not in _OPERATORS for op in tree.ops):
            return self.refuse(_("compare with < <= > >= == or !=. `is None` is only for an optional input."))
        sides = [self.expression(side, depth) for side in (tree.left, *tree.comparators)]
        tests = [self.operation(_OPERATORS[type(op)], *sides[i : i + 2]) for i, op in enumerate(tree.ops)]
        return self.fold("and", tests)

    def call(self, name: str, tree: ast.Call, depth: int) -> Node:
        if name in language.REDUCTIONS and (name not in self.functions or len(tree.args) == 1):
            return self.reduction(name, tree, depth)
        args = [self.expression(arg, depth) for arg in tree.args]
        if name not in self.functions:
            spelling = language.OTHER_SPELLINGS.get(name.lower())
            fix = _("Write {0}.", spelling) if spelling else suggest(name, [*self.functions, *language.REDUCTIONS])
            return self.refuse(
                joined(" ", (_("unknown function '{0}'.", name), fix, _("`opgen list --functions` shows all.")))
            )
        if name == "expand_dims" and [keyword.arg for keyword in tree.keywords] == ["axis"]:
            args.append(self.expression(tree.keywords[0].value, depth))
        elif tree.keywords:
            return self.refuse(_("{0} takes its {1} argument(s) by position.", name, self.functions[name]))
        if len(args) != self.functions[name]:
            return self.refuse(_("{0} takes {1} argument(s), not {2}.", name, self.functions[name], len(args)))
        return self.operation(language.ALIASES.get(name, name), *args)

    def reduction(self, name: str, tree: ast.Call, depth: int) -> Node:
        options = {keyword.arg: keyword.value for keyword in tree.keywords}
        if len(tree.args) != 1 or "axis" not in options or options.keys() - {"axis", "keepdims"}:
            pair = _(", or {0}(a, b) for two values", name) if name in self.functions else ""
            return self.refuse(
                _("write {0}(x, axis=-1) or {0}(x, axis=None), with keepdims=True if wanted{1}.", name, pair)
            )
        axis, keepdims = _literal(options["axis"]), _literal(options.get("keepdims", ast.Constant(False)))
        if axis is None or type(axis) is int:
            axis = () if axis is None else (axis,)
        if not isinstance(axis, str) and not (isinstance(axis, list | tuple) and all(type(a) is int for a in axis)):
            return self.refuse(_("axis is an integer, a list of integers, None, or the name of an attribute or input."))
        if not isinstance(keepdims, str | int):
            return self.refuse(_("keepdims is True, False or the name of an attribute."))
        how = Reduction(
            name,
            axis if isinstance(axis, str) else tuple(axis),
            keepdims if isinstance(keepdims, str) else bool(keepdims),
        )
        return self.operation("reduce", self.expression(tree.args[0], depth), value=how)


def _literal(tree: ast.expr) -> Any:
    """A name as a string, a literal as its value, and anything else as Ellipsis."""
    if isinstance(tree, ast.Name):
        return tree.id
    try:
        value = ast.literal_eval(tree)
    except (ValueError, TypeError, RecursionError):
        return ...
    return ... if isinstance(value, str) else value
