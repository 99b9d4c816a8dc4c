"""Formulas as Python that NumPy runs, for the generated PyTorch files."""

from __future__ import annotations

import keyword

from opgen.formula import language
from opgen.formula.graph import Node, walk
from opgen.targets.dtypes import find_dtype

_NUMPY_NAMES = {"min": "minimum", "max": "maximum", "round": "rint", "atan2": "arctan2"}
_NUMPY_NAMES |= {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_NUMPY_NAMES |= {name: f"logical_{name}" for name in ("and", "or", "not")}
_SPELLINGS = {
    **{name: f"special.{name}({{0}})" for name in ("erf", "erfc", "erfinv")},
    "sigmoid": "special.expit({0})",
    "softplus": "np.logaddexp(0, {0})",
    "rsqrt": "np.power({0}, -0.5)",
    "add_n": "np.sum({0}, axis=0, dtype={0}[0].dtype)",
    "neg": "(-{0})",
    "invert": "(~{0})",
    "is_none": "({0} is None)",
    "absent": "({name} is None)",
    "choose": "({1} if {0} else {2})",
    "complex": "({0} + 1j * {1})",
    "none": "None",
    "ellipsis": "...",
    "star": "*{0}",
    "bounds": "np.s_[{0}:{1}:{2}]",
    "len": "len({0})",
    "tuple": "tuple({0})",
    "range": "tuple(np.arange({0}, {1}, {2}))",
    "unstack": "list(np.moveaxis({0}, {1}, 0))",
    "count_along": "(np.size({0}) // np.sum({0}, {1}).size)",
    "sliding_window_view": "np.lib.stride_tricks.sliding_window_view({0}, {1}, {2})",
    "pad": "padded({0}, {1}, {2}, {3})",
    "slice": "{0}[tuple(np.s_[a : None if n < 0 else a + n] for a, n in zip({1}, {2}))]",
    "split_with_sizes": "split_with_sizes({0}, {1}, {2})",
    "strided_slice": "strided_slice({0}, {1}, {2}, {3}, ({4}, {5}, {6}, {7}, {8}))",
}


def python_name(name: str) -> str:
    taken = ("np", "special", "torch", "pytest", "shape", "self", "builder", "tuple", "list", "range", "len")
    return f"{name}_" if keyword.iskeyword(name) or name in taken else name


def _call(n: Node, args: list[str], tensors: set[Node]) -> str:
    if n.op == "if":  # only the arm that is taken may be evaluated, since the other may read an absent input
        yes, test, no = args
        return f"np.where({test}, {yes}, {no})" if n.args[1] in tensors else f"({yes} if {test} else {no})"
    if n.op == "sequence":
        return f"({''.join(f'{arg}, ' for arg in args)})"
    if n.op in ("subscript", "unpack"):
        return f"{args[0]}[{n.value[0] if n.value else ', '.join(args[1:]) or '()'}]"
    if n.op == "reduce":
        axis, keep = n.value.axis, n.value.keepdims
        axes = f"axes_of({python_name(axis)})" if isinstance(axis, str) else repr(axis or None)
        flag = f"bool({python_name(keep)})" if isinstance(keep, str) else keep
        if n.value.kind.startswith("arg"):  # which takes one axis
            axes = python_name(axis) if isinstance(axis, str) else repr(axis[0] if axis else None)
        axes = args[1] if args[1:] else axes
        return f"np.{n.value.kind}({args[0]}, axis={axes}, keepdims={flag})"
    if n.op == "cast":
        dtype = find_dtype(n.args[1].value) if len(n.args) > 1 else None
        return f"cast({args[0]}, torch.{dtype.name})" if dtype else args[0]
    if n.op in _SPELLINGS:
        return _SPELLINGS[n.op].format(*args, name=python_name(str(n.value)))
    if n.op in language.SYMBOLS and n.op not in _NUMPY_NAMES:
        return f"({args[0]} {language.SYMBOLS[n.op]} {args[1]})"
    return f"np.{_NUMPY_NAMES.get(n.op, n.op)}({', '.join(args)})"


def python_expression(root: Node, given: set[str], tensors: set[str]) -> str:
    """`given` names the variables, and `tensors` those among them that hold arrays."""
    texts: dict[Node, str] = {}
    arrays: set[Node] = set()
    for n in walk([root]):
        if n.op in ("name", "attr"):
            texts[n] = python_name(n.value) if n.value in given else f"np.{n.value}"
        elif n.op == "const":
            texts[n] = repr(n.value) if n.value != float("inf") else "np.inf"
        else:
            texts[n] = _call(n, [texts[arg] for arg in n.args], arrays)
        if (
            n.op == "arange"
            or (n.op == "name" and n.value in tensors)
            or (n.op not in ("is_none", "size", "shape", "ndim", "len") and arrays & set(n.args))
        ):
            arrays.add(n)
    return texts[root]
