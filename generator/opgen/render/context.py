"""What the templates see."""

from __future__ import annotations

import html
import re
from pkgutil import resolve_name
from typing import Any

from opgen.cxx import naming, tokens
from opgen.i18n import Text, translate
from opgen.patterns import make_plan
from opgen.render.style import Style
from opgen.render.views.direct import DirectView
from opgen.render.views.example import Example
from opgen.render.views.host import HostView
from opgen.spec.binding import formula_of
from opgen.spec.model import Spec
from opgen.spec.signature import Signature
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import SOCS


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    escaped = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", " ".join(text.split()))
    return html.escape(escaped, quote=False)


def context_for(spec: Spec, style: Style) -> dict[str, Any]:
    """Views that few layouts need are imported only for those, since imports are most of `opgen new`'s time."""
    socs = SOCS.values() if spec.graph_only else [entry.soc for entry in spec.socs]
    context = {
        "spec": spec,
        "style": style,
        "repository": style.repository,
        "signature": Signature(spec),
        "formula": [statement.text for statement in formula_of(spec).statements if statement.text]
        if spec.formula
        else [],
        "stem": naming.snake_case(spec.op),
        "tiling_type": f"{spec.op}TilingData",
        "offline": [soc.name for soc in socs if not soc.has_session],
        "dtypes": DTYPES,
        "names": naming,
        "cpp": tokens,
        "markdown_text": markdown_text,
        "translate": translate,
        "say": lambda message, *parts: translate(Text(message, *parts) if parts else message, style.lang),
    }
    if style.repository or spec.graph_only:
        from opgen.render.views.manual import Manual

        context["manual"] = Manual(spec)
    if spec.graph_only:
        return context
    direct = style.layout == "asc"
    plan = make_plan(spec, direct)
    kernel = resolve_name(f"opgen.render.views.{plan.view}")(plan, direct, style.lang)
    host, example = HostView(kernel), Example(spec)
    context.update(plan=kernel.plan, kernel=kernel, host=host, infer=host.infer, example=example)
    context["lean"] = style.layout == "project" and host.is_trivial
    context.update(direct=DirectView(host) if kernel.direct else None, torch=None)
    if style.repository:
        from opgen.render.views.unit_tests import UnitTests

        context["ut"] = UnitTests(host, example)
    if style.torch:
        from opgen.render.views.pytorch import TorchView

        context["torch"] = TorchView(host, example, style.layout)
    return context
