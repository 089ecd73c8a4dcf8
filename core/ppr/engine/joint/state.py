"""Where a joint fit stands. Each of the solver's calls takes one of these and gives another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.engine.joint.descent import Descent
from ppr.engine.joint.effects import Sources
from ppr.engine.joint.loadings import Loadings
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.result import Errors, JointFit
from ppr.engine.joint.selection import search_df
from ppr.engine.joint.sweep import Sweep, Tally
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.uncertainty import MOST_LEVERAGE, Uncertainty
from ppr.engine.solver import Assessment
from ppr.model import Model

FLAT = 0.25  # a curve's degrees of freedom, where an unshrunk line has one


@dataclass(frozen=True, eq=False)
class State:
    problem: Problem
    ridge: float  # the weight from which a new term starts
    swept: Sweep | None = None  # None before the first term
    descent: Descent | None = None  # None from adding or dropping a term until the refit
    bar: float = 0.0  # as in Assessment
    loadings: Loadings | None = None  # found only for the size that is chosen, since they are dear

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(self.swept.terms.ids.tolist()) if self.swept else ()

    @property
    def terms(self) -> Terms:
        assert self.swept is not None
        return self.swept.terms

    @property
    def settled(self) -> bool:
        return self.descent is not None and self.descent.settled

    def sums(self, rows: int) -> Floats:
        return self.swept.sums[:rows] if self.swept else np.tile(self.problem.loss.start, (rows, 1))

    @cached_property
    def influential(self) -> Ints:
        """The rows that have lost some of their weight."""
        w, given = self.problem.w, self.problem.loss.sample.w
        return np.zeros(0, int) if w is given else np.flatnonzero(w < given)

    @cached_property
    def error(self) -> float:
        """With every row at its full weight."""
        loss, w = self.problem.loss, self.problem.loss.sample.w
        if self.swept is None:
            return loss.mean(self.sums(len(w)))
        total, rows = self.swept.loss, self.influential[self.influential < self.swept.rows]
        if len(rows):
            total -= float(self.problem.w[rows] @ loss.compare(rows, self.swept.sums[rows]).losses)
            total += float(w[rows] @ loss.compare(rows, self._fit.sums(self.problem.inputs.u[:, rows])).losses)
        return total / self.swept.rows

    @property
    def variance(self) -> float:
        """Of the noise in one sum."""
        loss = self.problem.loss
        return self.descent.tuned.variance if self.descent else loss.dispersion or self.error / loss.q + 1e-14

    @cached_property
    def uncertainty(self) -> Uncertainty:
        assert self.descent is not None
        return Uncertainty(self.problem, self.descent)

    def assess(self) -> Assessment:
        inputs, loss = self.problem.inputs, self.problem.loss
        rows, held_out = len(self.problem.w), slice(loss.sample.n_held_out)
        if self.descent is None:
            sums, leverages = self.sums(held_out.stop), np.minimum(self.problem.w[held_out, None] / rows, MOST_LEVERAGE)
            sums = sums - loss.compare(held_out, sums).residuals * leverages / (1 - leverages)
            return Assessment.of(
                loss, rows, df=1.0, error=loss.mean(self.sums(rows), self.problem.w), sums=sums, w=self.problem.w
            )

        # Leaving a row out cannot undo its part in choosing the inputs, so that is paid for as AIC would.
        known = self.uncertainty
        searched = search_df(inputs, self.terms)
        if loss.coupled:  # the terms for several classes draw on the same few predictors
            searched /= loss.q
        assessment = Assessment.of(
            loss,
            rows,
            df=known.df + searched / loss.q,
            error=self.descent.swept.loss / self.descent.swept.rows,
            sums=known.held_out(),
            w=self.problem.w,
        )
        noise = loss.dispersion or assessment.loo / loss.q
        features = self._fit.sources.features
        return replace(
            assessment,
            loo=assessment.loo + 2 * searched * noise / rows,
            idle=bool(known.curve_df.min() < FLAT),
            bar=self.bar,
            converged=self.descent.converged,
            choices=sum(len(set(inputs.groups[axes.held].tolist())) for axes in self.terms.axes),
            loadings=sum(len(set(features[direction != 0].tolist())) for direction in self.terms.directions),
            influential=tuple(loss.sample.rows[self.influential].tolist()),
        )

    @property
    def model(self) -> Callable[[], Model]:
        """It builds the model, and does not keep the rows alive."""
        return replace(self._fit, errors=self.descent and self._errors()).model

    @cached_property
    def _fit(self) -> JointFit:
        inputs, swept = self.problem.inputs, self.swept
        sources = Sources(self.problem.loss.units, inputs.wiggles, inputs.covariance)
        if swept is None:
            return JointFit(sources, self.problem.loss.start)
        return JointFit(sources, swept.intercept, swept.terms, self._trusted_tally(swept))

    def _trusted_tally(self, swept: Sweep) -> Tally:
        """Curves level off past the rows that are believed. They do not run on to reach an influential one."""
        if not len(self.influential):
            return swept.tally
        z = swept.terms.directions.astype(np.float32) @ self.problem.inputs.u[:, : swept.rows]
        z[:, self.influential[self.influential < swept.rows]] = 0  # the mean
        return swept.tally._replace(least=z.min(axis=1).astype(float), most=z.max(axis=1).astype(float))

    def _errors(self) -> Errors:
        known = self.uncertainty
        errors = Errors(known.curve_df, self.variance * known.covariances, known.excess)
        if (loadings := self.loadings) is None:
            return errors
        covariances: list[Floats] = []
        for m, axes in enumerate(self.terms.axes):
            # Through the axes, since a shift that changes no projection, such as of all a factor's levels, is no error.
            own = loadings.terms == m
            dual, matrix = axes.dual[:, loadings.inputs[own]], axes.matrix[:, axes.held]
            covariances.append(matrix.T @ (dual @ loadings.covariance[np.ix_(own, own)] @ dual.T) @ matrix)
        return errors._replace(loadings=covariances)
