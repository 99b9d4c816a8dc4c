"""Builds the GoogleTest files of an ops-math or ops-nn folder, unchanged, against the model."""

from __future__ import annotations

import re
from pathlib import Path

from opgen.base.errors import CannotJudge
from opgen.base.files import read_source
from opgen.cpu import cube
from opgen.cpu.cache import cached
from opgen.cpu.folder import Folder
from opgen.cpu.host import compile_object, link
from opgen.cpu.kernel import soc_macros
from opgen.cpu.runtime import HERE, build_own, include_folder, model_version, runtime_folder
from opgen.cpu.toolchain import compiler
from opgen.i18n import _
from opgen.targets.repositories import REPOSITORIES
from opgen.targets.socs import Soc

NO_GOOGLETEST = _("install GoogleTest, as with `apt install libgtest-dev`")


def has_googletest() -> bool:
    return compiler().run(["-x", "c++", "-std=c++17", "-M", "-include", "gtest/gtest.h", "-"]).returncode == 0


def unit_tests_of(folder: Folder, soc: Soc) -> list[Path]:
    places = [folder.root / "tests/ut" / side / arch for side in ("op_host", "op_kernel") for arch in folder.archs(soc)]
    return [path for place in places for path in sorted(place.glob("test_*.cpp"))]


def _main_object() -> Path:
    def make(out: Path) -> None:
        if not has_googletest():
            raise CannotJudge(_("--ut needs you to {0}.", NO_GOOGLETEST))
        build_own(["-c", HERE / "runtime/unit_tests.cpp", "-o", out / "main.o"])

    return cached("ut", [model_version()], make) / "main.o"


def _kernel_flags(folder: Folder, soc: Soc) -> list[object]:
    """What AddOpTestCase would pass: its -D flags, and the header beside the test that stands in for tiling's."""
    tests = folder.root / "tests/ut/op_kernel"
    cmake = re.sub(r"#.*", "", read_source(tests / "CMakeLists.txt")) if (tests / "CMakeLists.txt").is_file() else ""
    call = re.search(r"AddOps?TestCase\s*\(([^)]*)", cmake)
    macros = [*soc_macros(soc), "OPGEN_KERNEL", "__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1"]
    macros += re.findall(r"-D(\w+(?:=[\w:]+)?)", call[1] if call else "")
    texts = [path.read_bytes().decode(errors="replace") for path in (folder.root / "op_kernel").rglob("*.*")]
    macros += ["OPGEN_BESIDE_HOST"] * (not any("ORIG_DTYPE" in text for text in texts))
    macros += [cube.MACRO] * cube.uses_cube(texts)
    headers = [path for r in REPOSITORIES.values() for path in tests.glob(f"*{r.test_header}")]
    forced = ["-include", folder.relative(headers[0])] if headers else []
    return ["-isystem", include_folder("kernel"), "-fwrapv", *(f"-D{macro}" for macro in macros), *forced]


def build_unit_test(folder: Folder, source: Path, soc: Soc) -> Path:
    main = _main_object()
    flags: list[object] = ["-std=c++17", "-isystem", include_folder("ut")]
    flags += _kernel_flags(folder, soc) if "tests/ut/op_kernel" in folder.relative(source) else []
    flags += ["-isystem", include_folder("host")]
    search = [folder.root / "op_kernel", folder.root / "op_host", folder.root, *folder.root.parents[:3]]
    built = compile_object(folder, source, flags, search)
    return link("unit_test", [built, main, runtime_folder() / "libmodel.so", "-lgtest"])
