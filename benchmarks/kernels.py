"""The catalogue's kernels on the CPU model of Ascend910B1. All times are modelled; none is from a device.

Usage: python benchmarks/kernels.py [--only add,softmax] [--dtype fp16,fp32] [FOLDER ...]
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opgen import InputError, catalogue
from opgen.cpu.toolchain import JOBS
from opgen.explain.run import explain
from opgen.render.style import Style
from opgen.spec.flags import Request, spec_from_flags, split_list
from opgen.verify.settings import Settings
from opgen.workflow.project import write_project

SHAPES = ((4096, 4096), (8, 2048))
ROW = "{:<24} {:<6} {:<10} {:>9} {:>9} {:>8} {:>5} {:>7} {:>10} {:>9} {:>7} {:>7}"
HEADINGS = "operator dtype shape cycles/el conflicts GM/min cores spread modelled bound ratio launch"


def rows(name: str, folder: Path, dtype: str) -> Iterator[str]:
    for shape in SHAPES:
        try:
            run = explain(folder, Settings(["Ascend910B1"], [dtype], shape=shape), checks_values=False)
        except InputError as error:
            yield f"{name:<24} {dtype:<6} {error}"
            return
        if run.cost is None or run.report.has_faults:
            yield f"{name:<24} {dtype:<6} does not pass: {run.report.findings[0].code}"
            continue
        found, elements = run.cost.as_json(), max(run.cost.elements, 1)
        shares, moved = found["elements_by_core"], found["gm_bytes_read"] + found["gm_bytes_written"]
        yield ROW.format(
            name, dtype, "x".join(map(str, shape)),
            f"{found['vector_cycles'] / elements:.4f}", f"{found['conflict_cycles'] / elements:.4f}",
            f"{moved / found['gm_bytes_minimum']:.3f}", found["cores_used"], f"{1 - min(shares) / max(shares):.1%}",
            f"{found['modelled_us']:.2f}", f"{found['memory_bound_us']:.2f}",
            f"{found['modelled_us'] / found['memory_bound_us']:.2f}", f"{found['launch_us']:.1f}",
        )  # fmt: skip


def generated(names: list[str], dtypes: list[str], root: Path) -> Iterator[tuple[str, Path, str]]:
    """An entry that takes none of the dtypes runs in its own default."""
    for name in names:
        entry = catalogue.find(name)
        if entry is None:
            raise SystemExit(f"The catalogue has no '{name}'.")
        for dtype in dtypes if "float32" in entry.dtypes else entry.default_dtypes[:1]:
            write_project(root / name / dtype, spec_from_flags(Request(name, [dtype])), Style())
            yield name, root / name / dtype, dtype


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="further operator folders, to stand beside ours")
    parser.add_argument("--only", help="these catalogue entries, not all")
    parser.add_argument("--dtype", default="fp16,fp32")
    given = parser.parse_args()
    dtypes, names = split_list([given.dtype]), catalogue.entries() if given.only is None else split_list([given.only])
    print("Modelled times in microseconds, on the CPU model of Ascend910B1. `modelled` leaves out `launch`.")
    print(ROW.format(*HEADINGS.split()))
    with tempfile.TemporaryDirectory() as root, ThreadPoolExecutor(JOBS) as pool:
        jobs = [*generated(list(names), dtypes, Path(root))]
        jobs += [(f"{folder.name}/", folder, dtype) for folder in given.folders for dtype in dtypes]
        for lines in pool.map(lambda job: list(rows(*job)), sorted(jobs, key=lambda job: job[0].lower())):
            print("\n".join(lines), flush=True)


if __name__ == "__main__":
    main()
