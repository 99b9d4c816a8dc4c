"""What an operator's README and aclnn page say of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opgen.i18n import _
from opgen.render.views.example import Example
from opgen.render.views.latex import latex
from opgen.spec.attach import with_catalogue_words
from opgen.spec.binding import broadcasts, formula_of, is_staged, nodes_of
from opgen.spec.model import Attr, Input, Spec
from opgen.spec.signature import AclnnParameter, Port, Signature
from opgen.targets.dtypes import DTYPES
from opgen.targets.repositories import PRODUCT_ROWS
from opgen.targets.socs import SOCS, Soc

_ATTR_TYPES = {"int": "INT64", "list_int": "LIST_INT"}


@dataclass(frozen=True)
class Row:
    name: str
    kind: str
    about: tuple[str, ...]  # sentences
    types: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()


def _type_names(dtypes: Iterable[str]) -> tuple[str, ...]:
    names = (_("All types") if name == "all" else DTYPES[name].suffix.replace("BF16", "BFLOAT16") for name in dtypes)
    return tuple(dict.fromkeys(names))


def _kind(role: str, kind: str) -> str:
    return _("{0} (dynamic)", role) if kind == "dynamic" else role


class Manual:
    def __init__(self, spec: Spec) -> None:
        self.spec = with_catalogue_words(spec)
        self.signature = Signature(self.spec)

    @property
    def products(self) -> list[tuple[Soc, bool]]:
        named = [entry.name for entry in self.spec.socs]
        return [(SOCS[name], self.spec.graph_only or name in named) for name in PRODUCT_ROWS]

    @property
    def summary(self) -> str:
        if self.spec.description:
            return self.spec.description
        outputs = ", ".join(tensor.name for tensor in self.spec.outputs)
        return _("Computes {0} by the formula below.", outputs) if self.spec.formula else _("Still to be described.")

    @property
    def equations(self) -> list[str]:
        return [latex(statement) for statement in formula_of(self.spec).statements] if self.spec.formula else []

    @property
    def parameters(self) -> list[Row]:
        subgraphs = (
            Row(g.name, _kind(_("Subgraph"), g.kind), (g.description or _("A subgraph."),)) for g in self.spec.subgraphs
        )
        inputs, outputs = (map(self._tensor, ports) for ports in (self.signature.inputs, self.signature.outputs))
        return [*inputs, *map(self._attr, self.spec.attrs), *subgraphs, *outputs]

    def row_of(self, parameter: AclnnParameter) -> Row:
        if parameter.port:
            return self._tensor(parameter.port)
        assert parameter.attr
        return self._attr(parameter.attr)

    def _role(self, name: str, otherwise: str) -> str:
        return _("{0} in the formula.", name) if self.spec.formula else otherwise

    def _tensor(self, port: Port) -> Row:
        tensor = port.tensor
        kind, plain = (_("Input"), _("An input tensor.")) if port.is_input else (_("Output"), _("An output tensor."))
        about = [tensor.description or self._role(tensor.name, plain)]
        about += [_("Optional.")] * (tensor.kind == "optional") + [_("It is changed in place.")] * port.in_place
        types = _type_names(self.signature.dtypes_of(port))
        return Row(tensor.name, _kind(kind, tensor.kind), tuple(about), types, tuple(dict.fromkeys(tensor.formats)))

    def _attr(self, attr: Attr) -> Row:
        default = _("Required.") if self.signature.is_required(attr) else _("The default is {0}.", attr.default)
        about = (attr.description or self._role(attr.name, _("An attribute.")), default)
        return Row(attr.name, _("Attribute"), about, (_ATTR_TYPES.get(attr.type, attr.type.upper()),))

    @property
    def constraints(self) -> list[str]:
        if self.spec.graph_only:
            offline = ", ".join(name for name, soc in SOCS.items() if not soc.has_session)
            return [
                _("The shapes of the outputs are known only at run time."),
                _("It can be called only in a graph."),
                _("The example does not run on {0}, which has no ge::Session. Build an offline model there.", offline),
            ]
        return [*self._shape_rules(), *self._type_rules(), *self._value_rules()]

    def _shape_rules(self) -> Iterator[str]:
        def free(tensor: Input) -> bool:
            return tensor.shape is None and not (tensor.scalar or tensor.value_depend)

        names = [tensor.name for tensor in self.spec.inputs if free(tensor)]
        if is_staged(self.spec):
            example = Example(self.spec)
            shapes = ", ".join(f"{a.port.name} {list(a.shape)}" for a in (*example.inputs, *example.outputs))
            yield _("The shapes must be those that NumPy takes for the formula, such as {0}.", shapes)
        elif len(names) > 1 and broadcasts(self.spec):
            yield _("The shapes of {0} must broadcast together.", ", ".join(names))
        elif len(names) > 1:
            yield _("The shapes of {0} must be equal.", ", ".join(names))
        if broadcasts(self.spec):
            yield _("A tensor has at most 8 dimensions.")
        for tensor in self.spec.inputs:
            if tensor.single and not tensor.scalar:
                yield _("{0} has one element.", tensor.name)
            elif tensor.shape:
                yield _("{0} has the shape ({1}).", tensor.name, ", ".join(map(str, tensor.shape)))
        if is_staged(self.spec) and any(tensor.kind == "dynamic" for tensor in self.spec.tensors):
            yield _(
                "The tiling data can describe about 50 tensors of different shapes in a list, and 1024 of one shape."
            )
        elif any(tensor.kind == "dynamic" for tensor in self.spec.outputs):
            yield _("The lists are equally long, and hold at most 128 tensors.")
        for axis in dict.fromkeys(n.value.axis for n in nodes_of(self.spec, "reduce")):
            if axis and isinstance(axis, str):
                yield _("Each axis in {0} is from -rank to rank - 1, and is given once.", axis)

    def _type_rules(self) -> Iterator[str]:
        columns = self.spec.all_columns()
        alike: dict[tuple[str, ...], dict[str, None]] = {}
        for tensor in self.spec.tensors:
            alike.setdefault(tuple(column.dtypes[tensor.name] for column in columns), {})[tensor.name] = None
        varying = {row: names for row, names in alike.items() if len(set(row)) > 1}
        for names in varying.values():
            if len(names) > 1:
                yield _("The data types of {0} must be equal.", ", ".join(names))
        if len(varying) > 1:
            leaders = [next(iter(names)) for names in varying.values()]
            pairs = dict.fromkeys("/".join(_type_names([d])[0] for d in row) for row in zip(*varying, strict=True))
            yield _("The data types of {0} are one of {1}.", "/".join(leaders), ", ".join(pairs))
        first = self.spec.inputs[0].name
        for entry in self.spec.socs:
            own = {column.dtypes[first] for column in self.spec.columns(entry)}
            if lacking := _type_names(c.dtypes[first] for c in columns if c.dtypes[first] not in own):
                yield _("{0} does not support {1}.", entry.name, ", ".join(lacking))

    def _value_rules(self) -> Iterator[str]:
        for attr in self.spec.attrs:
            if attr.choices:
                yield _("{0} must be one of {1}.", attr.name, ", ".join(map(str, attr.choices)))
            if attr.range:
                yield _("{0} must be from {1:g} to {2:g}.", attr.name, attr.range[0], attr.range[1])
