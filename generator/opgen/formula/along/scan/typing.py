"""Their type rules, and the shape rules that templates/op_host/scan/rules.j2 has in C++."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from opgen.formula.along.operands import refuse_complex, with_axis
from opgen.formula.along.scan import FUNCTIONS
from opgen.formula.graph import Node, node
from opgen.formula.promotion import COMPLEX, cast, of_parts, parts_of
from opgen.formula.views.rules import View, axis_of, rule, whole
from opgen.targets.dtypes import DTYPES


@rule
def scanned(view: View, axis: int) -> View:
    axis_of(axis, len(view.sizes))
    return whole(view.sizes)


def _scan(kind: str, value: Node, axis: Node) -> Node:
    if kind != "add":
        refuse_complex(value.dtype, FUNCTIONS[kind])
    if value.dtype == COMPLEX:
        return of_parts(*(_scan(kind, part, axis) for part in parts_of(value)))
    value, axis = with_axis(value, axis)
    if kind in ("add", "mul") and value.dtype != "float" and DTYPES[value.dtype].size < 4:
        value = cast(value, "int32")  # as a sum is
    return node("scan", [value, axis], value.dtype, kind)


RULES: dict[str, Callable[..., Node]] = {name: partial(_scan, kind) for kind, name in FUNCTIONS.items()}
