"""The spec as frozen models. They normalise spellings; `rules.py` says what is wrong with a well-formed spec."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from opgen.targets.dtypes import find_dtype
from opgen.targets.formats import find_format
from opgen.targets.socs import SOCS, Soc, find_chip

FORMAT_VERSION = 1
ALL_DTYPES = "all"  # only for a graph-only operator


def _listed(value: Any) -> Any:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _dtype(value: Any) -> Any:
    if _lower(value) == ALL_DTYPES:
        return ALL_DTYPES
    return found.name if isinstance(value, str) and (found := find_dtype(value)) else value


def _format(value: Any) -> Any:
    return (isinstance(value, str) and find_format(value)) or value


def _soc(value: Any) -> Any:
    return chip.soc.name if isinstance(value, str | int) and (chip := find_chip(str(value))) else value


def _soc_entries(value: Any) -> Any:
    value = _listed(str(value) if isinstance(value, int) else value)
    return [{"name": item} if isinstance(item, str | int) else item for item in value] if type(value) is list else value


Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]  # YAML reads a blank as null
DTypeName = Annotated[str, BeforeValidator(_dtype)]
DTypeList = Annotated[tuple[DTypeName, ...], BeforeValidator(_listed), Field(min_length=1)]
FormatList = Annotated[
    tuple[Annotated[str, BeforeValidator(_format)], ...], BeforeValidator(_listed), Field(min_length=1)
]
AttrType = Literal["int", "float", "bool", "string", "list_int", "list_float", "list_bool"]
ZEROS: dict[str, Any] = {"int": 0, "float": 0.0, "bool": False, "string": ""}


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Tensor(Model):
    name: str
    dtypes: DTypeList = Field(("float16", "float32"), description="One dtype a column. A single one repeats.")
    formats: FormatList = Field(("ND",), description="One format a column. A single one repeats.")
    kind: Annotated[Literal["required", "optional", "dynamic"], BeforeValidator(_lower)] = "required"
    description: Text = ""

    def dtype(self, column: int) -> str:
        return self.dtypes[column if len(self.dtypes) > 1 else 0]

    def format(self, column: int) -> str:
        return self.formats[column if len(self.formats) > 1 else 0]


class Input(Tensor):
    shape: tuple[int | str, ...] | None = Field(None, description="[1] for one element, or sizes like x.shape[-1].")
    scalar: bool = Field(False, description="The caller passes an aclScalar.")
    value_depend: bool = Field(False, description="Its values reach the host, and may serve as axes or sizes.")

    @property
    def single(self) -> bool:
        return self.scalar or (self.shape is not None and all(size == 1 for size in self.shape))


class Output(Tensor):
    shape: tuple[int | str, ...] | str | None = Field(
        None, description="Without a formula: an input's, as in x.shape, or sizes like 3, x.shape[-1] or an attribute."
    )
    dtype_from: str | None = Field(None, description="An int attribute that holds this output's ge::DataType.")


class Attr(Model):
    name: str
    type: Annotated[AttrType, BeforeValidator(_lower)]
    default: Any = Field(None, description="Without one, the attribute is required.")
    choices: tuple[Any, ...] | None = Field(None, min_length=1, description="The only values that tiling accepts.")
    range: tuple[float, float] | None = Field(None, description="The least and the greatest value accepted.")
    description: Text = ""

    def typed(self, value: Any) -> Any:
        """A whole number is a float too, where the attribute is one."""
        return (
            [float(v) for v in value] if self.type == "list_float" else float(value) if self.type == "float" else value
        )


class Subgraph(Model):
    name: str
    kind: Annotated[Literal["required", "dynamic"], BeforeValidator(_lower)] = "required"
    description: Text = ""


class TilingField(Model):
    name: str
    type: DTypeName = "uint32"
    length: int | None = Field(None, ge=1, le=2048, description="Makes the field an array.")
    value: Any = Field(None, description="What tiling stores in it: a number, or a list for an array. Zero if absent.")


class Tiling(Model):
    style: Annotated[Literal["macro", "struct"], BeforeValidator(_lower)] = "macro"
    buffers: Literal[1, 2] = 2
    max_cores: int | None = Field(None, ge=1, le=65535, description="By default, all that the platform reports.")
    strategies: Annotated[tuple[Annotated[str, BeforeValidator(_lower)], ...], BeforeValidator(_listed)] = Field(
        (), description="For a reduction: further ways to cut the work, by name, or all."
    )
    fields: tuple[TilingField, ...] = ()


class CaseSpec(Model):
    """One call that `opgen test` makes."""

    shapes: dict[str, Any] = Field({}, description="By tensor: its sizes, a list of those, or null to leave it out.")
    ranges: dict[str, tuple[float, float]] = Field({}, description="By input: its least and its greatest value.")
    attrs: dict[str, Any] = {}
    dtype: DTypeName | dict[str, DTypeName] | None = Field(None, description="The first input's, or by tensor.")


class SocConfig(Model):
    """The flags of OpAICoreConfig. The defaults are those of AddConfig with one argument."""

    dynamic_compile_static: bool = True
    dynamic_format: bool = True
    dynamic_rank_support: bool = True
    dynamic_shape_support: bool = True
    need_check_support: bool = False
    precision_reduce: bool = True
    dtypes: DTypeList | dict[str, DTypeList] | None = Field(
        None, description="Keeps only the columns whose first input has these dtypes; or new lists by tensor name."
    )

    @model_validator(mode="before")
    @classmethod
    def _cann_spellings(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        names = {name.replace("_", ""): name for name in cls.model_fields}
        return {names.get(str(key).lower().replace("_", "").removesuffix("flag"), key): v for key, v in data.items()}


class SocEntry(Model):
    name: Annotated[str, BeforeValidator(_soc)]
    config: SocConfig | None = None

    @property
    def soc(self) -> Soc:
        return SOCS[self.name]


@dataclass(frozen=True)
class Column:
    """One supported combination. An output that is named like an input shares its entry."""

    dtypes: dict[str, str]
    formats: dict[str, str]


class Spec(Model):
    """An Ascend C operator. Position i of every dtypes and formats list is one supported combination."""

    opgen: Literal[1] = Field(1, description="The format version.")
    op: str = Field(description="The op type, in PascalCase.")
    description: Text = ""
    socs: Annotated[tuple[SocEntry, ...], BeforeValidator(_soc_entries)] = Field(
        ["ascend910b"], min_length=1, validate_default=True
    )
    inputs: tuple[Input, ...] = Field(min_length=1)
    outputs: tuple[Output, ...]
    attrs: tuple[Attr, ...] = ()
    broadcast: bool = Field(False, description="NumPy broadcasting. Otherwise tiling refuses unequal shapes.")
    formula: str | None = Field(None, description="Without one, Compute is left to you.")
    elementwise: bool = Field(False, description="Without a formula: the skeleton is that of an elementwise operator.")
    reference: str | None = Field(None, description="FILE.py:FUNCTION, beside the spec, that gives the right outputs.")
    cases: tuple[CaseSpec, ...] = Field((), description="The calls to test.")
    tiling: Tiling = Field(default_factory=Tiling)
    graph_only: bool = Field(False, description="It has no SoC, tiling or kernel, and may have `dtypes: all`.")
    subgraphs: tuple[Subgraph, ...] = Field((), description="For a graph-only operator.")

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return (*self.inputs, *self.outputs)

    @property
    def is_elementwise(self) -> bool:
        """Whether a spec without a formula says so."""
        return self.elementwise or self.broadcast

    @property
    def width(self) -> int:
        return max(len(row) for tensor in self.tensors for row in (tensor.dtypes, tensor.formats))

    def input(self, name: str) -> Input:
        return next(tensor for tensor in self.inputs if tensor.name == name)

    def columns(self, entry: SocEntry | None = None) -> list[Column]:
        """The operator's combinations, or those of one SoC."""
        override = entry.config.dtypes if entry and entry.config else None
        if isinstance(override, dict):
            changed = {
                side: tuple(
                    t.model_copy(update={"dtypes": override.get(t.name, t.dtypes)}) for t in getattr(self, side)
                )
                for side in ("inputs", "outputs")
            }
            return self.model_copy(update=changed).columns()
        return [
            Column(
                dtypes={t.name: t.dtype(i) for t in self.tensors}, formats={t.name: t.format(i) for t in self.tensors}
            )
            for i in range(self.width)
            if override is None or self.inputs[0].dtype(i) in override
        ]

    def all_columns(self) -> list[Column]:
        """Every combination that some SoC supports."""
        found = (column for entry in self.socs for column in self.columns(entry))
        return list({(*c.dtypes.values(), *c.formats.values()): c for c in found}.values())
