"""Which sums the cube can start from a bias."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from opgen.formula.graph import Node, Notes, node, rewrite
from opgen.spec.model import Spec


@dataclass(frozen=True)
class Inputs:
    """What staging must know of them. It holds for every column, so that all have the same stages."""

    dtypes: Mapping[str, tuple[str, ...]]  # by name, and then by column
    declared: Mapping[str, object]  # the shapes of the required ones

    @classmethod
    def of(cls, spec: Spec) -> Inputs:
        dtypes = {t.name: tuple(column.dtypes[t.name] for column in spec.all_columns()) for t in spec.inputs}
        return cls(dtypes, {t.name: t.shape for t in spec.inputs if t.kind == "required"})

    def is_bias(self, value: Node, product: Node) -> bool:
        """It is declared to have one element for each column, in the dtype of the sums."""
        right = product.args[1]
        wanted = (f"{right.value}.shape[{-2 if product.value[1] else -1}]",)
        is_declared = value.op == right.op == "input" and self.declared.get(value.value) == wanted
        return is_declared and set(self.dtypes[value.value]) <= {"float32", "int32"} and value.dtype == product.dtype


def with_biases(roots: list[Node], notes: Notes, inputs: Inputs) -> list[Node]:
    """The cube starts its sums from a bias. That becomes the node's third argument."""

    def rule(old: Node, args: list[Node]) -> Node:
        for product, bias in (args, args[::-1]) if old.op == "add" else ():
            if product.op == "matmul" and len(product.args) == 2 and inputs.is_bias(bias, product):
                return node("matmul", [*product.args, bias], product.dtype, product.value)
        return old.with_args(args)

    return rewrite(roots, rule, notes)
