"""Grow, refit and prune: the one procedure that both solvers serve."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Generic

import numpy as np

from ppr.engine.sample import Sample
from ppr.engine.settings import MAX_TERMS, Settings
from ppr.engine.solver import Assessment, F, Solver
from ppr.errors import Cancelled
from ppr.model import FitPath, Size, Snapshot
from ppr.model.path import Phase
from ppr.task import Task

AUTO_TERMS = 20
PATIENCE = 2  # terms in a row that may fail to improve the criterion
GAIN = 0.005  # the relative gain in the criterion that a further term must bring
GCV_COST = 1.4  # each parameter counts more than once, because directions are searched for


@dataclass
class Driver(Generic[F]):
    solver: Solver[F]
    name: str
    sample: Sample
    settings: Settings
    task: Task
    steps: list[Snapshot] = field(default_factory=list)
    best: dict[int, tuple[F, Assessment]] = field(default_factory=dict)

    def run(self) -> Generator[Snapshot, None, FitPath]:
        fit = self.solver.start()
        self._keep(fit)
        try:
            if self.sample.u.size and self.sample.y.size:
                fit = yield from self._grow(fit)
                yield from self._prune(fit)
            for size, (fit, _) in self.best.items():
                fit = self.solver.finish(fit)
                self.best[size] = fit, self.solver.assess(fit)
        except Cancelled:
            if len(self.best) == 1:
                raise
        return self._path()

    def _grow(self, fit: F) -> Generator[Snapshot, None, F]:
        settings = self.settings
        fixed = settings.n_terms != "auto"
        most = settings.max_terms or (
            AUTO_TERMS if settings.n_terms == "auto" else min(settings.n_terms + 2, MAX_TERMS)
        )
        for term in range(most):
            self.task.check()
            self.task.progress(0.7 * term / most if fixed else None, f"Growing term {term + 1}")
            fit = self.solver.grow(fit, term)
            yield self._snapshot(fit, "grow", f"grew term {term + 1}")
            fit = yield from self._refit(fit)
            spent = term + 1 - self._best_size() >= PATIENCE or fit.error <= settings.absolute_tolerance
            if spent and not (fixed or settings.every_size):
                break
        return fit

    def _prune(self, fit: F) -> Generator[Snapshot, None, None]:
        top = len(fit.ids)
        while len(fit.ids) > self._fewest():
            self.task.check()
            self.task.progress(1 - 0.3 * len(fit.ids) / top, f"Pruning to {len(fit.ids) - 1} terms")
            before, fit = fit, self.solver.prune(fit)
            (dropped,) = set(before.ids) - set(fit.ids)
            yield self._snapshot(fit, "prune", f"pruned term {dropped + 1}")
            fit = yield from self._refit(fit)

    def _fewest(self) -> int:
        if self.settings.every_size:
            return 1
        return max(1, self._best_size() - 1) if self.settings.n_terms == "auto" else self.settings.n_terms

    def _refit(self, fit: F) -> Generator[Snapshot, None, F]:
        fit = self.solver.refit(fit)
        self._keep(fit)
        yield self._snapshot(fit, "refit", f"refitted {len(fit.ids)} term{'s' * (len(fit.ids) > 1)}")
        return fit

    def _keep(self, fit: F) -> None:
        """Remember the better of the grown and the pruned model of each size."""
        entry, old = (fit, self.solver.assess(fit)), self.best.get(len(fit.ids))
        if old is None or self._score(*entry) <= self._score(*old):
            self.best[len(fit.ids)] = entry

    def _snapshot(self, fit: F, phase: Phase, text: str) -> Snapshot:
        self.steps.append(Snapshot(len(self.steps), phase, text, len(fit.ids), fit.error, fit.model))
        return self.steps[-1]

    def _criteria(self, fit: F, assessment: Assessment) -> dict[str, float]:
        n, df, error = assessment.rows, assessment.df, max(fit.error, 1e-16)
        w = self.sample.w[: len(assessment.residuals)]
        return {
            "loo": float(w @ (assessment.residuals**2).sum(axis=1) / w.sum()),
            "gcv": error / max(1 - GCV_COST * df / n, 1e-3) ** 2,
            "aic": float(n * np.log(error) + 2 * df),
            "bic": float(n * np.log(error) + np.log(n) * df),
        }

    def _score(self, fit: F, assessment: Assessment) -> float:
        """The chosen criterion, on the scale of a log error."""
        value = self._criteria(fit, assessment)[self.settings.criterion]
        return value / assessment.rows if self.settings.criterion in ("aic", "bic") else float(np.log(value + 1e-16))

    def _best_size(self) -> int:
        return min(self.best, key=lambda size: self._score(*self.best[size]) + GAIN * size)

    def _path(self) -> FitPath:
        sample, sizes = self.sample, {}
        for n_terms, (fit, assessment) in sorted(self.best.items()):
            held_out = sample.mean + (sample.y[: sample.n_held_out] - assessment.residuals) @ sample.back
            sizes[n_terms] = Size(
                n_terms, fit.model(), fit.error, assessment.df, self._criteria(fit, assessment), held_out
            )
        wanted = self.settings.n_terms
        chosen = sizes[wanted if isinstance(wanted, int) and wanted in sizes else self._best_size()]
        rows = sample.rows[: sample.n_held_out]
        path = FitPath(tuple(sizes.values()), chosen, tuple(self.steps), rows, self.name, self.settings.criterion)
        return replace(path, stopped=self.task.cancelled)
