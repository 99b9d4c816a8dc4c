"""A named case on one operator's tensors and attributes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.cxx.naming import plain
from opgen.i18n import _
from opgen.spec.model import Attr, Column, Spec, Tensor
from opgen.spec.rules import fits
from opgen.spec.samples import as_passed
from opgen.targets.dtypes import find_dtype
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.reading import special


def _tensor(spec: Spec, key: Key, where: str) -> Tensor:
    if not isinstance(key, int):
        key = str(key)
        names = list(dict.fromkeys(tensor.name for tensor in spec.tensors))
        if key not in names:
            raise InputError.at(where, _("{0} has no tensor '{1}'. {2}", spec.op, key, suggest(key, names)))
        return next(tensor for tensor in spec.tensors if tensor.name == key)
    side, position = (spec.inputs, key) if key >= 0 else (spec.outputs, ~key)
    if position >= len(side):
        counts = len(spec.inputs), len(spec.outputs)
        raise InputError.at(where, _("{0} has only {1} input(s) and {2} output(s).", spec.op, *counts))
    return side[position]


def by_name(spec: Spec, given: GivenCase) -> dict[str, GivenTensor]:
    found: dict[str, GivenTensor] = {}
    for key, stated in given.tensors.items():
        if isinstance(key, int) and stated.shapes == () and key >= len(spec.inputs):
            continue
        tensor = _tensor(spec, key, given.where)
        if stated.shapes == () and tensor.kind == "required":
            raise InputError.at(given.where, _("{0} is not optional. Give it a shape.", tensor.name))
        if len(stated.shapes or ()) > 1 and tensor.kind != "dynamic":
            raise InputError.at(given.where, _("{0} is no list of tensors. Give it one shape.", tensor.name))
        if stated.draw and tensor not in spec.inputs:
            raise InputError.at(given.where, _("{0} is an output, so it takes no values.", tensor.name))
        found[tensor.name] = stated.over(found.get(tensor.name, GivenTensor()))
    if any(isinstance(key, int) and tensor.shapes for key, tensor in given.tensors.items()):
        # A list by position may end early.
        found |= {t.name: GivenTensor(()) for t in spec.inputs if t.kind != "required" and t.name not in found}
    return found


def fits_column(tensors: Mapping[str, GivenTensor], column: Column) -> bool:
    return all(tensor.dtype in (None, column.dtypes[name]) for name, tensor in tensors.items())


def _typed(attr: Attr, value: Any) -> Any:
    """As files spell it: 1 for true, "inf", a lone number for a list, or a dtype's name for its code."""
    if attr.type.startswith("list_"):
        item = attr.model_copy(update={"type": attr.type.removeprefix("list_")})
        return [_typed(item, one) for one in (value if isinstance(value, list | tuple) else [value])]
    if attr.type == "int" and isinstance(value, str) and (dtype := find_dtype(value)):
        return dtype.code
    if attr.type == "int" and isinstance(value, float | bool) and float(value).is_integer():
        return int(value)
    return bool(value) if attr.type == "bool" and value in (0, 1) else special(value) if attr.type == "float" else value


def attrs_of(spec: Spec, given: GivenCase) -> dict[str, Any]:
    known: dict[Key, Attr] = {plain(attr.name): attr for attr in spec.attrs} | dict(enumerate(spec.attrs))
    values = {}
    for key, value in given.attrs.items():
        attr = next((a for a in spec.attrs if a.name == key), known.get(plain(key) if isinstance(key, str) else key))
        if value is None and (attr is not None or key in [tensor.name for tensor in spec.inputs]):
            continue  # cann-bench lists absent tensors here too
        if attr is None:
            fix = suggest(str(key), [attr.name for attr in spec.attrs]) or _("It has none.")
            raise InputError.at(given.where, _("{0} has no attribute '{1}'. {2}", spec.op, key, fix))
        typed = _typed(attr, value)
        if not (fits(typed, attr.type) or (attr.type == "float" and typed != typed)):
            raise InputError.at(given.where, _("'{0}' is not a valid {1} for {2}.", value, attr.type, attr.name))
        values[attr.name] = as_passed(attr, typed)
    return values


def with_flags(spec: Spec, given: GivenCase, flags: Mapping[str, GivenTensor]) -> GivenCase:
    """By name, and with what the flags say of a tensor in place of what the case does."""
    tensors = by_name(spec, given)
    for name, stated in by_name(spec, GivenCase("--range", tensors=flags)).items():
        tensors[name] = stated.over(tensors.get(name, GivenTensor()))
    return replace(given, tensors=tensors, attrs=attrs_of(spec, given))
