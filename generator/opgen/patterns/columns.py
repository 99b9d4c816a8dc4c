"""How a kernel fills each row of a tile with one value. op_kernel/spread_column.j2 has the calls."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.spec.model import Spec
from opgen.targets.dtypes import DTYPES


@dataclass(frozen=True)
class Columns:
    sizes: frozenset[int]  # of the elements
    by_brcb: bool  # whether one Brcb gives each value its block, on every SoC

    @classmethod
    def of(cls, spec: Spec, dtypes: Iterable[str]) -> Columns:
        sizes = frozenset(DTYPES[dtype].size for dtype in dtypes)
        return cls(sizes, sizes <= {2, 4} and all(entry.soc.has("Brcb", "uint16") for entry in spec.socs))

    @property
    def rows(self) -> int:
        """That are spread at a time."""
        return 128 if self.by_brcb else 32

    @property
    def bytes(self) -> int:
        """A block for each row, and else four more to put those together in."""
        return self.rows * 32 * (1 if self.by_brcb else 5) if self.sizes else 0
