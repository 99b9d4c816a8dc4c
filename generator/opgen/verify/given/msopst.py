"""An entry of msopst's case file, which may stand for several cases."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from opgen.base.errors import suggest
from opgen.i18n import _
from opgen.verify.cases.draw import DISTRIBUTIONS, Draw
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.reading import MAX_CASES, Node

_USUAL_RANGE = [0.1, 1.0]


def _lists(node: Node) -> list[Node]:
    """The alternatives of a field whose values are lists."""
    return node.items() if node.is_nested else [node]


def _fixed(value: Node, folder: Path) -> Draw:
    if isinstance(value.value, str):
        if not (folder / value.value).is_file():
            raise value.error(_("there is no file {0}.", folder / value.value))
        return Draw(values=folder / value.value, where=value.where)
    try:
        numbers = np.array(value.value)
        return Draw(values=numbers if numbers.dtype.kind in "biuf" else numbers.astype(float), where=value.where)
    except (ValueError, TypeError):
        raise value.error(_("write numbers here, or the path of a .bin file.")) from None


def _draws(tensor: Node, folder: Path) -> Iterator[Draw]:
    if tensor["value"].value is not None:
        yield _fixed(tensor["value"], folder)
        return
    ranges = tensor["value_range"]
    ranges = ranges if ranges.value else Node(ranges.document, ranges.at, _USUAL_RANGE)
    for kind in tensor["data_distribute"].one_or_more():
        name = str(kind.value or "uniform").lower()
        if name not in DISTRIBUTIONS:
            raise kind.error(_("unknown distribution '{0}'. {1}", name, suggest(name, DISTRIBUTIONS)))
        yield from (span.draw(name) for span in _lists(ranges))


def _alternatives(tensor: Node, folder: Path, is_input: bool) -> list[GivenTensor]:
    """In msopst's order: format, shape, type and then values, the last changing fastest."""
    for field in (field for field in tensor.mapping().values() if field.value == "fuzz"):
        raise field.error(_("a fuzz script is not run. Write the value here."))
    shapes = _lists(tensor["shape"])
    if any(str(size.value).startswith("-") for shape in shapes for size in shape.one_or_more()):
        shapes = _lists(tensor["typical_shape"]) if tensor["typical_shape"].value is not None else shapes
    draws = list(_draws(tensor, folder)) if is_input else [None]
    every = itertools.product(tensor["format"].one_or_more(), shapes, tensor["type"].one_or_more(), draws)
    return [
        GivenTensor(())
        if "UNDEFINED" in (str(layout.value).upper(), str(dtype.value).upper())
        else GivenTensor((shape.shape(),), draw, dtype.dtype())
        for layout, shape, dtype, draw in itertools.islice(every, MAX_CASES)
    ]


def msopst_cases(row: Node, folder: Path, number: str) -> Iterator[GivenCase]:
    ports: dict[Key, list[GivenTensor]] = {}
    for i, tensor in enumerate(row["input_desc"].items()):
        ports[i] = _alternatives(tensor, folder, True)
    for i, tensor in enumerate(row["output_desc"].items()):
        ports[~i] = _alternatives(tensor, folder, False)
    counts = {len(options) for options in ports.values()} - {1}
    if len(counts) > 1 or 0 in counts:
        raise row.error(_("its tensors list different numbers of alternatives. Give each the same number, or one."))
    attrs: dict[Key, object] = {str(attr["name"].value): attr["value"].value for attr in row["attr"].items()}
    op = None if row["op"].value is None else str(row["op"].value)
    function = row["calc_expect_func_file"].value
    reference = str(folder / str(function)) if function else None
    for i in range(max(counts, default=1)):
        tensors = {key: options[i % len(options)] for key, options in ports.items()}
        name = f"{number}.{i + 1}" if counts else number
        yield GivenCase(row.where, name, tensors, attrs=attrs, op=op, reference=reference)
