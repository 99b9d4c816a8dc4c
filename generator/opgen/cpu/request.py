"""One run of the model in a child process. runtime/settings.cpp and runner.cpp read what this writes."""

from __future__ import annotations

import errno
import json
import math
import mmap
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from opgen.base.errors import CannotJudge, out_of_memory
from opgen.cpu import debugger
from opgen.cpu.coverage import counting_environment
from opgen.cpu.definition import Combination, Definition
from opgen.cpu.findings import Finding, finding
from opgen.cpu.frames import users_lines
from opgen.cpu.processes import started
from opgen.cpu.runtime import runtime_folder
from opgen.cpu.words import as_message
from opgen.i18n import _
from opgen.targets.dtypes import BY_CODE
from opgen.targets.socs import Chip
from opgen.targets.timings import timing_of

Array = np.ndarray[Any, Any]
Shape = tuple[int, ...]
PROGRAM_BYTES = 20_000_000  # a program chooses its own sizes, so it gets the caps of a call with this many bytes
BASE_SECONDS = 5
BYTES_PER_SECOND = 400_000  # the slowest that a kernel is expected to get through its tensors
BASE_MEMORY = 2 << 30
_LOG_BYTES = 70_000  # a little more than a kernel may print
_CAUSES_OF_GARBAGE = ("misaligned", "out-of-bounds", "partial-block")
_SIGNAL_HINTS = {
    "SIGFPE": _("That is an integer division by zero, often by a size that is 0 for a small or empty tensor."),
    **dict.fromkeys(("SIGILL", "SIGTRAP"), _("An index past the end of a C array is the usual cause.")),
    "SIGSEGV": _("That is a null or wild pointer, or recursion without end."),
}


class Stage(IntEnum):
    DESCRIBE = 0
    INFER = 1
    TILE = 2
    RUN = 3


@dataclass(frozen=True)
class Options:
    auto_sync: bool = True
    reverse_blocks: bool = False
    ulp_error: int = 0
    flush_subnormals: bool = False
    saturate_float: bool = False
    trace: bool = False
    debug: Path | None = None  # the operator's folder, for a run in a debugger
    dry: bool = False  # nothing is computed or moved, so that tensors may be of any size
    skips_infer: bool = False
    starts_together: bool = False  # every launch has all its cores at once, whatever its tiling asks for
    cube_tiling: int = 0  # which of the legal tilings GetTiling gives
    counts: Path | None = None  # the folder that collects which lines ran


@dataclass(frozen=True)
class Kernel:
    library: Path
    combination: Combination
    keys: tuple[int, ...]
    findings: tuple[Finding, ...]
    auto_sync: bool = True  # its own build files may switch that off


@dataclass(frozen=True)
class Call:
    """Each input and output has a list of tensors: none if absent, several if dynamic. A bare shape has no data."""

    combination: Combination
    inputs: Sequence[Sequence[Array | Shape]]
    outputs: Sequence[Sequence[Shape]]
    attrs: Mapping[str, Any]
    shapes_known: Sequence[bool]  # by output. The others get the shapes that InferShape gives, if it gives any


class Reach(NamedTuple):
    """How far the kernel went into a tensor, in bytes."""

    name: str
    end: int
    size: int

    @property
    def port(self) -> str:
        """Without a list item's number."""
        return self.name.partition("[")[0]


@dataclass
class Reply:
    findings: list[Finding] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    outputs: list[Array] | None = None  # flat and as bytes; None if the run was cut short
    log: str = ""
    files: dict[str, bytes] = field(default_factory=dict)  # what a program wrote, and the inputs of its launch

    def get(self, key: str, default: Any = None) -> Any:
        return next((row[key] for row in self.rows if key in row and "rule" not in row), default)

    @property
    def reach(self) -> list[Reach]:
        return [Reach(*row) for row in self.get("reach", [])]


def _text(value: object) -> str:
    return "x" + (value if isinstance(value, bytes) else os.fsencode(str(value))).hex()


def _counted(items: Sequence[object]) -> list[object]:
    return [len(items), *items]


def settings(
    report: Path, host: Path | str, op: str, chip: Chip, options: Options, kernels: Sequence[Kernel], size: int = 0
) -> list[object]:
    soc = chip.soc
    words: list[object] = [_text(report), _text(host), _text(op), seconds_for(size), memory_for(size)]
    words += [
        soc.name,
        chip.name,
        soc.soc_version,
        soc.npu_arch,
        chip.cores,
        soc.queue_buffers,
        soc.malloc_extra,
    ]
    words += [soc.ub_reported, soc.ub_total, soc.ub_safe, soc.l1_bytes, soc.workspace_host, soc.workspace_kernel]
    words += [soc.l0ab_bytes, soc.l0c_bytes, chip.l2_mib << 20, soc.bias_table_bytes]
    timing = timing_of(chip)
    words += vars(timing.core).values()
    words += _counted(list(timing.vector_table)) + [cycles for own in timing.vector_table.values() for cycles in own]
    words += map(int, (soc.split_cores, soc.saturates, soc.vector_in_order, soc.empty_copy_ok, soc.has_session))
    words += _counted(list(soc.apis)) + [word for variants in soc.apis.values() for word in _counted(sorted(variants))]
    words += map(
        int,
        (
            options.auto_sync and all(kernel.auto_sync for kernel in kernels),
            options.reverse_blocks,
            options.trace,
            options.ulp_error,
            options.flush_subnormals,
            options.saturate_float,
            options.dry,
            options.skips_infer,
            options.starts_together,
            options.cube_tiling,
        ),
    )
    words.append(len(kernels))
    for kernel in kernels:
        words += [
            _text(kernel.library),
            *_counted(kernel.combination.dtypes),
            *_counted(kernel.combination.formats),
            *_counted(kernel.keys),
        ]
    return words


def seconds_for(size: int) -> int:
    return BASE_SECONDS + size // BYTES_PER_SECOND


def memory_for(size: int) -> int:
    return BASE_MEMORY + 8 * size


def _has_memory(size: int) -> bool:
    """Whether the machine would give a run all that its cap allows."""
    try:
        mmap.mmap(-1, size, mmap.MAP_PRIVATE).close()
    except OSError:
        return False
    return True


def _require_a_fair_run(folder: Path, status: int) -> None:
    if -status in (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        raise CannotJudge(
            _(
                "the run was ended from outside by {0}, which is no fault of the operator. "
                "A machine that is short of memory does that; free some, or give a smaller --shape.",
                signal.Signals(-status).name,
            )
        )
    if shutil.disk_usage(folder).free == 0:  # so what it reported may be cut short
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder.parent))


def read_output(data: BinaryIO, size: int) -> Array:
    array = np.fromfile(data, np.uint8, size)
    if array.size < size:
        raise CannotJudge(_("the results could not be written to {0}. Free some space there.", tempfile.gettempdir()))
    return array


def execute(
    program: Path,
    words: Sequence[object],
    folder: Path,
    size: int = 0,
    arguments: Sequence[str] = (),
    options: Options | None = None,
    cwd: Path | None = None,
) -> tuple[Reply, int]:
    """Run a program that is linked to the model, and read what it reports into `folder`. Also its exit status."""
    request, log, options = folder / "request", folder / "log", options or Options()
    request.write_text(" ".join(map(str, words)))
    with log.open("w+b") as printed:
        environment = os.environ | {"OPGEN_REQUEST": str(request)} | counting_environment(options.counts or folder)
        streams = {"stdin": subprocess.DEVNULL, "stdout": printed, "stderr": printed}
        if options.debug:
            debugger.debug([program, *arguments], options.debug, cwd or folder, environment)
            log.with_name("report").unlink(missing_ok=True)  # it may have been left at any point, so it runs again
        with started([program, *arguments], cwd=cwd or folder, env=environment, **streams) as process:
            status = process.wait()
        printed.seek(max(printed.tell() - _LOG_BYTES, 0))
        reply = Reply(log=printed.read().decode(errors="replace").strip())
    _require_a_fair_run(folder, status)
    report = folder / "report"
    reply.rows = (
        [json.loads(line) for line in report.read_text(errors="replace").splitlines()] if report.exists() else []
    )
    for row in reply.rows:
        place = {"file": os.path.normpath(row["file"]) if row.get("file") else "", "line": row.get("line", 0)}
        lines = users_lines(row.get("frames", ()))
        if "rule" in row:
            said = _("It says: {0}", reply.log.splitlines()[-1][:300]) if reply.log else ""
            found = finding(row["rule"], *map(as_message, row["details"]), said, **place)
            reply.findings.append(found.called_from(lines[1:]))
        elif "signal" in row:
            name = signal.Signals(row["signal"]).name
            if name in ("SIGPROF", "SIGALRM") and reply.get("polls"):
                reply.findings = [finding("polls", **place)]
            elif name in ("SIGPROF", "SIGALRM"):
                rule = "too-slow" if row["advances"] else "timeout"
                reply.findings.append(finding(rule, row["phase"], seconds_for(size), **place))
            else:
                after = _(" The line is that of the last API call before it.") if place["line"] and not lines else ""
                place = {"file": lines[0][0], "line": lines[0][1]} if lines else place
                found = finding("signal", row["phase"], name, _SIGNAL_HINTS.get(name, "") + after, **place)
                reply.findings.append(found.called_from(lines[1:]))
    if any(found.rule == "out-of-memory" for found in reply.findings) and not _has_memory(memory_for(size)):
        raise out_of_memory()
    if any(found.is_error and found.code in _CAUSES_OF_GARBAGE for found in reply.findings):
        reply.findings = [found for found in reply.findings if found.code != "uninitialised-read"]
    return reply, status


def _serve(words: Sequence[object], folder: Path, size: int = 0, options: Options | None = None) -> Reply:
    reply, status = execute(runtime_folder() / "runner", words, folder, size, options=options)
    if not reply.get("ended") and not any(
        (found.code in ("crash", "timeout", "compile-error") and found.is_error) or found.rule in ("polls", "too-slow")
        for found in reply.findings
    ):
        reply.findings.append(
            finding("signal", _("operator's"), _("exit status {0}", status), _("It ended the process itself."))
        )
    return reply


def describe(host: Path, chip: Chip) -> Reply:
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        return _serve([*settings(Path(name, "report"), host, "", chip, Options(), ()), int(Stage.DESCRIBE)], Path(name))


def _attr_words(kind: str, value: Any) -> list[object]:
    items = [] if kind == "string" else list(value) if kind.startswith("list") else [value]
    floats = np.array(items if "float" in kind else [], np.float32).tobytes()
    return [
        _text(value if kind == "string" else ""),
        *_counted([] if "float" in kind else [int(v) for v in items]),
        _text(floats),
    ]


def run(
    host: Path,
    op: Definition,
    chip: Chip,
    kernel: Kernel | None,
    call: Call,
    options: Options,
    stage: Stage = Stage.RUN,
) -> Reply:
    with tempfile.TemporaryDirectory(prefix="opgen-") as name:
        folder, ports, size = Path(name), list[object](), 0
        tensors_by_port = (*call.inputs, *call.outputs)
        with (folder / "inputs").open("wb") as data:
            for tensors, dtype, layout in zip(
                tensors_by_port, call.combination.dtypes, call.combination.formats, strict=True
            ):
                ports += [len(tensors), dtype, layout]
                for tensor in tensors:
                    shape = tensor if isinstance(tensor, tuple) else tensor.shape
                    ports += [*_counted(shape), int(not isinstance(tensor, tuple))]
                    size += math.prod(shape) * BY_CODE[dtype].size if stage == Stage.RUN and not options.dry else 0
                    if not isinstance(tensor, tuple):
                        data.write(np.ascontiguousarray(tensor).reshape(-1).view(np.uint8).data)
        words = settings(folder / "report", host, op.op, chip, options, [kernel] if kernel else [], size)
        words += [
            int(stage),
            *_counted([*map(int, call.shapes_known)]),
            _text(folder / "inputs"),
            _text(folder / "outputs"),
            *ports,
        ]
        words += [word for attr in op.attrs for word in _attr_words(attr.type, call.attrs[attr.name])]
        reply = _serve(words, folder, size, options)
        if (shapes := reply.get("shapes")) is not None:
            dtypes = [
                d
                for tensors, d in zip(call.outputs, call.combination.dtypes[len(op.inputs) :], strict=True)
                for _ in tensors
            ]
            with (folder / "outputs").open("rb") as data:
                reply.outputs = [
                    read_output(data, math.prod(s) * BY_CODE[d].size) for s, d in zip(shapes, dtypes, strict=True)
                ]
        return reply
