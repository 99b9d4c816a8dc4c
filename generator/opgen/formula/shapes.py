"""Which values of a formula with reductions have the inputs' whole shape, and which the reduced one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.formula.graph import Node, Notes, walk
from opgen.formula.typed import const, specialise

MAX_MODES = 8


@dataclass(frozen=True)
class Extent:
    whole: bool = False  # it reads a tensor outside any reduction
    keepdims: frozenset[bool | str] = frozenset()  # of the reductions that it reads directly

    @property
    def reduced(self) -> bool:
        return bool(self.keepdims) and not self.whole


def extents(roots: Iterable[Node]) -> dict[Node, Extent]:
    found: dict[Node, Extent] = {}
    for n in walk(roots):
        if n.op == "reduce":
            found[n] = Extent(False, frozenset([n.value.keepdims]))
        else:
            args = [found[arg] for arg in n.args]
            whole = n.op in ("input", "position") or any(arg.whole for arg in args)
            found[n] = Extent(whole, frozenset().union(*(arg.keepdims for arg in args)))
    return found


@dataclass(frozen=True)
class Mode:
    """The formula once every choice between shapes is made, as by a loss's `reduction`."""

    choices: tuple[tuple[Node, bool], ...]
    roots: list[Node]


def modes(roots: list[Node], notes: Notes | None = None) -> list[Mode]:
    """It stops after one more than MAX_MODES."""
    done, todo = list[Mode](), [Mode((), roots)]
    while todo and len(done) <= MAX_MODES:
        mode = todo.pop()
        extent = extents(mode.roots)

        def shape(value: Node, extent: dict[Node, Extent] = extent) -> object:
            return extent[value].reduced and extent[value].keepdims

        differing = (n for n in reversed(extent) if n.op == "choose" and shape(n.args[1]) != shape(n.args[2]))
        if (choice := next(differing, None)) is None:
            done.append(mode)
            continue
        for taken in (False, True):
            settled = specialise(mode.roots, {choice.args[0]: const(taken)}, notes)
            todo.append(Mode((*mode.choices, (choice.args[0], taken)), settled))
    return done
