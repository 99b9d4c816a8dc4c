"""Builds and runs one .asc file: a kernel, its <<<...>>> launch and main, as the course's first chapters have them."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu import cmake, cube, request
from opgen.cpu.build_flags import BuildFlags
from opgen.cpu.cache import cached
from opgen.cpu.coverage import Notes, counting_flags
from opgen.cpu.dependencies import dependencies, to_stage
from opgen.cpu.examples import api_object
from opgen.cpu.findings import Faulty, Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import link
from opgen.cpu.host_pass import device_lines, host_pass
from opgen.cpu.kernel import RULES, compile_for_device, qualifier_checker, soc_macros
from opgen.cpu.real import stand_ins
from opgen.cpu.request import Array, Options, Reply
from opgen.cpu.runtime import include_folder, model_version, runtime_folder
from opgen.cxx import outline, tokens
from opgen.i18n import _
from opgen.targets.socs import SOCS, Chip, Soc

_LAUNCH = re.compile(r"((?:::)?(?:\w+\s*::\s*)*\w+(?:\s*<(?!<)[^;{}]*?>)?)\s*<<<([^;]*?)>>>\s*\(")
_HOST_ONLY = re.compile(r"#[ \t]*if(?:ndef[ \t]+|[ \t]*![ \t]*defined[ \t(]*)__(?:NPU_ARCH|CCE_AICORE|NPU_DEVICE)__\)?")


@dataclass(frozen=True)
class Program:
    path: Path
    findings: tuple[Finding, ...]
    files: Mapping[str, bytes | None] = field(default_factory=dict)  # what it finds in its working folder
    notes: Notes = ()
    auto_sync: bool = True
    starts_together: bool = False  # a kernel asks for all its cores at once


def single_files(path: Path) -> list[Path]:
    """The file itself, or those in the folder that have a main. None for a folder with op_host."""
    if path.is_file():
        return [path] if path.suffix.lower() == ".asc" or "<<<" in read_source(path) else []
    found = sorted(path.glob("*.[aA][sS][cC]")) if not (path / "op_host").is_dir() else []
    return [file for file in found if re.search(r"\bmain\s*\(", read_source(file))]


def locate(path: Path) -> tuple[Path, list[Path]]:
    """The folder that a user's path means, and its single files if it is of that kind."""
    sources = single_files(path)
    return sources[0].parent.absolute() if sources else Folder.find(path).root, sources


def socs_built(folder: Path) -> list[Soc]:
    """From --npu-arch in CMakeLists.txt. An architecture stands for its first SoC."""
    cmake = folder / "CMakeLists.txt"
    archs = re.findall(r"dav-(\d+)", re.sub(r"#.*", "", read_source(cmake))) if cmake.is_file() else []
    return [soc for arch in archs[:1] for soc in SOCS.values() if soc.npu_arch == int(arch)][:1]


def kernel_names(source: Path) -> list[str]:
    return [found.name for found in outline.definitions(read_source(source)) if "__global__" in found.head]


def with_plain_launches(source: str) -> str:
    """Each launch as a call that any C++ compiler takes. Every line keeps its number."""
    code = outline.code_of(source)
    for launch in reversed(list(_LAUNCH.finditer(code))):
        arguments = code[launch.end() : outline.closing(code, launch.end() - 1)]
        while (
            flat := re.sub(r"\([^()]*\)|\{[^{}]*\}|<[^<>]*>", lambda m: m[0][1:-1].replace(",", " "), arguments)
        ) != arguments:
            arguments = flat
        names = (
            tokens.string((re.findall(r"[A-Za-z_]\w*", part) or [_("an argument")])[-1])
            for part in arguments.split(",")
        )
        call = f"OPGEN_LAUNCH(({', '.join(names)}), {' '.join(launch[1].split())})({' '.join(launch[2].split())}).With("
        source = source[: launch.start()] + call + "\n" * launch[0].count("\n") + source[launch.end() :]
    return source


def model_flags(soc: Soc) -> list[object]:
    sides = [word for side in ("kernel", "example", "host") for word in ("-isystem", include_folder(side))]
    macros = (f"-D{macro}" for macro in (*soc_macros(soc), "OPGEN_KERNEL", "OPGEN_BESIDE_HOST"))
    return [*sides, *macros, "-include", include_folder("example") / "opgen/api/launch.h"]


def _with_main_in_view(source: str) -> str:
    """The toolkit compiles the file once for each side, and the model once for both."""
    code = outline.without_comments(source)
    for guard in reversed(list(_HOST_ONLY.finditer(code))):
        if re.search(r"\bmain\s*\(", re.split(r"#\s*(?:endif|else)", code[guard.end() :])[0]):
            source = f"{source[: guard.start()]}#if 1{source[guard.end() :]}"
    return source


def _commands(source: Path) -> list[cmake.Command]:
    """Without those of the CMake targets that are built from other files."""
    commands = cmake.commands(source.parent.absolute(), ())
    made = [command for command in commands if command.name in ("add_executable", "add_library")]
    own = {command.words[0] for command in made if any(Path(word).name == source.name for word in command.words)}
    return [c for c in commands if not (own and c.name.startswith("target_") and c.words[0] not in own)]


def build_program(source: Path, soc: Soc, given: BuildFlags | None = None, debug: bool = False) -> Program:
    folder, name, clang = Folder(source.parent.absolute(), debug=debug), source.name, qualifier_checker()
    own = (given or BuildFlags()).over(cmake.flags_of(_commands(source)))
    flags = ["-std=c++17", *model_flags(soc), "-I.", "-fdiagnostics-color=never", *(f"-D{d}" for d in own.defines)]
    flags += [f"-idirafter{folder.relative(place)}" for place in own.includes]
    read = dependencies(folder, folder.root / name, flags)
    files, unfound = to_stage(folder, read, [folder.root, *own.includes])
    flags += stand_ins(unfound, ["kernel", "host"])
    texts = {path: read_source(folder.root / path) for path in files}
    if cube.uses_cube(texts.values()):
        cube.refuse_core_macros(texts.values())
        texts = {path: cube.for_both_cores(text) for path, text in texts.items()}
        flags.append(f"-D{cube.MACRO}")
    counting = counting_flags() and [*counting_flags(), "-DOPGEN_COUNTS"]

    def make(out: Path) -> None:
        staged = out.joinpath(*["up"] * (1 + max(path.count("../") for path in texts)))
        for path, text in texts.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            (staged / path).write_text(with_plain_launches(_with_main_in_view(text)), encoding="utf-8")
        build = [*counting, "-o", out / "main.o", "-xc++", "-c"]
        found = compile_for_device(name, staged, flags, build, "".join(texts.values()), folder)
        lines = {path: device_lines(text) for path, text in texts.items()}
        placed = (replace(one, file=folder.relative(one.file)) for one in found)
        on_device = [asdict(one) for one in dict.fromkeys(placed) if one.line in lines.get(one.file, ())]
        on_device += map(asdict, host_pass(name, staged, flags, texts))
        (out / "findings.json").write_text(json.dumps(on_device))

    with ThreadPoolExecutor() as pool:
        parts = pool.submit(api_object), pool.submit(runtime_folder)
        key = [model_version(), clang, soc.name, name, texts, read.others, RULES, _OWN_TEXT, flags, debug, counting]
        try:
            out = cached("single", key, make)
        except Faulty:
            if unset := [define[:-1] for define in own.defines if define.endswith("=")]:
                raise Faulty(finding("unset-macro", unset[0], file="CMakeLists.txt")) from None
            raise
    program = link("program", [out / "main.o", parts[0].result(), parts[1].result() / "libmodel.so", *counting])
    return Program(
        program,
        tuple(map(Finding.cached, json.loads((out / "findings.json").read_text()))),
        notes=(out / "main.gcno",),
        auto_sync=cmake.auto_sync(_commands(source), soc),
        starts_together=any(re.search(r"__schedmode__\s*\(\s*1", outline.code_of(text)) for text in texts.values()),
    )


def run_program(
    program: Program,
    chip: Chip,
    options: Options,
    arguments: Sequence[str] = (),
    inputs: Sequence[tuple[int, Array]] = (),
    outputs: Sequence[tuple[int, int]] = (),
) -> tuple[Reply, int]:
    """With `outputs`, each an argument's place and bytes, the first launch gets `inputs` and ends the run."""
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        folder, size = Path(name), request.PROGRAM_BYTES + sum(array.nbytes for _, array in inputs)
        options = replace(
            options, auto_sync=options.auto_sync and program.auto_sync, starts_together=program.starts_together
        )
        words = request.settings(folder / "report", "", "", chip, options, (), size)
        words += [word for place, array in inputs for word in (place, array.nbytes, 1)]
        words += [word for place, count in outputs for word in (place, count, 0)]
        (folder / "inputs").write_bytes(b"".join(array.tobytes() for _, array in inputs))
        here = folder / "work/here"
        here.mkdir(parents=True)
        for path, content in program.files.items():
            (here / path if content is None else (here / path).parent).mkdir(parents=True, exist_ok=True)
            if content is not None:
                (here / path).write_bytes(content)
        given = set(here.parent.rglob("*"))
        reply, status = request.execute(program.path, words, folder, size, arguments, options, here)
        made = (path for path in (*folder.glob("argument*"), *here.parent.rglob("*")) if path not in given)
        reply.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in made if path.is_file()}
        if reply.get("substituted"):
            with (folder / "outputs").open("rb") as data:
                reply.outputs = [request.read_output(data, count) for _, count in outputs]
    return reply, status


_OWN_TEXT = [Path(__file__).with_name(name).read_bytes() for name in ("single_file.py", "host_pass.py")]
