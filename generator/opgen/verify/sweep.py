"""Runs the cases of one operator, several at a time, and adds their results to a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from opgen.cpu.request import Options
from opgen.cpu.toolchain import JOBS
from opgen.i18n import joined
from opgen.report.verdict import CaseResult, Report
from opgen.verify.cases import Case
from opgen.verify.runners import Runner
from opgen.verify.settings import Settings
from opgen.verify.trial import Trial

Progress = Callable[[str], None]


class Sweep:
    def __init__(self, settings: Settings, report: Report, progress: Progress) -> None:
        self.settings, self.report, self.progress = settings, report, progress
        self.hung = False

    def test(self, runner: Runner) -> None:
        pool = ThreadPoolExecutor(JOBS)
        try:
            results = self._results(Trial.of(runner, self.settings), pool)
        finally:
            pool.shutdown(cancel_futures=True)
        for result in results:
            self.report.cases.append(result)
            self.report.add(result.findings, result)

    def _results(self, trial: Trial, pool: ThreadPoolExecutor) -> list[CaseResult]:
        cores = trial.runner.chip.cores
        case = trial.source.probe(cores)
        probe = case and pool.submit(self._run, trial, case, Options(self.settings.auto_sync))
        results = self._run_all(trial, pool, trial.source.cases())
        if probe and (large := probe.result()):
            tile = int(large.counts.get("largest_copy", 4096)) or 4096
            around = trial.source.around(tile, min(max(large.blocks, 1), cores))
            results = [*self._run_all(trial, pool, around), *results, large]
        return results

    def _run_all(self, trial: Trial, pool: ThreadPoolExecutor, cases: Iterable[Case]) -> list[CaseResult]:
        jobs = [
            pool.submit(self._run, trial, case, options)
            for i, case in enumerate(cases)
            for options in self._options(trial, i, case)
        ]
        results = []
        for job in jobs:
            if result := job.result():
                self.progress(joined(": ", (result.op, result.text)))
                results.append(result)
        return results

    def _options(self, trial: Trial, index: int, case: Case) -> list[Options]:
        """Cores run in both orders. Harsher arithmetic changes only values, so it skips the cases about shapes."""
        usual = Options(self.settings.auto_sync, reverse_blocks=index % 2 == 1)
        if not self.settings.harsh or (case.values == "ordinary" and not 500 < case.size < 2000):
            return [usual]
        modes = (False, True) if trial.runner.chip.soc.saturates else (False,)
        harsh = replace(usual, flush_subnormals=True)
        return [usual, *(replace(harsh, ulp_error=step, saturate_float=mode) for step in (1, -1) for mode in modes)]

    def _run(self, trial: Trial, case: Case, options: Options) -> CaseResult | None:
        if self.hung:  # every further case would wait as long
            return None
        result = trial.judged(trial.run(case, options), self.settings.measure)
        self.hung |= any(found.rule == "timeout" for found in result.findings)
        return result
