"""Puts machine nodes in a line. A choice made on the host becomes an if, which holds what only its arms need."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from opgen.formula.graph import Node, walk

Scope = tuple[tuple[Node, int], ...]  # the choices that enclose a node, each with its arm


@dataclass(frozen=True)
class Event:
    kind: str  # compute, if, else, end, or move: copy `source` to where `node` lives
    node: Node
    source: Node | None = None


def _deepest_first(roots: list[Node]) -> list[Node]:
    """Starting with the longest chain keeps the fewest values waiting, and so needs the fewest buffers."""
    depth: dict[Node, int] = {}
    for n in walk(roots):
        depth[n] = 1 + max((depth[arg] for arg in n.args), default=0)
    done: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        n, expanded = stack.pop()
        if expanded:
            done[n] = None
        elif n not in done:
            stack.append((n, True))
            stack.extend((arg, False) for arg in sorted(n.args, key=lambda arg: -depth[arg])[::-1])
    return list(done)


def _common(a: Scope, b: Scope) -> Scope:
    return a[: next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))]


def linearise(roots: list[Node]) -> list[Event]:
    order = _deepest_first(roots)
    scopes: dict[Node, Scope] = dict.fromkeys(roots, ())
    for n in reversed(order):
        for i, arg in enumerate(n.args):
            scope = (*scopes[n], (n, i)) if n.op == "choose" else scopes[n]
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
            if n.op != "choose":
                todo.append(Event("compute", n))
                continue
            todo += [Event("end", n), Event("move", n, n.args[1]), (*item, (n, 1)), Event("else", n)]
            todo += [Event("move", n, n.args[0]), (*item, (n, 0)), Event("if", n)]
    return events
