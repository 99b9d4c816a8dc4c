"""What the type rules of the families share."""

from __future__ import annotations

from opgen.formula.graph import Level, Node
from opgen.formula.promotion import COMPLEX, TypeProblem, const
from opgen.formula.views.indexing import NONE, as_int, as_tensor, viewed
from opgen.formula.views.shaping import listed
from opgen.formula.views.typing import flattened
from opgen.i18n import _


def with_a_shape(value: Node) -> Node:
    return value if as_tensor(value).level == Level.TENSOR else viewed("reshape", value, listed())


def with_axis(value: Node, axis: Node) -> tuple[Node, Node]:
    return (flattened(value), const(0)) if axis is NONE else (with_a_shape(value), as_int(axis))


def refuse_complex(dtype: str, what: str) -> None:
    if dtype == COMPLEX:
        raise TypeProblem(_("{0} does not take complex numbers. Use real(z), imag(z) or abs(z).", what))
