"""Builds a kernel as the toolkit does: for one SoC and dtype column, seeing only op_kernel/."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from opgen.cpu import cmake, cube, device_rules, keys
from opgen.cpu.cache import cached
from opgen.cpu.coverage import counting_flags
from opgen.cpu.definition import Combination, Definition
from opgen.cpu.dependencies import dependencies
from opgen.cpu.diagnostics import WRAPPER, first_error
from opgen.cpu.findings import Faulty, Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import Host
from opgen.cpu.real import stand_ins
from opgen.cpu.request import Kernel
from opgen.cpu.runtime import include_folder, model_version
from opgen.cpu.staging import kernel_files
from opgen.cpu.staging import staged as staged_files
from opgen.cpu.toolchain import SHARED, Compiler, compiler, debug_flags, find_compiler
from opgen.cxx import outline
from opgen.cxx.naming import snake_case
from opgen.targets.dtypes import BY_CODE
from opgen.targets.formats import FORMATS
from opgen.targets.socs import Soc

CUDA_FLAGS = ["-x", "cuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "-fsyntax-only", "-w"]
CUDA_FLAGS += ["-ferror-limit=0", "-Xclang", "-fcuda-allow-variadic-functions"]
STRICT_FLAGS = ["-fno-builtin", "-fwrapv", "-ffp-contract=off", "-Werror=narrowing"]
_CHECKED_ARRAYS = ["-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"]
_LIBRARY_TILINGS = ("SoftMaxTiling", "TopkTiling", "TCubeTiling")  # which the model's headers declare
_NO_ASSERTS = "-DOPGEN_NO_ASSERTS"
_NARROWING = re.compile(
    rb"(?<=static_cast<)uint(8|16)_t(?=>)|(?<=\()uint(8|16)_t(?=\))(?<!sizeof\(uint8_t)(?<!sizeof\(uint16_t)"
    rb"|\buint(8|16)_t(?=\(|\s+\w+\s*=)"
)
_OWN_BFLOAT16 = re.compile(rb"typedef\s+\w+\s+bfloat16_t\b|(?:using|struct)\s+bfloat16_t\s*[={]")


@dataclass(frozen=True)
class KernelSource:
    """What a compiler needs to build one column's kernel, with the model's headers or a toolkit's."""

    file: str
    entry: str
    arguments: int
    macros: tuple[str, ...]
    tiling_structs: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    system_files: tuple[object, ...] = ()
    stand_ins: tuple[object, ...] = ()  # flags, for the real headers that the model lacks


def _struct(row: dict[str, Any]) -> Iterator[str]:
    for member in row["fields"]:
        if member["nested"] and member["nested"]["name"] not in _LIBRARY_TILINGS:
            yield from _struct(member["nested"])
    members = "".join(f" {f['type']} {f['name']}{[f['length']] if f['length'] else ''};" for f in row["fields"])
    yield f"struct alignas(8) {row['name']} {{{members} }};\n"


def soc_macros(soc: Soc) -> list[str]:
    return [f"__CCE_AICORE__={soc.cce_aicore}", f"__NPU_ARCH__={soc.npu_arch}", soc.arch_macro]


def kernel_source(
    folder: Folder, host: Host, op: Definition, soc: Soc, combination: Combination, absent: Collection[str] = ()
) -> KernelSource:
    config = op.config_for(soc.name)
    name = config.kernel_file or snake_case(op.op)
    source = folder.kernel_source(name, soc)
    if source is None:
        raise Faulty(finding("no-kernel-file", op.op, name, file=op.file, line=op.line))
    macros = [*soc_macros(soc), *folder.flags(for_kernel=True).defines]
    for param, code, layout in zip(op.params, combination.dtypes, combination.formats, strict=True):
        if param.name not in absent:
            dtype, slot = BY_CODE[code], param.slot.upper()
            macros += [
                f"DTYPE_{slot}={dtype.cpp}",
                f"ORIG_DTYPE_{slot}=DT_{dtype.suffix}",
                f"FORMAT_{slot}=FORMAT_{list(FORMATS)[layout]}",
            ]
    own = {key: row for key, row in host.tiling_classes.items() if key == op.op or key.startswith(f"{op.op}_")}
    structs = "".join(dict.fromkeys(text for row in own.values() for text in _struct(row)))
    if own:
        structs += f"using OpgenTilingData = {(own.get(op.op) or next(iter(own.values())))['name']};\n"
    entry = config.entry or snake_case(op.op)
    return _with_files(folder, KernelSource(folder.relative(source), entry, len(op.params) + 2, tuple(macros), structs))


def _with_files(folder: Folder, source: KernelSource) -> KernelSource:
    flags = [*model_flags(source), "-include", "kernel_operator.h"]
    found = dependencies(folder, folder.root / source.file, flags)
    own = [folder.root / name for name in found.own if folder.relative(name).startswith("op_kernel/")]
    scanned = kernel_files(folder, [folder.root / source.file, *own])
    lacking = (header for header in scanned.unfound if not (include_folder("kernel") / header).is_file())
    full = replace(
        source,
        files=staged_files(folder, scanned),
        system_files=found.others,
        stand_ins=tuple(stand_ins(lacking, ["kernel"])),
    )
    return full if model_flags(full) == model_flags(source) else _with_files(folder, full)


def _texts(source: KernelSource) -> Iterator[str]:
    return (data.decode(errors="surrogateescape") for data in source.files.values())


def _for_both_cores(source: KernelSource) -> KernelSource:
    if not cube.uses_cube(_texts(source)):
        return source
    cube.refuse_core_macros(_texts(source))
    texts = (cube.for_both_cores(text).encode(errors="surrogateescape") for text in _texts(source))
    return replace(source, files=dict(zip(source.files, texts, strict=True)), macros=(*source.macros, cube.MACRO))


def stage(source: KernelSource, out: Path) -> None:
    for path, data in source.files.items():
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).write_bytes(data)


def wrapper(source: KernelSource, dispatch: Mapping[int, str]) -> str:
    """The file that is compiled: tiling structs, the user's kernel, and a function that calls its entry by key."""
    arguments = ", ".join(f"(GM_ADDR)(uintptr_t)arguments[{i}]" for i in range(source.arguments))
    calls = "".join(
        f"    if (key == {key}ULL) return ::{source.entry}{types}({arguments});\n" for key, types in dispatch.items()
    )
    return (
        f'#include "kernel_operator.h"\n{source.tiling_structs}#include "{source.file}"\n'
        'extern "C" __attribute__((visibility("default"))) __aicore__\n'
        "void opgen_entry(uint8_t** arguments, uint64_t key)\n"
        f"{{\n{calls}}}\n"
    )


def model_flags(source: KernelSource) -> list[object]:
    # With the vendor's CPU-debug macros set, kernels leave out their <<<...>>> launchers. Others build as for a device.
    launches = any(b"<<<" in data for data in source.files.values())
    macros = (*source.macros, "OPGEN_KERNEL", *(("__CCE_KT_TEST__=1", "ASCENDC_CPU_DEBUG=1") if launches else ()))
    if any(_OWN_BFLOAT16.search(data) for data in source.files.values()):
        macros += ("OPGEN_OWN_BFLOAT16",)
    return [
        "-std=c++17",
        "-isystem",
        include_folder("kernel"),
        "-Iop_kernel",
        "-fdiagnostics-color=never",
        *source.stand_ins,
        *(f"-D{m}" for m in macros),
    ]


def scan_keys(source: KernelSource, staged: Path, combination: Combination, inputs: int) -> dict[int, str]:
    if not any(b"TILING_KEY" in data or b"ASCENDC_TPL" in data for data in source.files.values()):
        return {0: ""}
    (staged / WRAPPER).write_text(wrapper(source, {}))
    result = compiler().run([*model_flags(source), "-DOPGEN_SCAN", "-E", "-P", WRAPPER], cwd=staged)
    if result.returncode != 0:
        raise Faulty(first_error(result.stderr, staged, ["kernel"]))
    return keys.scan(result.stdout, combination.dtypes, inputs)


@cache
def qualifier_checker() -> Compiler | None:
    """A clang++ that can check __gm__ and __aicore__."""
    clang = compiler() if compiler().is_clang else find_compiler("clang++")
    if clang is None:
        return None

    def probe(out: Path) -> None:
        (out / "probe.cpp").write_text('#include "kernel_operator.h"\n')
        flags = ["-std=c++17", "-DOPGEN_CHECK_QUALIFIERS", "-isystem", include_folder("kernel")]
        if clang.run([*CUDA_FLAGS, *flags, "probe.cpp"], cwd=out).returncode == 0:
            (out / "works").touch()

    return clang if (cached("probe", [model_version(), clang], probe) / "works").exists() else None


def compile_for_device(
    name: str, staged: Path, flags: Sequence[object], build: Sequence[object], texts: str, folder: Folder
) -> list[Finding]:
    """Compiles a staged file, and gives what the device compiler would refuse in it. `texts` are its sources."""
    build = [*build, *debug_flags(staged, folder.debug)]
    clang, dump = qualifier_checker(), staged / "gimple.txt"
    dumping = [] if compiler().is_clang else [f"-fdump-tree-ssa-lineno={dump.name}", "-Wconversion"]
    with ThreadPoolExecutor() as pool:
        checked = clang and pool.submit(clang.run, [*CUDA_FLAGS, *flags, "-DOPGEN_CHECK_QUALIFIERS", name], staged)
        result = compiler().run([*flags, *STRICT_FLAGS, *_CHECKED_ARRAYS, *dumping, *build, name], staged)
    if result.returncode != 0:
        if re.search("(?i)assert", texts) and _NO_ASSERTS not in flags:  # a device build never reads their text
            return compile_for_device(name, staged, [*flags, _NO_ASSERTS], build, texts, folder)
        raise Faulty(first_error(result.stderr, folder.root, ["kernel"] if name == WRAPPER else ["kernel", "host"]))
    found = list(device_rules.from_warnings(result.stderr))
    if dump.exists():
        found += device_rules.from_gimple(dump.read_text(errors="replace"), texts)
        found = device_rules.without_implicit_casts(found, result.stderr, folder.root)
        dump.unlink()
    found += device_rules.from_clang(checked.result().stderr) if checked else ()
    return list(dict.fromkeys(found))


def _widened(source: KernelSource) -> KernelSource:
    """With no narrow parameter, nor any cast or variable on the way to one. Tiling data keeps its layout."""
    files = {
        path: data if "tiling" in path else _NARROWING.sub(b"uint32_t", data) for path, data in source.files.items()
    }
    return replace(source, files=files, macros=(*source.macros, "OPGEN_WIDE"))


def build_kernel(
    folder: Folder,
    host: Host,
    op: Definition,
    soc: Soc,
    combination: Combination,
    absent: Collection[str] = (),
    wide: bool = False,
) -> Kernel:
    source = _for_both_cores(kernel_source(folder, host, op, soc, combination, absent))
    source = _widened(source) if wide else source
    clang = qualifier_checker()

    def make(out: Path) -> None:
        stage(source, out)
        dispatch = scan_keys(source, out, combination, len(op.inputs))
        (out / WRAPPER).write_text(wrapper(source, dispatch))
        flags = model_flags(source)
        # The entry may be named like a C library function, so nothing else may bind to it or assume what it does.
        build = [*SHARED, "-fvisibility=hidden", *counting_flags()]
        build += ["-Wno-user-defined-literals"] if compiler().is_clang else []
        texts = b"\n".join(source.files.values()).decode(errors="replace")
        try:
            found = compile_for_device(WRAPPER, out, flags, [*build, "-o", "kernel.so"], texts, folder)
        except Faulty as fault:
            (error,) = fault.findings
            heads = [found.head for found in outline.definitions(texts) if found.name == source.entry]
            if (
                error.rule == "in-wrapper"
                and any(dispatch.values())
                and heads
                and not any("template" in h for h in heads)
            ):
                error = finding("entry-not-template", source.entry, file=source.file)
            elif error.rule == "in-wrapper":
                error = finding("entry-signature", source.entry, source.arguments, error.message, file=source.file)
            raise Faulty(error) from None
        (out / "built.json").write_text(json.dumps({"keys": list(dispatch), "findings": [asdict(f) for f in found]}))
        shutil.rmtree(out / "op_kernel")

    key = [model_version(), clang, source, combination.dtypes, RULES, folder.debug, counting_flags()]
    out = cached("kernel", key, make)
    built = json.loads((out / "built.json").read_text())
    findings = tuple(replace(f, file=folder.relative(f.file)) for f in map(Finding.cached, built["findings"]))
    return Kernel(out / "kernel.so", combination, tuple(built["keys"]), findings, cmake.auto_sync(folder.commands, soc))


# Findings are cached with the kernel, so the code that finds and words them is part of its key.
RULES = [
    Path(__file__).with_name(name).read_bytes()
    for name in ("device_rules.py", "keys.py", "kernel.py", "diagnostics.py", "rules.yaml")
]
