"""Everything that lowering decides for an operator: its stages by SoC and column, its host terms and its scratch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from opgen.base.errors import InputError, Problem
from opgen.formula.graph import leaves, node
from opgen.formula.typed import const, is_const, needs, specialise
from opgen.lowering.banks import BANK_GAP
from opgen.lowering.elementwise import lower_elementwise
from opgen.lowering.host import HostTerms
from opgen.lowering.program import Program, Unsupported
from opgen.lowering.reduction import Course, lower_reduction
from opgen.spec.binding import bind, broadcasts, nodes_of
from opgen.spec.model import Column, Input, Output, Spec
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import SOCS, Soc

TILE_STEP = 256  # elements: whole Compare repeats in any dtype, and fp16 copies on 512-byte offsets
_MAX_SKELETON_STREAMS = 12
_MAX_RESULTS = 8
_MAX_BYTES_FOR_LONG_STEP = 128
# The tiling fields of every pattern. Attributes and the user's fields keep clear of them.
_FIELDS = """totalLength blockLength tileLength scratchBytes itemCount itemLength rank dims strides rowAlign reducedDims
    rowAxis keptWidth reducedWidth groupLength pieceLength groups pieces inLength inBuffers levels shapeMode"""
PATTERN_FIELDS = frozenset(_FIELDS.split())


@dataclass(frozen=True)
class Variant:
    soc: Soc
    column: Column
    stages: Mapping[str, Program]
    courses: tuple[Course, ...] = ()

    @property
    def scratch_bytes(self) -> int:
        return max((program.scratch_bytes for program in self.stages.values()), default=0)


@dataclass(frozen=True)
class Plan:
    pattern: str  # elementwise, broadcast or reduction
    variants: tuple[Variant, ...]
    terms: HostTerms
    loads: tuple[Input, ...]  # copied in, a tile at a time
    singles: tuple[Input, ...]  # read once, as scalars
    sums: tuple[Input, ...]  # lists that add_n adds up
    stores: tuple[Output, ...]
    by_item: bool  # dynamic tensors are mapped item by item
    needed: Mapping[str, str]  # optional inputs that some attribute values require, with that condition

    @property
    def courses(self) -> tuple[Course, ...]:
        return self.variants[0].courses

    def step(self, buffers: int) -> int:
        """Cores and tiles start on multiples of this. One-byte elements need twice as many for 512 bytes."""
        tiled = (*self.loads, *self.sums, *self.stores)
        bytes_too = any(DTYPES[v.column.dtypes[tensor.name]].size == 1 for v in self.variants for tensor in tiled)
        widest = max(self.tile_bytes(v.column, buffers) + v.scratch_bytes for v in self.variants)
        return 2 * TILE_STEP if bytes_too and widest <= _MAX_BYTES_FOR_LONG_STEP else TILE_STEP

    def sum_bytes(self, column: Column) -> int:
        return sum(8 if column.dtypes[tensor.name] == "int64" else 4 for tensor in self.sums)

    def tile_bytes(self, column: Column, buffers: int) -> int:
        """UB bytes for each element of a tile, apart from scratch."""
        queued = (*self.loads, *self.sums, *self.stores)
        return buffers * sum(DTYPES[column.dtypes[tensor.name]].size for tensor in queued) + self.sum_bytes(column)


def make_plan(spec: Spec) -> Plan:
    own = {field.name for field in spec.tiling.fields}
    if clash := sorted(own & PATTERN_FIELDS):
        raise InputError.at("tiling.fields", f"opgen's own tiling has a field '{clash[0]}'. Give yours another name.")
    terms = HostTerms(own | PATTERN_FIELDS)
    plan = _skeleton(spec, terms) if spec.formula is None else _from_formula(spec, terms)
    for variant in plan.variants:
        per_element = plan.tile_bytes(variant.column, spec.tiling.buffers) + variant.scratch_bytes
        room = (
            (variant.soc.ub_safe - 2 * BANK_GAP) // TILE_STEP // (2 if plan.courses else 1)
        )  # results take up to half
        if per_element > room:
            raise InputError.at(
                "formula",
                f"it keeps {per_element} bytes an element alive at once, and the UB of {variant.soc.name} has room "
                f"for {room}. Split it into two operators.",
            )
    return plan


def _lower(spec: Spec, column: Column, soc: Soc, terms: HostTerms) -> Variant:
    if any(tensor.kind == "dynamic" for tensor in spec.tensors) and not soc.has("ListTensorDesc"):
        raise Unsupported("documented way to read a dynamic input (ListTensorDesc)")
    if not all(map(soc.stores, column.dtypes.values())):
        raise Unsupported("bf16")
    if (
        broadcasts(spec)
        and "int64" in [column.dtypes[t.name] for t in spec.inputs if not t.value_depend]
        and not soc.has("Duplicate", "int64")
    ):
        raise Unsupported("Duplicate for int64")
    if nodes_of(spec, "reduce"):
        return Variant(soc, column, *lower_reduction(bind(spec, column), column, soc, terms))
    return Variant(soc, column, lower_elementwise(bind(spec, column), column, soc, terms))


def can_lower(spec: Spec, column: Column, soc: Soc) -> bool:
    try:
        _lower(spec, column, soc, HostTerms(set()))
    except Unsupported:
        return False
    return True


def _from_formula(spec: Spec, terms: HostTerms) -> Plan:
    variants, problems = [], []
    for entry in spec.socs:
        for column in spec.columns(entry):
            try:
                variants.append(_lower(spec, column, entry.soc, terms))
            except Unsupported as lack:
                dtypes = "/".join(dict.fromkeys(DTYPES[name].short for name in column.dtypes.values()))
                able = ", ".join(name for name, soc in SOCS.items() if can_lower(spec, column, soc))
                fix = f"SoCs that can: {able}." if able else "No SoC can; use another dtype."
                problems.append(Problem(entry.name, f"cannot compute this in {dtypes}: it has no {lack}. {fix}"))
    if problems:
        raise InputError(*problems)
    graphs = [list(bind(spec, column).outputs.values()) for column in spec.all_columns()]
    roots = [root for graph in graphs for root in graph]

    def read(op: str) -> tuple[Input, ...]:
        names = leaves(roots, op)
        return tuple(tensor for tensor in spec.inputs if tensor.name in names)

    needed = {}
    for tensor in spec.inputs:
        if tensor.kind == "optional":
            (condition,) = specialise(
                [needs(graphs[0], tensor.name)], {node("absent", (), "bool", tensor.name): const(True)}
            )
            if not is_const(condition, False):
                needed[tensor.name] = terms.expression(condition)
    if (len(read("add_n")) + bool(read("input"))) * spec.tiling.buffers > min(
        entry.soc.queue_buffers for entry in spec.socs
    ):
        raise InputError.at("formula", "each list in add_n takes a queue, and there are too few. Use at most three.")
    if any(variant.courses != variants[0].courses for variant in variants):
        raise InputError.at("formula", "its reductions differ between the dtype columns. Make an operator of each.")
    if variants[0].courses and len(spec.outputs) * spec.tiling.buffers > min(e.soc.queue_buffers for e in spec.socs):
        raise InputError.at(
            "formula", "with a reduction, each output takes a queue. Use four, or `tiling: {buffers: 1}`."
        )
    if any(course.results > _MAX_RESULTS for course in variants[0].courses):
        raise InputError.at("formula", f"the limit is {_MAX_RESULTS} reductions; argmax and log(sum(exp())) count two.")
    pattern = "reduction" if variants[0].courses else "broadcast" if broadcasts(spec) else "elementwise"
    by_item = spec.outputs[0].kind == "dynamic"
    return Plan(
        pattern, tuple(variants), terms, read("input"), read("single"), read("add_n"), spec.outputs, by_item, needed
    )


def _skeleton(spec: Spec, terms: HostTerms) -> Plan:
    """Queues and copies for the tensors that can have them. The kernel names the others in a comment."""
    socs = [entry.soc for entry in spec.socs]
    lists = all(soc.has("ListTensorDesc") for soc in socs)
    shaped = [tensor for tensor in spec.inputs if not (tensor.single or tensor.value_depend)]
    by_item = lists and bool(shaped and spec.outputs) and all(t.kind == "dynamic" for t in (*shaped, *spec.outputs))
    broadcast = broadcasts(spec) and all(tensor.kind != "dynamic" for tensor in spec.tensors)
    columns = spec.all_columns()

    def usable(tensor: Input | Output) -> bool:
        dtypes = [DTYPES[column.dtypes[tensor.name]] for column in columns]
        if any(dtype.opaque or (broadcast and dtype.size > 4) for dtype in dtypes):
            return False
        return by_item or tensor.kind != "dynamic"

    for attr in spec.attrs:
        if attr.type in ("int", "float", "bool"):
            terms.field_for(
                node("attr", (), attr.type, attr.name), {"int": "int64_t", "float": "float"}.get(attr.type, "uint32_t")
            )
    loads = [tensor for tensor in shaped if usable(tensor) and (broadcast or tensor.shape is None)]
    stores = [
        t
        for t in spec.outputs
        if usable(t) and t.kind != "optional" and (by_item or all(o.kind == "required" for o in spec.outputs))
    ]
    return Plan(
        "broadcast" if broadcast and loads else "elementwise",
        tuple(Variant(entry.soc, column, {}) for entry in spec.socs for column in spec.columns(entry)),
        terms,
        tuple(loads[:_MAX_SKELETON_STREAMS]),
        tuple(tensor for tensor in spec.inputs if tensor.single and usable(tensor)),
        (),
        tuple(stores[:_MAX_SKELETON_STREAMS]),
        by_item,
        {},
    )
