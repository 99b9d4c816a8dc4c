"""The patterns for a stage that works along an axis, or on the cube."""

from __future__ import annotations

from opgen.patterns.along import LinePattern
from opgen.patterns.index import Put, Take
from opgen.patterns.matmul.stage import Multiply
from opgen.patterns.scan import Scan
from opgen.patterns.sort import Sort

LINE_PATTERNS: dict[str, LinePattern] = {pattern.op: pattern for pattern in (Take(), Put(), Scan(), Sort(), Multiply())}
