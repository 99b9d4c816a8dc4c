"""The type rule of `a @ b`. A transposed operand becomes part of the node, since the cube reads it as it lies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from opgen.formula.graph import Level, Node, Notes, leaves, node, rewrite
from opgen.formula.promotion import COMPLEX, TypeProblem, cast, common_type, const
from opgen.formula.views.indexing import as_tensor
from opgen.formula.views.rules import Lying
from opgen.formula.views.shaping import listed
from opgen.i18n import _
from opgen.targets.dtypes import DTYPES


def _as_it_lies(value: Node) -> tuple[Node, int]:
    if value.op == "viewed" and value.value == "swapaxes" and set(value.args[1:]) == {const(-1), const(-2)}:
        return value.args[0], Lying.SWAPPED
    if value.op == "viewed" and value.value == "transpose" and value.args[1] is listed():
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


def with_rounded_operands(
    roots: list[Node], own: Mapping[str, str], columns: Sequence[Mapping[str, str]], notes: Notes
) -> list[Node]:
    """The cube takes both in the dtype of the float inputs that they come from, or in fp32 if those differ.

    `own` has the dtypes of this column. An input stays as it is only if it can in all, so that the stages agree.
    """

    def rule(old: Node, args: list[Node]) -> Node:
        if (old.op, old.dtype) != ("matmul", "float"):
            return old.with_args(args)

        def dtype_in(column: Mapping[str, str]) -> str:
            found = {column[name] for name in leaves(args, "input", "item_of") if DTYPES[column[name]].is_float}
            return found.pop() if len(found) == 1 else "float32"

        def fits(operand: Node) -> bool:
            return operand.op == "input" and all(c[operand.value] in (dtype_in(c), "int8") for c in columns)

        return old.with_args([arg if fits(arg) else cast(arg, "float", dtype_in(own)) for arg in args])

    return rewrite(roots, rule, notes)


RULES: dict[str, Callable[..., Node]] = {"matmul": _matmul}
