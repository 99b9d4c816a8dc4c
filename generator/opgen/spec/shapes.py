"""The shapes of an operator's tensors. The generated Infer, the examples and the judge all take them from here."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opgen.formula.graph import Node
from opgen.formula.modes import modes
from opgen.formula.shapes import (
    SCALAR,
    Dim,
    Expanded,
    Listed,
    Of,
    Reduced,
    Shape,
    Sizes,
    is_reduced,
    keepdims_of,
    only,
    sizes_of,
)
from opgen.formula.small import evaluate_small
from opgen.spec.binding import bind, inserted_axes
from opgen.spec.model import Input, Output, Spec

SIZE_OF_INPUT = re.compile(r"(\w+)\.shape\[ *(-?\d) *\]")
SHAPE_OF_INPUT = re.compile(r"(\w+)\.shape")


def declared_shape(tensor: Input | Output) -> Shape | None:
    def size(text: int | str) -> int | Dim | str:
        found = SIZE_OF_INPUT.fullmatch(str(text))
        return Dim(found[1], int(found[2])) if found else text

    if isinstance(tensor.shape, str):
        return only(Of(tensor.shape.partition(".")[0]))
    return None if tensor.shape is None else only(Listed(tuple(map(size, tensor.shape))))


def shaping_inputs(spec: Spec) -> list[Input]:
    """Those that together give the whole shape, one that is always there first."""
    shaping = [tensor for tensor in spec.inputs if not (tensor.single or tensor.value_depend)]
    return sorted(shaping, key=lambda tensor: tensor.kind == "optional") or list(spec.inputs[:1])


def has_one_free_shape(spec: Spec) -> bool:
    """Whether every other input is declared to have the last sizes of the first, as a gamma is."""
    lead, *others = shaping_inputs(spec)
    ends = (only(Listed(tuple(Dim(lead.name, -i) for i in range(count, 0, -1)))) for count in range(1, 9))
    return {*map(declared_shape, others)} <= set(ends) and not inserted_axes(spec)


def as_read(spec: Spec, tensor: Input) -> Shape:
    """An input's shape, with the axes that the formula's expand_dims gives it."""
    shape = only(Of(tensor.name))
    for axis in inserted_axes(spec).get(tensor.name, ()):
        shape = only(Expanded(shape, axis))
    return shape


def whole_shape(spec: Spec) -> Shape:
    """What the inputs broadcast to."""
    return SCALAR.union(*(as_read(spec, tensor) for tensor in shaping_inputs(spec)))


@dataclass(frozen=True)
class OutputShapes:
    """For the calls whose attributes make these choices. A shape that nothing states is None."""

    choices: tuple[tuple[Node, bool], ...]
    shapes: Mapping[str, Shape | None]


def output_shapes(spec: Spec) -> list[OutputShapes]:
    whole = whole_shape(spec)
    if spec.formula is None:
        inputs = {tensor.name for tensor in spec.inputs}
        known = {t.name: only(Of(t.name)) if t.name in inputs else declared_shape(t) for t in spec.outputs}
        return [OutputShapes((), dict.fromkeys(known, whole) if spec.is_elementwise else known)]

    def stored(value: Node) -> Shape:
        """A kernel works over the whole shape, even for a value that reads only some of the inputs."""
        if not is_reduced(value.shape):
            return whole
        axis = next(part.axis for part in value.shape if isinstance(part, Reduced))
        return only(Reduced(whole, axis, min(keepdims_of(value.shape))))

    roots = bind(spec, spec.all_columns()[0]).outputs
    return [
        OutputShapes(mode.choices, dict(zip(roots, map(stored, mode.roots), strict=True)))
        for mode in modes(list(roots.values()))
    ]


def output_sizes(spec: Spec, inputs: Mapping[str, Sizes | None], values: Mapping[str, Any]) -> dict[str, Sizes | None]:
    """For one call. `values` has its attributes, and the inputs that hold axes."""
    taken = next(
        found
        for found in output_shapes(spec)
        if all(evaluate_small(test, values).values[0] == wanted for test, wanted in found.choices)
    )
    return {name: None if shape is None else sizes_of(shape, inputs, values) for name, shape in taken.shapes.items()}
