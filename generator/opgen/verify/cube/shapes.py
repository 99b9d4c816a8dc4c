"""The shapes of a user's matrices, from what the host tells its Matmul tiling class."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from opgen.cpu.findings import Faulty
from opgen.cpu.request import Options, Shape, Stage
from opgen.spec import samples
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.operator.flags import given_attrs
from opgen.verify.operator.meaning import Operator
from opgen.verify.runners.built import BuiltFolder
from opgen.verify.runners.opdef import Sized
from opgen.verify.settings import Settings

_SIZES = ((256, 384, 128), (1024, 640, 256), (129, 80, 300))  # M, N and K
FROM_TILING = "GetTiling"  # where its cases come from


@dataclass(frozen=True)
class Matrices:
    """A, B and perhaps a bias are the inputs, in that order, and C is the output."""

    sizes: tuple[int, int, int]
    transposed: tuple[bool, bool]
    has_bias: bool
    is_fixed: bool = True  # the host has the sizes written in

    @classmethod
    def of(cls, tiling: Mapping[str, int]) -> Matrices:
        transposed = bool(tiling["transposeA"]), bool(tiling["transposeB"])
        return cls((tiling["M"], tiling["N"], tiling["Ka"]), transposed, bool(tiling["isBias"]))

    @property
    def shapes(self) -> list[Shape]:
        """Of the inputs, and last of the output."""
        m, n, k = self.sizes
        a, b = (
            shape[::-1] if turned else shape for shape, turned in zip(((m, k), (k, n)), self.transposed, strict=True)
        )
        return [a, b, *[(n,)] * self.has_bias, (m, n)]

    def cases(self) -> list[GivenCase]:
        found = []
        for number, sizes in enumerate([self.sizes] if self.is_fixed else _SIZES, 1):
            *inputs, output = (GivenTensor((shape,)) for shape in replace(self, sizes=sizes).shapes)
            tensors: dict[Key, GivenTensor] = {**dict(enumerate(inputs)), ~0: output}
            found.append(GivenCase(FROM_TILING, str(number), tensors, is_learned=not self.is_fixed))
        return found


def matrices_in(built: BuiltFolder, operator: Operator, settings: Settings) -> Matrices | None:
    """Tiling is asked about square matrices of two sizes. None unless the operator is plainly one product."""
    spec, sources = operator.spec, (built.folder.root / "op_host").rglob("*.[ch]*")
    if not any(b"matmul_tiling" in path.read_bytes() for path in sources if path.is_file()):
        return None
    runner = next(iter(built.runners(operator, settings.socs, settings.dtypes)), None)
    if (
        not runner
        or len(spec.outputs) != 1
        or any(t.kind == "dynamic" for t in spec.tensors)
        or any(t.value_depend for t in spec.inputs)
    ):
        return None
    attrs = {attr.name: samples.attr_samples(spec, attr)[0] for attr in spec.attrs} | given_attrs(spec, settings.attrs)

    def asked(size: int) -> Matrices | None:
        inputs = {tensor.name: Sized((size,) * (2 if i < 2 else 1)) for i, tensor in enumerate(spec.inputs)}
        with contextlib.suppress(Faulty):
            reply = runner.call(
                inputs, attrs, Options(skips_infer=True), {spec.outputs[0].name: [(size, size)]}, Stage.TILE
            )
            return Matrices.of(tiling) if (tiling := reply.get("cube_tiling")) else None
        return None

    first, second = asked(512), asked(768)
    if first is None or second is None or len(spec.inputs) != 2 + first.has_bias:
        return None
    return first if first == second else replace(first, is_fixed=False) if first.sizes == (512,) * 3 else None


def belies_guess(matrices: Matrices | None, settings: Settings) -> bool:
    """The catalogue's formula is not that of a host that transposes a matrix."""
    return settings.formula is None and matrices is not None and any(matrices.transposed)


def as_tiled(operator: Operator, matrices: Matrices | None, settings: Settings) -> Operator:
    return operator.without_guess() if belies_guess(matrices, settings) and not operator.has_spec else operator
