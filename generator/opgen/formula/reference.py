"""What a typed formula means: its value in float64 NumPy and SciPy. Nothing here is shared with lowering."""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from opgen.formula import arrays
from opgen.formula.arrays import Array, Values, numpy_dtype, reduction_options
from opgen.formula.graph import Node, rewrite, walk
from opgen.formula.operations import OPERATIONS
from opgen.formula.views.known import Known

__all__ = ["Array", "Values", "compute", "evaluate", "known_of", "numpy_dtype", "reduction_options", "settle"]


def compute(n: Node, args: list[Array], values: Values) -> Array:
    """One node's value from those of its arguments."""
    operation = OPERATIONS[n.op]
    result = attrgetter(operation.array)(arrays)(*((n, values) if operation.parameter else ()), *args)
    return np.asarray(result).astype(numpy_dtype(n.dtype), copy=False)


def evaluate(roots: list[Node], values: Values) -> list[Array]:
    """The roots' values. Choices on the host must be settled first (`settle`), so that no absent input is read."""
    order = walk(roots)
    last_use = {arg: n for n in order for arg in n.args}
    known: dict[Node, Array] = {}
    with np.errstate(all="ignore"):
        for n in order:
            known[n] = compute(n, [known[arg] for arg in n.args], values)
            for arg in n.args:
                if last_use[arg] is n and arg not in roots:
                    known.pop(arg, None)
    return [known[root] for root in roots]


def known_of(values: Values) -> Known:
    """What the host sees of these arrays and attributes."""

    def shape(value: object) -> object:
        return tuple(map(np.shape, value)) if isinstance(value, list) else getattr(value, "shape", None)

    numbers = {
        name: v.ravel().tolist() if isinstance(v, np.ndarray) and v.size <= 4096 else v for name, v in values.items()
    }
    return Known({name: shape(value) for name, value in values.items()}, numbers)


def settle(roots: list[Node], values: Values) -> list[Node]:
    """The graph with every choice on attributes and optional inputs replaced by the branch that these values take."""

    def rule(old: Node, args: list[Node]) -> Node:
        if old.op == "choose":
            return args[1] if evaluate([args[0]], values)[0] else args[2]
        return old.with_args(args)

    return rewrite(roots, rule)
