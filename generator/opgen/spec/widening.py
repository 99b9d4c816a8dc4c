"""A catalogue formula on integer tensors. It means real numbers, so no value may wrap on the way to a result."""

from __future__ import annotations

from opgen.base.errors import InputError
from opgen.formula.graph import Level, Node, walk
from opgen.spec.binding import bind
from opgen.spec.model import Column, Spec
from opgen.targets.dtypes import DTYPES, FORMULA_DTYPES

_MAY_WRAP = ("add", "sub", "mul", "neg", "abs", "pow", "floordiv", "sum", "prod")
# These give the right low bits from the right low bits, so a result that fits its type is right.
_UNHARMED = ("add", "sub", "mul", "neg", "pow", "sum", "prod", "where", "choose")


def _is_integer(n: Node) -> bool:
    return n.dtype in DTYPES and DTYPES[n.dtype].is_int


def _wraps_midway(spec: Spec, column: Column) -> bool:
    wrapped: set[Node] = set()
    for n in walk(bind(spec, column).outputs.values()):
        op = n.value.kind if n.op == "reduce" else n.op
        if doubtful := [arg for arg in n.args if arg in wrapped]:
            widens = not _is_integer(n) or DTYPES[n.dtype].size > DTYPES[doubtful[0].dtype].size
            if widens or op not in (*_UNHARMED, "cast"):
                return True
        if doubtful or (op in _MAY_WRAP and _is_integer(n) and n.level > Level.HOST):
            wrapped.add(n)
    return False


def integer_inputs(spec: Spec) -> list[str]:
    return [t.name for t in spec.inputs if any(DTYPES[c.dtypes[t.name]].is_int for c in spec.all_columns())]


def widened(spec: Spec) -> Spec:
    """If need be, the formula first multiplies its integer inputs by a one of a wider type, which costs no call."""
    columns = [column for column in spec.all_columns() if set(column.dtypes.values()) <= set(FORMULA_DTYPES)]
    stored = {column.dtypes[tensor.name] for column in columns for tensor in spec.outputs}
    ones = [*(f'cast(1, "{dtype}")' for dtype in ("int16", "int32", "int64") if dtype in stored), "1.0"]
    for first in ("", *("".join(f"{name} = {one} * {name}\n" for name in integer_inputs(spec)) for one in ones)):
        tried = spec.model_copy(update={"formula": f"{first}{spec.formula}"})
        try:
            if not any(_wraps_midway(tried, column) for column in columns):
                return tried
        except InputError:  # validation reports it
            break
    return spec
