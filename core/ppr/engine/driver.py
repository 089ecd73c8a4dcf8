"""Grow, refit and prune: the one procedure that both solvers serve."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Generic

from ppr.engine.criteria import find_criteria, make_size, score
from ppr.engine.sample import Sample
from ppr.engine.settings import MAX_TERMS, Settings
from ppr.engine.solver import Assessment, F, Solver
from ppr.errors import Cancelled
from ppr.model import FitPath, Snapshot
from ppr.model.path import Phase
from ppr.task import Task

AUTO_TERMS = 20
SPARE_TERMS = 2  # grown past the size that is wanted or best, to be pruned again


@dataclass(frozen=True)
class _Kept(Generic[F]):
    fit: F
    assessment: Assessment
    score: float
    hasty: bool


@dataclass
class Driver(Generic[F]):
    solver: Solver[F]
    name: str
    sample: Sample
    settings: Settings
    task: Task
    steps: list[Snapshot] = field(default_factory=list)
    best: dict[int, _Kept[F]] = field(default_factory=dict)

    def run(self) -> Generator[Snapshot, None, FitPath]:
        fit = self.solver.start()
        self.best[0] = self._judge(fit, False)
        try:
            if self.sample.u.size and self.sample.y.size:
                fit = yield from self._grow(fit)
                yield from self._prune(fit)
            for size, kept in self.best.items():
                if (fit := self.solver.finish(kept.fit)) is not kept.fit:
                    self.best[size] = self._judge(fit, kept.hasty)
        except Cancelled:
            if len(self.best) == 1:
                raise
        return self._path()

    def _grow(self, fit: F) -> Generator[Snapshot, None, F]:
        settings, wanted = self.settings, self.settings.n_terms
        most = settings.max_terms or (AUTO_TERMS if wanted == "auto" else min(wanted + SPARE_TERMS, MAX_TERMS))
        all_the_way = wanted != "auto" or settings.every_size
        for term in range(most):
            self.task.check()
            self.task.progress(0.7 * term / (most if all_the_way else min(most, term + 3)), f"Growing term {term + 1}")
            fit = self.solver.grow(fit, term)
            yield self._snapshot(fit, "grow", f"grew term {term + 1}")
            fit = yield from self._refit(fit, growing_on=term + 1 < most)
            spent = term + 1 - self._best_size() >= SPARE_TERMS or fit.error <= settings.absolute_tolerance
            if spent and not all_the_way:
                break
        return fit

    def _prune(self, fit: F) -> Generator[Snapshot, None, None]:
        top = len(fit.ids)
        while len(fit.ids) > self._fewest():
            self.task.check()
            self.task.progress(1 - 0.3 * len(fit.ids) / top, f"Pruning to {_terms(len(fit.ids) - 1)}")
            before, fit = fit, self.solver.prune(fit)
            (dropped,) = set(before.ids) - set(fit.ids)
            yield self._snapshot(fit, "prune", f"pruned term {dropped + 1}")
            fit = yield from self._refit(fit, growing_on=False)

    def _fewest(self) -> int:
        if self.settings.every_size:
            return 1
        return max(1, self._best_size(final=True) - 1) if self.settings.n_terms == "auto" else self.settings.n_terms

    def _refit(self, fit: F, growing_on: bool) -> Generator[Snapshot, None, F]:
        """Also remembers the better of the grown and the pruned model of each size."""
        hasty = self._hasty(len(fit.ids), growing_on)
        fit = self.solver.refit(fit, hasty)
        new, old = self._judge(fit, hasty), self.best.get(len(fit.ids))
        if old is None or (new.hasty, new.score) <= (old.hasty, old.score):
            self.best[len(fit.ids)] = new
        yield self._snapshot(fit, "refit", f"refitted {_terms(len(fit.ids))}")
        return fit

    def _hasty(self, size: int, growing_on: bool) -> bool:
        settings = self.settings
        if settings.refine != "auto":
            return settings.refine == "none"
        if settings.n_terms == "auto" or settings.every_size:
            return size > self._best_size() + SPARE_TERMS + 1
        return growing_on or size != settings.n_terms

    def _judge(self, fit: F, hasty: bool) -> _Kept[F]:
        assessment = self.solver.assess(fit)
        criteria = find_criteria(self.sample, fit.error, assessment)
        return _Kept(fit, assessment, score(criteria, self.settings.criterion, assessment.rows, len(fit.ids)), hasty)

    def _snapshot(self, fit: F, phase: Phase, text: str) -> Snapshot:
        self.steps.append(Snapshot(len(self.steps), phase, text, len(fit.ids), fit.error, fit.model))
        return self.steps[-1]

    def _best_size(self, final: bool = False) -> int:
        """A hasty fit is flattered by terms that have not finished shrinking. The final choice has no flat term."""
        doubted = self.settings.every_size and self.settings.refine == "auto"
        ranks = {
            size: (doubted and kept.hasty, final and kept.assessment.idle, kept.score)
            for size, kept in self.best.items()
        }
        return min(ranks, key=ranks.__getitem__)

    def _path(self) -> FitPath:
        sample, wanted = self.sample, self.settings.n_terms
        sizes = {
            n_terms: make_size(sample, n_terms, kept.fit.model, kept.fit.error, kept.assessment, kept.hasty)
            for n_terms, kept in sorted(self.best.items())
        }
        chosen = sizes[wanted if wanted != "auto" and wanted in sizes else self._best_size(final=True)]
        rows, criterion = sample.rows[: sample.n_held_out], self.settings.criterion
        return FitPath(
            tuple(sizes.values()), chosen, tuple(self.steps), rows, self.name, criterion, 1, self.task.cancelled
        )


def _terms(count: int) -> str:
    return f"{count} term{'s' * (count != 1)}"
