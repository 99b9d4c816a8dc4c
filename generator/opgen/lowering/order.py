"""Puts machine nodes in a line. A choice made on the host becomes an if, which holds what only its arms need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from opgen.formula.graph import Node, Note, Notes, walk

Scope = tuple[tuple[Node, int], ...]  # the choices and passes that enclose a node, each with its arm


@dataclass(frozen=True)
class Event:
    kind: str  # compute, if, else, end, or move: copy `source` to where `node` lives
    node: Node
    source: Node | None = None


def _after_needs(roots: Iterable[Node], needs: Callable[[Node], list[Node]], done: dict[Node, None]) -> None:
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        n, expanded = stack.pop()
        if expanded:
            done[n] = None
        elif n not in done:
            stack.append((n, True))
            stack.extend((need, False) for need in reversed(needs(n)))


def _ordered(roots: list[Node], notes: Notes) -> list[Node]:
    """A statement's calls stay together. Within one, the longest chain is first, so that the fewest values wait."""
    depth: dict[Node, int] = {}
    for n in walk(roots):
        depth[n] = 1 + max((depth[arg] for arg in n.args), default=0)
    done: dict[Node, None] = {}

    def args(n: Node) -> list[Node]:
        return sorted(n.args, key=lambda arg: -depth[arg])

    def other_statements_first(n: Node) -> list[Node]:
        own = {"", notes.get(n, Note()).text}
        reached: dict[Node, None] = {}
        _after_needs([n], lambda m: args(m) if m not in done and notes.get(m, Note()).text in own else [], reached)
        others = [m for m in reached if notes.get(m, Note()).text not in own]
        return sorted(others, key=lambda m: (not notes[m].name, -depth[m])) + args(n)

    _after_needs(roots, other_statements_first if notes else args, done)
    return list(done)


def _common(a: Scope, b: Scope) -> Scope:
    return a[: next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))]


def linearise(roots: list[Node], notes: Notes) -> list[Event]:
    """Without notes, statements mingle, which takes the fewest tensors."""
    order = _ordered(roots, notes)
    scopes: dict[Node, Scope] = dict.fromkeys(roots, ())
    for n in reversed(order):
        for i, arg in enumerate(n.args):
            scope = (*scopes[n], (n, i if n.op == "choose" else 0)) if n.op in ("choose", "pass") else scopes[n]
            scopes[arg] = _common(scopes.get(arg, scope), scope)
    members: dict[Scope, list[Node]] = defaultdict(list)
    for n in order:
        members[scopes[n]].append(n)

    events: list[Event] = []
    todo: list[Event | Scope] = [()]
    while todo:
        item = todo.pop()
        if isinstance(item, Event):
            events.append(item)
            continue
        for n in reversed(members[item]):
            if n.op == "pass":
                todo += [Event("end", n), (*item, (n, 0)), Event("if", n)]
            elif n.op == "choose":
                todo += [Event("end", n), Event("move", n, n.args[1]), (*item, (n, 1)), Event("else", n)]
                todo += [Event("move", n, n.args[0]), (*item, (n, 0)), Event("if", n)]
            else:
                todo.append(Event("compute", n))
    return events
