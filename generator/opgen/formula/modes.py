"""A formula whose branches differ in shape, as by a loss's `reduction`, has a mode for each."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.formula.graph import Node, Notes, walk
from opgen.formula.promotion import const
from opgen.formula.shapes import is_reduced, keepdims_of
from opgen.formula.typed import specialise

MAX_MODES = 8


@dataclass(frozen=True)
class Mode:
    """The formula once every choice between shapes is made."""

    choices: tuple[tuple[Node, bool], ...]
    roots: list[Node]


def _kind(value: Node) -> object:
    return is_reduced(value.shape) and keepdims_of(value.shape)


def modes(roots: list[Node], notes: Notes | None = None) -> list[Mode]:
    """It stops after one more than MAX_MODES."""
    done, todo = list[Mode](), [Mode((), roots)]
    while todo and len(done) <= MAX_MODES:
        mode = todo.pop()
        choices = (n for n in reversed(walk(mode.roots)) if n.op == "choose")
        differing = (n for n in choices if _kind(n.args[1]) != _kind(n.args[2]))
        if (choice := next(differing, None)) is None:
            done.append(mode)
            continue
        for taken in (False, True):
            settled = specialise(mode.roots, {choice.args[0]: const(taken)}, notes)
            todo.append(Mode((*mode.choices, (choice.args[0], taken)), settled))
    return done
