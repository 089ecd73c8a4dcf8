"""Growing, backfitting and pruning, one term at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.ridge import Ridge, RidgeFitter
from ppr.engine.backfit.rows import Rows
from ppr.engine.backfit.starts import leading_response, start_directions
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import Smoother
from ppr.model import Model, Term
from ppr.task import Task

SEARCH_ROWS = 8000  # or 50 for each column; the other rows join when a fit is finished
FINALISTS = 3  # start directions that get a few steps before one is chosen
TRIAL_STEPS = 3
MAX_STEPS = 15
MAX_SWEEPS = 40


@dataclass(frozen=True, eq=False)
class Backfit:
    terms: tuple[Term, ...]  # in the units of the sample
    intercept: Floats
    error: float
    rows: int
    df: float  # parameters for each response
    restore: Callable[[Floats, Iterable[Term]], Model]

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(term.id for term in self.terms)

    def residuals(self, u: Floats, y: Floats) -> Floats:
        return y - self.intercept - sum(Ridge.of(term, u).fitted for term in self.terms)

    def model(self) -> Model:
        return self.restore(self.intercept, self.terms)


class Backfitter:
    def __init__(
        self, sample: Sample, smoother: Smoother, settings: Settings, task: Task, axes_only: bool | None = None
    ) -> None:
        self.sample, self.settings, self.task = sample, settings, task
        self.rng = np.random.default_rng(settings.seed)
        search = sample.take(slice(max(SEARCH_ROWS, 50 * sample.u.shape[1])))
        self.fitter = RidgeFitter(Rows.of(search, task, axes_only), smoother, task)
        self.restore = sample.units.model

    def start(self) -> Backfit:
        return self._freeze(self.fitter, [])

    def grow(self, fit: Backfit, term_id: int) -> Backfit:
        fitter, rows = self.fitter, self.fitter.rows
        ridges = [Ridge.of(term, rows.u) for term in fit.terms]
        residual = _residual(rows, ridges)
        error = rows.mean_square(residual)

        def score(ridge: Ridge) -> float:
            left = max(error - float(ridge.coefficients @ ridge.coefficients), 0.0)
            return left / max(1 - (ridge.df or 0) / len(residual), 0.01) ** 2

        def pursue(ridge: Ridge, steps: int) -> Ridge:
            for _ in range(steps):
                before, ridge = ridge, fitter.improve(ridge, residual)
                if self._converged(score(before), score(ridge)):
                    return min(before, ridge, key=score)
            return ridge

        mix = leading_response(rows, residual)
        directions = start_directions(rows, residual @ mix, self.settings.starts, self.rng, self.task)
        starts = sorted((fitter.begin(term_id, direction, mix, residual) for direction in directions), key=score)
        best = min((pursue(ridge, TRIAL_STEPS) for ridge in starts[:FINALISTS]), key=score)
        return self._freeze(fitter, [*ridges, pursue(best, MAX_STEPS)])

    def refit(self, fit: Backfit, hasty: bool = False) -> Backfit:
        """Never hasty: the paper's procedure converges at every size."""
        return self.sweep(self.fitter, fit, MAX_SWEEPS)

    def prune(self, fit: Backfit) -> Backfit:
        weakest = min(fit.terms, key=lambda term: float(term.coefficients @ term.coefficients))
        kept = [Ridge.of(term, self.fitter.rows.u) for term in fit.terms if term is not weakest]
        return self._freeze(self.fitter, kept)

    def _converged(self, before: float, after: float) -> bool:
        return before - after <= max(self.settings.relative_tolerance * before, self.settings.absolute_tolerance)

    def sweep(self, fitter: RidgeFitter, fit: Backfit, sweeps: int) -> Backfit:
        """Refit each term to what the others leave, until the error stops falling."""
        rows = fitter.rows
        ridges = []
        for term in fit.terms:
            self.task.check()
            ridges.append(Ridge.of(term, rows.u))
        residual = _residual(rows, ridges)
        error = np.inf
        for _ in range(sweeps):
            previous = ridges.copy()
            for m, ridge in enumerate(ridges):
                residual += ridge.fitted
                ridges[m] = fitter.improve(ridge, residual)
                residual -= ridges[m].fitted
            residual -= rows.w @ residual / len(residual)
            before, error = error, rows.mean_square(residual)
            if error > before:  # a smoother that selects may drop a part that other terms were leaning on
                return self._freeze(fitter, previous)
            if before < np.inf and self._converged(before, error):
                break
        return self._freeze(fitter, ridges)

    def _freeze(self, fitter: RidgeFitter, ridges: list[Ridge]) -> Backfit:
        """Keep the terms and let go of their rows."""
        rows = fitter.rows
        residual, terms = _residual(rows, ridges), []
        for ridge in ridges:
            df = ridge.df or fitter.measured(ridge, residual + ridge.fitted).df or 0.0
            low, high = float(ridge.z.min()), float(ridge.z.max())
            terms.append(
                Term(ridge.id, ridge.direction, ridge.curve, ridge.coefficients, low, high, df, note=ridge.note)
            )
        intercept = rows.w @ rows.y / len(rows.w)
        error = rows.mean_square(residual) / (rows.mean_square(rows.y - intercept) or 1.0)
        q = len(intercept)
        total_df = 1 + sum((term.df - 1 + rows.direction_df + q - 1) / q for term in terms)
        return Backfit(tuple(terms), intercept, error, len(rows.w), total_df, self.restore)


def _residual(rows: Rows, ridges: list[Ridge]) -> Floats:
    residual = rows.y - rows.w @ rows.y / len(rows.w)
    if ridges:
        residual -= np.array([ridge.values for ridge in ridges]).T @ np.array([ridge.coefficients for ridge in ridges])
    return residual
