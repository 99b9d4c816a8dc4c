"""The host's part of a formula, for one call: its views, sizes and choices."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from opgen.formula.graph import Level, Node, node, rewrite, walk
from opgen.formula.operations import evaluate_numbers
from opgen.formula.views import rules
from opgen.formula.views.rules import Ints


@dataclass
class Known:
    shapes: Mapping[str, Any]  # by input: its sizes, a list of those, or None
    values: Mapping[str, Any]  # the attributes, and the numbers of the inputs that the host reads
    item: int = 0
    found: dict[Node, Any] = field(default_factory=dict)  # an error counts only once its value is needed

    def of(self, root: Node) -> Any:
        """It raises ValueError if the call breaks a rule."""
        for n in walk([root], skip=self.found):
            try:
                self.found[n] = self._value(n, [self.found[arg] for arg in n.args])
            except ValueError as error:
                self.found[n] = error
        if isinstance(self.found[root], ValueError):
            raise self.found[root]
        return self.found[root]

    def _value(self, n: Node, args: list[Any]) -> Any:
        if n.op == "choose" and not isinstance(args[0], ValueError):
            return args[1] if args[0] else args[2]
        if error := next((arg for arg in args if isinstance(arg, ValueError)), None):
            return error
        match n.op:
            case "const":
                return n.value
            case "each":
                return self.item
            case "list":
                return tuple(args)
            case "rule":
                return rules.RULES[n.value](*args)
            case "attr" | "named":
                return _ints(self.values[n.value]) if n.dtype == "list" else self.values[n.value]
            case "absent":
                return self.shapes[n.value] is None
            case "size" | "given":
                if (sizes := self.shapes[n.value]) is None:
                    raise rules.Misfit(f"{n.value} = None")
                if n.dtype == "views":
                    return tuple(rules.whole(tuple(own)) for own in sizes)
                return math.prod(sizes) if n.op == "size" else rules.whole(tuple(sizes))
        return evaluate_numbers(n.op, args, n.dtype, n.value)


def _ints(value: Any) -> Ints:
    return tuple(map(int, value)) if isinstance(value, Iterable) else (int(value),)


def settled(roots: list[Node], known: Known) -> list[Node]:
    """The graph with the host's values in it as constants, and without the branches that this call does not take."""

    def rule(old: Node, args: list[Node]) -> Node:
        if old.level <= Level.HOST:
            try:
                return node("const", (), old.dtype, known.of(old))
            except ValueError:
                return old
        if old.op == "choose" and args[0].op == "const":
            return args[1] if args[0].value else args[2]
        if old.op == "reduce" and len(args) > 1 and args[1].op == "const":
            if not args[1].value:  # a computed list that is empty means no axis, as in NumPy
                one = node("expand_dims", args[:1], args[0].dtype, 0)
                return node("reduce", [one], old.dtype, replace(old.value, axis=(0,), keepdims=False))
            return node("reduce", args[:1], old.dtype, replace(old.value, axis=args[1].value))
        return old.with_args(args)

    result = rewrite(roots, rule)
    for n in walk(result):
        if n.level <= Level.HOST and n.op != "const":
            known.of(n)  # which raises
    return result
