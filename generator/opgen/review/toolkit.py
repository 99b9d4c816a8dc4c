"""Syntax checks against the real headers of an installed CANN toolkit."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opgen.base.errors import InputError
from opgen.cpu.cache import cached
from opgen.cpu.diagnostics import WRAPPER, first_error, user_warnings
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.kernel import KernelSource, stage
from opgen.cpu.toolchain import compiler
from opgen.i18n import _
from opgen.targets.socs import Soc

_QUIET = ["-fsyntax-only", "-fdiagnostics-color=never"]
# The kernel build generates these. The real headers declare only what they are used with.
_TILING_MACROS = """
#undef GET_TILING_DATA
#undef GET_TILING_DATA_WITH_STRUCT
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(Type) using OpgenTilingData = Type
#define GET_TILING_DATA_WITH_STRUCT(Type, name, from) Type name = *reinterpret_cast<const Type*>(from);
#define GET_TILING_DATA(name, from) GET_TILING_DATA_WITH_STRUCT(OpgenTilingData, name, from)
"""
_ARCH_HEADERS = {1001: "dav_c100", 2002: "dav_m200", 2201: "dav_c220", 3002: "dav_m300", 3510: "dav_3510"}
_HOST_INCLUDES = "I N/include N/include/adv_api N/include/utils N/ A/highlevel_api"
_KERNEL_INCLUDES = """T/tools/tikicpulib/lib/include I N/impl/adv_api N/impl/basic_api N/impl/c_api
    N/impl/basic_api/reg_compute N/impl/simt_api N/impl/utils N/ N/include N/include/adv_api N/include/basic_api
    N/include/c_api N/include/basic_api/reg_compute N/include/simt_api N/include/utils
    A/basic_api A/basic_api/impl A/basic_api/interface A/highlevel_api A/highlevel_api/lib"""
# The installer makes these links, which a copy of a toolkit may have lost.
_LINKS = {"tiling/tiling_api.h": "lib/tiling_api.h", "lib/matmul_intf.h": "lib/matmul/matmul_intf.h"}


def _write_links(folder: Path) -> None:
    for name, target in _LINKS.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(f'#include "{target}"\n')


@dataclass(frozen=True)
class Toolkit:
    root: Path
    platform: Path  # <arch>-linux, or the root where that is linked into it

    @classmethod
    def find(cls, path: Path) -> Toolkit:
        for root in (path, path / "latest", path / "cann", path / "ascend-toolkit/latest"):
            for platform in (*sorted(root.glob("*-linux")), root):
                if (platform / "include/register/op_def_registry.h").is_file():
                    return cls(root.absolute(), platform.absolute())
        raise InputError.at(
            path,
            _(
                "this is not a CANN toolkit: it has no include/register/op_def_registry.h. "
                "Give the folder that ASCEND_HOME_PATH names."
            ),
        )

    def _includes(self, *folders: str) -> list[object]:
        """T is the root, I its include folder, and A and N hold Ascend C in CANN 8 and in CANN 9.1."""
        places = {"T": self.root, "I": self.platform / "include"}
        places |= {"A": self.platform / "ascendc/include", "N": self.platform / "asc"}
        paths = [*(places[folder[0]] / folder[2:] for folder in folders), *self._repository_includes]
        found = [word for path in paths if path.is_dir() for word in ("-isystem", path)]
        return [*found, "-idirafter", cached("links", _LINKS, _write_links)]

    @cached_property
    def _repository_includes(self) -> list[Path]:
        """The folders that hold the utilities of ops-math and ops-nn. Their place differs between versions."""
        headers = ("log/log.h", "ascendc/host_api/tiling/template_argument.h")
        tops = [self.platform / name for name in ("include", "pkg_inc")]
        folders = [folder for top in tops for folder in (top, *sorted(top.glob("*/")))]
        return [folder for folder in folders if any((folder / header).is_file() for header in headers)]

    @property
    def serves_repositories(self) -> bool:
        return any((folder / "log/log.h").is_file() for folder in self._repository_includes)

    def has_soc(self, soc: Soc) -> bool:
        places = (self.platform / folder for folder in ("asc/impl/basic_api", "ascendc/include/basic_api/impl"))
        archs = [path.name for place in places for path in place.glob("dav_*")]
        return not archs or _ARCH_HEADERS[soc.npu_arch] in archs

    def _check(self, arguments: list[object], cwd: Path) -> list[Finding]:
        result = compiler().run([*_QUIET, *arguments], cwd=cwd)
        if result.returncode != 0:
            error = first_error(result.stderr, cwd)
            in_toolkit = not error.file and error.rule != "in-wrapper"
            return [finding("toolkit-headers", error.message) if in_toolkit else error]
        # The only sign of some missing calls is a deprecation warning.
        warnings = user_warnings(result.stderr)
        return [
            finding("toolkit-says", text, file=file, line=line)
            for file, line, text in warnings
            if "unsupported API" in text
        ]

    def check_host(self, folder: Folder, source: Path) -> list[Finding]:
        standard = "-std=c++17" if folder.in_repository else "-std=c++11"
        own = [f"-idirafter{folder.relative(place)}" for place in folder.host_search]
        own += [f"-D{define}" for define in folder.flags(for_kernel=False).defines]
        return self._check(
            [standard, *self._includes(*_HOST_INCLUDES.split()), *own, folder.relative(source)], folder.root
        )

    def check_example(self, folder: Folder, source: Path, aclnn_folder: Path) -> list[Finding]:
        if "aclnn" in source.name:
            flags = [
                "-std=c++17" if folder.in_repository else "-std=c++11",
                *self._includes("I"),
                "-isystem",
                aclnn_folder,
            ]
        else:
            flags = ["-std=c++17", *self._includes("I", "I/graph", "I/ge", "I/external", "T/opp/built-in/op_proto/inc")]
        return self._check([*flags, folder.relative(source)], folder.root)

    def check_kernel(self, source: KernelSource, template_arguments: list[str]) -> list[Finding]:
        includes = self._includes(*_KERNEL_INCLUDES.split())
        macros = ("__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1", "ASCENDC_DEBUG=1", *source.macros)
        nulls = ", ".join(["nullptr"] * source.arguments)
        calls = "".join(f"::{source.entry}{types}({nulls}); " for types in template_arguments)
        with tempfile.TemporaryDirectory(prefix="opgen-") as name:
            stage(source, Path(name))
            text = f'#include "kernel_operator.h"\n{_TILING_MACROS}{source.tiling_structs}#include "{source.file}"\n'
            Path(name, WRAPPER).write_text(f"{text}void OpgenCheck() {{ {calls}}}\n")
            return self._check(
                ["-std=c++17", *includes, "-Iop_kernel", *(f"-D{macro}" for macro in macros), WRAPPER], Path(name)
            )
