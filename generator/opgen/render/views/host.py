"""What the host templates lay out: tiling fields, how each tensor and attribute is fetched, and the checks."""

from __future__ import annotations

from dataclasses import dataclass, field

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.numbers import round_to
from opgen.render.reduction import ReductionView
from opgen.render.views.kernel import KernelView
from opgen.render.views.types import choice
from opgen.spec.binding import inserted_axes
from opgen.spec.model import Attr, Input
from opgen.spec.rules import MAX_RANK
from opgen.spec.shapes import SIZE_OF_INPUT
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES

MAX_ITEMS = 128  # their lengths take 1 KiB of the 2 KiB that tiling data may have
_REDUCTION_FIELDS = (
    ("groups", "uint64_t", "sets of results that are computed together"),
    ("pieces", "uint64_t", "tiles that one group's reduction takes"),
    ("keptWidth", "uint64_t", "the innermost kept dimension; a group lies along it"),
    ("reducedWidth", "uint64_t", "the innermost reduced dimension; a piece lies along it"),
    ("groupLength", "uint32_t", "results in a group, at most"),
    ("pieceLength", "uint32_t", "elements that a piece gives each result, at most"),
    ("rowAxis", "uint32_t", "the dimension along which a tile's rows follow each other"),
    ("tileLength", "uint32_t", "elements computed at a time"),
    ("inLength", "uint32_t", "elements in an input buffer"),
    ("inBuffers", "uint32_t", "1 where a long row needs the room"),
    ("levels", "uint32_t", "of partial results, which combine in pairs"),
)
_ATTR_READS = {
    "int": ("int64_t", "*attrs->GetInt"),
    "float": ("double", "*attrs->GetFloat"),
    "bool": ("bool", "*attrs->GetBool"),
    "string": ("std::string", "attrs->GetStr"),
    "list_int": ("auto*", "attrs->GetListInt"),
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    value: str  # an expression; for an array, the name of one
    about: str = ""
    length: int = 0
    items: str = ""  # an array's initialiser, where the spec gives it


@dataclass(frozen=True)
class AttrRead:
    attr: Attr = field(compare=False)
    variable: str
    type: str
    value: str
    refused: str  # the condition for a value outside its choices or range
    message: str


class HostView:
    max_items = MAX_ITEMS

    def __init__(self, kernel: KernelView, reduction: ReductionView | None) -> None:
        self.reduction = reduction
        self.kernel, self.spec, self.plan = kernel, kernel.spec, kernel.plan
        self.signature = Signature(self.spec)
        inputs = self.signature.inputs
        # The inputs that together give the outputs their shape, one that is always there first.
        shaped = [
            port
            for port in inputs
            if not (self.spec.input(port.name).single or self.spec.input(port.name).value_depend)
        ]
        self.shaped = sorted(shaped, key=lambda port: port.tensor.kind == "optional") or inputs[:1]
        self.lead = self.shaped[0]
        self.singles = [port for port in inputs if self.spec.input(port.name).single and port not in self.shaped]
        self.inserted = inserted_axes(self.spec)
        self.ub_reserved = max(soc.ub_reported - soc.ub_safe for soc in kernel.socs) + kernel.gap_bytes
        self.tile_step = self.plan.step(self.spec.tiling.buffers)
        self.tile_bytes = kernel.types.on_host(
            lambda column: self.plan.tile_bytes(column, self.spec.tiling.buffers) or 1
        )
        tiled = [stream.tensor.name for stream in (*kernel.loads, *kernel.stores)]
        self.row_align = kernel.types.on_host(
            lambda c: 32 // min((DTYPES[c.dtypes[name]].size for name in tiled), default=1)
        )
        self.plain_outputs = all(tensor.kind == "required" for tensor in self.spec.outputs)

    def get(self, port: Port, what: str, item: str = "0") -> str:
        """The context's call for a tensor's Shape, Desc, Tensor or DataType."""
        if not port.is_input:
            index = (
                port.index
                if self.plain_outputs
                else f"context->GetIrOutputInstanceInfo({port.index})->GetInstanceStart()"
            )
            return f"context->GetOutput{what}({index}{'' if item == '0' else f' + {item}'})"
        if all(tensor.kind == "required" for tensor in self.spec.inputs):
            return f"context->GetInput{what}({port.index})"
        # Flat indices shift when an input is absent or a list; these go by the place in the definition.
        arguments = f"{port.index}, {item}" if port.tensor.kind == "dynamic" else port.index
        return f"context->Get{pascal_case(port.tensor.kind)}Input{what}({arguments})"

    @staticmethod
    def shape(port: Port | Input) -> str:
        return f"{camel_case(port.name)}Shape"

    def expanded(self, port: Port, shape: str) -> str:
        for axis in self.inserted.get(port.name, ()):
            shape = f"ExpandDims({shape}, {axis})"
        return shape

    def declared_shape(self, port: Port) -> str:
        """The sizes that the spec demands of an input, or nothing."""
        tensor = self.spec.input(port.name)
        if tensor.shape is None or tensor.single:
            return ""
        sizes = (SIZE_OF_INPUT.sub(lambda m: f"DimOf({camel_case(m[1])}Shape, {m[2]})", str(s)) for s in tensor.shape)
        return f"gert::Shape({{{', '.join(sizes)}}})"

    def uses(self, word: str) -> bool:
        terms = self.plan.terms
        texts = [scalar.value for scalar in (*terms.locals, *terms.fields)] + list(self.plan.needed.values())
        return any(word in text for text in (*texts, *map(self.declared_shape, self.shaped)))

    @property
    def is_periodic(self) -> bool:
        """Whether the results repeat when all the inputs do: elementwise ones, unless the formula counts elements."""
        return self.plan.pattern == "elementwise" and not self.uses("SizeOf")

    @property
    def dtype_reads(self) -> list[tuple[str, str]]:
        text = self.tile_bytes + self.kernel.scratch_bytes + self.row_align * (self.plan.pattern != "elementwise")
        if self.reduction:
            parts = (self.reduction.in_bytes, self.reduction.out_bytes, self.reduction.result_bytes)
            text = self.kernel.scratch_bytes + self.row_align + "".join(parts)
        return [(p.variable, self.get(p.port, "Desc")) for p in self.kernel.types.known if f"{p.variable} ==" in text]

    @property
    def attr_reads(self) -> list[AttrRead]:
        wanted = self.plan.terms.attrs_read | {tensor.dtype_from for tensor in self.spec.outputs}
        return [self.attr_read(attr) for attr in self.spec.attrs if attr.name in wanted or attr.choices or attr.range]

    def attr_read(self, attr: Attr) -> AttrRead:
        def number(value: object) -> str:
            exact = (
                round_to(float(value), "float32") if attr.type == "float" and isinstance(value, int | float) else value
            )
            return tokens.literal(exact, "double")

        variable, (cpp_type, getter) = f"{camel_case(attr.name)}Attr", _ATTR_READS[attr.type]
        refused, allowed = [], []
        if attr.choices:
            refused.append(" && ".join(f"{variable} != {number(value)}" for value in attr.choices))
            allowed.append(f"one of {', '.join(map(str, attr.choices))}")
        if attr.range:
            refused.append(f"!({variable} >= {number(attr.range[0])} && {variable} <= {number(attr.range[1])})")
            allowed.append(f"from {attr.range[0]:g} to {attr.range[1]:g}")
        condition = " || ".join(f"({part})" for part in refused) if len(refused) > 1 else "".join(refused)
        message = f"{attr.name} must be {' and '.join(allowed)}"
        return AttrRead(attr, variable, cpp_type, f"{getter}({self.spec.attrs.index(attr)})", condition, message)

    @property
    def attr_index(self) -> dict[str, int]:
        return {attr.name: i for i, attr in enumerate(self.spec.attrs)}

    @property
    def fields(self) -> list[Field]:
        fields = self._pattern_fields()
        if not self.kernel.scratch_bytes.isdigit():
            fields.append(Field("scratchBytes", "uint32_t", "scratchBytes", "for each element of a tile"))
        fields += [
            Field(f.name, f.type, f"static_cast<{f.type}>({tokens.unwrap(f.value)})") for f in self.plan.terms.fields
        ]
        for own in self.spec.tiling.fields:
            dtype = DTYPES[own.type]
            values = own.value if own.length else [own.value]
            texts = [tokens.literal(float(v) if dtype.is_float else v) for v in values or () if v is not None]
            if own.length:
                fields.append(
                    Field(own.name, dtype.cpp, f"{own.name}Values", "", own.length, f"{{{', '.join(texts)}}}")
                )
            else:
                fields.append(Field(own.name, dtype.cpp, texts[0] if texts else "0"))
        return fields

    def _pattern_fields(self) -> list[Field]:
        fields = [
            Field("totalLength", "uint64_t", "total", "elements in all"),
            Field("tileLength", "uint32_t", "static_cast<uint32_t>(tileLength)", "elements in the UB at a time"),
        ]
        if self.plan.by_item:
            fields[0] = Field("itemLength", "uint64_t", "itemLength", "elements in each tensor of a list", MAX_ITEMS)
            fields.append(
                Field("blockLength", "uint64_t", "blockLength", "elements for each core; the last may get fewer")
            )
            fields.append(Field("itemCount", "uint32_t", "static_cast<uint32_t>(itemCount)", "tensors in each list"))
        for stream in self.kernel.sums:
            count = f"context->GetIrInputInstanceInfo({self.spec.inputs.index(stream.tensor)})->GetInstanceNum()"
            fields.append(
                Field(f"{stream.name}ListSize", "uint32_t", f"static_cast<uint32_t>({count})", "tensors to add")
            )
        if self.reduction:
            fields = [Field(name, cpp_type, f"cut.{name}", about) for name, cpp_type, about in _REDUCTION_FIELDS]
            fields.append(Field("reducedDims", "uint32_t", "layout.reduced", "a bit for each of dims"))
            fields += [Field("shapeMode", "uint32_t", "mode", "the formula's branch")] * (len(self.plan.courses) > 1)
        if self.plan.pattern != "elementwise":
            fields += [
                Field("rowAlign", "uint32_t", self.row_align, "a row of a tile starts on a multiple of this"),
                Field("rank", "uint32_t", "layout.rank", "dimensions left after merging"),
                Field("dims", "uint64_t", "layout.dims", "their sizes, innermost first", MAX_RANK),
                Field(
                    "strides",
                    "uint64_t",
                    "layout.strides",
                    "8 for each input; 0 where it is broadcast",
                    MAX_RANK * self.strided_tensors,
                ),
            ]
        return fields

    @property
    def strided_tensors(self) -> int:
        """A reduction also needs the strides of the whole shape, for its outputs."""
        return len(self.kernel.loads) + 1 if self.reduction else max(len(self.kernel.loads), 1)

    def inferred_dtype(self, output: Port) -> str:
        """InferDataType's expression for an output."""
        columns = self.kernel.types.columns
        row = [column.dtypes[output.name] for column in columns]
        if source := getattr(output.tensor, "dtype_from", None):
            return f"static_cast<ge::DataType>(*context->GetAttrs()->GetInt({self.attr_index[source]}))"
        there = [port for port in self.signature.inputs if port.tensor.kind != "optional"]
        rows = {tuple(column.dtypes[port.name] for column in columns): port for port in reversed(there)}
        if tuple(row) in rows:
            return self.get(rows[tuple(row)], "DataType")
        cases: dict[str, str] = {}
        for i, dtype in enumerate(row):
            tests = (
                f"{self.get(p, 'DataType')} == ge::DT_{DTYPES[r[i]].suffix}" for r, p in rows.items() if len(set(r)) > 1
            )
            cases.setdefault(" && ".join(tests), f"ge::DT_{DTYPES[dtype].suffix}")
        return choice(list(cases.items()))
