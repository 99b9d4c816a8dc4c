"""Rewrites of a typed graph that come before library functions are expanded."""

from __future__ import annotations

from collections import Counter

from opgen.formula.graph import Level, Node, Notes, node, rewrite, walk
from opgen.formula.promotion import cast, const, integer_inside, integer_quotient, is_const, make
from opgen.lowering import library
from opgen.lowering.true_values import with_true_values
from opgen.targets.dtypes import DTYPES


def _match(pattern: Node, value: Node, uses: Counter[Node], top: bool = True) -> dict[str, Node] | None:
    if pattern.op == "name":
        return {pattern.value: value}
    if pattern.op == "const":
        return {} if is_const(value, pattern.value) else None
    if pattern.op == "neg" and pattern.args[0].op == "const":
        return {} if is_const(value, -pattern.args[0].value) else None
    if pattern.op != value.op or value.dtype != "float" or (not top and uses[value] > 1):
        return None
    for args in (value.args, value.args[::-1]) if value.op in ("add", "mul") else (value.args,):
        parts = [_match(p, v, uses, False) for p, v in zip(pattern.args, args, strict=True)]
        found = {name: bound for part in parts if part for name, bound in part.items()}
        if all(part is not None and part.items() <= found.items() for part in parts):  # a name is one value
            return found
    return None


def _apply_rule(roots: list[Node], pattern: Node, replacement: Node, notes: Notes) -> list[Node]:
    order = walk(roots)
    if not {part.op for part in walk([pattern]) if part.args} <= {n.op for n in order}:
        return roots
    uses = Counter([*roots, *(arg for n in order for arg in n.args)])

    def rule(old: Node, args: list[Node]) -> Node:
        new = old.with_args(args)
        uses[new] = uses[old]
        found = _match(pattern, new, uses) if new.level > Level.HOST else None
        if not found:
            return new
        return rewrite([replacement], lambda n, a: found[n.value] if n.op == "name" else node(n.op, a, "float"))[0]

    return rewrite(roots, rule, notes)


def _as_integer(side: Node) -> Node:
    return const(int(side.value)) if side.op == "const" else side


def _to_integer(value: Node, dtype: str, depth: int = 0) -> Node:
    """A float cast to an integer type. Quotients and choices of integers stay integers, and so lose no bits."""
    plain = make("cast", [value], dtype)
    if value.op in ("choose", "where") and depth < 8:
        arms = [_to_integer(arm, dtype, depth + 1) for arm in value.args[1:]]
        if any(arm.op != "cast" or arm.args[0].dtype != "float" for arm in arms if arm.op != "const"):
            return make(value.op, [value.args[0], *arms], dtype)
    if (inside := integer_inside(value)) and inside.dtype == dtype != "uint64":
        return inside
    sides = [*map(_as_integer, integer_quotient(value, dtype))]
    if not sides or value.level <= Level.HOST:
        return plain
    if dtype == "uint64":
        by_zero = make("eq", [sides[1], const(0, dtype)], "bool")
        return make("where", [by_zero, plain, node("floordiv", sides, dtype)], dtype)
    wide = "int64" if {"uint32", "int64"} & {dtype, *(side.dtype for side in sides)} else "int32"
    if dtype != "uint32" and not {side.dtype for side in sides} & {"int32", "uint32", "int64"}:
        wide = "int32"
    op = "floored_quotient" if value.op == "floor" else "truncated_quotient"
    exact = node(op, [*(cast(side, wide) for side in sides), make("cast", [value], wide)], wide)
    if DTYPES[dtype].size < DTYPES[wide].size:
        low, high = (const(limit, wide) for limit in DTYPES[dtype].limits)
        exact = make("min", [make("max", [exact, low], wide), high], wide)
    return cast(exact, dtype)


def simplify(roots: list[Node], notes: Notes) -> list[Node]:
    roots = with_true_values(roots, notes)
    for pattern, replacement in library.rules():
        roots = _apply_rule(roots, pattern, replacement, notes)

    def rule(old: Node, args: list[Node]) -> Node:
        if old.op == "cast" and args[0].dtype == "float" and old.dtype in DTYPES and DTYPES[old.dtype].is_int:
            return _to_integer(args[0], old.dtype)
        return args[0] if old.op == "expand_dims" else old.with_args(args)  # it only changes how the input is read

    return rewrite(roots, rule, notes)
