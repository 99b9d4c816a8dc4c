"""What goes wrong with the machine is never the operator's fault, and never a traceback."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from conftest import edit
from opgen.cpu.cache import cached

QUICK = ("--shape", "256", "--formula", "2 * x")
OPGEN = [sys.executable, "-m", "opgen"]


@pytest.fixture
def fresh(double, tmp_path):
    """An operator that no cache has seen."""
    return double("namespace optiling {", f"namespace optiling {{ // {tmp_path} {time.time()}")


def wrap_compiler(monkeypatch, script):
    """The same g++ to the cache, which runs this script before it compiles the operator's host file."""
    run = subprocess.Popen

    def popen(command, **options):
        wrapped = "-c" in command and "op_host/double_it.cpp" in command
        return run(["sh", "-c", script] if wrapped else command, **options)

    monkeypatch.setattr(subprocess, "Popen", popen)


@pytest.mark.parametrize(
    ("said", "ending", "cause"),
    [
        ("", "kill -9 $$", "SIGKILL"),
        ("", "exit 137", "status 137"),
        ("g++: fatal error: Killed signal terminated program cc1plus", "exit 1", "Killed"),
        ("op_host/double_it.cpp:37:1: fatal error: error writing to /tmp/c.s: No space left on device", "exit 1", "No space"),
        ("/tmp/c.s: Fatal error: cannot write 9 bytes to section .text of o.o: 'Disk quota exceeded'", "exit 1", "quota"),
        ("cc1plus: out of memory allocating 65536 bytes after a total of 9 bytes", "exit 1", "out of memory"),
        ("op_host/double_it.cpp:3:1: internal compiler error: Segmentation fault", "exit 1", "internal"),
        ("ccache: error: Failed to create directory", "exit 1", "ccache"),
    ],
)  # fmt: skip
def test_a_compiler_that_breaks_down_gives_no_verdict(cli, fresh, monkeypatch, said, ending, cause):
    with monkeypatch.context() as patch:
        wrap_compiler(patch, f'echo "{said}" >&2; {ending}')
        assert cause in cli("test", fresh, *QUICK, status=3).stderr
    cli("test", fresh, *QUICK)


def test_a_users_own_words_are_no_breakdown(cli, double):
    folder = double("namespace optiling {", "#error disk: No space left on device\nnamespace optiling {")
    assert [found["code"] for found in cli.report(folder, *QUICK, status=1)["findings"]] == ["compile-error"]


def test_cxx_may_be_a_command(fresh, tmp_path):
    launcher = tmp_path / "my tools/launch"
    launcher.parent.mkdir()
    launcher.write_text('#!/bin/sh\necho used > "$0.log"\nexec "$@"\n')
    launcher.chmod(0o755)
    result = subprocess.run([*OPGEN, "test", fresh, *QUICK], env=os.environ | {"CXX": f"'{launcher}' g++"})
    assert result.returncode == 0 and launcher.with_suffix(".log").exists()


@pytest.mark.parametrize("damage", ["empty", "flip", "delete", "mode", "file"])
def test_a_damaged_cache_entry_is_built_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("OPGEN_CACHE", str(tmp_path))
    made = []

    def make(out):
        made.append((out / "program").write_bytes(b"code"))
        (out / "program").chmod(0o755)

    program = cached("kind", [1], make) / "program"
    assert cached("kind", [1], make) == program.parent and len(made) == 1
    {
        "empty": lambda: program.write_bytes(b""),
        "flip": lambda: program.write_bytes(b"coda"),
        "delete": program.unlink,
        "mode": lambda: program.chmod(0o644),
        "file": lambda: (shutil.rmtree(program.parent), program.parent.touch()),
    }[damage]()
    assert (cached("kind", [1], make) / "program").read_bytes() == b"code" and len(made) == 2


def test_damaged_compiled_templates_are_compiled_again(cli, monkeypatch):
    monkeypatch.setenv("OPGEN_CACHE", str(Path("cache").absolute()))
    cli("new", "sinh", "-o", "first")
    for path in Path("cache/templates").iterdir():
        path.write_bytes(path.read_bytes()[:30] + b"\0" * 50)
    assert (cli.new("sinh") / "README.md").read_text() == Path("first/README.md").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize("megabytes", [800, 1800, 2600])
def test_too_little_memory_gives_no_verdict(cli, double, megabytes):
    cli("test", folder := double(), *QUICK)
    result = subprocess.run(
        [*OPGEN, "test", folder, "--shape", "16384,16384", "--formula", "2 * x"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
    )
    assert result.returncode == 3 and "too little memory" in result.stderr and "Traceback" not in result.stderr


def runners_of(process):
    children = (path.read_text().split() for path in Path(f"/proc/{process.pid}/task").glob("*/children"))
    return [int(pid) for pids in children for pid in pids if Path(f"/proc/{pid}/cwd/inputs").exists()]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("victim", "number", "status"),
    [("opgen", signal.SIGTERM, 143), ("opgen", signal.SIGKILL, -9), ("runner", signal.SIGKILL, 3)],
)
def test_a_signal_leaves_no_runner_and_blames_nobody(double, victim, number, status):
    folder = double("at += 256", "at += 0")  # so it runs until it is stopped
    with subprocess.Popen([*OPGEN, "test", folder, "--shape", "8388608"]) as process:
        while not (runners := runners_of(process)):
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(0.5)
        os.kill(process.pid if victim == "opgen" else runners[0], number)
    time.sleep(0.5)
    assert process.returncode == status and not Path(f"/proc/{runners[0]}/cwd").exists()


@pytest.mark.parametrize("side", ["host", "kernel"])
@pytest.mark.parametrize("line", ['#define PART "my parts/v#1.inc"\n#include PART', '#/**/include "my parts/v#1.inc"'])
def test_a_build_follows_every_header_that_the_compiler_reads(cli, double, side, line):
    folder = double()
    source, header = folder / f"op_{side}/double_it.cpp", folder / f"op_{side}/my parts/v#1.inc"
    header.parent.mkdir()
    header.write_text('static_assert(1 == 1, "");\n')
    source.write_text(f"{line}\n{source.read_text()}")
    cli("test", folder, *QUICK)
    edit(header, "1 == 1", "1 == 2")
    assert [found["code"] for found in cli.report(folder, *QUICK, status=1)["findings"]] == ["compile-error"]
