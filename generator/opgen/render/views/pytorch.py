"""What the PyTorch templates lay out: the schema, and each output's shape and dtype in C++ and in Python."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from opgen.base.errors import InputError
from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, snake_case
from opgen.formula.graph import leaves
from opgen.formula.shapes import Dim, Listed, Of, Reduced, Shape
from opgen.i18n import _
from opgen.render.views.example import Example
from opgen.render.views.host import HostView
from opgen.render.views.python import python_expression, python_name
from opgen.render.views.types import choice
from opgen.spec.binding import formula_of, nodes_of
from opgen.spec.model import Attr, Input
from opgen.spec.shapes import OutputShapes
from opgen.spec.signature import Port
from opgen.targets.dtypes import DTYPES
from opgen.targets.tolerances import TOLERANCES

SCALAR_TYPES = {
    "float16": "Half", "bfloat16": "BFloat16", "float32": "Float", "float64": "Double", "int8": "Char", "uint8": "Byte",
    "int16": "Short", "int32": "Int", "int64": "Long", "bool": "Bool", "uint16": "UInt16", "uint32": "UInt32",
    "uint64": "UInt64", "complex32": "ComplexHalf", "complex64": "ComplexFloat", "complex128": "ComplexDouble",
}  # fmt: skip
# By a schema's type, the C++ one. int and float are int64_t and double, exactly as in the aclnn API.
_CPP_TYPES = {
    "Tensor": "const at::Tensor&",
    "Tensor?": "const std::optional<at::Tensor>&",
    "Tensor[]": "at::TensorList",
    "Scalar": "const at::Scalar&",
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "str": "std::string",
    "int[]": "at::IntArrayRef",
    "float[]": "at::ArrayRef<double>",
    "bool[]": "c10::List<bool>",
}
_NOT_CONVERTED = ("Scalar", "float[]", "bool[]")  # by ops-nn's ACLNN_CMD, or not to the dtype that the OpDef has


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # in the schema
    default: str = ""
    in_place: bool = False

    @property
    def variable(self) -> str:
        return f"{camel_case(self.name)}{'Arg' if self.is_tensor else 'Attr'}"

    @property
    def python(self) -> str:
        return python_name(self.name)

    @property
    def is_tensor(self) -> bool:
        return self.type.startswith("Tensor")

    @property
    def cpp_type(self) -> str:
        return _CPP_TYPES[self.type]


def _input(port: Port) -> Parameter:
    tensor = port.tensor
    assert isinstance(tensor, Input)
    if tensor.scalar or tensor.value_depend:
        dtype = DTYPES[tensor.dtypes[0]]
        item = "int" if dtype.is_int else "float" if dtype.is_float else "bool"
        if tensor.kind == "optional":
            raise InputError.at("--torch", _("'{0}' is optional and lives on the host. Make it required.", port.name))
        return Parameter(port.name, "Scalar" if tensor.scalar else f"{item}[]")
    suffix = {"optional": "?", "dynamic": "[]"}.get(tensor.kind, "")
    return Parameter(port.name, f"Tensor{suffix}", "None" if suffix == "?" else "", port.in_place)


def _attr(attr: Attr) -> Parameter:
    kind = attr.type.removeprefix("list_").replace("string", "str") + "[]" * attr.type.startswith("list")
    value = None if attr.default is None else attr.typed(attr.default)
    items = list(value) if isinstance(value, list | tuple) else [value]
    # A schema has no spelling for infinity, and few escapes.
    plain = all(
        re.fullmatch(r"[\w .+-]*", v, re.ASCII) if isinstance(v, str) else v and math.isfinite(v) or v == 0
        for v in items
    )
    return Parameter(attr.name, kind, repr(items if "[" in kind else value) if plain else "")


class TorchView:
    scalar_types = SCALAR_TYPES

    def __init__(self, host: HostView, example: Example, layout: str) -> None:
        self.host, self.example, self.spec, self.signature = host, example, host.spec, host.signature
        self.name = snake_case(self.spec.op)
        self.namespace = "cann_ops_nn" if layout == "ops-nn" else "ascend_ops"
        self.path = f"torch.ops.{self.namespace}.{self.name}"
        given = [*map(_input, self.signature.inputs), *map(_attr, self.spec.attrs)]
        first_default = max((i + 1 for i, parameter in enumerate(given) if not parameter.default), default=0)
        self.parameters = [
            p if i >= first_default else Parameter(p.name, p.type, "", p.in_place) for i, p in enumerate(given)
        ]
        self.by_name = {parameter.name: parameter for parameter in self.parameters}
        self.results = [port for port in self.signature.outputs if not port.in_place]
        self.columns = list({tuple(c.dtypes.values()): c for c in self.spec.all_columns()}.values())
        self.dtypes = list(dict.fromkeys(name for column in self.columns for name in column.dtypes.values()))
        self._refuse_what_torch_lacks(layout)

    @property
    def tolerances(self) -> str:
        """As a Python dict of rtol and atol."""
        own = {name: TOLERANCES.get("float32" if name == "complex64" else name) for name in self.dtypes}
        items = (f"torch.{n}: (2**{math.log2(t.rtol):.0f}, 2**{math.log2(t.atol):.0f})" for n, t in own.items() if t)
        return f"{{{', '.join(items)}}}"

    def _refuse_what_torch_lacks(self, layout: str) -> None:
        if lacking := [name for name in self.dtypes if name not in SCALAR_TYPES]:
            raise InputError.at("--torch", _("PyTorch has no plain tensors of {0}. Drop that dtype.", lacking[0]))
        if self.by_name[self.host.lead.name].type not in ("Tensor", "Tensor[]"):
            raise InputError.at(
                "--torch", _("PyTorch picks the device from a tensor. Make one input a required tensor.")
            )
        if any(port.tensor.kind == "dynamic" for port in self.results if not self.host.infer.is_list(port)):
            raise InputError.at("--torch", _("the length of a dynamic output is not known. Make every tensor dynamic."))
        for parameter in self.parameters if layout == "ops-nn" else ():
            if parameter.type in _NOT_CONVERTED:
                raise InputError.at(
                    "--torch",
                    _(
                        "ops-nn's ACLNN_CMD cannot pass '{0}' ({1}) as the aclnn API takes it. "
                        "Make it a tensor or a plain attribute.",
                        parameter.name,
                        parameter.type,
                    ),
                )

    @property
    def schema(self) -> str:
        def declared(i: int, p: Parameter) -> str:
            kind = p.type.replace("Tensor", f"Tensor(a{i}!)") if p.in_place else p.type
            return f"{kind} {p.python}{'=' * bool(p.default)}{p.default}"

        results = ["Tensor[]" if port.tensor.kind == "dynamic" else "Tensor" for port in self.results]
        returned = results[0] if len(results) == 1 else f"({', '.join(results)})"
        return f"{self.name}({', '.join(map(declared, range(len(self.parameters)), self.parameters))}) -> {returned}"

    @property
    def return_type(self) -> str:
        types = ["std::vector<at::Tensor>" if p.tensor.kind == "dynamic" else "at::Tensor" for p in self.results]
        return "void" if not types else types[0] if len(types) == 1 else f"std::tuple<{', '.join(types)}>"

    def tensor(self, port: Port, python: bool = False) -> str:
        """An input's tensor; of a list, the first."""
        parameter = self.by_name[port.name]
        name = parameter.python if python else parameter.variable
        return name + {"Tensor[]": "[0]", "Tensor?": "" if python else ".value()"}.get(parameter.type, "")

    def dtype(self, port: Port, python: bool = False) -> str:
        """The dtype of an output or a scalar, from those of the tensors that are always there."""

        def named(dtype: str) -> str:
            return f"torch.{dtype}" if python else f"at::ScalarType::{SCALAR_TYPES[dtype]}"

        def of(other: Port) -> str:
            return self.tensor(other, python) + (".dtype" if python else ".scalar_type()")

        known = [p for p in self.signature.inputs if self.by_name[p.name].type in ("Tensor", "Tensor[]")]
        rows = {tuple(column.dtypes[p.name] for column in self.columns): p for p in reversed(known)}
        row = tuple(column.dtypes[port.name] for column in self.columns)
        if source := getattr(port.tensor, "dtype_from", None):
            attr = self.by_name[source].python if python else self.by_name[source].variable
            tests = [f"{attr} == {DTYPES[dtype].code}" for dtype in row]
        elif row in rows:
            return of(rows[row])
        else:
            varying = [(r, p) for r, p in rows.items() if len(set(r)) > 1]
            tests = [" && ".join(f"{of(p)} == {named(r[i])}" for r, p in varying) for i in range(len(row))]
        return _chosen(list(dict(zip(tests[::-1], map(named, row[::-1]), strict=True)).items())[::-1], python)

    def python_shape(self, port: Port) -> str:
        """An output's shape for a Meta function in Python, given `shape`, which the inputs broadcast to."""

        def name(given: object) -> str:
            return self.by_name[given].python if isinstance(given, str) else repr(given)

        def size(item: int | Dim | str) -> str:
            return f"{name(item.name)}.shape[{item.axis}]" if isinstance(item, Dim) else name(item)

        def spell(shape: Shape | None) -> str:
            match list(shape or ()):
                case [Reduced(_, axis, keep)]:
                    is_one = isinstance(axis, str) and "[" not in self.by_name[axis].type
                    return f"_reduced(shape, {f'[{name(axis)}]' if is_one else name(axis)}, {name(keep)})"
                case [Listed(sizes)]:
                    return f"[{', '.join(map(size, sizes))}]"
                case [Of(source)] if self.host.infer.is_open:
                    return f"{name(source)}.shape"
            return "shape"

        def test(mode: OutputShapes) -> str:
            tests = (
                ("" if taken else "not ") + python_expression(n, set(self.by_name), set()) for n, taken in mode.choices
            )
            return " && ".join(tests)

        return _chosen([(test(mode), spell(mode.shapes[port.name])) for mode in self.host.infer.modes], python=True)

    @property
    def statements(self) -> list[str]:
        """The formula in NumPy."""
        given, tensors, lines = set(self.by_name), {t.name for t in self.spec.inputs if not t.value_depend}, list[str]()
        lists = (p.python for p in self.parameters if p.type == "int[]" and self.host.plan.in_stages)
        lines += [f"{name} = tuple({name})" for name in lists]
        for statement in formula_of(self.spec).statements:
            text = python_expression(statement.value, given, tensors)
            lines.append(f"{python_name(statement.name)} = {tokens.unwrap(text)}")
            given.add(statement.name)
            if tensors & set(leaves([statement.value], "name")):
                tensors.add(statement.name)
        return lines

    @property
    def by_item(self) -> bool:
        """Whether the formula runs once for each item of the lists."""
        return self.host.plan.by_item or bool(nodes_of(self.spec, "item_of"))

    def formula_calls(self, word: str) -> bool:
        return self.spec.formula is not None and any(word in line for line in self.statements)

    @staticmethod
    def python_literal(value: object) -> str:
        return re.sub(r"\binf\b", "np.inf", repr(value)) if not isinstance(value, str) else repr(value)

    python_name = staticmethod(python_name)


def _chosen(cases: list[tuple[str, str]], python: bool) -> str:
    if not python:
        return choice(cases)
    last = cases[-1][1]
    return "".join(f"{value} if {test.replace(' && ', ' and ')} else " for test, value in cases if value != last) + last
