"""When a call needs a part of a formula, as a condition that the host evaluates from left to right."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from opgen.formula.graph import Node, rewrite
from opgen.formula.promotion import const, make

ALWAYS, NEVER = const(True), const(False)


def opposite(condition: Node) -> Node:
    return condition.args[0] if condition.op == "not" else make("not", [condition], "bool")


def both(a: Node, b: Node) -> Node:
    return a if a is b else make("and", [a, b], "bool")


def _either(a: Node, b: Node) -> Node:
    if a.op == b.op == "and" and a.args[0] is b.args[0]:
        return both(a.args[0], _either(a.args[1], b.args[1]))
    return a if a is b else ALWAYS if a is opposite(b) else make("or", [a, b], "bool")


def any_of(conditions: Iterable[Node]) -> Node:
    return reduce(_either, dict.fromkeys(conditions), NEVER)


def needed_for(roots: list[Node], part: Node) -> Node:
    def rule(old: Node, args: list[Node]) -> Node:
        if old is part:
            return ALWAYS
        if old.op != "choose" or args[1] is args[2]:
            return any_of(args)
        test = old.args[0]
        return any_of([args[0], both(test, args[1]), both(opposite(test), args[2])])

    return any_of(rewrite(roots, rule))
