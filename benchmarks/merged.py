"""Our kernels against those merged in experimental/, on the CPU model of Ascend910B1. All times are modelled.

Usage: python benchmarks/merged.py CHECKOUT...
It takes each operator whose name and tensors fit a catalogue entry, and whose values pass, in fp16.
"""

from __future__ import annotations

import argparse
import re
import statistics
import tempfile
from pathlib import Path

from opgen import InputError, catalogue, generate
from opgen.base.errors import CannotJudge
from opgen.explain.run import explain
from opgen.spec.flags import Request, spec_from_flags
from opgen.verify.settings import Settings

SMALL, LARGE = (8, 2048), (4096, 4096)
MARGIN = 1.1


def measured(folder: Path, formula: str | None) -> tuple[float, float, float] | None:
    """The largest error in ULP at the small shape, and the time with the launch at each."""
    small = explain(folder, Settings(["Ascend910B1"], ["fp16"], formula=formula, shape=SMALL), with_errors=True)
    if not (small.cost and small.report.ok and small.errors):
        return None
    large = explain(folder, Settings(["Ascend910B1"], ["fp16"], formula=formula, shape=LARGE), checks_values=False)
    if not (large.cost and large.report.ok):
        return None
    return float(small.errors.largest.max()), small.cost.load.total_us, large.cost.load.total_us


def compared(folder: Path) -> tuple[bool, float, float] | None:
    """Whether theirs is as accurate, and our time over theirs at each shape."""
    entry = catalogue.find(re.sub(r"_?v\d$", "", folder.name))
    if entry is None or not entry.guessed or "float16" not in entry.dtypes:
        return None
    with tempfile.TemporaryDirectory() as own:
        try:
            theirs = measured(folder, None if catalogue.find(folder.name) else entry.formula)
        except (InputError, CannotJudge):
            return None
        if theirs is None:
            return None
        generate(spec_from_flags(Request(entry.name, ["fp16"])), own)
        ours = measured(Path(own), None)
    assert ours
    ratios = ours[1] / theirs[1], ours[2] / theirs[2]
    print(f"{folder.name:<24} {ours[0]:8.1f} {theirs[0]:10.1f} {ratios[0]:6.2f} {ratios[1]:6.2f}", flush=True)
    return theirs[0] <= max(ours[0], 1), *ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path, help="of ops-math and ops-nn")
    folders = [
        path.parent for root in parser.parse_args().checkouts for path in root.glob("experimental/*/*/op_kernel")
    ]
    print(
        f"{'operator':<24} {'our ULP':>8} {'their ULP':>10} {'small':>6} {'large':>6}  (our modelled time over theirs)"
    )
    rows = [row for folder in sorted(folders) if (row := compared(folder))]
    for title, own in (("All", rows), ("As accurate as ours", [row for row in rows if row[0]])):
        for column, shape in ((1, SMALL), (2, LARGE)):
            ratios = [row[column] for row in own]
            slower, mean = sum(ratio > MARGIN for ratio in ratios), statistics.geometric_mean(ratios or [1])
            print(f"{title}, at {shape}: geometric mean {mean:.2f}; over {MARGIN} for {slower} of {len(ratios)}")


if __name__ == "__main__":
    main()
