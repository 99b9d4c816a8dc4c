"""What every pattern decides for an operator. One plan feeds the host's tile size and the kernel's InitBuffer."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.lowering.banks import BANK_GAP
from opgen.lowering.bodies import Variant
from opgen.lowering.host import HostTerms
from opgen.lowering.scratch import Scratch, plan_scratch
from opgen.patterns.columns import Columns
from opgen.spec.model import Column, Input, Output, Spec
from opgen.spec.rules import MAX_RANK
from opgen.targets.dtypes import DTYPES
from opgen.targets.timings import timing_of

TILE_STEP = 256  # elements: whole Compare repeats in any dtype, and fp16 copies on 512-byte offsets
_MAX_BYTES_FOR_LONG_STEP = 128
_BUSY_CYCLES, _WASTE_IF_BUSY = 16, 0.08  # where the vector unit is the bound, each call on a shorter tile counts


@dataclass(frozen=True)
class TilingField:
    name: str
    type: str
    value: str  # as the pattern's host template has it; for an array, the name of one; none for a library's struct
    about: str = ""
    length: int = 0
    items: str = ""  # an array's initialiser, where the spec gives it


@dataclass(frozen=True)
class Strategy:
    """A path through the kernel that has a tiling key of its own."""

    key: int
    name: str
    about: str
    shared: bool = False  # the cores exchange parts of results through the workspace


@dataclass(frozen=True, kw_only=True)
class KernelPlan(ABC):
    folder: ClassVar[str]  # of its templates, in op_host/ and op_kernel/
    view: ClassVar[str] = "kernel:KernelView"  # what they see of it, in render/views/
    tile_share: ClassVar[float] = 1  # of the UB, that tiles can count on
    always_pads: ClassVar[bool] = False  # it takes no SoC that lacks DataCopyPad
    in_stages: ClassVar[bool] = False  # its tensors have unlike shapes, and share two queues
    own_buffers: ClassVar[tuple[str, ...]] = ()  # the TBufs that its templates name
    tolerated_waste: ClassVar[float] = 0.25  # of a tile's bytes, for one list of buffers to serve every dtype

    spec: Spec
    variants: tuple[Variant, ...]
    terms: HostTerms
    loads: tuple[Input, ...]  # copied in, a tile at a time
    singles: tuple[Input, ...]  # read once, as scalars
    stores: tuple[Output, ...]
    sums: tuple[Input, ...] = ()  # lists that add_n adds up
    needed: Mapping[str, str] = field(default_factory=dict)  # optional inputs that some attribute values require
    strategies: tuple[Strategy, ...] = ()
    by_item: bool = False  # dynamic tensors are mapped item by item
    strided: bool = False  # a tile is rows of tensors that differ in shape, and not a run of each

    @staticmethod
    @abstractmethod
    def accepts(spec: Spec) -> bool: ...

    @classmethod
    @abstractmethod
    def of(cls, spec: Spec, direct: bool) -> KernelPlan: ...

    @property
    @abstractmethod
    def fields(self) -> list[TilingField]:
        """Those of the pattern. The formula's terms and the user's own follow them."""

    @property
    def numbers(self) -> dict[str, Callable[[Column], int]]:
        """What the host template needs to know of a dtype column."""
        return {"elementBytes": lambda column: self.element_bytes(column) or 1}

    @property
    def results(self) -> tuple[str, ...]:
        """Tensors that the pattern's template gives the stages, from buffers of the same name."""
        return ()

    @property
    def short_stores(self) -> tuple[Output, ...]:
        """The outputs whose buffers hold a group's results, and not a tile."""
        return ()

    @property
    def steady(self) -> tuple[Input, ...]:
        """The inputs for which one buffer is enough."""
        return ()

    @property
    def todo(self) -> list[tuple[str, str, str]]:
        """What the user must write: the side, the function and the task."""
        return []

    @property
    def shares(self) -> bool:
        return any(strategy.shared for strategy in self.strategies)

    @property
    def products(self) -> Sequence[object]:
        """Those that the cube computes, each with a Matmul object."""
        return ()

    @property
    def stretches(self) -> bool:
        """Whether an input may be smaller than the whole shape."""
        return self.strided

    @property
    def stretches_columns(self) -> bool:
        """Whether it may also have one value for a whole row of a tile."""
        return self.stretches

    @property
    def strides_columns(self) -> bool:
        """Whether the values for neighbouring rows may lie apart."""
        return False

    @property
    def columns(self) -> Columns:
        dtypes = (column.dtypes[t.name] for column in self.spec.all_columns() for t in self.loads)
        return Columns.of(self.spec, dtypes if self.stretches_columns else ())

    @property
    def fixed_bytes(self) -> int:
        """Of the UB, whatever the tile."""
        return 0

    @property
    def reserved_bytes(self) -> int:
        """That tiling takes off the UB. One number serves all SoCs."""
        return max(entry.soc.ub_reported - entry.soc.ub_safe for entry in self.spec.socs) + self.fixed_bytes

    @property
    def tiled(self) -> tuple[Input | Output, ...]:
        return (*self.loads, *self.sums, *self.stores)

    @cached_property
    def scratch(self) -> Scratch:
        waste = self.tolerated_waste
        if any(variant.cycles > _BUSY_CYCLES for variant in self.variants):
            waste = min(waste, _WASTE_IF_BUSY)
        has_bf16 = any("bfloat16" in variant.column.dtypes.values() for variant in self.variants)
        if has_bf16 and not all(variant.soc.bf16 for variant in self.variants):
            waste = math.inf  # a condition on the dtypes could not name bf16 for a SoC that has no such type
        reserved = [*self.results, *self.own_buffers, *(f"{tensor.name}Sum" for tensor in self.sums)]
        return plan_scratch(self.variants, lambda column, used: waste * (used + self.queue_bytes(column)), reserved)

    @property
    def step(self) -> int:
        """Cores and tiles start on multiples of this. One-byte elements need twice as many for 512 bytes."""
        bytes_too = any(DTYPES[v.column.dtypes[tensor.name]].size == 1 for v in self.variants for tensor in self.tiled)
        widest = max(self.element_bytes(variant.column) for variant in self.variants)
        return 2 * TILE_STEP if bytes_too and widest <= _MAX_BYTES_FOR_LONG_STEP else TILE_STEP

    @property
    def start_cost(self) -> int:
        """The elements that take a core as long as it takes to start one more. A power of two."""

        def elements(variant: Variant) -> float:
            chip = variant.soc.chip()
            timing, moved = timing_of(chip), max(self.queue_bytes(variant.column) / self.spec.tiling.buffers, 1)
            return timing.block_us * chip.mhz / (variant.cycles / 64 + moved / timing.core.copy_rate)

        return 1 << max(round(math.log2(min(map(elements, self.variants)))), 0)

    def queue_bytes(self, column: Column) -> int:
        """For each element of a tile, with the running sums."""
        sums = sum(8 if column.dtypes[tensor.name] in ("uint32", "int64", "uint64") else 4 for tensor in self.sums)
        return self.spec.tiling.buffers * bytes_of(self.tiled, column) + sums

    def element_bytes(self, column: Column) -> int:
        return self.queue_bytes(column) + self.scratch.bytes(column)

    def row_align(self, column: Column) -> int:
        return 32 // min((DTYPES[column.dtypes[tensor.name]].size for tensor in self.tiled), default=1)

    def layout_fields(self, tensors: int) -> list[TilingField]:
        """For a strided plan."""
        return [
            TilingField("rowAlign", "uint32_t", "rowAlign", _("a row of a tile starts on a multiple of this")),
            TilingField("rank", "uint32_t", "layout.rank", _("dimensions left after merging")),
            TilingField("dims", "uint64_t", "layout.dims", _("their sizes, innermost first"), MAX_RANK),
            TilingField(
                "strides",
                "uint64_t",
                "layout.strides",
                _("8 for each input; 0 where it is broadcast"),
                MAX_RANK * tensors,
            ),
        ]

    def check_room(self) -> None:
        for variant in self.variants:
            room = int((variant.soc.ub_reported - 2 * BANK_GAP - self.reserved_bytes) // TILE_STEP * self.tile_share)
            if (needed := self.element_bytes(variant.column)) > room:
                raise InputError.at(
                    "formula",
                    _(
                        "it keeps {0} bytes an element alive at once, and the UB of {1} has room for {2}. "
                        "Split it into two operators.",
                        needed,
                        variant.soc.name,
                        room,
                    ),
                )


def bytes_of(tensors: tuple[Input | Output, ...], column: Column) -> int:
    return sum(DTYPES[column.dtypes[tensor.name]].size for tensor in tensors)


def terms_for(spec: Spec, fields: str) -> HostTerms:
    """`fields` names those that the pattern may use. Attributes and the user's fields keep clear of them."""
    own = {own.name for own in spec.tiling.fields}
    if clash := sorted(own & set(fields.split())):
        raise InputError.at(
            "tiling.fields", _("opgen's own tiling has a field '{0}'. Give yours another name.", clash[0])
        )
    return HostTerms(own | set(fields.split()), frozenset(t.name for t in spec.inputs if t.kind == "dynamic"))
