"""The cost model against timings that others measured on devices.

Usage: python benchmarks/calibration.py [--only bank,empty] [--bench CHECKOUT]
With a checkout of cann-bench, it also holds opgen's own sigmoid, maximum and matmul to that benchmark's baselines.
"""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml
from cann_bench import baselines

from opgen import generate
from opgen.cpu.request import Options
from opgen.cpu.single_file import build_program, run_program
from opgen.explain.cost import Cost
from opgen.explain.run import explain
from opgen.spec.flags import Request, spec_from_flags, split_list
from opgen.targets.socs import find_chip
from opgen.targets.timings import USUAL_ERROR, WORST_ERROR
from opgen.verify.settings import Settings

HERE = Path(__file__).parent
Pair = tuple[str, float, float]  # a name, and the modelled and the measured time
CHIPS = {"910b2": "Ascend910B2", "950pr": "Ascend950PR_9589"}
FLOATS = ("float16", "bfloat16", "float32")


def published(only: list[str]) -> Iterator[Pair]:
    for rows in yaml.safe_load((HERE / "published.yaml").read_bytes()).values():
        for name, row in rows.items():
            if "run" not in row or not name.startswith(tuple(only or [""])):
                continue
            chip = find_chip(row["chip"])
            assert chip
            program = build_program(HERE / "published.asc", chip.soc)
            reply, _status = run_program(program, chip, Options(trace=True), row["run"].split())
            if reply.get("trace") is None:
                raise SystemExit(f"{name} did not run: {reply.findings[-1].message}")
            load = Cost.of(chip, reply, HERE, row.get("warm", False)).load
            modelled = load.modelled_us * row.get("times", 1) + load.launch_us * ("task_us" in row)
            yield name, modelled, row.get("task_us") or row["loop_us"]


def ours(task: Path, entry: str, device: str) -> Iterator[Pair]:
    """On the cases in floats that have a measured baseline and need no broadcasting."""
    measured = baselines(task, device)
    spec = spec_from_flags(Request(entry, FLOATS, [CHIPS[device]]))
    with tempfile.TemporaryDirectory() as folder:
        generate(spec, folder)
        for case in yaml.safe_load((task / "cases.yaml").read_bytes())["cases"]:
            shapes, dtype = case["input_shape"], case["dtype"][0]
            is_plain = math.prod(shapes[0]) < 2**26 if entry == "matmul" else all(one == shapes[0] for one in shapes)
            if case["case_id"] in measured and dtype in FLOATS and is_plain:
                named = {"shapes": {tensor.name: shape for tensor, shape in zip(spec.inputs, shapes, strict=True)}}
                cost = explain(
                    Path(folder), Settings([CHIPS[device]], [dtype], cases=[named]), checks_values=False
                ).cost
                assert cost
                yield f"{task.name}-{device}-{case['case_id']}", cost.load.total_us, measured[case["case_id"]]


def holds(title: str, pairs: Iterable[Pair]) -> bool:
    print(f"{title:<28} {'modelled':>12} {'measured':>12} {'ratio':>6}")
    errors = []
    for name, modelled, measured in pairs:
        print(f"  {name:<26} {modelled:12.1f} {measured:12.1f} {modelled / measured:6.2f}", flush=True)
        errors.append(max(modelled / measured, measured / modelled))
    middle, worst = statistics.median(errors), max(errors)
    is_met = middle <= USUAL_ERROR and worst <= WORST_ERROR
    print(f"  {len(errors)} timings: median error {middle:.2f}, worst {worst:.2f}", end="")
    print(f" (at most {USUAL_ERROR} and {WORST_ERROR}: {'met' if is_met else 'MISSED'})\n")
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="the published timings whose ids start so")
    parser.add_argument("--bench", type=Path, help="a checkout of cann-bench")
    given = parser.parse_args()
    print("Times in microseconds. The first of each pair is modelled.\n")
    met = [holds("Published kernels", published(split_list([given.only])))]
    if root := given.bench:
        tasks = [(root / "tasks/level1/sigmoid", "sigmoid"), (root / "tasks/level2/maximum", "maximum")]
        met += [holds(f"Ours on {CHIPS[d]}", (pair for task in tasks for pair in ours(*task, d))) for d in CHIPS]
        met += [holds("Our matmul", ours(root / "bench_lab/tilelang_ascend_bench/gemm", "matmul", "910b2"))]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
