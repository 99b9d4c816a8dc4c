"""Known operators. Each is one entry of a YAML file here."""

from __future__ import annotations

import difflib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from opgen.base.files import shipped_yaml
from opgen.cxx.naming import snake_case
from opgen.targets.dtypes import INTEGERS

_FLOATS = ("float16", "bfloat16", "float32")
_DTYPE_CLASSES = {
    "float": _FLOATS,
    "half": _FLOATS[:2],
    "integer": INTEGERS,
    "small": ("int8", "uint8", "int16", "uint16", "int32"),
    "number": (*_FLOATS, *INTEGERS),
    "bits": (*INTEGERS, "bool"),
    "any": (*_FLOATS, *INTEGERS, "bool"),
    "moved": (*_FLOATS, *INTEGERS, "bool", "complex64"),
    "cube": (*_FLOATS, "int8"),
    "complex": ("complex64",),
}


@dataclass(frozen=True)
class Entry:
    name: str
    formula: str
    description: str
    dtypes: tuple[str, ...]
    default_dtypes: tuple[str, ...]
    aliases: tuple[str, ...]
    guessed: bool
    on_integers: str | None
    # These three are in the form of a spec. Inputs and outputs are empty where the formula says it all.
    inputs: tuple[dict[str, Any], ...]
    outputs: tuple[dict[str, Any], ...]
    attrs: tuple[dict[str, Any], ...]

    @property
    def one_line(self) -> str:
        return "; ".join(self.formula.strip().splitlines())

    @property
    def is_gradient(self) -> bool:
        return self.name.endswith("_grad")

    def about(self, name: str, side: str) -> str:
        """What one of its inputs, outputs or attrs is."""
        table = _parameters()
        usual = table["gradients"] if self.is_gradient else {}
        return str({**table[side], **usual, **table["entries"].get(self.name, {})}.get(name, ""))


@cache
def _parameters() -> dict[str, Any]:
    return dict(shipped_yaml(Path(__file__).with_name("parameters.yaml")))


def _entry(name: str, row: dict[str, Any]) -> Entry:
    def tensors(key: str) -> tuple[dict[str, Any], ...]:
        return tuple({"name": item} if isinstance(item, str) else item for item in row.get(key, ()))

    dtypes = _DTYPE_CLASSES[row.get("dtypes", "float")]
    attrs = tuple(
        {"name": attr, **(value if isinstance(value, dict) else {"type": type(value).__name__, "default": value})}
        for attr, value in row.get("attrs", {}).items()
    )
    default = tuple(
        row.get(
            "default", ("float16", "float32") if "float32" in dtypes else ("int32",) if "int32" in dtypes else dtypes
        )
    )
    aliases = tuple(row.get("aliases", ()))
    return Entry(
        name,
        row["formula"],
        row["about"],
        dtypes,
        default,
        aliases,
        row.get("guessed", True),
        row.get("on_integers"),
        tensors("inputs"),
        tensors("outputs"),
        attrs,
    )


@cache
def entries() -> dict[str, Entry]:
    rows = shipped_yaml(Path(__file__).with_name("operators.yaml"))
    for file in ("staged.yaml", "along.yaml", "products.yaml"):
        rows |= {name: {"guessed": False, **row} for name, row in shipped_yaml(Path(__file__).with_name(file)).items()}
    return {name: _entry(name, row) for name, row in rows.items()}


def name_key(name: str) -> str:
    """The same for every spelling of an operator's name."""
    return re.sub(r"[_-]", "", name.lower()).removesuffix("customtemplate").removesuffix("custom")


@cache
def _by_key() -> dict[str, Entry]:
    return {name_key(name): entry for entry in entries().values() for name in (entry.name, *entry.aliases)}


def find(name: str) -> Entry | None:
    """Case, underscores and a trailing Custom or CustomTemplate are ignored. V2 is not: it often means other maths."""
    return _by_key().get(name_key(name))


def similar(name: str) -> Entry | None:
    close = difflib.get_close_matches(re.sub(r"v\d+$", "", name_key(name)), _by_key(), n=1, cutoff=0.8)
    return _by_key()[close[0]] if close else None


def near_names(name: str, most: int = 4) -> list[str]:
    """Entries that are spelt much like it, and then those that end in the same word, as layer_norm for group_norm."""
    close = difflib.get_close_matches(re.sub(r"v\d+$", "", name_key(name)), _by_key(), n=most, cutoff=0.75)
    last = re.sub(r"(_custom|_v\d+)+$", "", snake_case(name)).rpartition("_")[2]
    related = sorted((other for other in entries() if other.rpartition("_")[2] == last), key=len)
    return list(dict.fromkeys([*(_by_key()[key].name for key in close), *related]))[:most]
