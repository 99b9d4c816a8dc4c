"""What differs between the two operator repositories, cann/ops-math and cann/ops-nn."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Repository:
    name: str  # also its layout's
    package: str  # PKG_NAME in its CMakeLists.txt
    namespace: str  # under Ops, of its test helpers
    test_header: str  # the suffix of the header that its kernel tests get in place of a generated one


OPS_MATH = Repository("ops-math", "math", "Math", "_tiling.h")
OPS_NN = Repository("ops-nn", "nn", "NN", "_tiling_def.h")
REPOSITORIES = {repository.name: repository for repository in (OPS_MATH, OPS_NN)}

# The rows of a README's product table, in order, each with the words that tell it in any of its wordings.
PRODUCT_ROWS = {
    "ascend950": r"950",
    "ascend910_93": r"A3",
    "ascend910b": r"Atlas\s*A2|800I\s*A2",
    "ascend310b": r"200I/500",
    "ascend310p": r"Atlas\s*推理系列",
    "ascend910": r"Atlas\s*训练系列",
}
README_SECTIONS = ("产品支持情况", "功能说明", "参数说明", "约束说明", "调用说明")
# How ops-nn's AddOpTestCase spells each SoC, where that is not its AddConfig name.
TEST_CHIPS = {
    "ascend910b": "ascend910B1",
    "ascend910_93": "ascend910_9391",
    "ascend950": "ascend950pr_9599",
}
