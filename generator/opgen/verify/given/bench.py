"""A case of cann-bench's cases.yaml."""

from __future__ import annotations

from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.reading import Node, is_number


def _at(nodes: list[Node], position: int) -> Node | None:
    """A short list repeats its last entry."""
    found = nodes[min(position, len(nodes) - 1)] if nodes else None
    while found is not None and isinstance(found.value, list) and found.value and not is_number(found.value[0]):
        found = found.items()[0]  # a list's items have one dtype here, and so one range
    return found if found is not None and found.value is not None else None


def bench_case(row: Node, name: str) -> GivenCase:
    shapes, dtypes, ranges = row["input_shape"], row["dtype"].one_or_more(), row["value_range"]
    is_flat = bool(ranges.items()) and all(is_number(end.value) for end in ranges.items())
    tensors: dict[Key, GivenTensor] = {}
    for position, shape in enumerate(shapes.items() if shapes.is_nested else [shapes]):
        if shape.value is None:
            tensors[position] = GivenTensor(())
            continue
        named = _at(dtypes, position)
        dtype = named.dtype() if named else None
        # Its harness gives a list the usual range in place of a flat pair.
        span = (None if shape.is_nested else ranges) if is_flat else _at(ranges.items(), position)
        usual = Draw(0, 100 if dtype and "int" in dtype else 1)
        tensors[position] = GivenTensor(shape.shapes(), span.draw() if span else usual, dtype)
    attrs: dict[Key, object] = {key: node.value for key, node in row["attrs"].mapping().items()}
    return GivenCase(row.where, name, tensors, attrs=attrs, is_bench=True)
