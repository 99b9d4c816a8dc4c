"""What the templates of a direct launch lay out: its architectures, and a small call for each dtype column."""

from __future__ import annotations

from functools import cached_property

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.render.views.example import Example
from opgen.render.views.host import HostView
from opgen.spec.model import Column, Spec
from opgen.spec.signature import column_label
from opgen.targets.course import COURSE_SHAPE
from opgen.targets.dtypes import DTYPES

# The architectures that --npu-arch is documented for, and those of the PyTorch form.
_ARCHS, _TORCH_ARCHS = (2002, 2201, 3510), (2201, 3510)


def refuse_what_needs_a_framework(spec: Spec, torch: bool) -> None:
    if spec.graph_only:
        raise InputError.at("--layout", _("a graph-only operator has no kernel to launch. Use another layout."))
    for entry in spec.socs:
        if entry.soc.npu_arch not in (_TORCH_ARCHS if torch else _ARCHS):
            raise InputError.at("--layout", _("a direct launch is not documented for {0}. Use ascend910b.", entry.name))
    special = [t.name for t in spec.tensors if t.kind != "required"] + [t.name for t in spec.inputs if t.value_depend]
    special += [t.name for t in spec.tensors if any(DTYPES[name].opaque or "complex" in name for name in t.dtypes)]
    if special:
        raise InputError.at("--layout", _("asc takes only plain, required tensors, and '{0}' is not one.", special[0]))


class DirectView:
    def __init__(self, host: HostView) -> None:
        self.host, self.spec, self.types = host, host.spec, host.kernel.types
        self.archs = list(dict.fromkeys(f"dav-{soc.npu_arch}" for soc in host.kernel.socs))
        self.qualifier = "__vector__" if all(soc.split_cores for soc in host.kernel.socs) else "__aicore__"
        self.syncs = host.plan.shares and any(soc.has("SyncAll.hard") for soc in host.kernel.socs)
        if self.syncs and self.qualifier != "__vector__":
            raise InputError.at(
                "--layout", _("a direct launch in stages cannot serve ascend310p and a later SoC at once.")
            )
        self.qualifier = "__mix__(0, 1)" if self.syncs else self.qualifier  # as SyncAll requires
        self.qualifier = "__mix__(1, 2)" if self.syncs and host.plan.products else self.qualifier
        self.parameters = [parameter.name for parameter in self.types.parameters]
        self.ports = [port for port in host.signature.ports if port.is_input or not port.in_place]

    @cached_property
    def examples(self) -> dict[str, Example]:
        columns = {column_label(column): column for column in reversed(self.spec.all_columns())}
        return {label: Example(self.spec, column) for label, column in reversed(columns.items())}

    @property
    def host_types(self) -> set[str]:
        return {name for example in self.examples.values() for name in example.host_types}

    def arguments(self, column: Column) -> str:
        """The template arguments for a column, with their brackets."""
        types = [DTYPES[column.dtypes[parameter.port.name]].cpp for parameter in self.types.parameters]
        return f"<{', '.join(types)}>" if types else ""

    def default_shapes(self, example: Example) -> list[tuple[int, ...]]:
        return [
            COURSE_SHAPE if self.host.is_periodic and a.port in self.host.shaped else a.shape for a in example.inputs
        ]
