"""What a call in a formula means: the names of NumPy and PyTorch, their keywords, and where the two disagree."""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from opgen import catalogue
from opgen.formula import language
from opgen.i18n import _

NUMPY = ("np", "numpy", "np.lib.stride_tricks", "numpy.lib.stride_tricks", "special", "scipy.special", "math")
TORCH = ("torch", "F", "torch.nn.functional", "torch.special")
_NAMES = {
    **{"concat": "concatenate", "cat": "concatenate", "permute": "transpose", "unsqueeze": "expand_dims"},
    **{"movedim": "moveaxis", "unbind": "unstack", "numel": "size", "list": "tuple", "expit": "sigmoid"},
    **{"absolute": "abs", "fabs": "abs", "rint": "round", "ln": "log", "negative": "neg", "power": "pow"},
    **{"true_divide": "div", "mod": "floor_mod", "arctan2": "atan2", "take_along_dim": "take_along_axis"},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
_METHODS = {"view": "reshape", "flatten": "ravel", "astype": "cast", "to": "cast"}
_TAKE_SIZES = ("reshape", "view", "transpose", "permute")  # as methods, one by one
_KEYWORDS = {
    **{"dim": "axis", "dims": "axis", "axes": "axis", "keepdim": "keepdims", "keep_dims": "keepdims"},
    **{"shifts": "shift", "newshape": "shape", "dim0": "axis1", "correction": "ddof", "diagonal": "k"},
}
_TORCH_KEYWORDS = {"dim", "dims", "keepdim"}
# PyTorch's function of this name means something else.
_NOT_TORCHS = {
    "split": "a, b = split(x, 2, axis=-1)",
    "transpose": "swapaxes(x, 0, 1)",
    "var": "var(x, axis=-1, ddof=1)",
    "std": "std(x, axis=-1, ddof=1)",
    "max": "max(x, axis=-1), maximum(a, b)",
    "min": "min(x, axis=-1), minimum(a, b)",
    "pad": "pad(x, ((0, 0), (1, 2)))",
    "repeat": "tile(x, (2, 3)), repeat(x, 2, axis=0)",
    "equal": "a == b",
    "range": "arange(0, n + 1)",
    "slice": "x[1:3]",
    "size": "x.shape[0], size(x)",
    "rms_norm": "rms_norm(x, gamma, epsilon)",
    "layer_norm": "layer_norm(x, gamma, beta, epsilon)",
    "sort": "sort(x, axis=-1), argsort(x, axis=-1)",
    "take": "take(x, indices, axis=0)",
    "gather": "take_along_axis(x, indices, axis=1)",
    "cummax": "cummax(x, axis=-1)",
    "cummin": "cummin(x, axis=-1)",
    "index_select": "take(x, indices, axis=0)",
    **{name: f"{name}(x, indices, values, axis=0)" for name in ("index_add", "index_copy")},
    "index_fill": "index_copy(x, indices, value, axis=0)",
    "scatter": "put_along_axis(x, indices, values, axis=0)",
    "scatter_add": 'put_along_axis(x, indices, values, axis=0, reduction="add")',
    "prelu": "where(x > 0, x, weight * x)",
}


class Refused(Exception):
    """The message for a call that formulas do not have."""


@dataclass(frozen=True)
class Called:
    """A call as a plain function's, whatever its prefix or receiver."""

    name: str
    args: list[ast.expr]
    keywords: dict[str, ast.expr]
    is_numpys: bool = False  # so that max(x, -1) reduces, and a reduction may leave its axis out


@dataclass(frozen=True)
class Definition:
    parameters: dict[str, ast.expr | None]  # each with its default
    positional: int
    body: list[ast.stmt] = field(default_factory=list)  # none for an operation of its own
    result: str = ""  # the name that holds it, unless the last statement gives it


@cache
def _definitions() -> dict[str, Definition]:
    found = {}
    files = sorted(Path(__file__).parent.rglob("functions.formula"))
    for item in (item for file in files for item in ast.parse(file.read_bytes()).body):
        assert isinstance(item, ast.FunctionDef)
        own = item.args
        defaults = [None] * (len(own.args) - len(own.defaults)) + [*own.defaults, *own.kw_defaults]
        parameters = dict(zip((arg.arg for arg in (*own.args, *own.kwonlyargs)), defaults, strict=True))
        found[item.name] = Definition(parameters, len(own.args), item.body * isinstance(item.body[-1], ast.Return))
    return found


def defined_names() -> list[str]:
    return list(_definitions())


def _of_entry(entry: catalogue.Entry) -> Definition:
    body = ast.parse(entry.formula).body
    names = sorted(
        (n for n in ast.walk(ast.Module(body, [])) if isinstance(n, ast.Name)), key=lambda n: (n.lineno, n.col_offset)
    )
    called = {id(n.func) for n in ast.walk(ast.Module(body, [])) if isinstance(n, ast.Call)}
    own = {n.id for n in names if isinstance(n.ctx, ast.Store)} | {
        *language.CONSTANTS,
        *(a["name"] for a in entry.attrs),
    }
    inputs = [t["name"] for t in entry.inputs] or [n.id for n in names if id(n) not in called and n.id not in own]
    parameters: dict[str, ast.expr | None] = dict.fromkeys(inputs)
    for attr in entry.attrs:  # libraries differ in the axes that they reduce unless told
        default = (
            None
            if entry.name.startswith(("reduce", "arg", "log_sum")) and "keep" not in attr["name"]
            else attr.get("default")
        )
        parameters[attr["name"]] = None if default is None else ast.parse(repr(default), mode="eval").body
    return Definition(parameters, len(parameters), body, entry.outputs[0]["name"] if entry.outputs else "")


def definition(name: str) -> Definition | None:
    entry = None if name in _definitions() or not name.islower() else catalogue.find(name)
    is_plain = entry and all(tensor.get("kind", "required") == "required" for tensor in (*entry.inputs, *entry.outputs))
    return _of_entry(entry) if entry and is_plain else _definitions().get(name)


def arguments(call: Called, wanted: Definition) -> dict[str, ast.expr]:
    names = {_KEYWORDS.get(name, name): name for name in wanted.parameters}
    given = dict(zip(wanted.parameters, call.args[: wanted.positional], strict=False))
    keywords = {key if key in wanted.parameters else names.get(key, key): value for key, value in call.keywords.items()}
    usual = {"axis": ast.Constant(None)} if call.is_numpys and wanted.parameters.get("axis", 0) is None else {}
    found = {name: {**usual, **keywords, **given}.get(name, default) for name, default in wanted.parameters.items()}
    if len(given) < len(call.args) or keywords.keys() - (found.keys() - given.keys()) or None in found.values():
        spelt = [name + (f"={ast.unparse(default)}" if default else "") for name, default in wanted.parameters.items()]
        spelt[wanted.positional : wanted.positional] = ["*"] * (wanted.positional < len(spelt))
        raise Refused(_("write {0}({1}).", call.name, ", ".join(spelt)))
    return {name: value for name, value in found.items() if value}


def prefix_of(tree: ast.expr) -> str:
    """The module in np.pi or torch.exp."""
    text = ast.unparse(tree) if all(isinstance(n, ast.Name | ast.Attribute | ast.Load) for n in ast.walk(tree)) else ""
    return text if text in (*NUMPY, *TORCH) else ""


def _differs(name: str) -> Refused:
    return Refused(_("PyTorch's {0} and NumPy's differ. Write it as one of these: {1}.", name, _NOT_TORCHS[name]))


def _as_method(receiver: ast.expr, call: Called) -> Called:
    name, args = call.name, call.args
    swaps = name == "transpose" and len(args) == 2 and [*map(ast.unparse, args)] != ["1", "0"]
    is_torchs_alone = name.startswith(("gather", "scatter", "index_", "cumm")) and name in _NOT_TORCHS
    if (
        swaps
        or is_torchs_alone
        or name in ("split", "size", "sort")
        or (name == "repeat" and "axis" not in call.keywords)
    ):
        raise _differs(name)
    if name in _TAKE_SIZES and (len(args) > 1 or any(isinstance(arg, ast.Starred) for arg in args)):
        args = [ast.Tuple(args, ast.Load())]
    if name == "float" and not args:
        name, args = "cast", [ast.Constant("fp32")]
    if name in ("contiguous", "copy", "clone") and not args:
        name, args = "subscript", []
    return Called(_METHODS.get(name, name), [receiver, *args], call.keywords, is_numpys=True)


def called(tree: ast.Call, known: Container[str]) -> Called:
    if not isinstance(tree.func, ast.Name | ast.Attribute) or any(key.arg is None for key in tree.keywords):
        raise Refused(_("formulas have no {0} expression. `opgen list --functions` shows all.", "Call"))
    keywords = {str(key.arg): key.value for key in tree.keywords}
    call = Called(tree.func.id if isinstance(tree.func, ast.Name) else tree.func.attr, tree.args, keywords)
    is_torchs = bool(keywords.keys() & _TORCH_KEYWORDS)
    if call.name in ("var", "std") and is_torchs and not keywords.keys() & {"ddof", "correction"}:
        raise _differs(call.name)
    if call.name == "split" and is_torchs:
        raise _differs(call.name)
    if isinstance(tree.func, ast.Attribute):
        prefix = prefix_of(tree.func.value)
        if prefix in TORCH and call.name in _NOT_TORCHS:
            raise _differs(call.name)
        if "special" in prefix and "softmax" in call.name and len(call.args) + len(keywords) < 2:
            raise Refused(_("write {0}({1}).", call.name, "x, axis"))
        call = replace(call, is_numpys=True) if prefix else _as_method(tree.func.value, call)
    if call.name in ("clip", "clamp") and (len(call.args) < 3 or any(map(_is_none, call.args))):
        return _open_clip(call)
    renamed = {_KEYWORDS.get(key, key): v for key, v in keywords.items()}
    if "dim1" in renamed:  # the first axis of torch.diagonal, and the second of torch.swapaxes
        first = call.name == "diagonal"
        renamed = {
            {"dim1": "axis1" if first else "axis2", "dim2": "axis2"}.get(key, key): v for key, v in renamed.items()
        }
    return replace(call, name=call.name if call.name in known else _NAMES.get(call.name, call.name), keywords=renamed)


def _is_none(tree: ast.expr | None) -> bool:
    return tree is None or (isinstance(tree, ast.Constant) and tree.value is None)


def _open_clip(call: Called) -> Called:
    given = {key.removeprefix("a_"): value for key, value in call.keywords.items()}
    given |= dict(zip(("x", "min", "max"), call.args, strict=False))
    ends = [end for end in ("min", "max") if not _is_none(given.get(end))]
    if not ends or "x" not in given or given.keys() - {"x", "min", "max"}:
        raise Refused(_("write {0}({1}).", call.name, "x, min, max"))
    name = "clip" if len(ends) == 2 else "maximum" if ends == ["min"] else "minimum"
    return Called(name, [given[key] for key in ("x", *ends)], {})


def unknown(name: str, known: Iterable[str]) -> str:
    """A near name may well be other maths, as exp2 is to exp. So only a slip of the keys gets a suggestion."""

    def letters(word: str) -> list[str]:
        return sorted(re.sub(r"([a-z])\1", r"\1", word.lower().replace("_", "")))

    slip = next(
        (other for other in (*known, *_definitions(), *catalogue.entries()) if letters(other) == letters(name)), ""
    )
    spelling = language.OTHER_SPELLINGS.get(name.lower())
    return _("Write {0}.", spelling) if spelling else _("Did you mean '{0}'? {1}", slip, "").strip() if slip else ""
