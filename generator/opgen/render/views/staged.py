"""What the templates of a kernel in stages lay out: Infer's statements, the host's jobs, and each stage's tensors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from opgen.cxx.naming import camel_case
from opgen.formula.along.table import FAMILIES
from opgen.formula.graph import Node, leaves, node, walk
from opgen.formula.views.shaping import call, view_of
from opgen.lowering.host import HostTerms
from opgen.patterns.along import LinePattern
from opgen.patterns.matmul.stage import Product
from opgen.patterns.staged import StagedPlan, can_share
from opgen.patterns.staged.lines import LINE_PATTERNS
from opgen.render.views.code import cpp_type
from opgen.render.views.infer import Check, InferView
from opgen.render.views.kernel import Branch, KernelView
from opgen.render.views.rules import RuleWriter, only_used
from opgen.render.views.types import choice
from opgen.spec.binding import bind
from opgen.spec.model import Column
from opgen.spec.signature import Port
from opgen.stages.conditions import ALWAYS
from opgen.stages.model import Access, Stage
from opgen.stages.naming import own_name
from opgen.targets.dtypes import DTYPES


class StagedInfer(InferView):
    plan: StagedPlan
    template = "op_host/staged/infer.j2"
    only_used = staticmethod(only_used)
    families = FAMILIES

    def __init__(self, plan: StagedPlan) -> None:
        self.spec, self.plan, self.terms = plan.spec, plan, HostTerms(set())
        self._set_up(modes=[], axis=None)
        self.typed = bind(self.spec, self.spec.all_columns()[0])
        named = {n: name for n in self.typed.notes if (name := own_name(n, self.typed.notes)) and n.dtype != "parts"}
        self.names = {n if n.dtype in ("list", "int") else view_of(n): name for n, name in reversed(named.items())}
        self.names = {n: name for n, name in self.names.items() if n.op != "given"}

    @cached_property
    def host_lists(self) -> list[Port]:
        graph = walk(self.typed.outputs.values())
        read = {*leaves(graph, "named"), *(n.value.axis for n in graph if n.op == "reduce")}
        return [port for port in self.signature.inputs if port.name in read]

    @cached_property
    def checks(self) -> list[Check]:
        return self._declared()

    @cached_property
    def outputs(self) -> list[tuple[Port, str]]:
        return [(port, "rules") for port in self.signature.outputs]

    def uses(self, helper: str) -> bool:
        return any(f"{helper}(" in check.refused for check in self.checks)

    @cached_property
    def statements(self) -> list[str]:
        views = {name: view_of(root) for name, root in self.typed.outputs.items()}
        for port in (port for port in self.signature.outputs if port.in_place):
            views[port.name] = call("in_place", views[port.name], node("given", (), "view", port.name))
        count = [self.typed.count] if self.typed.count else []
        writer = RuleWriter(self.spec, [(root, True) for root in (*views.values(), *count)], self.names, self.terms)
        for port in self.signature.outputs:
            shape = f"ShapeOfOutput({writer.text(views[port.name])})"
            if port.tensor.kind == "dynamic":
                loop = f"for (int64_t item = 0; item < Known({writer.text(count[0])}); item++) {{"
                writer.lines += [loop, f"    call.{self.output(port)}.push_back({shape});", "}"]
            else:
                writer.lines.append(f"call.{self.output(port)} = {shape};")
        return writer.lines

    def jobs(self, numbers: dict[str, str]) -> list[str]:
        """The statements that list the jobs of every stage."""
        found = self.plan.staging
        roots = [(kept.needed, True) for kept in found.kept] + [(measure.needed, True) for measure in found.measures]
        roots += [(kept.like, kept.needed is ALWAYS) for kept in found.kept]
        roots += [(measure.value, measure.needed is ALWAYS) for measure in found.measures]
        for stage in found.stages:
            always = stage.runs is ALWAYS
            roots += [(stage.runs, True), *((part, always) for part in _parts(stage))]
            roots += [(source.view, always and source.needed is ALWAYS) for source in stage.sources]
            roots += [(source.needed, always) for source in stage.sources]
        writer = RuleWriter(self.spec, roots, self.names, self.terms)

        def when(needed: Node, text: str, otherwise: str) -> str:
            return (
                text
                if needed is ALWAYS
                else f"{writer.text(needed, bare=needed.op != 'choose')} ? {text} : {otherwise}"
            )

        for kept in found.kept:
            room = f"Reserve(work.workspaceBytes, {writer.text(kept.like)}, {numbers[f'{kept.name}.bytes']})"
            writer.lines.append(f"const View {kept.name}Room = {when(kept.needed, room, 'UNREAD')};")
        for measure in found.measures:
            writer.lines.append(f"work.{measure.name} = {when(measure.needed, writer.text(measure.value), '0')};")
        for number, stage in enumerate(found.stages, 1):
            sources = ", ".join(when(s.needed, self._source(s, writer), "UNREAD") for s in stage.sources)
            lines = [f"{_job(stage, number, f'{{{sources}}}', writer, numbers)};"]
            heads = [f"for (int64_t item = 0; item < {writer.text(stage.items)}; item++) {{"] if stage.items else []
            heads += [f"if ({writer.text(stage.runs)}) {{"] if stage.runs is not ALWAYS else []
            for head in heads:
                lines = [head, *(f"    {line}" for line in lines), "}"]
            writer.lines += lines
        return writer.lines

    @staticmethod
    def _source(source: Access, writer: RuleWriter) -> str:
        text = writer.text(source.view)
        return f"Counting({text})" if source.memory.kind == "iota" else text

    @property
    def attrs_read(self) -> set[str]:
        _ = self.checks, self.statements, self.jobs(dict.fromkeys(self.plan.numbers, ""))
        return self.terms.attrs_read


def _parts(stage: Stage) -> list[Node]:
    fold = [stage.over, stage.fold.axes] if stage.fold else []
    fold += LINE_PATTERNS[stage.along.op].job(stage.along) if stage.along else []
    return [stage.target.view, *fold, *stage.rolls, *(stage.margins or ())[1:], *([stage.items] if stage.items else [])]


def _job(stage: Stage, number: int, sources: str, writer: RuleWriter, numbers: dict[str, str]) -> str:
    head = f"work.jobs, {number}, {writer.text(stage.target.view)}"
    item = ", item" if stage.items else ""
    if stage.margins:
        mode, widths = stage.margins
        copying = "" if mode == "constant" else f", {str(mode == 'reflect').lower()}"
        return f"Add{'Filled' if mode == 'constant' else 'Copied'}Margins({head}, {writer.text(widths)}{copying})"
    if stage.along and stage.is_product:
        lyings = ", ".join(map(writer.text, stage.along.numbers))
        order = [next(i for i, s in enumerate(stage.sources) if s.name == one.value) for one in stage.along.operands]
        return f"AddProduct({head}, {sources}, {{{', '.join(map(str, order))}}}, {{{lyings}}})"
    if stage.along:
        given = ", ".join(map(writer.text, LINE_PATTERNS[stage.along.op].job(stage.along)))
        has_slab = any(buffer.name == "slab" for buffer in LINE_PATTERNS[stage.along.op].buffers)
        size = f", {numbers[f'{stage.name}.bytes']}" * has_slab
        return f"Add{stage.along.op.capitalize()}({head}, {sources}, {given}{size})"
    if stage.fold:
        return f"AddFold({head}, {sources}, {writer.text(stage.over)}, {writer.text(stage.fold.axes)}{item})"
    if stage.rolls:
        return f"AddRolled({head}, {sources}, {', '.join(map(writer.text, stage.rolls))})"
    return f"AddJob({head}, {sources}{item})"


class StagedKernel(KernelView):
    plan: StagedPlan
    infer_view = StagedInfer

    def _generic_tiles(self) -> list[str]:
        tiles = [(f"{s.name}Local", self.type_of(s)) for stage in self.plan.stages for s in stage.sources]
        tiles += [(f"{stage.target.name}Result", self.type_of(stage.target)) for stage in self.plan.stages]
        folds = [self.fold_type(stage) for stage in self.plan.stages if stage.fold or stage.along]
        tiles += [(name, own) for own in folds for name in ("totalResult", "termsResult", "termsLocal", "foldedLocal")]
        return [name for name, own in tiles if "T" in own]

    def _type(self, dtype: Callable[[Column], str]) -> str:
        """A C++ type that follows the column."""
        row = {self.types.kernel_test(c): DTYPES[dtype(c)].held.name for c in self.types.columns}
        for stream in self.tiled:
            if all(dtype(c) == c.dtypes[stream.tensor.name] for c in self.types.columns):
                return stream.type
        *tested, (_test, last) = row.items()
        result = cpp_type(last)
        for test, own in reversed(tested):
            result = result if own == last else f"std::conditional_t<{test}, {cpp_type(own)}, {result}>"
        return result

    def type_of(self, access: Access) -> str:
        return self._type(lambda column: self.plan.dtype(access, column))

    def fold_type(self, stage: Stage) -> str:
        return self._type(lambda column: self.plan.fold_dtype(stage, column))

    @property
    def float_stages(self) -> list[Stage]:
        """Those that combine floats in some column."""
        return [s for s in self.plan.stages if any(self.plan.fold_dtype(s, c) == "float32" for c in self.types.columns)]

    @staticmethod
    def pattern_of(stage: Stage) -> LinePattern | None:
        return LINE_PATTERNS[stage.along.op] if stage.along else None

    @staticmethod
    def sources_of(stage: Stage, operand: int) -> list[Access]:
        """Those that one operand of a stage along an axis reads."""
        names = leaves(stage.along.operands[operand : operand + 1] if stage.along else (), "input")
        return [source for source in stage.sources if source.name in names]

    def gm(self, access: Access) -> str:
        """The member that points at its memory."""
        kind, name = access.memory.kind, access.memory.name
        streams = self.loads if kind == "input" else self.stores if kind == "output" else []
        return next((stream.name for stream in streams if stream.tensor.name == name), camel_case(name)) + "Gm_"

    def lists_of(self, stage: Stage) -> list[tuple[str, str]]:
        """The stem and the type of each dynamic tensor in it."""
        members = {self.gm(access) for access in (*stage.sources, stage.target)}
        return [
            (stream.name, stream.type) for stream in self.tiled if stream.is_list and f"{stream.name}Gm_" in members
        ]

    @property
    def kept(self) -> dict[str, str]:
        """The type of each member that points at the workspace."""
        targets = (stage.target for stage in self.plan.stages)
        return {self.gm(target): self.type_of(target) for target in targets if target.memory.kind == "workspace"}

    def cube_type(self, product: Product) -> str:
        """The template arguments of Cube."""
        types = map(self.type_of, (product.a, product.stage.target))
        return ", ".join([*types, *(str(bool(lying)).lower() for lying in product.lyings)])

    @staticmethod
    def cube_flags(product: Product) -> str:
        """The last members of a ProductShape."""
        return ", ".join(str(bool(flag)).lower() for flag in (*product.lyings, product.bias))

    def cube_dtypes(self, product: Product) -> list[str]:
        """The host's names for those of the operands and of the result."""

        def named(access: Access) -> str:
            tests = {
                f"call.column == {self.types.column_name(c)}": DTYPES[self.plan.dtype(access, c)]
                for c in self.types.columns
            }
            return choice([(test, f"mt::DataType::DT_{dtype.suffix}") for test, dtype in tests.items()])

        return [named(product.a), named(product.stage.target)]

    @property
    def tiles_by_column(self) -> bool:
        return any("?" in text for product in self.plan.products for text in self.cube_dtypes(product))

    @property
    def sharing(self) -> tuple[Branch[bool], ...]:
        return self.by_soc(can_share)

    @property
    def gathering_columns(self) -> tuple[Branch[bool], ...]:
        """By SoC, whether Rearrange takes a strided column."""
        return self.by_soc(lambda soc: not self.plan.strides_columns or soc.has("Gather", "uint32"))

    @property
    def patching(self) -> tuple[Branch[bool], ...]:
        """By SoC, whether values go to the workspace in whole blocks alone."""
        return self.by_soc(lambda soc: bool(self.kept) and not soc.has("DataCacheCleanAndInvalid"))

    @property
    def patches_blocks(self) -> bool:
        return any(branch.body for branch in self.patching)

    @property
    def keeps_tiling(self) -> bool:
        return True
