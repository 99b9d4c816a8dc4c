"""What opgen has to guess in the cases that it makes up for an operator."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from opgen.formula.graph import Node, leaves, walk
from opgen.spec.model import Column, Spec
from opgen.targets.dtypes import DTYPES
from opgen.verify.cases import Guess

_NAMES_AN_INDEX = re.compile(
    r"ind(ex|ice)|idx|ids?$|ax[ie]s|shape|size|dim|len|offset|target|label|perm|seg|count|num|begin|start|stride|pad",
    re.IGNORECASE,
)


def related_inputs(spec: Spec) -> list[str]:
    """Those whose shapes only a statement that they match would fix."""
    free = [t for t in spec.inputs if t.shape is None and not (t.scalar or t.value_depend)]
    return [t.name for t in free] if len(free) > 1 or any(t.kind == "dynamic" for t in free) else []


def index_inputs(spec: Spec, column: Column) -> list[str]:
    """The integer inputs that may hold indices or sizes, as far as an OpDef shows."""
    has_data = any(not DTYPES[dtype].is_int for t in spec.tensors for dtype in t.dtypes if dtype != "bool")

    def is_wide_int(dtype: str) -> bool:
        return DTYPES[dtype].is_int and DTYPES[dtype].size >= 4

    return [
        t.name
        for t in spec.inputs
        if DTYPES[column.dtypes[t.name]].is_int
        and (t.value_depend or _NAMES_AN_INDEX.search(t.name) or (has_data and all(map(is_wide_int, t.dtypes))))
    ]


def divisor_inputs(spec: Spec, roots: Sequence[Node]) -> list[str]:
    """With no formula, any input but the first may be one."""
    if not roots:
        return [tensor.name for tensor in spec.inputs[1:]]
    divisors = (n.args[1] for n in walk(roots) if n.op in ("div", "floordiv", "mod", "fmod"))
    return list(leaves(divisors, "input", "single"))


def guesses_for(
    spec: Spec, column: Column, shapes_match: bool, has_reference: bool, given: Collection[str]
) -> dict[Guess, Sequence[str]]:
    """`given` has the attributes and the inputs whose values somebody gave."""
    guesses: dict[Guess, Sequence[str]] = {Guess.SHAPES: () if shapes_match else related_inputs(spec)}
    if spec.formula is None and not spec.is_elementwise:
        inputs = [tensor.name for tensor in spec.inputs]
        open_outputs = [t.name for t in spec.outputs if t.shape is None and t.name not in inputs]
        open_attrs = [a for a in spec.attrs if a.default is None and not (a.choices or a.range)]
        guesses |= {
            Guess.OUTPUTS: () if has_reference else open_outputs,
            Guess.RANK: inputs[:1],
            Guess.ATTRS: [a.name for a in open_attrs if a.type not in ("float", "bool") and a.name not in given],
            Guess.INDICES: [name for name in index_inputs(spec, column) if name not in given],
        }
    return {kind: names for kind, names in guesses.items() if names}
