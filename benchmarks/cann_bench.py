"""opgen's score on cann-bench. All of our times are modelled; the baselines were measured on an Ascend910B2.

Usage: python benchmarks/cann_bench.py CHECKOUT [--only exp,gemm] [--cases 1,2] [--verbose]
The tasks' references need PyTorch.
"""

from __future__ import annotations

import argparse
import itertools
import json
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from opgen import InputError, generate
from opgen.explain.run import TooLarge, explain
from opgen.spec import bench, document
from opgen.spec.flags import split_list
from opgen.spec.load import validate
from opgen.spec.model import Spec
from opgen.verify.settings import Settings

CHIP = "Ascend910B2"
ROW = "{:<28} {:<9} {:>6} {:>6} {:>7} {:>8} {:>8}  {}"
OURS: dict[str, dict[str, Any]] = {
    name: {"formula": row} if isinstance(row, str) else row
    for name, row in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()).items()
}


@dataclass(frozen=True)
class Outcome:
    case: int
    verdict: str  # passed, failed or skipped
    by_their_rule: bool = False
    ratio: float | None = None  # our modelled time, with the launch, over the baseline
    why: str = ""


def spec_for(task: Path) -> Spec:
    ours, source = OURS[task.name], bench.as_spec(document.load(task / "proto.yaml"))
    data = source.data | {"formula": ours["formula"], "socs": ["ascend910b"]}
    data["broadcast"] = all(tensor["kind"] != "dynamic" for tensor in data["inputs"])
    data["cases"] = [{"shapes": ours["example"]}] if "example" in ours else []
    for output in ours.get("dtype_attr", ()):  # each column comes in both dtypes
        for tensor in (*data["inputs"], *data["outputs"]):
            own = tensor["dtypes"]
            tensor["dtypes"] = ["float16"] * len(own) + ["bfloat16"] * len(own) if tensor["name"] == output else own * 2
    return validate(replace(source, data=data))


def baselines(task: Path, device: str = "910b2") -> dict[int, float]:
    """Without those that are a cap or a filler, and so no measurement."""
    file = next(path for place in task.parents if (path := place / f"metadata/{device}.json").is_file())
    levels = json.loads(file.read_bytes())
    rows = next((own[task.name] for own in (levels, *levels.values()) if task.name in own), {})
    return {
        int(case): row["baseline_perf_us"]
        for case, row in rows.items()
        if row.get("baseline_perf_us") and abs(row["baseline_perf_us"] - max(10 * row["t_hw_us"], 10)) > 0.1
    }


def outcomes(task: Path, folder: Path, wanted: list[str]) -> Iterator[Outcome]:
    measured = baselines(task)
    for case in yaml.safe_load((task / "cases.yaml").read_bytes())["cases"]:
        number = case["case_id"]
        if wanted and str(number) not in wanted:
            continue
        dtypes = [f"{name}={case['attrs'][attr]}" for name, attr in OURS[task.name].get("dtype_attr", {}).items()]
        files: dict[str, Any] = {"reference": str(task / "golden.py"), "cases": task / "cases.yaml"}
        try:
            run = explain(folder, Settings([CHIP], dtypes, only_case=str(number), **files))
        except TooLarge:
            yield Outcome(number, "skipped")
            continue
        if not (run.report.ok and run.cost and run.case.values_checked):
            why = next((found.message for found in run.report.findings if found.is_error), "nothing was compared")
            yield Outcome(number, "failed", bool(run.report.cases and run.case.bench_rule), why=why)
            continue
        ratio = run.cost.load.total_us / measured[number] if number in measured else None
        yield Outcome(number, "passed", bool(run.case.bench_rule), ratio)


def score(task: Path, wanted: list[str], verbose: bool) -> bool:
    """It prints the task's row, and says whether every case that ran has passed."""
    if needs := OURS.get(task.name, {"needs": "a formula"}).get("needs"):
        print(ROW.format(task.name, "no", "", "", "", "", "", f"It needs {needs}."), flush=True)
        return False
    with tempfile.TemporaryDirectory() as folder:
        try:
            generate(spec_for(task), folder)
        except InputError as refusal:
            print(ROW.format(task.name, "no", "", "", "", "", "", refusal), flush=True)
            return False
        found = []
        for one in outcomes(task, Path(folder), wanted):
            found.append(one)
            if verbose or one.verdict == "failed":
                print(f"  case {one.case} {one.verdict}: {f'{one.ratio:.2f}' if one.ratio else one.why}", flush=True)
    passed, failed, skipped = (sum(one.verdict == kind for one in found) for kind in ("passed", "failed", "skipped"))
    ratios = [one.ratio for one in found if one.ratio]
    middle = f"{statistics.median(ratios):.2f}" if ratios else ""
    theirs = sum(one.by_their_rule for one in found)
    print(ROW.format(task.name, "yes", passed, failed, skipped, theirs, middle, ""), flush=True)
    return passed > 0 and not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--only", help="these tasks, which may be of bench_lab")
    parser.add_argument("--cases", help="these cases of each")
    parser.add_argument("--verbose", action="store_true", help="print each case")
    given = parser.parse_args()
    tasks = sorted(path.parent for path in given.checkout.glob("tasks/level*/*/proto.yaml"))
    if not tasks:
        parser.error(f"{given.checkout} has no tasks/level1. Give the root of a cann-bench checkout.")
    if given.only:
        others = (path.parent for path in given.checkout.glob("bench_lab/*/*/proto.yaml"))
        by_name = {task.name: task for task in itertools.chain(others, tasks)}
        if unknown := set(names := split_list([given.only])) - set(by_name):
            parser.error(f"there is no task {', '.join(sorted(unknown))}.")
        tasks = [by_name[name] for name in names]
    print("Cases are judged by opgen's rule; `theirs` counts those that pass cann-bench's own.")
    print("`time` is the median of our modelled time, with the launch, over the measured baseline.")
    print(ROW.format("task", "expressed", "passed", "failed", "skipped", "theirs", "time", ""))
    total = sum(score(task, split_list([given.cases or ""]), given.verbose) for task in tasks)
    print(f"{total} of {len(tasks)} tasks are expressed, and pass every case that fits this machine.")


if __name__ == "__main__":
    main()
