"""What the kernel templates lay out: streams, queues, and each stage's variants."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from opgen.cxx.naming import camel_case
from opgen.formula.graph import node
from opgen.formula.promotion import make
from opgen.lowering import tensor_names
from opgen.lowering.bodies import Variant
from opgen.lowering.expand import Function
from opgen.lowering.program import Count, Program, Tensor
from opgen.patterns.plan import KernelPlan
from opgen.render.views.code import BARRIER, Printer
from opgen.render.views.infer import InferView
from opgen.render.views.memory import Memory
from opgen.render.views.streams import Queue, Stream, queues_for
from opgen.render.views.types import Types, any_of
from opgen.spec.model import Input, Output
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

Body = TypeVar("Body")

# Names that Init and the entry use themselves. A tensor called so gets a suffix there.
_OWN_NAMES = """op pipe steps tilingData T T2 T3 S Run Stored Least SHARED ALIGN BANK_GAP BUFFER_NUM
    schMode device l2Mode cube"""


@dataclass(frozen=True)
class Branch(Generic[Body]):
    condition: str  # empty for the only branch, and for the last
    label: str
    body: Body


def _branches(cases: Iterable[tuple[str, str, Body]]) -> tuple[Branch[Body], ...]:
    """Cases with equal bodies share a branch."""
    groups: dict[Body, tuple[dict[str, None], dict[str, None]]] = {}
    for condition, label, body in cases:
        conditions, labels = groups.setdefault(body, ({}, {}))
        conditions[condition] = labels[label] = None
    return tuple(
        Branch(any_of(list(conditions)) if i < len(groups) - 1 else "", ", ".join(labels), body)
        for i, (body, (conditions, labels)) in enumerate(groups.items())
    )


class KernelView:
    infer_view: Callable[[Any], InferView] = InferView

    def __init__(self, plan: KernelPlan, direct: bool = False, lang: str = "en") -> None:
        """`direct` is for a launch with <<<...>>>, where the host knows the dtypes as template parameters too."""
        self.spec, self.plan, self.direct = plan.spec, plan, direct
        self.socs = [entry.soc for entry in self.spec.socs]
        self.class_name = f"Kernel{self.spec.op.removesuffix('Custom')}"
        self.types = Types(self.spec, [t.name for t in (*plan.tiled, *plan.singles)], direct)
        signature = Signature(self.spec)
        self.addresses = [self._address(port) for port in signature.ports]
        self.loads = self._streams(signature.inputs, plan.loads)
        self.singles = self._streams(signature.inputs, plan.singles)
        self.sums = self._streams(signature.inputs, plan.sums)
        self.stores = self._streams(signature.outputs, plan.stores)
        self.tiled = [*self.loads, *self.sums, *self.stores]
        self.streams = [*self.tiled, *self.singles]
        used = [stream.address for stream in self.streams]
        self.used_addresses = [address for address in self.addresses if address in used]
        self.unused_addresses = [address for address in self.addresses if address not in used]
        room = min(soc.queue_buffers for soc in self.socs) // self.spec.tiling.buffers
        self.in_queues = queues_for(self.loads, "VECIN", room - len(self.sums))
        self.steady = plan.steady if len(self.in_queues) > 1 else ()  # where they have queues of their own
        self.sum_queues = queues_for(self.sums, "VECIN", room)
        self.out_queues = queues_for(self.stores, "VECOUT", room)
        self.queues = [] if plan.in_stages else [*self.in_queues, *self.sum_queues, *self.out_queues]
        self.memory = Memory(plan, self.queues, self.sums, self.types)
        self.programs = [p for v in plan.variants for p in (*v.stages.values(), *v.functions.values())]
        self.functions = list(dict.fromkeys(function for variant in plan.variants for function in variant.functions))
        kinds = {call.kind for program in self.programs for call in program.calls if call.kind}
        self._lines = cache(Printer(plan.scratch, plan.results, self._generic_tiles(), kinds, lang).lines)

    def _generic_tiles(self) -> list[str]:
        return [s.local for s in self.tiled if s.is_generic] + [f"{s.name}Sum" for s in self.sums]

    @staticmethod
    def _address(port: Port) -> str:
        return f"{port.slot}Addr" if port.slot in _OWN_NAMES.split() or port.slot.endswith("_") else port.slot

    def _streams(self, ports: list[Port], tensors: Sequence[Input | Output]) -> list[Stream]:
        streams = []
        for port in (port for port in ports if port.tensor in tensors):
            there = make("not", [node("absent", (), "bool", port.name)], "bool")
            present = self.plan.terms.field_for(there, "uint32_t") if port.tensor.kind == "optional" else ""
            streams.append(
                Stream(port.tensor, camel_case(port.slot), self._address(port), self.types.element(port.name), present)
            )
        return streams

    def queues_of(self, names: Container[str]) -> list[Queue]:
        """Those of these outputs."""
        return [queue for queue in self.out_queues if queue.streams[0].tensor.name in names]

    def by_soc(self, body: Callable[[Soc], Body]) -> tuple[Branch[Body], ...]:
        return _branches((_is_soc(soc), soc.name, body(soc)) for soc in self.socs)

    def stage(self, name: str) -> tuple[Branch[tuple[Branch[tuple[str, ...]], ...]], ...]:
        """The lines of a stage, by SoC and then by dtype column."""

        def by_column(soc: Soc) -> tuple[Branch[tuple[str, ...]], ...]:
            return _branches((self.types.kernel_test(v.column), "", self._lines(v.stages[name])) for v in self._on(soc))

        return self.by_soc(by_column)

    def function(self, function: Function) -> tuple[Branch[tuple[str, ...]], ...]:
        def lines(soc: Soc) -> tuple[str, ...]:
            found = next((v.functions[function] for v in self._on(soc) if function in v.functions), Program())
            return self._lines(found)

        return self.by_soc(lines)

    @staticmethod
    def parameters(function: Function) -> list[str]:
        return ["result", *(tensor_names.of_value(parameter.value) for parameter in function.parameters)]

    def _on(self, soc: Soc) -> list[Variant]:
        """910b and 910_93 are one architecture to the compiler, so each gets the columns of both."""
        return [variant for variant in self.plan.variants if variant.soc.npu_arch == soc.npu_arch]

    @cached_property
    def copies(self) -> tuple[Branch[str], ...]:
        """By SoC, how a copy ends off a block boundary: `padded`, or by scalar stores, `flushed` or `unflushed`."""

        def kind(soc: Soc) -> str:
            dtypes = {DTYPES[v.column.dtypes[t.name]].held.name for v in self._on(soc) for t in self.plan.tiled}
            if self.plan.always_pads or all(soc.has("DataCopyPad.ub_to_gm", d) for d in dtypes | {"uint8"}):
                return "padded"
            return "flushed" if soc.has("DataCacheCleanAndInvalid") else "unflushed"

        return self.by_soc(kind)

    @property
    def always_pads(self) -> bool:
        return all(branch.body == "padded" for branch in self.copies)

    @property
    def copies_in_place(self) -> bool:
        """Whether one DataCopyPad, with one length, serves each tensor. Otherwise there are Load and Store."""
        return self.always_pads and len({stream.type for stream in self.tiled}) == 1 and not self.sums

    def having(self, api: str, dtype: str) -> tuple[Branch[bool], ...]:
        return self.by_soc(lambda soc: soc.has(api, dtype))

    @property
    def sharing_guard(self) -> str:
        """The #if for code that needs SyncAll, if some SoC lacks it."""
        able = [soc for soc in self.socs if soc.has("SyncAll.hard")]
        return " || ".join(dict.fromkeys(map(_is_soc, able))) if len(able) < len(self.socs) else ""

    def stage_uses(self, name: str, word: str) -> bool:
        """Whether a stage has this count."""
        operands = (o for variant in self.plan.variants for o in variant.stages[name].operands)
        return any(isinstance(o, Count) and o.of == word for o in operands)

    def calls(self, name: str) -> bool:
        return any(call.name == name for program in self.programs for call in program.calls)

    @property
    def reads_bits(self) -> bool:
        return any(isinstance(o, Tensor) and o.dtype == "uint16" for program in self.programs for o in program.operands)

    @property
    def has_stand_ins(self) -> bool:
        return any(slot.stands_for for program in self.programs for slot in program.slots)

    @property
    def has_bf16(self) -> bool:
        return any("bfloat16" in column.dtypes.values() for column in self.types.columns)

    @property
    def takes_workspace(self) -> bool:
        return self.plan.shares

    @property
    def tiles_by_column(self) -> bool:
        """Whether tiling needs the dtypes for more than the plan's numbers."""
        return False

    @property
    def keeps_tiling(self) -> bool:
        """Whether the kernel reads tiling fields after Init."""
        return bool(self.plan.terms.fields or self.sums or self.plan.todo) or self.plan.by_item or self.plan.strided

    def finished(self, text: str) -> str:
        """Without barriers where vector calls keep their order by themselves."""
        in_order = all(soc.vector_in_order for soc in self.socs)
        return "\n".join(line for line in text.split("\n") if not (in_order and line.strip() == BARRIER))


def _is_soc(soc: Soc) -> str:
    """CANN 8 defines only __CCE_AICORE__, and CANN 9 prefers __NPU_ARCH__."""
    return f"__NPU_ARCH__ == {soc.npu_arch} || __CCE_AICORE__ == {soc.cce_aicore}"
