"""Fits a formula, or a catalogue entry, to tensors and attributes that someone else named."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from opgen import catalogue
from opgen.base.errors import InputError
from opgen.cxx.naming import plain, unused
from opgen.formula.parser import parse
from opgen.i18n import _
from opgen.spec.model import Attr, Spec
from opgen.spec.widening import integer_inputs, widened

_WORD = r"""("[^"]*"|'[^']*'|#.*|(?<![\w.])(?:axis|keepdims)=(?!=))|(?<![\w.])([^\W\d]\w*)(?!\w|\s*\()"""


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Other names that would now collide get a number."""
    words = {match[2] for match in re.finditer(_WORD, text) if match[2]}
    taken = words | set(names.values())
    names = {**{word: unused(word, taken) for word in sorted(words & set(names.values()))}, **names}
    return re.sub(_WORD, lambda match: match[1] or names.get(match[2], match[2]), text)


def attach_formula(spec: Spec, text: str, where: str) -> Spec:
    """Names bind to the tensors and attributes that they spell. If none is an input, they all bind by position."""
    inputs, outputs = [t.name for t in spec.inputs], [t.name for t in spec.outputs]
    formula = parse(text, where, outputs[0] if len(outputs) == 1 else None)
    attrs = [attr.name for attr in spec.attrs]
    read = [name for name in formula.free_names([*inputs, *attrs]) if name not in attrs]
    assigned = [statement.name for statement in formula.statements]
    names = {}
    if not set(read) <= set(inputs):
        if len(read) != len(inputs) or any(name in inputs and inputs[i] != name for i, name in enumerate(read)):
            raise InputError.at(
                where,
                _(
                    "it reads {0}, and the inputs of {1} are {2}. Use those names.",
                    ", ".join(read),
                    spec.op,
                    ", ".join(inputs),
                ),
            )
        names = dict(zip(read, inputs, strict=True))
    if not set(outputs) <= set(assigned):
        if len(formula.results()) != len(outputs):
            raise InputError.at(
                where,
                _(
                    "it gives {0}, and the outputs of {1} are {2}. Use those names.",
                    ", ".join(formula.results()),
                    spec.op,
                    ", ".join(outputs),
                ),
            )
        text += "".join(
            f"\n{ours} = {theirs}" for theirs, ours in zip(formula.results(), outputs, strict=True) if theirs in read
        )
        names |= {theirs: ours for theirs, ours in zip(formula.results(), outputs, strict=True) if theirs not in read}
    kept = {name: name for name in (*inputs, *attrs) if name in read or name in attrs}
    return spec.model_copy(update={"formula": _renamed(text, kept | names) if names else text})


def _by_name(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str] | None:
    found = {plain(name): name for name in theirs}
    return {name: found[plain(name)] for name in ours} if set(map(plain, ours)) == set(found) else None


def _attr_fits(ours: Mapping[str, Any], theirs: Attr) -> bool:
    return bool(ours["type"] == theirs.type or {ours["type"], theirs.type} in ({"int", "list_int"}, {"int", "bool"}))


def attach_catalogue(spec: Spec) -> Spec | None:
    """The spec with its op type's catalogue formula, if the numbers of tensors and the attributes fit."""
    entries = (catalogue.find(spec.op), catalogue.find(catalogue.name_key(spec.op) + "bias"))
    return next(filter(None, (_fitted(spec, entry) for entry in entries if entry)), None)


def _fitted(spec: Spec, entry: catalogue.Entry) -> Spec | None:
    if not entry.guessed or len(entry.attrs) != len(spec.attrs) or any(t.kind != "required" for t in spec.tensors):
        return None
    formula, attrs = parse(entry.formula), [attr["name"] for attr in entry.attrs]
    inputs = [t["name"] for t in entry.inputs] or [name for name in formula.free_names(attrs) if name not in attrs]
    outputs = [t["name"] for t in entry.outputs] or formula.results()
    theirs = [tensor.name for tensor in spec.inputs]
    if len(inputs) != len(theirs) or len(outputs) != len(spec.outputs):
        return None
    # The order of a gradient's inputs varies, so there only names count.
    names = _by_name(inputs, theirs) if entry.is_gradient else dict(zip(inputs, theirs, strict=True))
    their_attrs = {attr.name: attr for attr in spec.attrs}
    attr_names = _by_name(attrs, list(their_attrs)) or dict(zip(attrs, their_attrs, strict=True))
    if names is None or not all(_attr_fits(attr, their_attrs[attr_names[attr["name"]]]) for attr in entry.attrs):
        return None
    shapes = {names[t["name"]]: t["shape"] for t in entry.inputs if "shape" in t}
    names |= attr_names | dict(zip(outputs, (tensor.name for tensor in spec.outputs), strict=True))
    if len(set(names.values())) < len(names) and len(formula.statements) > 1:
        return None  # in place, a later statement would read the new value
    shaped = tuple(
        t.model_copy(update={"shape": tuple(s if isinstance(s, int) else _renamed(s, names) for s in shapes[t.name])})
        if t.name in shapes
        else t
        for t in spec.inputs
    )
    exact = entry.on_integers if integer_inputs(spec) else None
    fitted = spec.model_copy(update={"formula": _renamed(exact or entry.formula, names), "inputs": shaped})
    ours = {"inputs": inputs, "outputs": outputs, "attrs": attrs}
    return _described(fitted if exact else widened(fitted), entry, ours, names)


def with_catalogue_words(spec: Spec) -> Spec:
    """A spec whose formula is its catalogue entry's, with the entry's descriptions where it has none."""
    entry = catalogue.find(spec.op)
    if entry is None or entry.formula != spec.formula:
        return spec
    ours = {side: [item.name for item in getattr(spec, side)] for side in ("inputs", "outputs", "attrs")}
    return _described(spec, entry, ours, {name: name for own in ours.values() for name in own})


def _described(spec: Spec, entry: catalogue.Entry, ours: Mapping[str, list[str]], names: Mapping[str, str]) -> Spec:
    """The catalogue's words, where the owner gave none."""
    sides = {}
    for side, own in ours.items():
        words = {names[name]: entry.about(name, side) for name in own}
        items = getattr(spec, side)
        sides[side] = tuple(i.model_copy(update={"description": i.description or words[i.name]}) for i in items)
    return spec.model_copy(update={**sides, "description": spec.description or entry.description})
