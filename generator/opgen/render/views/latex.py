"""A formula's statements as LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable

from opgen.formula.graph import Node, walk
from opgen.formula.parser import Statement

_GREEK = "alpha beta gamma delta epsilon eta theta lambda mu sigma tau omega pi"
_NAMES = {**{name: f"\\{name}" for name in _GREEK.split()}, "lambd": r"\lambda", "inf": r"\infty"}
_ATOM = 9
_NONE = r"\mathrm{None}"
# Each operator's binding strength and spelling.
_INFIX = {
    "or": (1, r"\lor"), "and": (2, r"\land"), "lt": (3, "<"), "le": (3, r"\le"), "gt": (3, ">"), "ge": (3, r"\ge"),
    "eq": (3, "="), "ne": (3, r"\ne"), "bitor": (4, r"\mathbin{|}"), "bitand": (4, r"\mathbin{\&}"),
    "shl": (4, r"\ll"), "shr": (4, r"\gg"), "add": (5, "+"), "sub": (5, "-"), "mul": (6, r"\cdot"),
    "mod": (6, r"\bmod"),
}  # fmt: skip
_PREFIX = {"neg": (5, "-"), "not": (7, r"\lnot "), "invert": (7, r"\sim ")}
_ENCLOSING = {
    "div": r"\frac{{{0}}}{{{1}}}",
    "floordiv": r"\left\lfloor \frac{{{0}}}{{{1}}} \right\rfloor",
    "sqrt": r"\sqrt{{{0}}}",
    "rsqrt": r"\frac{{1}}{{\sqrt{{{0}}}}}",
    "exp": "e^{{{0}}}",
    "abs": r"\left\lvert {0} \right\rvert",
    "floor": r"\left\lfloor {0} \right\rfloor",
    "ceil": r"\left\lceil {0} \right\rceil",
    "log": r"\ln\left({0}\right)",
    "is_none": r"{0} = \varnothing",
    "where": r"\begin{{cases}} {1}, & {0} \\ {2}, & \text{{otherwise}} \end{{cases}}",
    "if": r"\begin{{cases}} {0}, & {1} \\ {2}, & \text{{otherwise}} \end{{cases}}",
    **{name: rf"\{name}\left({{0}}\right)" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}


_BRACKETS: dict[str, Callable[[list[str]], str]] = {
    "none": lambda parts: _NONE,
    "ellipsis": lambda parts: r"\ldots",
    "star": lambda parts: f"{{*}}{parts[0]}",
    "sequence": lambda parts: f"({', '.join(parts)})",
    "bounds": lambda parts: "{:}".join(part * (part != _NONE) for part in parts[: 2 + (parts[2] != _NONE)]),
}


def _upright(word: str) -> str:
    return re.sub(r"[^\w.,+-]", "?", word).replace("_", r"\_")


def _name(name: str) -> str:
    if numbered := re.fullmatch(r"([A-Za-z])(\d+)", name):
        return f"{numbered[1]}_{{{numbered[2]}}}"
    return _NAMES.get(name) or (name if len(name) == 1 else rf"\mathrm{{{_upright(name)}}}")


def _constant(value: object) -> tuple[str, int]:
    if isinstance(value, str | bool):
        return rf"\texttt{{{_upright(str(value))}}}", _ATOM
    digits, _, power = repr(value).partition("e")
    return (rf"{digits} \times 10^{{{int(power)}}}", 6) if power else (_NAMES.get(digits, digits), _ATOM)


def _spell(n: Node, known: dict[Node, tuple[str, int]]) -> tuple[str, int]:
    def arg(i: int, strength: int) -> str:
        text, own = known[n.args[i]]
        return text if own >= strength else rf"\left({text}\right)"

    plain = [known[a][0] for a in n.args]
    if n.op in _BRACKETS:
        return _BRACKETS[n.op](plain), _ATOM
    if n.op in ("subscript", "unpack"):
        return f"{arg(0, _ATOM)}[{n.value[0] if n.value else ', '.join(plain[1:])}]", _ATOM
    if not n.args:
        return (_name(n.value), _ATOM) if n.op == "name" else _constant(n.value)
    if n.op in _INFIX:
        strength, symbol = _INFIX[n.op]
        return f"{arg(0, strength + (strength == 4))} {symbol} {arg(1, strength + 1)}", strength
    if n.op in _PREFIX:
        strength, symbol = _PREFIX[n.op]
        return symbol + arg(0, strength + 1), strength
    if n.op in ("pow", "square"):
        return f"{arg(0, _ATOM)}^{{{plain[1] if n.op == 'pow' else 2}}}", _ATOM - 1
    if n.op in _ENCLOSING:
        strength = {"where": 0, "if": 0, "is_none": 3, "exp": _ATOM - 1, "div": _ATOM - 1}.get(n.op, _ATOM)
        return _ENCLOSING[n.op].format(*plain), strength
    function = rf"\operatorname{{{_upright(n.op)}}}"
    if n.op == "reduce":
        axis = n.value.axis
        below = _name(axis) if axis and isinstance(axis, str) else ",".join(map(str, axis))
        function = {"sum": r"\sum", "prod": r"\prod"}.get(n.value.kind, rf"\operatorname{{{n.value.kind}}}")
        function += f"_{{{below}}}" if below else ""
    return rf"{function}\left({', '.join(plain)}\right)", _ATOM


def latex(statement: Statement) -> str:
    known: dict[Node, tuple[str, int]] = {}
    for n in walk([statement.value]):
        known[n] = _spell(n, known)
    text, strength = known[statement.value]
    return f"{_name(statement.name)} = " + (rf"\left({text}\right)" if strength == 3 else text)
