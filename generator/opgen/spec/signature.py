"""Every signature of an operator, from one object: OpDef, kernel entry, aclnn and REG_OP."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, pascal_case, snake_case
from opgen.spec.model import Attr, Column, Input, Output, Spec
from opgen.spec.package_build import default_problem
from opgen.targets.dtypes import DTYPES

_ACLNN_ATTR_TYPES = {
    "int": "int64_t",
    "float": "double",
    "bool": "bool",
    "string": "char*",
    "list_int": "const aclIntArray*",
    "list_float": "const aclFloatArray*",
    "list_bool": "const aclBoolArray*",
}


@dataclass(frozen=True)
class Port:
    """An input or output at its place in the definition."""

    tensor: Input | Output
    index: int
    in_place: bool

    @property
    def name(self) -> str:
        return self.tensor.name

    @property
    def is_input(self) -> bool:
        return isinstance(self.tensor, Input)

    @property
    def slot(self) -> str:
        """Its name at the kernel entry, where an in-place output keeps a parameter of its own."""
        return f"{self.name}_ref" if self.in_place and not self.is_input else self.name

    @property
    def dtype_macro(self) -> str:
        return f"DTYPE_{self.slot.upper()}"


@dataclass(frozen=True)
class AclnnParameter:
    type: str
    name: str
    port: Port | None = None
    attr: Attr | None = None

    @property
    def handle(self) -> str:
        """The X of aclCreateX and aclDestroyX, or nothing for a plain value."""
        return self.type.partition("acl")[2].rstrip("*")

    @property
    def item_type(self) -> str:
        return {"IntArray": "int64_t", "FloatArray": "float", "BoolArray": "bool"}[self.handle]


@dataclass(frozen=True)
class Signature:
    spec: Spec

    @property
    def file_name(self) -> str:
        """Also the name of the kernel entry."""
        return snake_case(self.spec.op)

    @property
    def inputs(self) -> list[Port]:
        written = {tensor.name for tensor in self.spec.outputs if not self.spec.graph_only}
        return [Port(tensor, i, tensor.name in written) for i, tensor in enumerate(self.spec.inputs)]

    @property
    def outputs(self) -> list[Port]:
        read = {tensor.name for tensor in self.spec.inputs if not self.spec.graph_only}
        return [Port(tensor, i, tensor.name in read) for i, tensor in enumerate(self.spec.outputs)]

    @property
    def ports(self) -> list[Port]:
        return self.inputs + self.outputs

    @property
    def host_inputs(self) -> list[int]:
        """The indices of those whose values reach the host."""
        return [i for i, tensor in enumerate(self.spec.inputs) if tensor.value_depend]

    @staticmethod
    def attr_kind(attr: Attr) -> str:
        """The OpAttrDef method, which is also the REG_OP type."""
        return pascal_case(attr.type)

    def is_required(self, attr: Attr) -> bool:
        """Also where it has a default that an OpDef cannot hold."""
        return attr.default is None or not (self.spec.graph_only or default_problem(attr) is None)

    def attr_default(self, attr: Attr) -> str:
        return "" if self.is_required(attr) else tokens.literal(attr.typed(attr.default))

    def dtypes_of(self, port: Port) -> list[str]:
        if self.spec.graph_only:
            return list(dict.fromkeys(port.tensor.dtypes))
        return list(dict.fromkeys(column.dtypes[port.name] for column in self.spec.all_columns()))

    @property
    def aclnn_parameters(self) -> list[AclnnParameter]:
        attrs = [
            AclnnParameter(
                _ACLNN_ATTR_TYPES[attr.type],
                camel_case(attr.name)
                + ("Optional" if not self.is_required(attr) and "*" in _ACLNN_ATTR_TYPES[attr.type] else ""),
                attr=attr,
            )
            for attr in self.spec.attrs
        ]
        outputs = [self._aclnn_tensor(port) for port in self.outputs if not port.in_place]
        return [*map(self._aclnn_tensor, self.inputs), *attrs, *outputs]

    def _aclnn_tensor(self, port: Port) -> AclnnParameter:
        tensor, name = port.tensor, camel_case(port.name)
        kind = "aclTensorList" if tensor.kind == "dynamic" else "aclTensor"
        if isinstance(tensor, Output):
            name = "out" if len(self.spec.outputs) == 1 else f"{name}Out"
        elif tensor.scalar:
            kind = "aclScalar"
        elif tensor.value_depend:
            dtype = DTYPES[tensor.dtypes[0]]
            kind = "aclIntArray" if dtype.is_int else "aclFloatArray" if dtype.is_float else "aclBoolArray"
        if port.in_place:
            return AclnnParameter(f"{kind}*", f"{name}Ref", port)
        return AclnnParameter(f"const {kind}*", name + ("Optional" if tensor.kind == "optional" else ""), port)

    @property
    def aclnn_declaration(self) -> str:
        parameters = [f"{p.type} {p.name}" for p in self.aclnn_parameters]
        parameters += ["uint64_t* workspaceSize", "aclOpExecutor** executor"]
        return f"aclnnStatus aclnn{self.spec.op}GetWorkspaceSize({', '.join(parameters)})"

    @property
    def aclnn_launch(self) -> str:
        parameters = "void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream"
        return f"aclnnStatus aclnn{self.spec.op}({parameters})"


def column_label(column: Column) -> str:
    """A name for its dtypes, such as fp16 or fp16_bool. Columns that differ only in format share it."""
    shorts = [DTYPES[name].short for name in column.dtypes.values()]
    return shorts[0] if len(set(shorts)) == 1 else "_".join(shorts)
