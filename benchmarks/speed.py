"""opgen's own speed, as ratios to baselines measured in the same run. Usage: python benchmarks/speed.py"""

from __future__ import annotations

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import opgen

OPGEN = [sys.executable, "-m", "opgen"]


def run(*command: str) -> int:
    """The peak memory, in KiB on Linux, of the largest process that the command ran."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_maxrss


def seconds(action: Callable[[], object], repeats: int = 5, before: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def show(what: str, measured: float, baseline: float, target: float, unit: str = "s") -> None:
    ratio = measured / baseline
    verdict = "met" if ratio <= target else "MISSED"
    print(f"{what:<44}{measured:8.2f} {unit} / {baseline:7.3f} {unit} = {ratio:5.2f}  (at most {target}: {verdict})")


def new() -> None:
    compileall.compile_dir(Path(opgen.__file__).parent, quiet=1)  # as installing does, and as the baseline has it
    imports = "import typer, pydantic, jinja2, cookiecutter.generate"
    baseline = seconds(lambda: run(sys.executable, "-c", imports), 9)
    measured = seconds(lambda: run(*OPGEN, "new", "sinh", "-o", "fresh"), 9, lambda: shutil.rmtree("fresh", True))
    show("opgen new sinh / importing its libraries", measured, baseline, 2)


def after_an_edit(folder: Path) -> float:
    (kernel,) = folder.glob("op_kernel/*.cpp")
    return seconds(
        lambda: run(*OPGEN, "test", str(folder)), 5, lambda: kernel.write_text(kernel.read_text() + "// edit\n")
    )


def verdicts() -> None:
    Path("hello.cpp").write_text('#include <iostream>\nint main() { std::cout << "hello\\n"; }\n')
    hello = seconds(lambda: run("g++", "hello.cpp", "-o", "hello"))
    run(*OPGEN, "new", "sinh", "--dtype", "fp16", "--soc", "ascend310b", "-o", "sinh")
    cold = seconds(lambda: run(*OPGEN, "test", "sinh"), 3, lambda: shutil.rmtree(os.environ["OPGEN_CACHE"], True))
    show("verdict after an edit / hello world", after_an_edit(Path("sinh")), hello, 3)
    run(*OPGEN, "new", "softmax", "-o", "softmax")
    run(*OPGEN, "test", "softmax")
    show("the same for softmax", after_an_edit(Path("softmax")), hello, 15)
    show("verdict with an empty cache / hello world", cold, hello, 25)


def big_add() -> None:
    run(*OPGEN, "new", "add", "--dtype", "fp16", "-o", "add")
    command = [*OPGEN, "run", "add", "--in", "x1=x.npy", "--in", "x2=x.npy", "--out", "y=y.npy"]
    x = np.random.default_rng(0).uniform(-4, 4, 2**24).astype(np.float16)
    np.save("x.npy", x)
    memory = run(*command)
    once = seconds(lambda: run(*command))
    show("opgen run, 16M fp16 add / NumPy's", once, seconds(lambda: x + x), 15)
    tiled = np.lib.format.open_memmap("x.npy", "w+", np.float16, (10, x.size))
    for row in tiled:
        row[:] = x
    del tiled, row
    show("ten times the size: time", seconds(lambda: run(*command), 3), once, 11)
    show("ten times the size: memory", run(*command) / 2**20, memory / 2**20, 11, "GiB")


def products() -> None:
    run(*OPGEN, "new", "matmul", "--dtype", "fp16", "-o", "matmul")
    run(*OPGEN, "test", "matmul", "--shape", "16,16")
    for m, n, k, target in ((1024, 2048, 512, 100), (4096, 4096, 4096, 25)):
        a, b = np.ones((m, k)), np.ones((k, n))
        judged = partial(run, *OPGEN, "test", "matmul", "--shape", f"a={m},{k}", "--shape", f"b={k},{n}")
        show(f"verdict on {m} x {n} x {k} / NumPy's", seconds(judged, 1), seconds(partial(np.matmul, a, b), 3), target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["OPGEN_CACHE"] = str(Path(folder, "cache"))
        new()
        verdicts()
        big_add()
        products()
