from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from opgen.cli import options, speech, verdict
from opgen.cli.speech import say


def command(
    directory: options.Directory = Path(),
    shapes: options.Shapes = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    attrs: options.AttrValues = None,
    op: options.Operator = None,
    formula: options.Formula = None,
    span: options.Ranges = None,
    values: options.Values = None,
    reference: options.Reference = None,
    cases: options.Cases = None,
    only_case: options.OnlyCase = None,
    defines: options.Defines = None,
    includes: options.Includes = None,
    seed: options.Seed = 0,
    html: Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write a page with charts.")] = None,
    warm: Annotated[bool, typer.Option("--warm", help="Model a repeated run, whose inputs start in L2.")] = False,
    language: options.Language = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what a kernel does in one run, usually on 8,2048: its tiling, buffers, pipeline and modelled cost."""
    from opgen.explain.run import explain
    from opgen.explain.stages import in_words
    from opgen.explain.summary import summary
    from opgen.report.wording import worded
    from opgen.spec.flags import split_list
    from opgen.verify.settings import Settings

    lang = speech.choose(language, directory)
    settings = Settings(
        split_list(socs), split_list(dtypes), attrs or (), op, formula,
        seed=seed, reference=reference, cases=cases, only_case=only_case, warm=warm,
        **options.asked(shapes, span, values, defines, includes),
    )  # fmt: skip
    options.check_writable(html)
    explanation = explain(directory, settings, with_errors=html is not None)
    report, cost = worded(explanation.report, lang), explanation.cost
    if html and cost:
        from opgen.explain.page import page

        html.write_text(page(explanation, lang), encoding="utf-8")
    if as_json:
        typer.echo(json.dumps(replace(explanation, report=report).as_json(), indent=1))
    elif cost is None:
        verdict.show_report(report)
    else:
        verdict.show_findings(report)
        case = explanation.case
        typer.secho(f"{case.op}, {cost.chip.name}{f': {say(case.text)}' if case.dtypes else ''}", bold=True)
        verdict.show_rows([(f"  {say(k)}", say(v)) for k, v in (summary(cost) | in_words(explanation.stages)).items()])
        typer.echo(say("The costliest lines, in modelled cycles over all cores"))
        places = cost.costliest_lines
        verdict.show_rows([(f"  {p.cycles:>11,.0f}", f"{p.file}:{p.line}", cost.source_of(p)[:80]) for p in places])
        typer.echo(say(cost.as_json()["note"]))
        if html:
            typer.echo(say("Wrote {0}", html))
    raise typer.Exit(1 if report.has_faults else 0 if cost else 3)
