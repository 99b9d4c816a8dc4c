"""What the kernel templates lay out: streams, queues, and each stage's variants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.graph import node
from opgen.formula.typed import make
from opgen.lowering.banks import BANK_GAP, side_of_input
from opgen.lowering.plan import Plan
from opgen.lowering.program import Program
from opgen.render.views.types import Types, any_of
from opgen.spec.model import Input, Output, Spec
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

Body = TypeVar("Body")

# Names that Init and the entry use themselves. A tensor called so gets a suffix there.
_OWN_NAMES = """op pipe start steps tilingData T T2 T3 S Run Stored Least SHARED ALIGN BANK_GAP BUFFER_NUM SCRATCH_BYTES
    schMode device resultLength partialsLength floats memory"""


@dataclass(frozen=True)
class Stream:
    """A tensor as the kernel sees it."""

    tensor: Input | Output
    name: str  # the stem of its C++ names
    address: str  # the GM_ADDR parameter
    type: str
    present: str  # the tiling field that says whether an optional input is there

    @property
    def is_list(self) -> bool:
        return self.tensor.kind == "dynamic"

    @property
    def sum_type(self) -> str:
        """What add_n adds up in."""
        return "float" if all(DTYPES[name].is_float for name in self.tensor.dtypes) else f"Wide<{self.type}>"

    @property
    def local(self) -> str:
        return f"{self.name}Local" if isinstance(self.tensor, Input) else f"{camel_case(self.tensor.name)}Result"


@dataclass(frozen=True)
class Queue:
    name: str
    position: str
    streams: tuple[Stream, ...]

    @property
    def packed(self) -> bool:
        return len(self.streams) > 1

    @property
    def local(self) -> str:
        return f"{self.name}Packed" if self.packed else self.streams[0].local

    @property
    def type(self) -> str:
        return "uint8_t" if self.packed else self.streams[0].type

    def bytes_before(self, index: int | None = None) -> str:
        """For each element of a tile, the bytes of the streams before this one, or of all."""
        counts = Counter(stream.type for stream in self.streams[:index])
        terms = [f"{f'{count} * ' if count > 1 else ''}sizeof({cpp})" for cpp, count in counts.items()]
        return f"({' + '.join(terms)})" if len(terms) > 1 else "".join(terms)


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
    bank_gap = BANK_GAP

    def __init__(self, spec: Spec, plan: Plan, direct: bool = False) -> None:
        """`direct` is for a launch with <<<...>>>, where the host knows the dtypes as template parameters too."""
        self.spec, self.plan, self.direct = spec, plan, direct
        self.socs = [entry.soc for entry in spec.socs]
        self.class_name = f"Kernel{spec.op.removesuffix('Custom')}"
        self.types = Types(spec, [t.name for t in (*plan.loads, *plan.singles, *plan.sums, *plan.stores)], direct)
        signature = Signature(spec)
        self.addresses = [self._address(port) for port in signature.ports]
        self.loads = self._streams(signature.inputs, plan.loads)
        self.singles = self._streams(signature.inputs, plan.singles)
        self.sums = self._streams(signature.inputs, plan.sums)
        self.stores = self._streams(signature.outputs, plan.stores)
        self.streams = [*self.loads, *self.singles, *self.sums, *self.stores]
        used = [stream.address for stream in self.streams]
        self.used_addresses = [address for address in self.addresses if address in used]
        self.unused_addresses = [address for address in self.addresses if address not in used]
        room = min(soc.queue_buffers for soc in self.socs) // spec.tiling.buffers
        self.in_queues = self._queues(self.loads, "VECIN", room - len(self.sums))
        self.sum_queues = self._queues(self.sums, "VECIN", room)
        self.out_queues = self._queues(self.stores, "VECOUT", room)
        self.queues = [*self.in_queues, *self.sum_queues, *self.out_queues]
        self.far_queues = [queue for queue in self.queues if self.is_far(queue.streams[0]) and not queue.packed]
        self.programs = [program for variant in plan.variants for program in variant.stages.values()]
        self.scratch_bytes = self.types.on_host(lambda c: max(v.scratch_bytes for v in plan.variants if v.column == c))

    @staticmethod
    def _address(port: Port) -> str:
        return f"{port.slot}Addr" if port.slot in _OWN_NAMES.split() or port.slot.endswith("_") else port.slot

    def _streams(self, ports: list[Port], tensors: Sequence[Input | Output]) -> list[Stream]:
        streams = []
        for port in ports:
            if port.tensor in tensors:
                there = make("not", [node("absent", (), "bool", port.name)], "bool")
                present = self.plan.terms.field_for(there, "uint32_t") if port.tensor.kind == "optional" else ""
                streams.append(
                    Stream(
                        port.tensor, camel_case(port.slot), self._address(port), self.types.element(port.name), present
                    )
                )
        return streams

    @staticmethod
    def _queues(streams: list[Stream], position: str, room: int) -> list[Queue]:
        if len(streams) > room:
            return [Queue("allInputs" if position == "VECIN" else "allOutputs", position, tuple(streams))]
        return [Queue(stream.name, position, (stream,)) for stream in streams]

    def is_far(self, stream: Stream) -> bool:
        """Whether its queue lies on the other side of the banks from the rest."""
        names = [tensor.name for tensor in self.spec.inputs]
        return (
            isinstance(stream.tensor, Input)
            and bool(self.spec.formula)
            and side_of_input(stream.tensor.name, names) == 1
        )

    @property
    def gap_between_queues(self) -> bool:
        return bool(self.far_queues or self.sums)

    @property
    def gap_in_scratch(self) -> bool:
        return any(view.past_gap for program in self.programs for view in program.views)

    @property
    def scratch_may_be_empty(self) -> bool:
        """Whether only some dtypes need scratch. InitBuffer takes no length of 0."""
        lacking = not all(variant.scratch_bytes for variant in self.plan.variants)
        return lacking and not self.scratch_bytes.isdigit() and not self.gap_in_scratch

    @property
    def gap_bytes(self) -> int:
        return BANK_GAP * (self.gap_between_queues + self.gap_in_scratch)

    def by_soc(self, body: Callable[[Soc], Body]) -> tuple[Branch[Body], ...]:
        # CANN 8 defines only __CCE_AICORE__, and CANN 9 prefers __NPU_ARCH__.
        return _branches(
            (f"__NPU_ARCH__ == {s.npu_arch} || __CCE_AICORE__ == {s.cce_aicore}", s.name, body(s)) for s in self.socs
        )

    def stage(self, name: str) -> tuple[Branch[tuple[Branch[Program], ...]], ...]:
        """A stage's programs, by SoC and then by dtype column."""

        def by_column(soc: Soc) -> tuple[Branch[Program], ...]:
            # 910b and 910_93 are one architecture to the compiler, so each gets the columns of both.
            variants = (variant for variant in self.plan.variants if variant.soc.npu_arch == soc.npu_arch)
            return _branches((self.types.kernel_test(v.column), "", v.stages[name]) for v in variants)

        return self.by_soc(by_column)

    @property
    def copies(self) -> tuple[Branch[str], ...]:
        """By SoC, how a copy ends off a block boundary: `padded`, or by scalar stores, `flushed` or `unflushed`."""

        def kind(soc: Soc) -> str:
            if self.plan.courses:  # lowering has refused the others
                return "padded"
            tensors = [stream.tensor.name for stream in (*self.loads, *self.sums, *self.stores)]
            dtypes = {
                v.column.dtypes[name] for v in self.plan.variants if v.soc.npu_arch == soc.npu_arch for name in tensors
            }
            if all(soc.has("DataCopyPad.ub_to_gm", dtype) for dtype in dtypes - {"bool"} | {"uint8"}):
                return "padded"
            return "flushed" if soc.has("DataCacheCleanAndInvalid") else "unflushed"

        return self.by_soc(kind)

    def having(self, api: str, dtype: str) -> tuple[Branch[bool], ...]:
        return self.by_soc(lambda soc: soc.has(api, dtype))

    def stage_counts(self, name: str, what: str) -> bool:
        return any(variant.stages[name].mentions(what) for variant in self.plan.variants)

    def calls(self, name: str) -> bool:
        return any(program.calls(name) for program in self.programs)

    def mentions(self, word: str) -> bool:
        return any(program.mentions(word) for program in self.programs)

    @property
    def keeps_constants(self) -> bool:
        return any(step.kind == "once" for program in self.programs for step in program.steps)

    @property
    def keeps_tiling(self) -> bool:
        """Whether the kernel reads tiling fields after Init."""
        return (
            bool(self.plan.terms.fields) or self.plan.by_item or bool(self.sums) or self.plan.pattern != "elementwise"
        )

    @property
    def loads_bytes(self) -> bool:
        return any(DTYPES[c.dtypes[stream.tensor.name]].size == 1 for c in self.types.columns for stream in self.loads)

    @staticmethod
    def stage_suffix(stream: Stream) -> str:
        return pascal_case(stream.tensor.name)
