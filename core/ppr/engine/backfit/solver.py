"""Backfitting as the driver uses it: finished on all rows, and judged on rows that it has not seen."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.engine.backfit.bands import curve_variances
from ppr.engine.backfit.procedure import Backfit, Backfitter
from ppr.engine.loss import Loss
from ppr.engine.solver import Assessment

FOLDS = 4
AMPLE_ROWS = 100  # for each parameter of a term; with this many, counting parameters does as well as folds
SEARCH_COST = 2.0  # a direction is searched for, so it follows the noise further than its parameters say
FINAL_SWEEPS = 2


class BackfitSolver(Backfitter):
    def finish(self, fit: Backfit) -> Backfit:
        sample, k = self.sample, self.sample.n_held_out
        n, q = sample.y.shape
        if fit.rows < n:
            rows = replace(self.fitter.rows, u=sample.u, y=sample.y, w=sample.w)
            fit = self.sweep(replace(self.fitter, rows=rows), fit, FINAL_SWEEPS)
        noise = fit.error / max(q * (n - fit.df), 1)
        terms = []
        for term in fit.terms:
            self.task.check()
            variances = noise * curve_variances(term, sample.u[:k], sample.w[:k] / sample.w[:k].mean())
            terms.append(replace(term, errors=np.sqrt(variances / ((term.coefficients**2).sum() + 1e-12))))
        return replace(fit, terms=tuple(terms))

    def assess(self, fit: Backfit) -> Assessment:
        """Leverages cannot judge a backfit on few rows: it moves rows onto flat stretches, where they have none."""
        (n, p), k = self.sample.u.shape, self.sample.n_held_out
        if fit.terms and n == len(self.fitter.rows.w) and n < AMPLE_ROWS * (p + 10):
            residuals = np.empty_like(self.sample.y)
            for number, fold in enumerate(self._folds):
                residuals[number::FOLDS] = fold.residuals(len(fit.terms))
            return Assessment.of(Loss(self.sample), n, fit.df, error=fit.error, sums=self.sample.y[:k] - residuals[:k])
        residuals = fit.residuals(self.sample.u[:k], self.sample.y[:k])
        residuals[: fit.rows] /= max(1 - (1 + SEARCH_COST * (fit.df - 1)) / fit.rows, 0.1)
        return Assessment.of(Loss(self.sample), fit.rows, fit.df, error=fit.error, sums=self.sample.y[:k] - residuals)

    def thin(self, fit: Backfit) -> Iterator[Backfit]:
        """The paper's terms are dense."""
        return iter(())

    @cached_property
    def _folds(self) -> list[_Fold]:
        return [_Fold(self, number) for number in range(min(FOLDS, len(self.sample.w)))]


class _Fold:
    """The same procedure without some rows, grown as far as it is asked to go."""

    def __init__(self, whole: Backfitter, number: int) -> None:
        held = np.arange(len(whole.sample.w)) % FOLDS == number
        self.u, self.y = whole.sample.u[held], whole.sample.y[held]
        kept = whole.sample.take(np.flatnonzero(~held))
        self.backfitter = Backfitter(
            kept, whole.fitter.smoother, whole.settings, whole.task, whole.fitter.rows.axes_only
        )
        self.fits = [self.backfitter.start()]

    def residuals(self, n_terms: int) -> Floats:
        while len(self.fits) <= n_terms:
            self.fits.append(self.backfitter.refit(self.backfitter.grow(self.fits[-1], len(self.fits))))
        return self.fits[n_terms].residuals(self.u, self.y)
