"""An operator as its OpDef declared it when the host library ran."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from opgen.cpu.findings import Faulty, finding
from opgen.i18n import _, joined
from opgen.targets.formats import FORMATS

_KINDS = {1: "optional", 3: "dynamic"}
_FOLLOW_ALL, _FOLLOW_DTYPE, _FOLLOW_FORMAT = 0, 1, 2
_MAX_COLUMNS = 4096

Row = dict[str, Any]


@dataclass(frozen=True)
class Param:
    name: str
    kind: str
    scalar: bool
    value_depend: bool
    slot: str  # its name at the kernel entry


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    default: Any  # None if it has none


@dataclass(frozen=True)
class Combination:
    """The ge::DataType and ge::Format values of each input and then each output."""

    dtypes: tuple[int, ...]
    formats: tuple[int, ...]


@dataclass(frozen=True)
class Config:
    combinations: tuple[Combination, ...]
    kernel_file: str | None
    entry: str | None


@dataclass(frozen=True)
class Definition:
    op: str
    file: str
    line: int
    inputs: tuple[Param, ...]
    outputs: tuple[Param, ...]
    attrs: tuple[Attribute, ...]
    configs: dict[str, Config]  # by the name given to AddConfig
    has_tiling: bool
    shape_from_kernel: bool
    has_infer_shape: bool = True
    uneven_formats: tuple[str, ...] = ()  # the tensors whose UnknownShapeFormat is not as long as their DataType

    @property
    def params(self) -> tuple[Param, ...]:
        return self.inputs + self.outputs

    def config_for(self, soc: str) -> Config:
        """A SoC that AddConfig does not name is run with the first config."""
        return self.configs.get(soc) or next(iter(self.configs.values()))


def read_definition(row: Row) -> Definition:
    input_names = [p["name"] for p in row["inputs"]]

    def param(p: Row, on_host: bool, suffix: str = "") -> Param:
        return Param(
            p["name"],
            _KINDS.get(p["option"], "required"),
            bool(p["scalar"]),
            bool(p["value_depend"] or on_host),
            p["name"] + suffix,
        )

    configs = {}
    for config in row["configs"]:
        tensors = [
            {**p, **{k: v for k, v in next((o for o in config[side] if o["name"] == p["name"]), {}).items() if v}}
            for side in ("inputs", "outputs")
            for p in row[side]
        ]
        extras = dict(config["extras"])
        configs[config["soc"]] = Config(
            tuple(_combinations(row, tensors)), extras.get("opFile.value"), extras.get("opInterface.value")
        )
    return Definition(
        row["op"],
        row["file"],
        row["line"],
        tuple(param(p, i in row["host_inputs"]) for i, p in enumerate(row["inputs"])),
        tuple(param(p, False, "_ref" if p["name"] in input_names else "") for p in row["outputs"]),
        tuple(Attribute(a["name"], a["type"], _default(a) if a["has_default"] else None) for a in row["attrs"]),
        configs,
        bool(row["has_tiling"]),
        any(p["shape_from_kernel"] for p in row["outputs"]),
        bool(row["has_infer_shape"]),
        tuple(
            p["name"]
            for owner in (row, *row["configs"])
            for p in owner["inputs"] + owner["outputs"]
            if p["dtypes"] and not p["dtype_set"] and p["unknown_shape_formats"] not in (0, len(p["dtypes"]))
        ),
    )


def _default(row: Row) -> Any:
    kind = row["type"].removeprefix("list_")
    if kind == "string":
        return row["text"]
    if kind == "float":
        items = [float(text) for text in row["floats"]]
    else:
        items = [bool(v) if kind == "bool" else v for v in row["ints"]]
    return items[0] if kind == row["type"] else items


def _combinations(op: Row, tensors: list[Row]) -> Iterator[Combination]:
    """DataType and Format lists are columns; DataTypeList and FormatList multiply out against them."""
    columns: dict[tuple[int, str], list[int]] = {}
    sets: dict[tuple[int, str], list[int]] = {}
    followers: dict[tuple[int, str], int] = {}
    names = [tensor["name"] for tensor in tensors]
    for i, tensor in enumerate(tensors):
        for key, follow in (("dtype", _FOLLOW_DTYPE), ("format", _FOLLOW_FORMAT)):
            values = tensor[f"{key}s"]
            if tensor["follows"] in names[:i] and tensor["follow_type"] in (_FOLLOW_ALL, follow):
                followers[i, key] = names.index(tensor["follows"])
            elif key == "format" and (not values or tensor["scalar"] or tensor["value_depend"]):
                sets[i, key] = [FORMATS["ND"]]
            else:
                (sets if tensor[f"{key}_set"] else columns)[i, key] = values
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1 or 0 in lengths:
        listing = joined(
            ", ", (_("{0} has {1} {2}s", names[i], len(values), key) for (i, key), values in columns.items())
        )
        raise Faulty(finding("unequal-columns", op["op"], listing, file=op["file"], line=op["line"]))
    picks = itertools.product(range(max(lengths, default=1)), *sets.values())
    for column, *chosen in itertools.islice(picks, _MAX_COLUMNS):
        value = {at: values[column] for at, values in columns.items()} | dict(zip(sets, chosen, strict=True))
        for (i, key), leader in followers.items():
            value[i, key] = value[leader, key]
        yield Combination(*(tuple(value[i, key] for i in range(len(tensors))) for key in ("dtype", "format")))
