"""The catalogue's kernels on the CPU model of Ascend910B1. All times are modelled; none is from a device.

Usage: python benchmarks/kernels.py [--only add,softmax] [--dtype fp16,fp32] [FOLDER ...]
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from opgen import InputError, catalogue
from opgen.cpu.toolchain import JOBS
from opgen.explain.run import explain
from opgen.render.style import Style
from opgen.spec.binding import is_staged
from opgen.spec.flags import Request, spec_from_flags, split_list
from opgen.targets.dtypes import DTYPES, find_dtype
from opgen.verify.settings import Settings
from opgen.workflow.project import write_project

SHAPES = ((4096, 4096), (8, 2048))
ROW = "{:<24} {:<6} {:<10} {:>9} {:>9} {:>8} {:>5} {:>7} {:>10} {:>9} {:>7} {:>7}"
HEADINGS = "operator dtype shape cycles/el conflicts GM/min cores spread modelled bound ratio launch"

_ELEMENTS = {"x": [4096, 4096], "indices": [4096, 4096]}
# Kernels in stages: an entry, its shapes and attributes, how often it must move 16M elements of the dtype and
# 16M of int32, and the target for its time over the bound that follows from those.
STAGED: tuple[tuple[str, dict[str, Any], dict[str, Any], float, float, float | None], ...] = (
    ("slice", {"x": [4096, 4608]}, {"offsets": [0, 256], "sizes": [-1, 4096]}, 2, 0, 1.2),
    ("slice", {"x": [65536, 768]}, {"offsets": [0, 256], "sizes": [-1, 256]}, 2, 0, 1.2),
    ("concat", {"x": [[4096, 1024], [4096, 3072]]}, {"dim": 1}, 2, 0, 1.2),
    ("concat", {"x": [[32768, 256], [32768, 256]]}, {"dim": 1}, 2, 0, 1.2),
    ("swi_glu", {"x": [4096, 4096]}, {}, 1.5, 0, 1.2),
    ("swi_glu", {"x": [32768, 512]}, {}, 1.5, 0, 1.2),
    ("transpose", {"x": [8, 64, 128, 256]}, {"perm": [0, 2, 1, 3]}, 2, 0, 1.2),
    ("transpose", {"x": [4096, 4096]}, {"perm": [1, 0]}, 2, 0, 2),
    ("gather", {"x": [65536, 256], "indices": [65536]}, {}, 2, 0, 1.3),
    ("gather", {"x": [16384, 1024], "indices": [16384]}, {}, 2, 0, 1.3),
    ("gather", {"x": [4096, 4096], "indices": [4096]}, {}, 2, 0, 1.3),
    ("gather", {"x": [4096, 4096], "indices": [4096]}, {"axis": 1}, 2, 0, None),
    ("index_select", {"x": [4096, 4096], "indices": [4096]}, {}, 2, 0, 1.3),
    ("embedding", {"weight": [32768, 1024], "indices": [16, 1024]}, {}, 2, 0, 1.3),
    ("gather_elements", _ELEMENTS, {"axis": 1}, 2, 1, None),
    ("gather_elements", _ELEMENTS, {"axis": 0}, 2, 1, None),
    ("scatter_elements", {**_ELEMENTS, "updates": [4096, 4096]}, {"axis": 1}, 3, 1, None),
    ("scatter_add", {**_ELEMENTS, "updates": [4096, 4096]}, {"dim": 1}, 3, 1, None),
    ("index_add", {"x": [4096, 4096], "indices": [4096], "updates": [4096, 4096]}, {}, 3, 0, None),
    ("index_fill", {"x": [4096, 4096], "indices": [512]}, {}, 2, 0, None),
    ("embedding_dense_grad", {"dy": [16384, 1024], "indices": [16384]}, {"num_weights": 16384}, 2, 0, None),
    ("unsorted_segment_sum", {"x": [4096, 4096], "segment_ids": [4096]}, {"num_segments": 4096}, 2, 0, None),
    ("one_hot", {"indices": [4096]}, {"depth": 4096}, 1, 0, None),
    ("bincount", {"x": [4096, 4096]}, {"length": 4096}, 0, 1, None),
    ("nll_loss", {"x": [65536, 256], "target": [65536]}, {}, 1 / 256, 1 / 256, None),
    ("cross_entropy", {"x": [4096, 4096], "target": [4096]}, {}, 1, 0, None),
    ("cross_entropy_grad", {"dy": [], "x": [4096, 4096], "target": [4096]}, {}, 2, 0, None),
    ("cumsum", {"x": [4096, 4096]}, {"dim": 0}, 2, 0, 1.3),
    ("cumsum", {"x": [64, 256, 1024]}, {"dim": 1}, 2, 0, 1.3),
    *((name, {"x": [4096, 4096]}, {}, 2, 0, None) for name in ("cumsum", "cumprod", "cummax", "cummin", "sort")),
    ("argsort", {"x": [4096, 4096]}, {}, 1, 1, None),
    ("top_k", {"x": [4096, 4096]}, {"k": 64}, 1, 0, None),
    ("moe_gating_top_k_softmax", {"x": [65536, 256]}, {"k": 8}, 1, 0, None),
)


def staged_row(
    case: tuple[str, dict[str, Any], dict[str, Any], float, float, float | None], folder: Path, dtype: str
) -> str:
    """A slice need not read the whole of its input, so the bound is not that of `opgen explain`."""
    name, shapes, attrs, moves, int_moves, target = case
    settings = Settings(["Ascend910B1"], [dtype], cases=[{"shapes": shapes, "attrs": attrs}])
    run = explain(folder, settings, checks_values=False)
    if run.cost is None or run.report.has_faults:
        return f"{name:<24} {dtype:<6} does not pass: {run.report.findings[0].code}"
    size = (find_dtype(dtype) or DTYPES[dtype]).size
    bound = run.cost.load.memory_us((moves * size + int_moves * 4) * 2**24)
    ratio, call = (
        run.cost.modelled_us / bound,
        f"{next(iter(shapes.values()))} {attrs.get('axis', attrs.get('dim', ''))}",
    )
    verdict = f" (at most {target}: {'met' if ratio <= target else 'MISSED'})" if target else ""
    return f"{name:<24} {dtype:<6} {call:<32} {run.cost.modelled_us:8.2f} / {bound:6.2f} = {ratio:.2f}{verdict}"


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
        viewing = [name for name in names if name in {case[0] for case in STAGED}]
        plain = [name for name in names if not catalogue.find(name) or not is_staged(spec_from_flags(Request(name)))]
        jobs = [*generated(plain, dtypes, Path(root))]
        jobs += [(f"{folder.name}/", folder, dtype) for folder in given.folders for dtype in dtypes]
        for lines in pool.map(lambda job: list(rows(*job)), sorted(jobs, key=lambda job: job[0].lower())):
            print("\n".join(lines), flush=True)
        views = [
            (case, *job[1:]) for job in generated(viewing, dtypes, Path(root)) for case in STAGED if case[0] == job[0]
        ]
        for line in pool.map(lambda job: staged_row(*job), views):
            print(line, flush=True)


if __name__ == "__main__":
    main()
