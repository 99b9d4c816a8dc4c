"""One small call of the operator, with its expected results, for the examples and unit tests to make."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import InputError
from opgen.cxx import tokens
from opgen.cxx.naming import camel_case
from opgen.formula import numbers
from opgen.formula.along.indices import index_inputs, shortest_axes
from opgen.formula.graph import leaves
from opgen.formula.promotion import kind_of
from opgen.formula.small import Small, evaluate_small, stretch
from opgen.formula.views.known import Known, settled
from opgen.i18n import _
from opgen.spec import samples
from opgen.spec.binding import bind, is_staged, nodes_of
from opgen.spec.calls import Call, ShapeRule
from opgen.spec.model import Attr, Column, Input, Spec
from opgen.spec.search import Search, Wish
from opgen.spec.shapes import output_sizes, shaping_inputs
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES, DType
from opgen.targets.formats import FORMATS, PLAIN_FORMATS

_HOST_TYPES = {"float16": "Half", "bfloat16": "BFloat16", "bool": "uint8_t", "complex128": "std::complex<double>"}
_TOLERANCES = {"float16": 2**-9, "bfloat16": 2**-6, "float32": 2**-13, "complex64": 2**-13}
_RANGES = ((-2.0, 2.0), (0.1, 2.0), (0.1, 0.9), (1.1, 2.0), (2.0, 4.0), (-2.0, -0.1))
LIST_LENGTH = 2
_MOST_LISTED = 20_000  # elements. A larger call has one value in each input, and its results are not checked
_ACL_FORMATS = [
    "NCHW",
    "NHWC",
    "ND",
    "NC1HWC0",
    "FRACTAL_Z",
    "HWCN",
    "NDHWC",
    "FRACTAL_NZ",
    "NCDHW",
    "NDC1HWC0",
    "NC",
    "NCL",
]


@dataclass(frozen=True)
class Argument:
    """One tensor of the call. A dynamic port has several."""

    port: Port
    name: str
    dtype: DType
    format: str
    shape: samples.Shape
    values: list[Any]  # for an output, what is expected; empty for a skeleton

    @property
    def host_type(self) -> str:
        return "float" if self.in_parts else _HOST_TYPES.get(self.dtype.name, self.dtype.cpp)

    @property
    def in_parts(self) -> bool:
        """Whether the host holds it as pairs of floats."""
        return any(isinstance(value, complex) for value in self.values)

    @property
    def acl_dtype(self) -> str:
        return (
            f"static_cast<aclDataType>({self.dtype.code})" if self.dtype.name[0] == "q" else f"ACL_{self.dtype.suffix}"
        )

    @property
    def acl_format(self) -> str:
        return (
            f"ACL_FORMAT_{self.format}"
            if self.format in _ACL_FORMATS
            else f"static_cast<aclFormat>({FORMATS[self.format]})"
        )

    @property
    def size(self) -> int:
        return math.prod(self.shape) * (1 + self.in_parts)

    @property
    def tolerance(self) -> str:
        return f"{_TOLERANCES.get(self.dtype.name, 0):.3g}"

    @property
    def rows(self) -> list[str]:
        """The values as lines of a C++ list."""
        parts = (part for v in self.values for part in (v.real, v.imag))
        values = list(itertools.islice(itertools.cycle(parts), self.size)) if self.in_parts else self.values
        texts = [tokens.literal(float(f"{v:.9g}") if isinstance(v, float) else int(v), "double") for v in values]
        width = 9 if self.port.is_input else 6
        return [", ".join(texts[i : i + width]) for i in range(0, len(texts), width)]


def _small_call(spec: Spec, attrs: Mapping[str, Any]) -> Call:
    """The smallest that the search finds, or else one that the spec lists."""
    search = Search(spec, random.Random(0))
    fixed = {name: value for name, value in attrs.items() if name in [output.dtype_from for output in spec.outputs]}
    usual = {attr.name: attrs[attr.name] for attr in spec.attrs if attr.default is not None} | fixed
    wishes = [Wish((2, 6), most, values=usual, items=LIST_LENGTH) for most in (64, 1000, _MOST_LISTED)]
    for case in spec.cases:
        shapes = {t.name: tuple(own) for t in search.free if (own := case.shapes.get(t.name)) and t.kind != "dynamic"}
        wishes.append(Wish((2, 6), 0, shapes, {**case.attrs, **fixed}, items=LIST_LENGTH))
    wishes += [Wish((2, 6), most, values=fixed, items=LIST_LENGTH) for most in (1000, 2**26)]
    if call := next(filter(None, map(search.find, wishes)), None):
        return call
    raise InputError.at("formula", _("opgen found no shapes that it takes. Check it, or give some under `cases:`."))


class Example:
    def __init__(self, spec: Spec, column: Column | None = None) -> None:
        self.spec = spec
        shared = [c for c in spec.all_columns() if all(c in spec.columns(entry) for entry in spec.socs)]
        self.column: Column = column or min(
            shared or spec.all_columns(), key=lambda c: not set(c.formats.values()) <= PLAIN_FORMATS
        )
        self.attrs = {attr.name: samples.attr_samples(spec, attr)[0] for attr in spec.attrs}
        self.attrs |= samples.column_attrs(spec, self.column)
        self.call = _small_call(spec, self.attrs) if is_staged(spec) else None
        self.attrs |= {name: self.call.values[name] for name in self.attrs} if self.call else {}
        self.is_large = self.call is not None and ShapeRule(spec).largest(self.call) > _MOST_LISTED
        sizes = self.call.shapes if self.call else self._shapes()
        # The first range that keeps every result finite and moderate is inside the formula's domain.
        best: tuple[int, tuple[float, float], list[Argument], list[Argument]] | None = None
        for low, high in _RANGES:
            inputs = self._inputs(sizes, low, high)
            outputs = self._outputs(inputs)
            strays = sum(not abs(value) < 6e4 for output in outputs for value in output.values)
            if best is None or strays < best[0]:
                best = strays, (low, high), inputs, outputs
            if not strays:
                break
        assert best is not None
        self.range, self.inputs, self.outputs = best[1:]
        self.host_types = {argument.host_type for argument in (*self.inputs, *self.outputs)}

    def _shapes(self) -> dict[str, samples.Shape]:
        if not set(self.column.formats.values()) <= PLAIN_FORMATS:
            return samples.input_shapes(self.spec, (1, 1, 1, 2, 16))
        rank = max(samples.least_rank(self.spec), *(len(name) for name in self.column.formats.values()), 2)
        named = {n.value.axis for n in nodes_of(self.spec, "reduce")}
        for axes in (
            value if isinstance(value, list) else [value] for name, value in self.attrs.items() if name in named
        ):
            rank = max(rank, max([0, *(a + 1 for a in axes)]) + max([0, *(-a for a in axes)]))
        whole = (1,) * (min(rank, 8) - 2) + (2, 9)  # not a whole number of blocks
        for tensor in self.spec.inputs:
            fixed = zip(reversed(tensor.shape or ()), range(len(whole) - 1, -1, -1), strict=False)
            for size, axis in fixed:
                whole = (*whole[:axis], size, *whole[axis + 1 :]) if isinstance(size, int) and size > 1 else whole
        second = self.spec.inputs[1:2] if self.spec.broadcast and not named else ()
        row = {
            t.name: whole[-1:]
            for t in second
            if t.name not in [o.name for o in self.spec.outputs] and t.formats == ("ND",)
        }
        return samples.input_shapes(
            self.spec,
            whole,
            row if self.spec.inputs[0].shape is None and not nodes_of(self.spec, "expand_dims") else {},
        )

    def _argument(self, port: Port, item: int, shape: samples.Shape, values: list[Any]) -> Argument:
        name = camel_case(port.slot) + (f"Item{item}" if port.tensor.kind == "dynamic" else "")
        return Argument(
            port, name, DTYPES[self.column.dtypes[port.name]], self.column.formats[port.name], shape, values
        )

    def _inputs(self, sizes: Mapping[str, Any], low: float, high: float) -> list[Argument]:
        rng, inputs, axes = random.Random(0), [], dict[str, int]()
        if self.call:
            lengths = index_inputs(bind(self.spec, self.column).outputs.values())
            axes = shortest_axes(lengths, Known(self.call.shapes, self.call.values))
        for port in Signature(self.spec).inputs:
            dtype = DTYPES[self.column.dtypes[port.name]]
            for item in range(LIST_LENGTH if port.tensor.kind == "dynamic" else 1):
                shape, values = sizes[port.name], list[Any]()
                if self.call:
                    shape = sizes[port.name][item] if port.tensor.kind == "dynamic" else shape
                    values = list(self.call.values.get(port.name, ()))
                    if (size := axes.get(port.name)) and dtype.is_int and not self.is_large:
                        values = [rng.randrange(min(size, 100)) for _element in range(math.prod(shape))]
                elif isinstance(port.tensor, Input) and port.tensor.value_depend:
                    shape, values = (1,), [1]  # an axis
                for _element in range((1 if self.is_large else math.prod(shape)) - len(values)):
                    value = (2 * round(rng.uniform(low, high) * 16) + 1) / 32  # exact in every float dtype
                    whole = round(value * 4) if dtype.name.startswith("int") else abs(round(value * 4))
                    if dtype.name == "complex64" and self.spec.formula is not None:
                        values.append(complex(value, rng.randint(-32, 32) / 16))
                        continue
                    values.append(value if dtype.is_float else whole % 2 if dtype.name == "bool" else whole)
                inputs.append(self._argument(port, item, shape, values))
        return inputs

    def _outputs(self, inputs: list[Argument]) -> list[Argument]:
        if self.call:
            return self._staged_outputs(inputs, self.call)
        ports = Signature(self.spec).outputs
        pairs = [(p, i) for p in ports for i in range(LIST_LENGTH if p.tensor.kind == "dynamic" else 1)]
        held = {argument.port.name: argument.values for argument in inputs} | self.attrs
        sizes = output_sizes(self.spec, {argument.port.name: argument.shape for argument in inputs}, held)
        if self.spec.formula is None:
            stand_in = next(a.shape for a in inputs if a.port.tensor == shaping_inputs(self.spec)[0])
            return [self._argument(p, i, stand_in if (own := sizes[p.name]) is None else own, []) for p, i in pairs]
        roots, outputs = bind(self.spec, self.column).outputs, []
        for port, item in pairs:
            values: dict[str, Any] = dict(self.attrs)
            for name, group in itertools.groupby(inputs, key=lambda argument: argument.port.name):
                kind = "float" if DTYPES[self.column.dtypes[name]].is_float else self.column.dtypes[name]
                items = [Small(a.shape, [numbers.convert(v, kind) for v in a.values]) for a in group]
                values[name] = (
                    items
                    if self.spec.input(name).kind == "dynamic" and port.tensor.kind != "dynamic"
                    else items[item % len(items)]
                )
            result = stretch(evaluate_small(roots[port.name], values), sizes[port.name] or ())
            outputs.append(self._argument(port, item, result.shape, result.values))
        return outputs

    def _staged_outputs(self, inputs: list[Argument], call: Call) -> list[Argument]:
        values: dict[str, Any] = {}
        for name, group in itertools.groupby(inputs, key=lambda argument: argument.port.name):
            kind = kind_of(self.column.dtypes[name])
            items = [Small(a.shape, [numbers.convert(v, kind) for v in a.values]) for a in group]
            values[name] = items if self.spec.input(name).kind == "dynamic" else items[0]
        shapes, roots, outputs = ShapeRule(self.spec).outputs(call), bind(self.spec, self.column).outputs, []
        for port in Signature(self.spec).outputs:
            for item in range(len(shapes[port.name])):
                if self.is_large:
                    outputs.append(self._argument(port, item, shapes[port.name][item], []))
                    continue
                (root,) = settled([roots[port.name]], Known(call.shapes, call.values, item))
                result = evaluate_small(
                    root, self.attrs | values | {n: values[n][item] for n in leaves([root], "item_of")}
                )
                outputs.append(self._argument(port, item, result.shape, result.values))
        return outputs

    @property
    def has_nan(self) -> bool:
        return any(value != value for output in self.outputs for value in output.values)

    @property
    def outputs_in_graph_order(self) -> list[Argument]:
        """GE appends the instances of a dynamic output after the fixed ones."""
        return sorted(self.outputs, key=lambda output: output.port.tensor.kind == "dynamic")

    def attr_literal(self, attr: Attr, typed: bool = False) -> str:
        """`typed` names a list's type, for calls with overloads."""
        text = tokens.literal(attr.typed(self.attrs[attr.name]))
        item = {"list_int": "int64_t", "list_float": "float", "list_bool": "bool"}.get(attr.type)
        return f"std::vector<{item}>{text}" if typed and item else text

    def of(self, port: Port) -> list[Argument]:
        return [argument for argument in (*self.inputs, *self.outputs) if argument.port == port]

    def holder(self, output: Argument) -> Argument:
        """The argument whose memory an output is found in: for an in-place output, its input."""
        if not output.port.in_place:
            return output
        twins = [argument for argument in self.inputs if argument.port.name == output.port.name]
        return twins[self.of(output.port).index(output)]
