"""What the templates of one product lay out, besides what those of stages do."""

from __future__ import annotations

from opgen.cxx.naming import snake_case
from opgen.patterns.matmul.plan import MatmulPlan
from opgen.render.views.rules import RuleWriter
from opgen.render.views.staged import StagedInfer, StagedKernel
from opgen.stages.conditions import ALWAYS
from opgen.stages.model import Access


class MatmulInfer(StagedInfer):
    plan: MatmulPlan

    def jobs(self, numbers: dict[str, str]) -> list[str]:
        """The statements that give `a`, `b` and `result`, and in `views` those of the epilogue's own inputs."""
        (product,), last = self.plan.products, self.plan.stages[-1]
        others = self.plan.tensors[3:-1]
        roots = [(view, True) for view in (*product.matrices, last.target.view, *(s.needed for s in others))]
        writer = RuleWriter(
            self.spec, [*roots, *((s.view, s.needed is ALWAYS) for s in others)], self.names, self.terms
        )

        def view(source: Access) -> str:
            text = writer.text(source.view)
            return text if source.needed is ALWAYS else f"{writer.text(source.needed, bare=False)} ? {text} : UNREAD"

        a, b, result = (writer.text(own) for own in (*product.matrices, last.target.view))
        more = "".join(f", {text}" for text in map(view, others)) + ", result" * bool(self.plan.epilogue)
        return [
            *writer.lines,
            f"const View a = {a}, b = {b};",
            f"const View result = {result};",
            f"Views views = {{Without(a, -1), Without(b, -2), result{more}}};",
        ]


class MatmulKernel(StagedKernel):
    plan: MatmulPlan
    infer_view = MatmulInfer

    @property
    def takes_workspace(self) -> bool:
        return self.plan.epilogue is not None

    def tensor_name(self, source: Access) -> str:
        """Its member of the kernel's enum."""
        return "PRODUCT" if source.memory.kind == "workspace" else f"INPUT_{snake_case(source.name).upper()}"

    def bytes_before(self, index: int) -> str:
        """For each element of a piece, those of the epilogue's first sources. They share one buffer."""
        sources = self.plan.epilogue.sources[:index] if self.plan.epilogue else ()
        sizes = " + ".join(f"sizeof({self.type_of(source)})" for source in sources)
        return f"({sizes})" if index > 1 else sizes
