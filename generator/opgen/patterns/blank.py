"""What the kernels without a formula share."""

from __future__ import annotations

from opgen.formula.graph import node
from opgen.i18n import _
from opgen.lowering.bodies import Variant
from opgen.lowering.host import HostTerms
from opgen.spec.model import Input, Output, Spec
from opgen.targets.dtypes import DTYPES

MAX_STREAMS = 12
COMPUTE = ("kernel", "Compute", _("Compute a tile of each output."))
_FIELD_TYPES = {"int": "int64_t", "float": "float", "bool": "uint32_t"}


def variants(spec: Spec) -> tuple[Variant, ...]:
    return tuple(Variant(entry.soc, column, {}) for entry in spec.socs for column in spec.columns(entry))


def is_plain(spec: Spec, tensor: Input | Output) -> bool:
    """Whether a queue can hold it in every column."""
    return not any(DTYPES[column.dtypes[tensor.name]].opaque for column in spec.all_columns())


def with_attributes(spec: Spec, terms: HostTerms) -> HostTerms:
    for attr in (attr for attr in spec.attrs if attr.type in _FIELD_TYPES):
        terms.field_for(node("attr", (), attr.type, attr.name), _FIELD_TYPES[attr.type])
    return terms
