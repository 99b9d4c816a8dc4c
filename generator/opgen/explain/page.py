"""`opgen explain --html`: one page that needs no other file and runs no script."""

from __future__ import annotations

from functools import partial

from jinja2 import Environment

from opgen.base.files import read_text, shipped
from opgen.explain import charts
from opgen.explain.run import Explanation
from opgen.explain.stages import in_words
from opgen.explain.summary import summary
from opgen.i18n import translate
from opgen.report.wording import worded


def page(explanation: Explanation, lang: str) -> str:
    cost, errors, say = explanation.cost, explanation.errors, partial(translate, lang=lang)
    assert cost
    queues = len({cost.buffer_name(buffer) for buffer in cost.trace.buffers})
    drawn = {
        "cut": charts.svg(partial(charts.cut, cost=cost, say=say), 1.3 + min(len(cost.trace.cores) * 0.2, 2.2)),
        "ub": charts.svg(partial(charts.ub_map, cost=cost, say=say), 0.8 + 0.28 * max(queues, 1)),
        "timeline": charts.svg(partial(charts.timeline, cost=cost, say=say), 2.1),
        "error": charts.svg(partial(charts.error, errors=errors, say=say), 2.7, 5.4) if errors else "",
        "bounds": charts.svg(partial(charts.bounds, cost=cost, say=say), 2.7, 5.4),
    }
    template = Environment(autoescape=True, trim_blocks=True).from_string(
        read_text(shipped("templates") / "explain/page.html.j2")
    )
    rows = summary(cost) | in_words(explanation.stages)
    return template.render(
        lang=lang, say=say, cost=cost, case=explanation.case, summary=rows, charts=drawn,
        findings=worded(explanation.report, lang).findings,
    )  # fmt: skip
