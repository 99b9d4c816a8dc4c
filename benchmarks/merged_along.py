"""Our index and sort kernels against those merged in experimental/ for ascend910b. All times are modelled.

Usage: python benchmarks/merged_along.py CHECKOUT... [--only NAME,...]
Ours is generated from the same formula, and both run one case of merged_along.yaml on the model of Ascend910B1.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from typing import Any

import yaml

from opgen import InputError, generate
from opgen.explain.run import Explanation, explain
from opgen.spec.flags import Request, spec_from_flags
from opgen.verify.settings import Settings

TASKS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def run(folder: Path, task: dict[str, Any], formula: str | None) -> Explanation:
    case = {key: task[key] for key in ("shapes", "attrs", "ranges") if key in task}
    return explain(folder, Settings(["Ascend910B1"], [task.get("dtype", "fp16")], formula=formula, cases=[case]))


def compared(folder: Path, task: dict[str, Any]) -> str:
    attrs = [f"{name}={value}" for name, value in task.get("attrs", {}).items()]
    with tempfile.TemporaryDirectory() as own:
        dtypes = [task.get("dtype", "fp16"), *(f"{name}=int32" for name in task.get("integers", ()))]
        generate(spec_from_flags(Request("ours", dtypes, formula=task["formula"], attrs=attrs)), own)
        ours = run(Path(own), task, None)
    assert ours.cost and ours.report.ok, ours.report.findings
    bound = ours.cost.memory_bound_us
    try:
        theirs = run(folder, task, task["formula"])
    except InputError as error:
        return f"{ours.cost.modelled_us / bound:8.2f}        - {error}"
    ratio = f"{theirs.cost.modelled_us / bound:8.2f}" if theirs.cost else f"{'-':>8}"
    faults = dict.fromkeys(finding.code for finding in theirs.report.findings if finding.severity == "error")
    return f"{ours.cost.modelled_us / bound:8.2f} {ratio} {', '.join(faults)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path, help="of ops-math and ops-nn")
    parser.add_argument("--only", default="", help="these of their operators, not all")
    given = parser.parse_args()
    folders = {path.name: path for root in given.checkouts for path in root.glob("experimental/*/*")}
    print(f"{'operator':<20} {'case':<36} {'ours':>8} {'theirs':>8} (modelled time over the bound; their findings)")
    for task in TASKS:
        if task["name"] in folders and (not given.only or task["name"] in given.only.split(",")):
            case = f"{next(iter(task['shapes'].values()))} {task.get('attrs', '')}"[:36]
            print(f"{task['name']:<20} {case:<36} {compared(folders[task['name']], task)}", flush=True)


if __name__ == "__main__":
    main()
