"""The system's C++ compilers. A failure that is the machine's never reaches the caller as one of the code."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgen.base.errors import MACHINE_ERRORS, CannotJudge
from opgen.cpu.processes import started
from opgen.i18n import _

JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
COMPILE_SECONDS = 300
SHARED = ["-shared", "-fPIC", *(["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else [])]
OWN = "/opgen-own"  # what debug information calls the operator's folder, wherever it was compiled
_slots = threading.Semaphore(JOBS + 1)
_CRASHES = (
    r"\S+: (?:fatal |internal compiler )?error: (?:.* signal terminated program|.* terminated with signal"
    r"|cannot execute|unable to execute command|.*failed due to signal|vfork|posix_spawn)"
    r"|.*: internal compiler error|.*out of memory allocating|LLVM ERROR|virtual memory exhausted"
    r"|.*: error while loading shared libraries"
)
_SHORTAGES = "|".join(re.escape(os.strerror(number)) for number in MACHINE_ERRORS)
# A line that quotes the user's source starts with a space.
_MACHINE_FAULT = re.compile(
    rf"(?m)^(?! |.*(?:#error|assertion failed|warning: ))(?:{_CRASHES}|.*: '?(?:{_SHORTAGES})'?$).*"
)


def _machine_fault(status: int, said: str) -> str | None:
    if found := _MACHINE_FAULT.search(said):
        return found[0]
    if status < 0:
        return _("it was ended by {0}", signal.Signals(-status).name)
    return _("it exits with status {0}. {1}", status, said).strip() if status > 125 or not said.strip() else None


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def run(self, arguments: Sequence[object], cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = os.environ | {"LC_ALL": "C"}  # which keeps diagnostics parsable
        with _slots, started(command, cwd=cwd, env=environment, encoding="utf-8", errors="replace", **pipes) as process:
            try:
                out, err = process.communicate(timeout=COMPILE_SECONDS)
            except subprocess.TimeoutExpired:
                raise CannotJudge(_("the C++ compiler was still running after {0} s.", COMPILE_SECONDS)) from None
        if process.returncode != 0 and (cause := _machine_fault(process.returncode, err)):
            raise broke_down(cause)
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def dependencies(self, source: str, flags: Sequence[object], cwd: Path) -> list[str]:
        """The source and each file that it includes. One that is missing is left for the build to report."""
        with tempfile.TemporaryDirectory(prefix="opgen-") as folder:
            rule = Path(folder, "rule")
            self.run([*flags, "-w", "-M", "-MG", "-MT", "built", "-MF", rule, "-xc++", source], cwd)
            text = os.fsdecode(rule.read_bytes()) if rule.exists() else ""
        words = re.findall(r"(?:\\[ #]|[^ \t\n])+", text.replace("\\\n", " ").partition(":")[2])
        names = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words)
        return [name for name in dict.fromkeys([source, *names]) if os.path.isfile(cwd / name)]


def debug_flags(folder: Path, for_debugger: bool) -> list[str]:
    """Otherwise only line tables, for the callers of a finding. `folder` is where the compiler runs."""
    return ["-g" if for_debugger else "-g1", "-gdwarf-4", f"-fdebug-prefix-map={folder.resolve()}={OWN}"]


def broke_down(cause: str) -> CannotJudge:
    return CannotJudge(
        _(
            "the C++ compiler broke down, which is no fault of the operator: {0}. "
            "Check the free memory and disk space, and run this again.",
            cause[:400].rstrip("."),
        )
    )


@cache
def find_compiler(name: str) -> Compiler | None:
    """`name` is a program, or a command such as `ccache g++`."""
    try:
        program, *arguments = [name] if shutil.which(name) else shlex.split(name)
    except ValueError:
        return None
    if (path := shutil.which(program)) is None:
        return None
    command = (os.path.abspath(path), *arguments)
    result = subprocess.run([*command, "--version"], capture_output=True, text=True, errors="replace")
    return Compiler(command, result.stdout.partition("\n")[0])


def compiler() -> Compiler:
    if os.name == "nt":
        raise CannotJudge(_("the CPU model needs Linux or macOS. On Windows, run opgen inside WSL."))
    names = [os.environ["CXX"]] if os.environ.get("CXX", "").strip() else ["g++", "clang++", "c++"]
    found = next((found for name in names if (found := find_compiler(name))), None)
    if found is None:
        raise CannotJudge(_("no C++ compiler found (tried {0}). Install g++ or clang++, or set CXX.", ", ".join(names)))
    return found
