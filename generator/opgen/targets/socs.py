"""The SoC table (socs.json) and the API table (apis.json).

apis.json maps a call to the SoCs that have it, and those to its dtypes. A `Cast.<from>.<to>` row lists rounding
modes in place of dtypes, a `Matmul.<input>` row those of C or of the bias, and a call that has no dtype says `any`.
A call counts only where the CANN 9.1 pages document it and neither the 8.1 nor the 9.1 code contradicts them.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Soc:
    name: str  # as AddConfig spells it
    product_en: str
    product_zh: str
    soc_version: int  # platform_ascendc::SocVersion
    npu_arch: int
    cce_aicore: int
    arch_macro: str
    split_cores: bool  # cube and vector cores are separate
    ub_reported: int  # what GetCoreMemSize says
    ub_total: int
    ub_safe: int  # the library's hidden scratch area starts here
    l1_bytes: int
    l0ab_bytes: int  # each of L0A and L0B
    l0c_bytes: int
    bias_table_bytes: int
    queue_buffers: int  # per queue position, summed over its queues
    workspace_host: int  # what GetLibApiWorkSpaceSize says
    workspace_kernel: int  # what the entry skips before the user's workspace
    malloc_extra: int  # bytes that aclrtMalloc adds after rounding up to a block
    saturates: bool  # fp16 results hold no infinity or NaN
    bf16: bool
    vector_in_order: bool  # vector calls need no barrier between them
    empty_copy_ok: bool
    has_session: bool  # ge::Session; without it, a graph runs only as an offline model
    default_chip: str
    chips: dict[str, list[Any]] = field(compare=False)  # the last three fields of Chip

    @property
    def apis(self) -> dict[str, frozenset[str]]:
        return _apis(self.name)

    def has(self, api: str, variant: str = "any") -> bool:
        return variant in self.apis.get(api, ())

    def stores(self, dtype: str) -> bool:
        return self.bf16 or dtype != "bfloat16"

    def chip(self, name: str | None = None) -> Chip:
        name = name or self.default_chip
        return Chip(self, name, *self.chips[name])


@dataclass(frozen=True)
class Chip:
    soc: Soc
    name: str
    cores: int
    mhz: int
    l2_mib: int


@cache
def _table(name: str) -> Any:
    return json.loads(Path(__file__).with_name(name).read_bytes())


@cache
def _apis(soc: str) -> dict[str, frozenset[str]]:
    short = soc.removeprefix("ascend")
    return {
        api: frozenset(word for socs, words in row.items() if short in socs.split() for word in words.split())
        for api, row in _table("apis.json").items()
    }


SOCS: dict[str, Soc] = {row["name"]: Soc(**row) for row in _table("socs.json")}


def _key(spelling: str) -> str:
    return re.sub(r"^(aicore)?(ascend)?", "", re.sub(r"[\s_-]", "", spelling.lower()))


_ALIASES = {
    "a2": "ascend910b",
    "atlasa2": "ascend910b",
    "a3": "ascend910_93",
    "atlasa3": "ascend910_93",
    "950pr": "ascend950",
    "950dt": "ascend950",
}


def find_chip(spelling: str) -> Chip | None:
    """The chip for a SoC or chip name in any usual spelling. A bare 910b is Atlas A2, not the first 910's B chip."""
    key = re.sub(r"vir\d\d$", "", _key(spelling))
    for soc in SOCS.values():
        if key == _key(soc.name) or _ALIASES.get(key) == soc.name:
            return soc.chip()
    return next((soc.chip(name) for soc in SOCS.values() for name in soc.chips if key == _key(name)), None)
