"""The cases of an elementwise operator: every rank, the ends of blocks and tiles, and each path of a broadcast."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from opgen.spec.binding import broadcasts
from opgen.targets.dtypes import DTYPES
from opgen.targets.formats import PLAIN_FORMATS
from opgen.verify.cases import Case
from opgen.verify.cases.generated import GeneratedCases

_EVERY_RANK: list[tuple[int, ...]] = [
    (),
    (8, 2048),
    (7, 83),
    (3, 5, 7),
    (2, 3, 4, 5),
    (2, 1, 3, 2, 16),
    (2, 2, 1, 3, 2, 5),
    (1, 2, 3, 1, 2, 3, 4),
    (2, 1, 2, 3, 1, 2, 2, 3),
    (3, 0, 2),
    (3, 33_001),  # a row, and a column, too long for a 16-bit parameter
    (66_001, 2),
]


class ElementwiseCases(GeneratedCases):
    def around(self, tile: int, cores: int) -> Iterator[Case]:
        """Sizes at and around a block, a repeat, a tile and a core's share."""
        block = 32 // min(DTYPES[name].size for name in self.column.dtypes.values()) or 1
        edges = (block, 8 * block, 2048, tile)
        sizes = {
            0,
            1,
            *(edge + step for edge in edges for step in (-1, 0, 1)),
            2 * tile + 1,
            cores * 2048,
            cores * 2048 + 1,
            cores * tile + 1,
        }
        cases = [self.modest((size,)) for size in sorted(sizes) if 0 <= size <= 4_000_000]
        # Small integers leave most of an integer kernel idle, and so would hide a fault at the end of a tile.
        is_hard = self.tries_extremes and all(DTYPES[self.column.dtypes[t.name]].is_int for t in self.spec.inputs)
        return (replace(case, values="edges") if is_hard and case.size > 1 else case for case in cases)

    def general(self) -> Iterator[Case]:
        yield from (self.modest(shape) for shape in _EVERY_RANK if len(shape) >= self.least_rank)
        if self.spec.formula is None:
            return
        yield from self.value_cases()
        yield from self.variations(self.at((5, 211)))
        if any(tensor.kind == "dynamic" for tensor in self.spec.inputs):
            case = self.at((300,))
            yield replace(case, lists={name: (shape,) for name, shape in case.shapes.items()})
        if broadcasts(self.spec) and set(self.column.formats.values()) <= PLAIN_FORMATS:
            yield from self.broadcast_cases()

    def value_cases(self) -> Iterator[Case]:
        yield self.at((4099,), values="small")
        yield self.at((8191,), values="edges")
        tensors = [tensor for tensor in self.spec.inputs if not tensor.single]
        if len(tensors) == 1 and DTYPES[self.column.dtypes[tensors[0].name]].size == 2:
            yield self.at((65536,), values="every")
