"""No formula, and nothing known of how the tensors relate. Tiling carries their sizes, and the user writes the rest."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.cxx.naming import camel_case, unused
from opgen.i18n import _
from opgen.patterns import blank
from opgen.patterns.plan import KernelPlan, TilingField, terms_for
from opgen.spec.model import Spec
from opgen.spec.shapes import output_shapes
from opgen.spec.signature import Signature

_MAX_LENGTHS = 64  # they take 512 bytes of the 2 KiB that tiling data may have


@dataclass(frozen=True, kw_only=True)
class SkeletonPlan(KernelPlan):
    folder = "skeleton"
    lengths: tuple[TilingField, ...]

    @staticmethod
    def accepts(spec: Spec) -> bool:
        return spec.formula is None and not spec.is_elementwise

    @classmethod
    def of(cls, spec: Spec, direct: bool) -> SkeletonPlan:
        terms, lengths = blank.with_attributes(spec, terms_for(spec, "tileLength")), []
        for port in [port for port in Signature(spec).ports if port.is_input or not port.in_place][:_MAX_LENGTHS]:
            name = camel_case(port.slot)
            if port.tensor.kind != "dynamic":
                value, about = f"SizeOf(call.{name}Shape)", _("elements in {0}", port.name)
                lengths.append(TilingField(unused(f"{name}Length", terms.taken), "uint64_t", value, about))
            elif port.is_input:
                value, about = f"call.{name}Shapes.size()", _("tensors in {0}", port.name)
                lengths.append(TilingField(unused(f"{name}ListSize", terms.taken), "uint64_t", value, about))
        inputs = [t for t in spec.inputs if t.kind != "dynamic" and blank.is_plain(spec, t)]
        outputs = [t for t in spec.outputs if t.kind == "required" and blank.is_plain(spec, t)]
        return cls(
            spec=spec,
            variants=blank.variants(spec),
            terms=terms,
            loads=tuple([t for t in inputs if not (t.single or t.value_depend)][: blank.MAX_STREAMS]),
            singles=tuple(t for t in inputs if t.single),
            stores=tuple(outputs[: blank.MAX_STREAMS]),
            lengths=tuple(lengths),
        )

    @property
    def fields(self) -> list[TilingField]:
        tile = TilingField(
            "tileLength", "uint32_t", "static_cast<uint32_t>(tileLength)", _("elements in the UB at a time")
        )
        return [*self.lengths, tile]

    @property
    def todo(self) -> list[tuple[str, str, str]]:
        unknown = [name for name, shape in output_shapes(self.spec)[0].shapes.items() if shape is None]
        return [
            *(("host", "Infer", _("Give {0} its shape.", name)) for name in unknown),
            ("host", "Plan", _("Refuse the shapes that do not fit together, and divide the work among the cores.")),
            ("kernel", "Process", _("Go over this core's part of the work, a tile at a time.")),
            blank.COMPUTE,
        ]
