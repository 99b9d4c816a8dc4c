"""Each output element follows from the input elements at its place: over equal shapes, lists, or with broadcasting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from opgen.base.errors import InputError
from opgen.cxx.naming import camel_case
from opgen.i18n import _
from opgen.lowering.host import HostTerms
from opgen.patterns import blank
from opgen.patterns.formula import lower
from opgen.patterns.map.stages import stages
from opgen.patterns.plan import KernelPlan, TilingField, bytes_of, terms_for
from opgen.spec.binding import broadcasts
from opgen.spec.model import Column, Input, Output, Spec
from opgen.targets.dtypes import DTYPES

MAX_ITEMS = 128  # their lengths take 1 KiB of the 2 KiB that tiling data may have
_FIELDS = "totalLength blockLength tileLength itemCount itemLength rank dims strides rowAlign bypassesL2"


@dataclass(frozen=True, kw_only=True)
class MapPlan(KernelPlan):
    folder = "map"
    max_items = MAX_ITEMS
    own_buffers = ("column",)

    @staticmethod
    def accepts(spec: Spec) -> bool:
        return True

    @classmethod
    def of(cls, spec: Spec, direct: bool) -> MapPlan:
        terms = terms_for(spec, _FIELDS)
        if spec.formula is None:
            return cls._without_formula(spec, terms)
        lowered = lower(spec, terms, stages, keep_constants=True)
        queues = len(lowered.sums) + bool(lowered.loads)
        if queues * spec.tiling.buffers > min(entry.soc.queue_buffers for entry in spec.socs):
            raise InputError.at(
                "formula", _("each list in add_n takes a queue, and there are too few. Use at most three.")
            )
        by_item = spec.outputs[0].kind == "dynamic"
        return cls(
            spec=spec, terms=terms, stores=spec.outputs, by_item=by_item, strided=broadcasts(spec), **vars(lowered)
        )

    @classmethod
    def _without_formula(cls, spec: Spec, terms: HostTerms) -> MapPlan:
        """Queues and copies for the tensors that can have them. The kernel names the others in a comment."""
        lists = all(entry.soc.has("ListTensorDesc") for entry in spec.socs)
        shaped = [tensor for tensor in spec.inputs if not (tensor.single or tensor.value_depend)]
        by_item = lists and bool(shaped and spec.outputs) and all(t.kind == "dynamic" for t in (*shaped, *spec.outputs))
        broadcast = broadcasts(spec) and all(tensor.kind != "dynamic" for tensor in spec.tensors)

        def usable(tensor: Input | Output) -> bool:
            wide = any(DTYPES[column.dtypes[tensor.name]].size > 4 for column in spec.all_columns())
            return blank.is_plain(spec, tensor) and not (broadcast and wide) and (by_item or tensor.kind != "dynamic")

        loads = [tensor for tensor in shaped if usable(tensor) and (broadcast or tensor.shape is None)]
        all_there = by_item or all(tensor.kind == "required" for tensor in spec.outputs)
        return cls(
            spec=spec,
            variants=blank.variants(spec),
            terms=blank.with_attributes(spec, terms),
            loads=tuple(loads[: blank.MAX_STREAMS]),
            singles=tuple(tensor for tensor in spec.inputs if tensor.single and usable(tensor)),
            stores=tuple([tensor for tensor in spec.outputs if usable(tensor) and all_there][: blank.MAX_STREAMS]),
            by_item=by_item,
            strided=broadcast and bool(loads),
        )

    @property
    def walk(self) -> str:
        """The template that says how a core goes from tile to tile."""
        return "broadcast" if self.strided else "items" if self.by_item else "flat"

    @property
    def numbers(self) -> dict[str, Callable[[Column], int]]:
        numbers = super().numbers | ({"rowAlign": self.row_align} if self.strided else {})
        return numbers | ({"movedBytes": partial(bytes_of, self.tiled)} if self.l2_mib else {})

    @property
    def fixed_bytes(self) -> int:
        return self.columns.bytes

    @property
    def l2_mib(self) -> int:
        """The size past which inputs bypass L2, or 0 if they never do."""
        socs, names = [entry.soc for entry in self.spec.socs], [tensor.name for tensor in self.spec.tensors]
        reads_once = self.walk == "flat" and self.spec.formula and self.loads and len(set(names)) == len(names)
        can = reads_once and all(soc.has("SetL2CacheHint") for soc in socs)
        return min(soc.chip().l2_mib for soc in socs) if can else 0

    @property
    def todo(self) -> list[tuple[str, str, str]]:
        return [] if self.spec.formula else [blank.COMPUTE]

    @property
    def fields(self) -> list[TilingField]:
        fields = [
            TilingField("totalLength", "uint64_t", "total", _("elements in all")),
            TilingField(
                "tileLength", "uint32_t", "static_cast<uint32_t>(tileLength)", _("elements in the UB at a time")
            ),
        ]
        if self.l2_mib:
            fields.append(TilingField("bypassesL2", "uint32_t", "bypassesL2", _("whether the inputs are read past L2")))
        if self.by_item:
            fields[0] = TilingField(
                "itemLength", "uint64_t", "itemLength", _("elements in each tensor of a list"), MAX_ITEMS
            )
            fields.append(
                TilingField(
                    "blockLength", "uint64_t", "blockLength", _("elements for each core; the last may get fewer")
                )
            )
            fields.append(
                TilingField("itemCount", "uint32_t", "static_cast<uint32_t>(itemCount)", _("tensors in each list"))
            )
        for name in (camel_case(tensor.name) for tensor in self.sums):
            count = f"static_cast<uint32_t>(call.{name}Shapes.size())"
            fields.append(TilingField(f"{name}ListSize", "uint32_t", count, _("tensors to add")))
        return fields + (self.layout_fields(max(len(self.loads), 1)) if self.strided else [])
