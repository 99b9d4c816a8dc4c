"""The ways in which a kernel goes over its tensors. Each has a folder here, and one of templates on either side."""

from __future__ import annotations

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.patterns.map import MapPlan
from opgen.patterns.matmul.plan import MatmulPlan
from opgen.patterns.plan import KernelPlan
from opgen.patterns.rows import RowsPlan
from opgen.patterns.skeleton import SkeletonPlan
from opgen.patterns.staged import StagedPlan
from opgen.spec.model import Spec

# The first that accepts a spec takes it.
PATTERNS: tuple[type[KernelPlan], ...] = (SkeletonPlan, MatmulPlan, StagedPlan, RowsPlan, MapPlan)


def make_plan(spec: Spec, direct: bool = False) -> KernelPlan:
    """`direct` is for a launch with <<<...>>>, which gets a workspace only where it cannot do without."""
    plan = next(pattern for pattern in PATTERNS if pattern.accepts(spec)).of(spec, direct)
    if spec.tiling.strategies and not plan.strategies:
        raise InputError.at("tiling.strategies", _("only a formula with a reduction has strategies. Remove this."))
    plan.check_room()
    return plan
