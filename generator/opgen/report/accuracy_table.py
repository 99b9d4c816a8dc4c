"""`opgen test --report`: the accuracy table for a pull request."""

from __future__ import annotations

from collections import defaultdict

from opgen.report.verdict import CaseResult, Measured, Report
from opgen.targets.dtypes import shorts
from opgen.targets.tolerances import TOLERANCES
from opgen.version import __version__

_COLUMNS = "算子 Operator|SoC|输出 Output|数据类型 Dtypes|用例 Cases|元素 Elements"
_COLUMNS += "|最大绝对误差 Max abs error|最大相对误差 Max rel error|rtol|atol|达标比例 Within tolerance|结论 Verdict"
_VERDICTS = {0: "通过 PASS", 1: "不通过 FAIL", 3: "未判定 NOT JUDGED"}


def _row(key: tuple[str, ...], pairs: list[tuple[CaseResult, Measured]]) -> list[str]:
    measured = [figures for _, figures in pairs]
    elements, tolerance = sum(figures.elements for figures in measured), TOLERANCES.get(measured[0].dtype)
    within = 1 - sum(figures.misses for figures in measured) / max(elements, 1)
    return [
        *key,
        str(len({id(case) for case, _ in pairs})),
        f"{elements:,}",
        f"{max(figures.absolute for figures in measured):.3g}",
        f"{max(figures.relative for figures in measured):.3g}",
        *((f"{tolerance.rtol:.3g}", f"{tolerance.atol:.3g}") if tolerance else ("0", "0")),
        f"{int(within * 1e6) / 1e6:.4%}",
        _VERDICTS[int(not all(case.ok for case, _ in pairs))],
    ]


def accuracy_table(report: Report) -> str:
    groups: dict[tuple[str, ...], list[tuple[CaseResult, Measured]]] = defaultdict(list)
    for case in report.cases:
        dtypes = shorts(case.dtypes.values())
        for figures in case.measured:
            groups[case.op, case.soc, figures.output, dtypes].append((case, figures))
    header = _COLUMNS.split("|")
    rows = [header, ["---"] * len(header), *(_row(key, pairs) for key, pairs in groups.items())]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows) if groups else "没有核对数值。No values were checked.\n"
    failed = sum(not case.ok for case in report.cases)
    codes = ", ".join(dict.fromkeys(f"`{found.code}`" for found in report.findings)) or "-"
    return (
        "## 精度 Accuracy\n\n"
        f"**以下数据来自 opgen {__version__} 的 CPU 模型，不是在 NPU 上测得的。**\n"
        f"**These figures are from the CPU model of opgen {__version__}, not from an NPU.**\n\n"
        f"{table}\n"
        f"结论 Verdict: {_VERDICTS[report.exit_code]}. 失败的用例 Failed cases: {failed} / {len(report.cases)}. "
        f"发现 Findings: {codes}.\n\n"
        "参考值是公式或参考函数的 float64 结果。最大误差取自普通取值的用例，"
        "相对误差不计参考值小于 atol 的元素；达标比例包括极值。\n"
        "The reference is the formula or the reference function, in float64. The largest errors are over the cases "
        "with ordinary values, the relative one leaving out references below atol; the share within tolerance "
        "includes extreme values.\n"
    )
