"""Builds an operator's aclnn and GeIR examples, unchanged, against the model's acl and GE, and runs them."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opgen.cpu import request
from opgen.cpu.cache import cached
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import compile_object, link
from opgen.cpu.request import Kernel, Options, Reply
from opgen.cpu.runtime import HERE, build_own, include_folder, model_version, runtime_folder
from opgen.cxx.naming import snake_case
from opgen.i18n import _
from opgen.targets.socs import Chip


def examples_of(folder: Folder, op: str, others: Sequence[str]) -> list[Path]:
    """In a folder with several operators, an example belongs to the one whose name it carries."""
    found = sorted((folder.root / "examples").glob("test_*.cpp"))
    return [path for path in found if not others or path.stem.split("_", 2)[-1] == snake_case(op)]


def api_object() -> Path:
    def make(out: Path) -> None:
        (out / "api.cpp").write_text("".join(f"#include <{name}.cpp>\n" for name in ("acl", "aclnn", "ge", "offline")))
        build_own(["-I", HERE / "runtime", "-c", out / "api.cpp", "-o", out / "api.o"])

    return cached("api", [model_version()], make) / "api.o"


def header_folder(name: str, text: str) -> Path:
    def make(out: Path) -> None:
        (out / name).write_text(text)

    return cached("header", [name, text], make)


def build_example(folder: Folder, source: Path, aclnn_folder: Path) -> Path:
    standard = "-std=c++11" if "aclnn" in source.name and not folder.in_repository else "-std=c++17"
    flags: list[object] = [standard, "-isystem", include_folder("example"), "-isystem", aclnn_folder]
    with ThreadPoolExecutor() as pool:
        api = pool.submit(api_object)
        return link(
            "example", [compile_object(folder, source, flags, []), api.result(), runtime_folder() / "libmodel.so"]
        )


def run_program(
    program: Path, name: str, host: Path, op: str, chip: Chip, kernels: Sequence[Kernel], options: Options
) -> Reply:
    """An example or a unit test."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as temporary:
        words = request.settings(Path(temporary, "report"), host, op, chip, options, kernels, request.PROGRAM_BYTES)
        reply, status = request.execute(program, words, Path(temporary), request.PROGRAM_BYTES)
    reply.findings += failure_of(reply, status, name)
    return reply


def failure_of(reply: Reply, status: int, name: str) -> list[Finding]:
    """Failing with no other finding is one."""
    if status == 0 or any(found.is_error for found in reply.findings):
        return []
    lines = reply.log.splitlines()
    telling = [line for line in lines if "wrong" in line][:2] + lines[-3:]
    return [finding("example-fails", status, " / ".join(telling)[:600] or _("nothing"), file=name)]
