"""The error that the cube's order of adding may bring, for expected values that know nothing of a product."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.cpu.request import Array, Reply, Shape
from opgen.formula.rounding import dot_share, sizes_of


@dataclass(frozen=True)
class CubeSum:
    terms: int

    @classmethod
    def longest(cls, reply: Reply, shapes: Iterable[Shape] = ()) -> CubeSum | None:
        """Where no tiling gives its length, an input's longest axis does."""
        tiled = [row["cube_tiling"]["Ka"] for row in reply.rows if "cube_tiling" in row]
        axes = [size for shape in shapes for size in shape] if reply.get("counts", {}).get("mac_cycles") else []
        return cls(max(tiled or axes)) if tiled or axes else None

    def explains(self, errors: Array, expected: Array) -> bool:
        """The sizes of a sum's terms add up to no less than its result, so the largest result stands in for them."""
        return bool(errors.max() <= dot_share(self.terms) * sizes_of(expected).max())
