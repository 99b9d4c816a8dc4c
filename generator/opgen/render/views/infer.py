"""The spec's symbolic shapes as the generated Infer: what it checks, and each output's shape."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.graph import leaves
from opgen.formula.shapes import Dim, Expanded, Listed, Of, Reduced, Shape
from opgen.lowering.host import HostTerms
from opgen.patterns.plan import KernelPlan
from opgen.render.views.types import choice
from opgen.spec.binding import nodes_of
from opgen.spec.model import Input
from opgen.spec.shapes import (
    OutputShapes,
    as_read,
    declared_shape,
    has_one_free_shape,
    output_shapes,
    shaping_inputs,
    whole_shape,
)
from opgen.spec.signature import Port, Signature


@dataclass(frozen=True)
class Check:
    refused: str  # the condition
    message: str
    loop: str = ""  # the head of a for around it


def member(tensor: Port | Input) -> str:
    """Where a Call has this tensor's shape."""
    if isinstance(tensor, Port):
        return f"{camel_case(tensor.slot)}Shape{'s' * (tensor.is_input and tensor.tensor.kind == 'dynamic')}"
    return f"{camel_case(tensor.name)}Shape{'s' * (tensor.kind == 'dynamic')}"


def if_there(tensor: Input) -> str:
    return f"call.has{pascal_case(tensor.name)} && " if tensor.kind == "optional" else ""


class InferView:
    member = staticmethod(member)

    template = "op_host/infer_function.j2"

    def __init__(self, plan: KernelPlan) -> None:
        self.spec, self.plan = plan.spec, plan
        self.terms = HostTerms(set())  # Infer needs the mode too, so its conditions have terms of their own
        self._set_up(output_shapes(self.spec), next((n.value.axis for n in nodes_of(self.spec, "reduce")), None))

    def _set_up(self, modes: list[OutputShapes], axis: tuple[int, ...] | str | None) -> None:
        self.signature, self.shaping, self.modes, self.axis = (
            Signature(self.spec),
            shaping_inputs(self.spec),
            modes,
            axis,
        )
        self.is_open = self.spec.formula is None and not self.spec.is_elementwise
        self.whole = "call.shape" if self.plan.strided else self.first(self.shaping[0])
        tests = (" && ".join("!" * (not taken) + self.terms.expression(c) for c, taken in m.choices) for m in modes)
        self.mode = choice([(test, i) for i, test in enumerate(tests)]) if modes else ""

    def first(self, tensor: Input) -> str:
        return f"call.{member(tensor)}{'[0]' * (tensor.kind == 'dynamic')}"

    def spell(self, shape: Shape) -> str:
        if not self.is_open and shape == whole_shape(self.spec):
            return self.whole
        return self._part(shape)

    def read(self, tensor: Input) -> str:
        """An input's shape as the formula reads it."""
        return self._part(as_read(self.spec, tensor))

    @property
    def loaded(self) -> list[str]:
        """The shapes of the inputs that the kernel copies in. An absent one stands as the whole shape."""
        return [
            f"!call.has{pascal_case(t.name)} ? call.shape : " * (t.kind == "optional") + self.read(t)
            for t in self.plan.loads
        ]

    def _part(self, shape: Shape) -> str:
        (part,) = shape
        match part:
            case Of(name):
                return self.first(self.spec.input(name))
            case Expanded(base, axis):
                return f"ExpandDims({self._part(base)}, {axis})"
            case Reduced(base, _, keep):
                flag = self._attr(keep) if isinstance(keep, str) else tokens.literal(keep)
                return f"Reduced({self.spell(base)}, call.axes, {flag})"
        assert isinstance(part, Listed)
        return f"Shape{{{', '.join(map(self._size, part.sizes))}}}"

    def _size(self, size: int | Dim | str) -> str:
        if isinstance(size, Dim):
            return f"DimOf({self.first(self.spec.input(size.name))}, {size.axis})"
        return self._attr(size) if isinstance(size, str) else str(size)

    def _attr(self, name: str) -> str:
        self.terms.attrs_read.add(name)
        return f"call.{camel_case(name)}Attr"

    @cached_property
    def axes_input(self) -> Port | None:
        return next((port for port in self.signature.inputs if port.name == self.axis), None)

    @cached_property
    def host_lists(self) -> list[Port]:
        """The inputs whose values Infer reads."""
        return [self.axes_input] if self.axes_input else []

    @cached_property
    def axes(self) -> str:
        """The list of reduced axes, if there are any."""
        if self.axes_input:
            return f"call.{camel_case(self.axes_input.name)}Values"
        if isinstance(self.axis, str):
            is_list = any(attr.name == self.axis and attr.type == "list_int" for attr in self.spec.attrs)
            return self._attr(self.axis) if is_list else f"{{{self._attr(self.axis)}}}"
        return "" if self.axis is None else tokens.literal(self.axis)

    @cached_property
    def outputs(self) -> list[tuple[Port, str]]:
        """Each with its shape, or with nothing where that is for the user to write."""

        def shape(port: Port) -> str:
            if self.plan.by_item:
                return f"call.{member(self.shaping[0])}"
            found = [mode.shapes[port.name] for mode in self.modes]
            return choice([(f"call.mode == {i}", self.spell(one) if one else "") for i, one in enumerate(found)])

        return [(port, shape(port)) for port in self.signature.outputs]

    @property
    def stand_in(self) -> str:
        """For a shape that nothing states."""
        lead = self.shaping[0]
        return f"call.{member(lead)}.empty() ? Shape() : " * (lead.kind == "dynamic") + self.first(lead)

    def output(self, port: Port) -> str:
        return member(port) + "s" * self.is_list(port)

    def is_list(self, output: Port) -> bool:
        """Whether Infer gives each of its items a shape."""
        return self.plan.by_item or (output.tensor.kind == "dynamic" and self.spec.formula is not None)

    @property
    def lone(self) -> str:
        """The shape of the input of a strided plan that no other can widen."""
        lead = self.shaping[0]
        reduced = (leaves([n], "input") for n in nodes_of(self.spec, "reduce"))
        is_lone = self.plan.strided and has_one_free_shape(self.spec) and all(lead.name in names for names in reduced)
        return self.first(lead) if is_lone else ""

    @cached_property
    def checks(self) -> list[Check]:
        lead, *others = self.shaping
        checks = self._declared()
        if lead.kind != "required" and not self.is_open:
            absent = f"call.{member(lead)}.empty()" if lead.kind == "dynamic" else f"!call.has{pascal_case(lead.name)}"
            checks.insert(0, Check(absent, f"{lead.name} must hold a tensor"))
        if self.plan.by_item:
            return checks + [check for tensor in others for check in self._item_by_item(tensor, lead)]
        if self.lone:
            return [*checks, Check(f"{self.lone}.size() > MAX_RANK", f"{lead.name} has over 8 axes")]
        if self.plan.strided:
            message = "{} does not broadcast with the other inputs, or has over 8 axes"
            widen = "{}!Broadcast(call.shape, {})"
            return checks + [
                Check(widen.format(if_there(t), self.read(t)), message.format(t.name)) for t in self.shaping
            ]
        for tensor in (t for t in self.shaping if not self.is_open and (self.spec.formula or t in self.plan.loads)):
            if tensor.kind == "dynamic":
                loop = f"const Shape& item : call.{member(tensor)}"
                checks.append(
                    Check(f"Differ(item, {self.whole})", f"the tensors of {tensor.name} must have one shape", loop)
                )
            elif tensor != lead:
                message = f"{tensor.name} must have the shape of {lead.name}; this operator does not broadcast"
                checks.append(Check(f"{if_there(tensor)}Differ({self.first(tensor)}, {self.whole})", message))
        return checks

    @staticmethod
    def _item_by_item(tensor: Input, lead: Input) -> list[Check]:
        own, first = f"call.{member(tensor)}", f"call.{member(lead)}"
        loop = f"size_t i = 0; i < {first}.size(); i++"
        return [
            Check(f"{own}.size() != {first}.size()", f"{tensor.name} must hold as many tensors as {lead.name}"),
            Check(f"Differ({own}[i], {first}[i])", f"{tensor.name} must have the shapes of {lead.name}", loop),
        ]

    def _declared(self) -> list[Check]:
        """What the spec's `shape:` keys demand."""
        inputs = [t for t in self.spec.inputs if t.shape is not None and not t.single and t.kind != "dynamic"]
        shapes = [*map(declared_shape, inputs), *map(declared_shape, self.spec.outputs)]
        parts = (part for shape in shapes for part in shape or ())
        sizes = [size for part in parts if isinstance(part, Listed) for size in part.sizes]
        ranks: dict[str, int] = {}
        for dim in (size for size in sizes if isinstance(size, Dim)):
            ranks[dim.name] = max(ranks.get(dim.name, 0), dim.axis + 1, -dim.axis)
        checks = [
            Check(
                f"!HasAxes({self.first(self.spec.input(name))}, {rank})", f"{name} must have a rank of at least {rank}"
            )
            for name, rank in ranks.items()
        ]
        attrs = dict.fromkeys(size for size in sizes if isinstance(size, str))
        checks += [Check(f"{self._attr(name)} < 0", f"{name} is a size, so it cannot be negative") for name in attrs]
        for tensor in inputs:
            differs = f"{if_there(tensor)}Differ({self.first(tensor)}, {self._part(declared_shape(tensor) or Shape())})"
            checks.append(
                Check(differs, f"{tensor.name} must have the shape [{', '.join(map(str, tensor.shape or ()))}]")
            )
        return checks

    def uses(self, helper: str) -> bool:
        return any(f"{helper}(" in text for text in (*(c.refused for c in self.checks), *(s for _, s in self.outputs)))

    @property
    def attrs_read(self) -> set[str]:
        """Spelling the parts is what finds them."""
        _ = self.checks, self.outputs, self.axes
        return self.terms.attrs_read
