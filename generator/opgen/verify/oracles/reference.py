"""A user's Python function, and how it is called. It runs in opgen's process, with the user's rights."""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from opgen.base.errors import CannotJudge, InputError, suggest
from opgen.base.files import read_bytes
from opgen.cpu.findings import Finding, finding
from opgen.cxx.naming import plain
from opgen.i18n import _
from opgen.spec.model import Tensor
from opgen.spec.names import split_reference
from opgen.verify.oracles import Unanswered

Function = Callable[..., Any]
_HOOKS = ("get_input", "get_output")
_USUAL_NAMES = ("reference", "golden", "ref", "calc_expect_func")
_ONE_AT_A_TIME = threading.RLock()  # the user's code need not be safe in threads


@contextlib.contextmanager
def _users_code() -> Iterator[None]:
    """What it prints must not reach the JSON on standard output."""
    with _ONE_AT_A_TIME, contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


def _said(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(":. ")


def _line_in(file: str, error: BaseException) -> int:
    return next(
        (frame.lineno or 0 for frame in traceback.extract_tb(error.__traceback__)[::-1] if frame.filename == file), 0
    )


def _run_file(path: Path) -> tuple[ModuleType, bool]:
    """Also whether it imports torch."""
    module, file = ModuleType("opgen_reference"), str(path.absolute())
    module.__file__ = file
    try:
        tree = ast.parse(read_bytes(path), file)
    except (SyntaxError, ValueError) as error:
        place = f"{path}:{line}" if (line := getattr(error, "lineno", 0)) else path
        raise InputError.at(place, _("this is not valid Python: {0}.", getattr(error, "msg", error))) from None
    imported = [a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names]
    imported += [n.module or "" for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)]
    try:
        with _users_code():
            sys.modules[module.__name__] = module
            sys.path.insert(0, str(path.absolute().parent))
            exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
    except ModuleNotFoundError as error:
        place = f"{path}:{_line_in(file, error)}"
        raise CannotJudge(
            _("{0} imports {1}, which is not installed. Install it beside opgen.", place, error.name)
        ) from None
    except (Exception, SystemExit) as error:
        raise InputError.at(f"{path}:{_line_in(file, error)}", _("loading it raises {0}.", _said(error))) from None
    finally:
        sys.path.remove(str(path.absolute().parent))
    return module, any(name.partition(".")[0] == "torch" for name in imported)


@dataclass(frozen=True)
class Reference:
    function: Function
    uses_torch: bool = False
    hooks: Mapping[str, Function] = field(default_factory=dict)
    in_own_dtype: Function | None = None  # cann-bench's golden function, where its oracle is the reference
    path: Path | None = None

    @classmethod
    def of(cls, function: Function) -> Reference:
        annotations = getattr(function, "__annotations__", {}).values()
        names = getattr(getattr(function, "__code__", None), "co_names", ())
        from_torch = (getattr(function, "__module__", None) or "").startswith("torch")
        return cls(function, from_torch or "torch" in names or any("torch" in str(kind) for kind in annotations))

    @classmethod
    def load(cls, text: str, op: str) -> Reference:
        path, name = split_reference(text)
        module, uses_torch = _run_file(path := path.expanduser())
        every = {key: value for key, value in vars(module).items() if callable(value) and not key.startswith("_")}
        own = [key for key, value in every.items() if getattr(value, "__module__", "") == module.__name__]
        own = [key for key in own if inspect.isroutine(every[key]) and key not in (*_HOOKS, "main")]
        own = [key for key in own if not (key.endswith("_oracle") and key.removesuffix("_oracle") in own)]
        if not name:
            wanted = (plain(op), plain(op.removesuffix("Custom")), *map(plain, _USUAL_NAMES))
            fitting = [key for word in wanted for key in own if plain(key) == word][:1] or own
            if len(fitting) != 1:
                listing = _("Known: {0}.", ", ".join(own)) if own else _("It defines none.")
                raise InputError.at(path, _("name the function, as in {0}:NAME. {1}", path, listing))
            name = fitting[0]
        if not callable(function := vars(module).get(name)):
            raise InputError.at(path, _("there is no function '{0}'. {1}", name, suggest(name, own)))
        hooks = {hook: every[hook] for hook in _HOOKS if hook in every}
        return cls(every.get(f"{name}_oracle", function), uses_torch, hooks, function, path)

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "reference")

    @property
    def defaults(self) -> dict[str, Any]:
        code, values = getattr(self.function, "__code__", None), getattr(self.function, "__defaults__", None) or ()
        names = code.co_varnames[: code.co_argcount] if code else ()
        return dict(zip(reversed(names), reversed(values), strict=False))

    def takes(self, tensors: Sequence[Tensor]) -> bool:
        """Whether it has a parameter for each, the outputs too, as an expect function of msopst does."""
        code = getattr(self.function, "__code__", None)
        return code is not None and {tensor.name for tensor in tensors} <= set(code.co_varnames[: code.co_argcount])

    def fault(self, what: str, function: Function | None = None, error: BaseException | None = None) -> Finding:
        """At the line that raised, or else at the function's first."""
        code = getattr(inspect.unwrap(function or self.function), "__code__", None)
        file, line = (code.co_filename, code.co_firstlineno) if code else ("", 0)
        return finding("reference-fails", what, file=file, line=(error and _line_in(file, error)) or line)

    def call(self, function: Function, arguments: list[Any], keywords: Mapping[str, Any]) -> Any:
        try:
            with _users_code():
                return function(*arguments, **keywords)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise Unanswered(self.fault(_("raises {0}", _said(error)), function, error)) from None

    def tensor(self, value: Any) -> Any:
        """An array, or a list of them, as the function takes it. It may change what it gets."""
        if isinstance(value, list) or value is None:
            return value and [self.tensor(item) for item in value]
        if not self.uses_torch:
            return value.copy()
        torch = import_module("torch")
        if value.dtype.name == "bfloat16":
            return torch.from_numpy(value.astype(np.float32)).to(torch.bfloat16)
        return torch.from_numpy(value.copy())


def as_array(value: Any) -> Any:
    if not hasattr(value, "detach"):
        return np.asarray(value)
    value = value.detach().cpu()
    return (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy()


def bound(function: Function, tensors: list[Any], attrs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The tensors by position, or for the parameters that are annotated as such; the attributes that it names."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in, such as a ufunc
        return tensors, {}
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    annotated = [p.name for p in named if "Tensor" in str(p.annotation)]
    room = len([p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)])
    while tensors and tensors[-1] is None and len(tensors) > (len(annotated) or room):
        tensors = tensors[:-1]
    by_name = dict(zip(annotated, tensors, strict=False)) if len(annotated) >= len(tensors) else {}
    taken = by_name or [p.name for p in parameters[: len(tensors)] if p.kind != p.VAR_POSITIONAL]
    spelt = {plain(p.name): p.name for p in named if p.name not in taken}
    takes_any = any(p.kind == p.VAR_KEYWORD for p in parameters)
    keywords = {spelt.get(plain(key), key): value for key, value in attrs.items() if takes_any or plain(key) in spelt}
    return ([] if by_name else tensors), keywords | by_name
