"""A named case, completed with opgen's choices for all that it leaves open."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opgen.targets.course import COURSE_SHAPE
from opgen.verify.cases import Case, Guess
from opgen.verify.cases.generated import GeneratedCases
from opgen.verify.cases.named import GivenCase


def case_of(given: GivenCase, source: GeneratedCases, fixed: Mapping[str, Any], values: str = "ordinary") -> Case:
    """`given` has its tensors and attributes by name. The attributes in `fixed` beat its own."""
    spec, tensors = source.spec, {str(name): tensor for name, tensor in given.tensors.items()}
    stated = {name: tensor.shapes for name, tensor in tensors.items() if tensor.shapes is not None}
    draws = {name: tensor.draw for name, tensor in tensors.items() if tensor.draw}
    for name, draw in draws.items():
        if draw.values is not None and (shape := draw.fixed_shape(spec.input(name))) is not None:
            stated.setdefault(name, (shape,))
    inputs = {t.name: stated[t.name][0] for t in spec.inputs if stated.get(t.name)}
    spanning = [shape for name, shape in inputs.items() if not spec.input(name).value_depend]
    whole = given.whole if given.whole is not None else max(spanning, key=math.prod, default=COURSE_SHAPE)
    attrs = {**{str(name): value for name, value in given.attrs.items()}, **fixed}
    shapes = {name: stated[name] if spec.input(name).kind == "dynamic" else own for name, own in inputs.items()}
    absent = frozenset(t.name for t in spec.inputs if stated.get(t.name) == () and t.kind == "optional")
    known = {
        name: np.ravel(d.values).tolist()
        for name, d in draws.items()
        if isinstance(d.values, np.ndarray) and spec.input(name).value_depend
    }
    base = source.named(whole, {**shapes, **dict.fromkeys(absent)}, {**attrs, **known})
    related = base.guesses.get(Guess.SHAPES, ())
    outputs = () if given.golden else base.guesses.get(Guess.OUTPUTS, ())
    guesses = {
        Guess.SHAPES: related if any(name not in stated for name in related) else (),
        Guess.OUTPUTS: [name for name in outputs if name not in stated or given.is_learned],
        Guess.RANK: () if inputs or given.whole is not None else base.guesses.get(Guess.RANK, ()),
        Guess.ATTRS: [name for name in base.guesses.get(Guess.ATTRS, ()) if name not in attrs],
        Guess.INDICES: [name for name in base.guesses.get(Guess.INDICES, ()) if name not in draws],
    }
    lists = {t.name: stated[t.name] for t in spec.inputs if t.kind == "dynamic" and t.name in stated}
    as_long = {t.name: next(iter(lists.values())) for t in spec.inputs if t.kind == "dynamic" and lists}
    return replace(
        base,
        shapes={**base.shapes, **inputs},
        attrs={**base.attrs, **attrs},
        values=values,
        absent=absent,
        lists={**base.lists, **as_long, **lists},
        draws={**base.draws, **draws},
        outputs={t.name: stated[t.name] for t in spec.outputs if t.name in stated},
        guesses={kind: names for kind, names in guesses.items() if names},
        origin=given,
    )
