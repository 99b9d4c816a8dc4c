"""A file of cases: opgen's own list, cann-bench's or msopst's."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.i18n import _
from opgen.spec import document
from opgen.spec.document import Document
from opgen.spec.model import CaseSpec
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.given.bench import bench_case
from opgen.verify.given.msopst import msopst_cases
from opgen.verify.given.reading import Node


def _own_case(row: Node, name: str) -> GivenCase:
    for key in row.mapping().keys() - CaseSpec.model_fields.keys():
        raise row[key].error(_("unknown key '{0}'. {1}", key, suggest(str(key), CaseSpec.model_fields)))
    dtype = row["dtype"]
    dtypes: dict[Any, Node] = dtype.mapping() if isinstance(dtype.value, dict | None) else {0: dtype}
    stated: list[tuple[Key, GivenTensor]] = [
        *((key, GivenTensor(shapes=node.shapes())) for key, node in row["shapes"].mapping().items()),
        *((key, GivenTensor(draw=node.draw())) for key, node in row["ranges"].mapping().items()),
        *((key, GivenTensor(dtype=node.dtype())) for key, node in dtypes.items()),
    ]
    tensors: dict[Key, GivenTensor] = {}
    for which, tensor in stated:
        tensors[which] = tensor.over(tensors.get(which, GivenTensor()))
    return GivenCase(row.where, name, tensors, attrs={k: node.value for k, node in row["attrs"].mapping().items()})


def cases_in(source: Document, folder: Path = Path()) -> list[GivenCase]:
    """`folder` is where the files that the cases name lie."""
    top = Node(source, (), source.data)
    rows = (top["cases"] if isinstance(top.value, dict) and "cases" in top.value else top).one_or_more()
    found: list[GivenCase] = []
    for number, row in enumerate(rows, 1):
        if "input_desc" in row.mapping():
            found += msopst_cases(row, folder, str(number))
        elif "input_shape" in row.mapping():
            found.append(bench_case(row, str(row["case_id"].value or number)))
        elif row.value is not None:
            found.append(_own_case(row, str(number)))
    return found


def read_cases(path: Path) -> list[GivenCase]:
    if path.suffix.lower() == ".csv":
        raise InputError.at(path, _("cases are read as YAML or JSON. Give cann-bench's cases.yaml."))
    if not (found := cases_in(document.load(path), path.parent)):
        raise InputError.at(path, _("there is no case here. Write a list, as in `- shapes: {x: [8, 2048]}`."))
    return found
