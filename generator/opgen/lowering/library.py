"""Reads library.formula and its coefficients."""

from __future__ import annotations

import ast
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgen.base.errors import InputError
from opgen.formula import language
from opgen.formula.graph import Node
from opgen.formula.parser import Reader, Statement

_PRIMITIVES = {"ln": 1, "poly": 2, "bits": 1, "from_bits": 1, "like": 2, "nearest": 1}
_TEXT = Path(__file__).with_name("library.formula").read_text(encoding="utf-8")
_BODY = ast.parse(_TEXT).body
_DEFINITIONS = {item.name: item for item in _BODY if isinstance(item, ast.FunctionDef)}
_ARITIES = {name.removesuffix("_int"): len(item.args.args) for name, item in _DEFINITIONS.items()}


@dataclass(frozen=True)
class Function:
    parameters: tuple[str, ...]
    statements: tuple[Statement, ...]  # the last one gives the result


def _reader() -> Reader:
    return Reader(_ARITIES | language.FUNCTIONS | _PRIMITIVES)


@cache
def function(name: str) -> Function | None:
    if name not in _DEFINITIONS:
        return None
    reader, item = _reader(), _DEFINITIONS[name]
    statements = tuple(one for line in item.body for one in reader.statements(line, _TEXT, "library.formula", "result"))
    if reader.problems:
        raise InputError(*reader.problems)
    return Function(tuple(arg.arg for arg in item.args.args), statements)


@cache
def rules() -> list[tuple[Node, Node]]:
    """Untyped patterns and their replacements. A name in a pattern matches any value."""
    calls = [item.value for item in _BODY if isinstance(item, ast.Expr) and isinstance(item.value, ast.Call)]
    return [(_reader().expression(call.args[0]), _reader().expression(call.args[1])) for call in calls]


@cache
def coefficients() -> dict[str, list[float]]:
    return dict(json.loads(Path(__file__).with_name("coefficients.json").read_bytes()))


def meaning(name: str, args: list[str]) -> str:
    """A call in the words of the formula language."""
    if name.endswith("_times"):
        *outer, inner = name.removesuffix("_times").split("_")
        return f"{args[1]} * {''.join(f'{f}(' for f in outer)}{inner}({args[0]}){')' * len(outer)}"
    return f" {language.SYMBOLS[name]} ".join(args) if name in language.SYMBOLS else f"{name}({', '.join(args)})"
