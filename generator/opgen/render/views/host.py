"""What the host templates lay out: the members of a Call, the tiling fields, and how a context gives each."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.numbers import round_to
from opgen.patterns.plan import TilingField
from opgen.render.views.infer import Check, if_there, member
from opgen.render.views.kernel import KernelView
from opgen.render.views.types import choice
from opgen.spec.binding import inserted_axes
from opgen.spec.model import Attr
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES

_ATTR_READS = {
    "int": ("int64_t", "*attrs->GetInt"),
    "float": ("double", "*attrs->GetFloat"),
    "bool": ("bool", "*attrs->GetBool"),
    "string": ("std::string", "attrs->GetStr"),
    "list_int": ("std::vector<int64_t>", "attrs->GetListInt"),
}


@dataclass(frozen=True)
class AttrRead:
    attr: Attr = field(compare=False)
    variable: str
    type: str
    value: str
    refused: str  # the condition for a value outside its choices or range
    message: str


class HostView:
    def __init__(self, kernel: KernelView) -> None:
        self.kernel, self.spec, self.plan = kernel, kernel.spec, kernel.plan
        self.signature, self.infer = Signature(self.spec), kernel.infer_view(self.plan)
        ports = {port.name: port for port in self.signature.inputs}
        self.shaped = [ports[tensor.name] for tensor in self.infer.shaping]
        self.lead = self.shaped[0]
        self.inputs = [port for port in ports.values() if port not in self.infer.host_lists or port in self.shaped]
        self.singles = [tensor for tensor in self.spec.inputs if tensor.single and tensor.kind != "dynamic"]
        self.inserted = {} if self.plan.in_stages else inserted_axes(self.spec)
        self.ub_reserved = self.plan.reserved_bytes + kernel.memory.gap_bytes
        self.numbers = {name: kernel.types.on_host(value) for name, value in self.plan.numbers.items()}
        self.by_column = any(not number.isdigit() for number in self.numbers.values()) or kernel.tiles_by_column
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

    @property
    def checks(self) -> list[Check]:
        """Those of Plan, which needs known sizes."""
        checks = [
            Check(f"{if_there(t)}SizeOf(call.{member(t)}) != 1", f"{t.name} must have one element")
            for t in self.singles
        ]
        for tensor in self.spec.inputs:
            if self.plan.strided and tensor.name in [output.name for output in self.plan.stores]:
                smaller = f"SizeOf(call.{member(tensor)}) != SizeOf(call.shape)"
                checks.append(Check(smaller, f"{tensor.name} is in place, so it cannot be broadcast"))
        return checks + [Check(read.refused, read.message) for read in self.attr_reads if read.refused]

    @property
    def checked_outputs(self) -> list[Port]:
        """Those whose size tiling holds the caller to."""
        return [port for port, shape in self.infer.outputs if shape and port.tensor in self.plan.stores]

    def uses(self, word: str) -> bool:
        scalars = (*self.plan.terms.locals, *self.plan.terms.fields, *self.infer.terms.locals)
        return any(word in text for text in (*(s.value for s in scalars), *self.plan.needed.values(), self.infer.mode))

    @property
    def skipped_workspace(self) -> int:
        """What a kernel's entry skips, where stages need a workspace and the platform reports less."""
        short = (soc.workspace_kernel for soc in self.kernel.socs if soc.workspace_kernel > soc.workspace_host)
        return max(short, default=0) if self.plan.in_stages and self.plan.shares else 0

    @property
    def is_periodic(self) -> bool:
        """Whether the results repeat when all the inputs do: elementwise ones, unless the formula counts elements."""
        return not (self.plan.strided or self.plan.in_stages or self.infer.is_open or self.uses("SizeOf"))

    @property
    def is_trivial(self) -> bool:
        """Whether the outputs just take one input's shape. A project then has no need of a Shape of its own."""
        plain = all(tensor.kind == "required" for tensor in self.spec.tensors)
        return plain and not (self.infer.checks or self.infer.is_open or self.plan.in_stages)

    @property
    def column(self) -> str:
        """The Column, from the variables of `dtype_reads`."""
        return choice([(test, f"Column::{name}") for test, name in self.kernel.types.host_columns.items()])

    @property
    def dtype_reads(self) -> list[tuple[str, str]]:
        return [(p.variable, self.get(p.port, "Desc")) for p in self.kernel.types.known if self.by_column]

    @cached_property
    def attr_reads(self) -> list[AttrRead]:
        wanted = self.plan.terms.attrs_read | self.infer.attrs_read | {t.dtype_from for t in self.spec.outputs}
        wanted |= {attr.name for attr in self.spec.attrs if self.infer.is_open and attr.type in _ATTR_READS}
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
            refused.append(" && ".join(f"call.{variable} != {number(value)}" for value in attr.choices))
            allowed.append(f"one of {', '.join(map(str, attr.choices))}")
        if attr.range:
            refused.append(
                f"!(call.{variable} >= {number(attr.range[0])} && call.{variable} <= {number(attr.range[1])})"
            )
            allowed.append(f"from {attr.range[0]:g} to {attr.range[1]:g}")
        condition = " || ".join(f"({part})" for part in refused) if len(refused) > 1 else "".join(refused)
        message = f"{attr.name} must be {' and '.join(allowed)}"
        return AttrRead(attr, variable, cpp_type, f"{getter}({self.spec.attrs.index(attr)})", condition, message)

    @property
    def attr_index(self) -> dict[str, int]:
        return {attr.name: i for i, attr in enumerate(self.spec.attrs)}

    @property
    def fields(self) -> list[TilingField]:
        fields = list(self.plan.fields)
        fields += [
            TilingField(f.name, f.type, f"static_cast<{f.type}>({tokens.unwrap(f.value)})")
            for f in self.plan.terms.fields
        ]
        for own in self.spec.tiling.fields:
            dtype = DTYPES[own.type]
            values = own.value if own.length else [own.value]
            texts = [tokens.literal(float(v) if dtype.is_float else v) for v in values or () if v is not None]
            if own.length:
                fields.append(
                    TilingField(own.name, dtype.cpp, f"{own.name}Values", "", own.length, f"{{{', '.join(texts)}}}")
                )
            else:
                fields.append(TilingField(own.name, dtype.cpp, texts[0] if texts else "0"))
        return fields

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
        # Where the inputs leave a choice, it is the dtype that most SoCs have, since one function serves them all.
        offered = [column for entry in self.spec.socs for column in self.spec.columns(entry)]
        for i, dtype in sorted(enumerate(row), key=lambda found: -offered.count(columns[found[0]])):
            tests = (
                f"{self.get(p, 'DataType')} == ge::DT_{DTYPES[r[i]].suffix}" for r, p in rows.items() if len(set(r)) > 1
            )
            cases.setdefault(" && ".join(tests), f"ge::DT_{DTYPES[dtype].suffix}")
        return choice(list(cases.items()))
