from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from opgen.base.errors import InputError, OpgenError, system_errors
from opgen.cli import options, speech, verdict
from opgen.cli.speech import say
from opgen.i18n import _

if TYPE_CHECKING:
    from opgen.report.junit import Outcome


def command(
    directories: Annotated[
        list[Path] | None, typer.Argument(metavar="DIR...", help="An operator's folder or .asc file, or several.")
    ] = None,
    socs: options.Socs = None,
    dtypes: options.DTypes = None,
    attrs: options.AttrValues = None,
    op: options.Operator = None,
    formula: options.Formula = None,
    broadcast: options.Broadcast = False,
    shapes: options.Shapes = None,
    span: options.Ranges = None,
    values: options.Values = None,
    reference: options.Reference = None,
    cases: options.Cases = None,
    only_case: options.OnlyCase = None,
    defines: options.Defines = None,
    includes: options.Includes = None,
    debug: Annotated[bool, typer.Option("--debug", help="Open one case in gdb or lldb.")] = False,
    seed: options.Seed = 0,
    no_auto_sync: options.NoAutoSync = False,
    harsh: Annotated[
        bool, typer.Option("--harsh", help="Also run with the worst arithmetic that a chip may have.")
    ] = False,
    examples: Annotated[
        bool, typer.Option("--examples", help="Also build and run the aclnn and GeIR examples.")
    ] = False,
    unit_tests: Annotated[bool, typer.Option("--ut", help="Also build and run the tests under tests/ut.")] = False,
    exam: Annotated[bool, typer.Option("--exam", help="Also run the exam's local check, and exit by it.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Test again after each save, until Ctrl-C.")] = False,
    table: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write the accuracy table, in Markdown.")
    ] = None,
    junit_file: Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Write JUnit XML.")] = None,
    language: options.Language = None,
    as_json: options.AsJson = False,
) -> None:
    """Build any operator folder on the CPU model, run it and judge it. Its C++ and Python run with your rights."""
    from opgen.report.accuracy_table import accuracy_table
    from opgen.report.junit import junit
    from opgen.report.verdict import ExamReport
    from opgen.report.wording import worded
    from opgen.spec.flags import split_list
    from opgen.verify.judge import judge
    from opgen.verify.settings import Settings

    if exam:
        from opgen.exam.local_check import judge_exam

    paths = list(dict.fromkeys(directories or [Path()]))
    lang = speech.choose(language, *paths)
    settings = Settings(
        split_list(socs), split_list(dtypes), attrs or (), op, formula, broadcast, seed=seed,
        auto_sync=not no_auto_sync, harsh=harsh, examples=examples, unit_tests=unit_tests, measure=table is not None,
        reference=reference, cases=cases, only_case=only_case, debug=debug,
        **options.asked(shapes, span, values, defines, includes),
    )  # fmt: skip
    options.check_writable(table)
    options.check_writable(junit_file)
    if table and len(paths) > 1:
        raise InputError.at("--report", _("the table is for one folder. For several, use --junit."))

    def outcome_of(path: Path) -> Outcome:
        try:
            with system_errors(), verdict.progress() as show:
                return worded((judge_exam if exam else judge)(path, settings, show), lang)
        except OpgenError as error:  # one student's folder must not end the run of a class
            return error

    def test_all() -> int:
        outcomes = {str(path): outcome_of(path) for path in paths}
        if junit_file:
            junit_file.write_bytes(junit(outcomes))
        status = min((outcome.exit_code for outcome in outcomes.values() if outcome.exit_code), default=0)
        only = outcomes[str(paths[0])]
        if len(paths) > 1 and as_json:
            rows = [{"folder": name} | _as_json(outcome) for name, outcome in outcomes.items()]
            typer.echo(json.dumps({"ok": status == 0, "folders": rows}, indent=1))
        elif len(paths) > 1:
            verdict.show_table(outcomes)
        elif isinstance(only, OpgenError):
            raise only
        elif as_json:
            typer.echo(json.dumps(only.as_json(), indent=1))
        else:
            verdict.show_report(only)
        if table and not isinstance(only, OpgenError):
            usual = only.every_shape if isinstance(only, ExamReport) else None
            table.write_text(accuracy_table(usual or only), encoding="utf-8")
        return status

    if watch:
        from opgen.cli.watch import on_each_save

        raise typer.Exit(on_each_save(paths, test_all))
    raise typer.Exit(test_all())


def _as_json(outcome: Outcome) -> dict[str, object]:
    return {"ok": False, "error": say(outcome.text)} if isinstance(outcome, OpgenError) else outcome.as_json()
