"""Runs the cases of one operator, several at a time, and adds their results to a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from opgen.cpu.request import Options
from opgen.cpu.toolchain import JOBS
from opgen.i18n import joined
from opgen.report.verdict import CaseResult, Report
from opgen.verify.blame import Seen, verdict
from opgen.verify.cases import Case
from opgen.verify.cube.tilings import Tiled, under_each_tiling
from opgen.verify.oracles import Unanswered
from opgen.verify.probes.choosing import questions
from opgen.verify.probes.narrow import with_wraps_named
from opgen.verify.repeat import repeat_command
from opgen.verify.settings import Settings
from opgen.verify.trial import Trial

Progress = Callable[[str], None]
_SMALL = 1 << 20
_DRAWS = 4  # of a case's values, until they can be judged


@contextmanager
def _pool() -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(JOBS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class Sweep:
    def __init__(self, path: Path, settings: Settings, report: Report, progress: Progress) -> None:
        self.path, self.settings, self.report, self.progress = path, settings, report, progress
        self.hung = False
        self.usual = Options(settings.auto_sync)

    def test(self, trial: Trial, is_first: bool = False) -> None:
        with _pool() as pool:
            runs = self._results(trial, pool)
            starts = [seen for seen in runs if not (seen.case.is_demanded or self.hung)]
            asked = questions(trial, starts, is_first, self.settings.harsh, self.report.note)
            probed = [found for own in pool.map(lambda ask: [*ask()], asked) for found in own]
        self._conclude(trial, runs)
        self.report.add(probed)

    def search(self, trial: Trial, numbers: Sequence[int]) -> bool:
        """Further cases, for lines that have not run. It says whether there were any."""
        with _pool() as pool:
            runs = self._run_all(trial, pool, trial.source.near(numbers, self.settings.harsh))
        self._conclude(trial, runs)
        return bool(runs)

    def _conclude(self, trial: Trial, runs: Sequence[Seen]) -> None:
        witnesses = cache(lambda: list(self._witnesses(trial)))
        for seen in runs if self.settings.debug else with_wraps_named(trial, runs, self.usual):
            result = verdict(seen, trial.runner.described, witnesses)
            repeat = repeat_command(self.path, trial.runner, seen.case, self.settings) if result.findings else ""
            self.add(replace(result, repeat=repeat))

    def add(self, result: CaseResult) -> None:
        self.report.cases.append(result)
        self.report.add(() if result.left_out else result.findings, result)

    def _witnesses(self, trial: Trial) -> Iterator[Seen]:
        for case in trial.source.witnesses():
            yield (seen := self._attempt(trial, case, self.usual))
            if seen.timed_out:
                return

    def _results(self, trial: Trial, pool: ThreadPoolExecutor) -> list[Seen]:
        cores = trial.runner.chip.cores
        case = trial.source.probe(cores)
        probe = case and pool.submit(self._run, trial, case, self.usual)
        runs = self._run_all(trial, pool, trial.source.cases())
        if probe and (large := probe.result()):
            tile = int(large.result.counts.get("largest_copy", 4096)) or 4096
            around = trial.source.around(tile, min(max(large.result.blocks, 1), cores))
            runs = [*self._run_all(trial, pool, around), *runs, large]
        for batch in trial.source.others():
            if all(seen.is_refused or seen.result.skipped or seen.result.left_out for seen in runs):
                runs += self._run_all(trial, pool, batch)
        by_key: dict[int | None, list[Case]] = {}
        for seen in (seen for seen in runs if seen.result.ok and seen.result.compared):
            by_key.setdefault(seen.result.tiling_key, []).append(seen.case)
        runs += self._run_all(trial, pool, [case for own in by_key.values() for case in trial.source.extremes(own)])
        return sorted(runs, key=lambda seen: seen.case.origin is None)

    def _run_all(self, trial: Trial, pool: ThreadPoolExecutor, cases: Iterable[Case]) -> list[Seen]:
        """Large named cases, and those in a debugger, take turns."""
        work = [(case, options) for i, case in enumerate(cases) for options in self._options(trial, i, case)]
        if self.settings.debug:
            return [self._run(trial, case, replace(options, debug=self.report.root)) for case, options in work[:1]]
        jobs = [None if c.origin and c.size > 16 * _SMALL else pool.submit(self._run, trial, c, o) for c, o in work]
        runs = []
        for job, (case, options) in zip(jobs, work, strict=True):
            runs.append(job.result() if job else self._run(trial, case, options))
            self.progress(joined(": ", (runs[-1].result.op, runs[-1].result.text)))
        return runs

    def _options(self, trial: Trial, index: int, case: Case) -> list[Options]:
        """Cores run in both orders. Harsher arithmetic changes only values, so it skips the cases about shapes."""
        usual = replace(self.usual, reverse_blocks=index % 2 == 1 and case.origin is None)
        if not self.settings.harsh or (case.values == "ordinary" and not 500 < case.size < 2000 and not case.origin):
            return [usual]
        modes = (False, True) if trial.runner.chip.soc.saturates else (False,)
        harsh = replace(usual, flush_subnormals=True)
        return [usual, *(replace(harsh, ulp_error=step, saturate_float=mode) for step in (1, -1) for mode in modes)]

    def _run(self, trial: Trial, case: Case, options: Options) -> Seen:
        if self.hung:  # every further case might wait as long
            return Seen(case, trial.unrun(case, why="after-timeout"), {}, False, {})
        seen = self._attempt(trial, case, options)
        self.hung |= seen.timed_out
        if seen.tiled and not (trial.runner.is_untouched or options.debug) and case.size < 8 * _SMALL:

            def attempt(number: int) -> tuple[CaseResult, Tiled | None]:
                other = self._attempt(trial, case, replace(options, cube_tiling=number, reverse_blocks=number == 1))
                return other.result, other.tiled

            return replace(seen, result=under_each_tiling(seen.result, seen.tiled, attempt))
        if case.origin and seen.result.ok and seen.result.blocks > 1 and case.size < 4 * _SMALL and not options.debug:
            again = self._attempt(trial, case, replace(options, reverse_blocks=True))
            return seen if again.result.ok else again
        return seen

    def _attempt(self, trial: Trial, case: Case, options: Options) -> Seen:
        try:
            if case.origin and trial.is_too_large(case):
                raise MemoryError
            for draw in range(_DRAWS if case.size < _SMALL else 1):
                run = replace(trial, seed=trial.seed + draw * _SMALL).run(case, options)
                result = trial.judged(run, self.settings.measure)
                if options.debug or not (result.ok and any(f.rule == "ill-conditioned" for f in result.findings)):
                    break
            return Seen.of(trial.runner, run, result)
        except Unanswered as unanswered:
            result = trial.unrun(case, unanswered.finding, why="" if case.is_demanded else "no-answer")
        except MemoryError:
            if not (case.origin and case.origin.name):
                raise
            result = trial.unrun(case, why="too-large")
        return Seen(case, result, {}, False, {})
