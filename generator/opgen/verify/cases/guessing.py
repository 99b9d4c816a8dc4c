"""What opgen has to guess in the cases that it makes up for an operator."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from opgen.formula.graph import Node, leaves, walk
from opgen.spec.model import Column, Spec
from opgen.spec.samples import Shape
from opgen.targets.dtypes import DTYPES
from opgen.verify.cases import Guess

_NAMES_AN_INDEX = re.compile(
    r"ind(ex|ice)|idx|ids?$|ax[ie]s|shape|size|dim|len|offset|target|label|perm|seg|count|num|begin|start|stride|pad",
    re.IGNORECASE,
)
_NAMES_A_DTYPE = re.compile(r"dtype|(dst|out|output)_?d?type", re.IGNORECASE)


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


def dtype_attrs(spec: Spec, column: Column) -> dict[str, int]:
    """An attribute with such a name most likely holds the code of the output's dtype."""
    names = (a.name for a in spec.attrs if a.type == "int" and a.default is None and _NAMES_A_DTYPE.fullmatch(a.name))
    return {name: DTYPES[column.dtypes[tensor.name]].code for name in names for tensor in spec.outputs[:1]}


def lines_up(shapes: Collection[Shape]) -> bool:
    """Whether NumPy's broadcasting is the one way to read these shapes. A vector may be meant for the channel axis."""
    if any(len(one) == 1 and len(other) > 2 and 1 < one[0] == other[1] for one in shapes for other in shapes):
        return False
    return all(len(set(sizes) - {1, None}) < 2 for sizes in zip_longest(*(shape[::-1] for shape in shapes)))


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
