"""Every operation along an axis."""

from __future__ import annotations

from opgen.formula.along import index, scan, sort

ALONG = {row.op: row for family in (index, scan, sort) for row in family.ROWS}
FAMILIES = list(dict.fromkeys(row.package.rpartition(".")[2] for row in ALONG.values()))
INDEXED = tuple(op for op, row in ALONG.items() if "indices" in row.arguments)
ORDERS = tuple(op for op, row in ALONG.items() if row.gives_indices)
