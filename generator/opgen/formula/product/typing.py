"""The type rule of `a @ b`. A transposed operand becomes part of the node, since the cube reads it as it lies."""

from __future__ import annotations

from collections.abc import Callable

from opgen.formula.graph import Level, Node, node
from opgen.formula.promotion import COMPLEX, TypeProblem, cast, common_type
from opgen.formula.views.indexing import as_tensor
from opgen.formula.views.rules import Lying
from opgen.formula.views.shaping import is_call
from opgen.i18n import _


def _as_it_lies(value: Node) -> tuple[Node, int]:
    if (value.op, value.value) == ("viewed", "swapaxes") and {a.value for a in value.args[1:] if a.op == "const"} == {
        -1,
        -2,
    }:
        return value.args[0], Lying.SWAPPED
    if (value.op, value.value) == ("viewed", "transpose") and is_call(value.args[1], "count_up"):
        return value.args[0], Lying.REVERSED
    return value, Lying.PLAIN


def _matmul(a: Node, b: Node) -> Node:
    if any(as_tensor(side).level != Level.TENSOR for side in (a, b)):
        raise TypeProblem(_("@ multiplies matrices. Use * for a number."))
    dtype = common_type([a, b])
    if dtype == COMPLEX:
        raise TypeProblem(_("{0} does not take complex numbers. Use real(z), imag(z) or abs(z).", "@"))
    if dtype not in ("float", "int8"):
        raise TypeProblem(_('@ takes floats or int8, and these are {0}. Use cast(x, "fp32").', dtype))
    (left, first), (right, second) = _as_it_lies(a), _as_it_lies(b)
    operands = [cast(left, dtype), cast(right, dtype)]
    return node("matmul", operands, "float" if dtype == "float" else "int32", (int(first), int(second)))


RULES: dict[str, Callable[..., Node]] = {"matmul": _matmul}
