"""The model's own parts: its include folders and its runtime, built once and cached."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from opgen.base.errors import CannotJudge
from opgen.base.files import shipped_yaml
from opgen.cpu.cache import cached, digest
from opgen.cpu.toolchain import SHARED, compiler
from opgen.i18n import _
from opgen.targets.formats import FORMATS

HERE = Path(__file__).parent
_MATHS = """acos acosh asin asinh atan atanh ceil cos cosh erf erfc floor fmod frac lgamma log power round sign sin sinh
    tan tanh trunc xor"""
# Each group is compiled as one file, which saves parsing the standard library again. Only hot code is optimised.
_GROUPS = (
    (["-O3"], "types compute/operations compute/arithmetic compute/casts library/maths cube/matrices"),
    (
        ["-O1", "-ftree-vectorize"],
        """soc sites sync flags cost level2 memories/memory memories/local memories/regions memories/global
        memories/atomics memories/data_cache memories/scalar memories/copies compute/lanes compute/elementwise
        compute/vector compute/reductions compute/rearrangements compute/records library/footprint
        library/broadcast library/fill""",
    ),
    (
        ["-O0"],
        """report memories/pipe memories/queues launch kernel_type cross_core sync_all trace settings describe platform
        operator arguments device runner memories/host_pointers library/rows library/top_k""",
    ),
    (["-O0"], "cube/tiling cube/product_rules cube/product cube/product_moves cube/fractals"),
)
_FLAGS = [
    "-std=c++17",
    "-fPIC",
    "-pthread",
    "-fwrapv",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
]


@cache
def model_version() -> str:
    """Changes with the model's C++ and the compiler, and so is part of every cache key."""
    files = sorted(path for folder in ("include", "runtime") for path in (HERE / folder).rglob("*.*"))
    return digest(
        [compiler(), _GROUPS, _FLAGS, FORMATS, *(path.read_bytes() for path in (*files, HERE / "headers.yaml"))]
    )


def include_folder(side: str) -> Path:
    """A folder that holds CANN's header names, each forwarding to the model's header."""

    def make(folder: Path) -> None:
        for name, aliases in shipped_yaml(HERE / "headers.yaml").items():
            for ours, theirs in aliases.items():
                for path in {folder / name / alias.format(word) for alias in theirs for word in _MATHS.split()}:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_text(f"#include <opgen/{ours}>\n")
            (folder / name / "opgen").symlink_to("../opgen")
            (folder / name / "opgen_formats.inc").write_text("".join(f"FORMAT_{name},\n" for name in FORMATS))
        for source in (HERE / "include").rglob("*.h"):
            target = folder / "opgen" / source.relative_to(HERE / "include")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())

    return cached("include", [model_version()], make) / side


def build_own(arguments: list[object]) -> None:
    result = compiler().run([*_FLAGS, "-I", include_folder("host"), *arguments])
    if result.returncode != 0:
        raise CannotJudge(
            _("{0} cannot build the CPU model, which needs C++17:\n{1}", compiler().version, result.stderr[:2000])
        )


def runtime_folder() -> Path:
    """It holds `runner` and the library libmodel.so."""

    def make(folder: Path) -> None:
        def compile_group(index: int) -> Path:
            flags, names = _GROUPS[index]
            source = folder / f"group{index}.cpp"
            source.write_text("".join(f"#include <{name}.cpp>\n" for name in names.split()))
            build_own([*flags, "-I", HERE / "runtime", "-c", source, "-o", source.with_suffix(".o")])
            return source.with_suffix(".o")

        with ThreadPoolExecutor() as pool:
            objects = list(pool.map(compile_group, range(len(_GROUPS))))
        symbolic = [] if "-undefined" in SHARED else ["-Wl,-Bsymbolic"]
        build_own([*SHARED, *symbolic, *objects, "-o", folder / "libmodel.so", "-ldl"])
        build_own([HERE / "runtime/main.cpp", folder / "libmodel.so", "-o", folder / "runner"])
        for path in objects:
            path.unlink()

    return cached("runtime", [model_version()], make)
