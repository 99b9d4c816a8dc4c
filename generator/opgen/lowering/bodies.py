"""Chooses how each dtype column is computed. The plainest way wins, unless another is clearly faster.

Plainest is one fp32 body for all the float dtypes, which calls the library's functions. A body for one dtype, or one
with the functions written out in it, can keep steps in fp16 and share them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from opgen.cxx.naming import camel_case
from opgen.formula.graph import Node, Notes, leaves, walk
from opgen.formula.typed import Typed
from opgen.i18n import _
from opgen.lowering import tensor_names
from opgen.lowering.expand import Function, Functions, expand
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine, unrounded
from opgen.lowering.program import ANY_FLOAT, Barrier, Named, Program, Unsupported, width_of
from opgen.lowering.schedule import Stage, schedule
from opgen.spec.binding import bind
from opgen.spec.model import Column, Spec
from opgen.targets.socs import Soc

_CLEARLY = 1.03
_PRECISIONS = ("float16", "bfloat16", "float32")  # in the order of what they demand of a library function
# The casts of the kernel's Convert.
_CASTS = {"float16": ("CAST_NONE", "CAST_NONE"), "bfloat16": ("CAST_NONE", "CAST_RINT")}
_MAX_SHARED_TENSORS = 8
_MAX_NODES = 400  # a longer formula is lowered only once
_LEAST_SHARED_CALLS = 4  # fewer are no shorter for being shared

Stages = Mapping[str, Program]


@dataclass
class Context:
    """One attempt to lower a formula for a SoC."""

    soc: Soc
    typed: Typed
    dtypes: Mapping[str, str]
    terms: HostTerms
    functions: Functions | None
    maybe_fp32: frozenset[str] = frozenset()
    notes: Notes = field(init=False)

    def __post_init__(self) -> None:
        self.notes = dict(self.typed.notes)

    def expand(self, roots: list[Node], dtypes: Mapping[str, str] | None = None) -> list[Node]:
        """`dtypes` are those of a stage's own tiles."""
        halves = [name for name, dtype in (dtypes or self.dtypes).items() if dtype == "float16"]
        return expand(roots, self.soc, self.notes, self.functions, halves)

    def machine(self) -> Machine:
        return Machine(self.soc, self.dtypes, self.notes, self.maybe_fp32)

    def require_exact_copies(self, dtypes: Iterable[str]) -> None:
        """A SoC that has DataCopyPad may lack it for 64 bits."""
        is_wide = any(dtype != ANY_FLOAT and width_of(dtype) == 8 for dtype in dtypes)
        if is_wide and not self.soc.has("DataCopyPad.ub_to_gm", "int64"):
            raise Unsupported(_("DataCopyPad for int64"))


@dataclass(frozen=True)
class Variant:
    soc: Soc
    column: Column
    stages: Stages
    functions: Mapping[Function, Program] = field(default_factory=dict)

    @property
    def cycles(self) -> float:
        own = {function.name: program.cycles for function, program in self.functions.items()}
        stages = self.stages.values()
        return sum(stage.cycles + sum(own.get(call.name, 0) for call in stage.calls) for stage in stages)


class Bodies:
    def __init__(self, spec: Spec, terms: HostTerms, lower: Callable[[Context], Stages], keep_constants: bool) -> None:
        self.spec, self.terms, self.lower, self.keep_constants = spec, terms, lower, keep_constants
        self.functions: Functions = {}
        self._programs: dict[tuple[Function, Soc], Program] = {}
        self._bound: dict[tuple[str, ...], Typed] = {}

    def of(self, column: Column, soc: Soc) -> Variant:
        return self._best(Context(soc, self._typed(column), column.dtypes, self.terms, self.functions), column)

    def shared(self, variants: Sequence[Variant]) -> list[Variant]:
        """The same variants, those that can with one body between them."""
        found = list(variants)
        groups: dict[object, list[int]] = {}
        for i, variant in enumerate(variants):
            if (
                sum(len(p.calls) for p in (*variant.stages.values(), *variant.functions.values()))
                >= _LEAST_SHARED_CALLS
            ):
                groups.setdefault(self._alike(variant), []).append(i)
        for group in groups.values():
            while (body := self._common([variants[i] for i in group])) is not None:
                fast = [i for i in group if self._charged(body, variants[i]) <= _CLEARLY * variants[i].cycles]
                if fast == group:
                    for i in group:
                        found[i] = replace(body, column=variants[i].column)
                    break
                # The column that demands the most is what slows the others.
                slowest = max(group, key=lambda i: self._ranks(variants[i].column))
                group = fast if len(fast) > 1 else [i for i in group if i != slowest]
        return found

    def _typed(self, column: Column) -> Typed:
        key = tuple(column.dtypes.values())
        if key not in self._bound:
            self._bound[key] = bind(self.spec, column)
        return self._bound[key]

    def _best(self, context: Context, column: Column) -> Variant:
        called = self._variant(context, column)
        if not called.functions or len(walk(context.typed.outputs.values())) > _MAX_NODES:
            return called
        inline = self._variant(replace(context, functions=None), column)
        return inline if called.cycles > _CLEARLY * inline.cycles else called

    def _variant(self, context: Context, column: Column) -> Variant:
        stages = self.lower(context)
        names = {call.name for program in stages.values() for call in program.calls}
        used = [function for function in self.functions.values() if function.name in names]
        return Variant(context.soc, column, stages, {f: self._function(f, context.soc) for f in used})

    def _function(self, function: Function, soc: Soc) -> Program:
        if (function, soc) not in self._programs:
            machine = Machine(soc, {}, function.notes)
            result = machine.tensor(machine.value(function.body))
            given = {
                machine.value(parameter): Named(tensor_names.of_value(parameter.value), "float32", i % 2)
                for i, parameter in enumerate(function.parameters)
            }
            stage = Stage([("result", result)], (), given, keep_constants=self.keep_constants, side=function.side)
            program = schedule(stage, machine, self.terms)
            # It starts with a barrier, so that its callers need none.
            steps = list(program.instructions)
            first = steps.index(program.calls[0])
            steps = [Barrier(), *(step for step in steps[:first] if step != Barrier()), *steps[first:]]
            self._programs[function, soc] = replace(program, instructions=tuple(steps))
        return self._programs[function, soc]

    def _tiled_floats(self, column: Column) -> list[str]:
        roots = list(self._typed(column).outputs.values())
        names = [*leaves(roots, "input"), *(output.name for output in self.spec.outputs)]
        return [name for name in dict.fromkeys(names) if column.dtypes[name] in _PRECISIONS]

    def _alike(self, variant: Variant) -> object:
        """Equal for the columns that differ only in the float dtypes of their tiles."""
        roots, floats = self._typed(variant.column).outputs.values(), self._tiled_floats(variant.column)
        singles = leaves(roots, "single")
        others = tuple(
            (name, dtype == "bfloat16" if name in singles and dtype in _PRECISIONS else dtype)
            for name, dtype in variant.column.dtypes.items()
            if name not in floats
        )
        return variant.soc, others, tuple(map(unrounded, roots))

    def _ranks(self, column: Column) -> list[int]:
        dtypes = (column.dtypes[output.name] for output in self.spec.outputs)
        return [_PRECISIONS.index(dtype) for dtype in dtypes if dtype in _PRECISIONS]

    def _common(self, group: list[Variant]) -> Variant | None:
        if len(group) < 2:
            return None
        most = max(group, key=lambda variant: self._ranks(variant.column))
        soc, typed = most.soc, self._typed(most.column)
        rows = {name: {v.column.dtypes[name] for v in group} for name in self._tiled_floats(most.column)}
        varying = {name: row for name, row in rows.items() if len(row) > 1}
        covers = all(
            a <= b for v in group for a, b in zip(self._ranks(v.column), self._ranks(most.column), strict=True)
        )
        casts = all(
            soc.has(f"Cast.{dtype}.float32", _CASTS[dtype][0]) and soc.has(f"Cast.float32.{dtype}", _CASTS[dtype][1])
            for row in varying.values()
            for dtype in row - {"float32"}
        )
        simple = len(walk(typed.outputs.values())) <= _MAX_NODES and not leaves(typed.outputs.values(), "add_n")
        if not (0 < len(varying) <= _MAX_SHARED_TENSORS and covers and casts and simple):
            return None
        dtypes = {**most.column.dtypes, **dict.fromkeys(varying, ANY_FLOAT)}
        maybe_fp32 = frozenset(name for name, row in varying.items() if "float32" in row)
        return self._best(Context(soc, typed, dtypes, self.terms, self.functions, maybe_fp32), most.column)

    @staticmethod
    def _charged(body: Variant, own: Variant) -> float:
        """The shared body's cycles in one column, where a Convert costs one unless the tile is fp32."""
        narrow = {camel_case(name) for name, dtype in own.column.dtypes.items() if dtype != "float32"}
        tiles = (tile for stage in body.stages.values() for tile in stage.converted_tiles)
        return body.cycles + sum(tile.removesuffix("Local").removesuffix("Result") in narrow for tile in tiles)
