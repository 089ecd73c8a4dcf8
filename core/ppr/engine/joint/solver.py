"""Growing, refitting and pruning with all parameters at once."""

from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.descent import converge, visit
from ppr.engine.joint.links import Softmax, Squares
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.relevance import new_relevance
from ppr.engine.joint.result import JointFit
from ppr.engine.joint.search import NODES, Start, search
from ppr.engine.joint.space import Space
from ppr.engine.joint.sweep import Sweep
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.uncertainty import Uncertainty
from ppr.engine.joint.whitening import whiten
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import BasisSmoother
from ppr.engine.solver import Assessment
from ppr.task import Task

# Rows for each parameter of a new term: to look for it first, and to tell a term worth keeping from noise.
SEARCH_ROWS, WORK_ROWS = 60, 400
CLEAR = 6.0  # a start is clearly real when it gains this many noise variances for each parameter
FLAT = 0.25  # a curve's degrees of freedom, where an unshrunk line has one
MOST_RIDGE = 0.3  # for each row; a new term starts under no more, or it could never show its worth


class JointSolver:
    """The driver's `Solver`. Each call continues from the fit that the call before it returned."""

    def __init__(self, sample: Sample, smoother: BasisSmoother, settings: Settings, task: Task) -> None:
        self.n, self.q = sample.y.shape
        white, link = whiten(sample, task), (Softmax if settings.classes else Squares)(sample)
        self.problem = Problem(sample, settings, white, link, Space(smoother, self.n, settings.classes), task)
        self.rng = np.random.default_rng(settings.seed)
        self.term_size = len(white.cost) + NODES + self.q
        enough = WORK_ROWS * self.term_size * link.rarity
        self.work_rows = self.n if self.n < 2 * enough else enough
        self.ridge = 0.3 * len(white.cost) / max(self.q, 1)
        self.swept: Sweep
        self.residuals: Floats
        self.uncertainty: Uncertainty

    def start(self) -> JointFit:
        sample, link = self.problem.sample, self.problem.link
        intercept = link.intercept(sample.y, sample.w)
        self.residuals = sample.y - intercept
        error, none = float((sample.w @ self.residuals**2).sum() / self.n), np.zeros(0)
        return JointFit(link.units, none, Terms._make([none] * len(Terms._fields)), intercept, error, none, none, none)

    def grow(self, fit: JointFit, term_id: int) -> JointFit:
        start, space = self._search(self.problem.link.dispersion or fit.error / self.q), self.problem.space
        low, width = space.span(start.least, start.most)
        spline = start.curve(low + width * np.arange(-1, space.pieces + 2))
        level, (roughness, fixed) = spline.sum() / len(spline), space.penalties(low, width)
        new = Terms(
            ids=np.array([term_id]),
            directions=start.direction[None],
            splines=spline[None] - level,
            loadings=start.loadings[None],
            low=np.array([low]),
            width=np.array([width]),
            roughness=roughness[None],
            fixed=fixed[None],
            log_weights=np.array([[np.nan] * len(roughness)]),
            choice=np.zeros(1, int),
            ridge=np.array([min(self.ridge, MOST_RIDGE * self.n)]),
            blur=np.zeros(1),
        )
        terms = fit.terms.plus(new) if fit.ids else new
        self.swept = visit(self.problem, terms, fit.intercept + level * start.loadings, self.work_rows)
        if self.problem.white.relevance.min() < 1:  # the new term may need a predictor that the others did not
            self._reweigh(self.problem.link.dispersion or self.swept.loss / (self.swept.rows * self.q) + 1e-14)
        return self._fit(np.concatenate((fit.curve_df, [NODES - 1])))

    def prune(self, fit: JointFit) -> JointFit:
        position, change = self.uncertainty.weakest()
        splines = fit.terms.splines + change[self.q :].reshape(fit.terms.splines.shape)
        terms = fit.terms._replace(splines=splines).without(position)
        self.swept = visit(self.problem, terms, fit.intercept + change[: self.q], self.work_rows)
        return self._fit(np.delete(fit.curve_df, position))

    def refit(self, fit: JointFit, hasty: bool) -> JointFit:
        self.swept, descent = converge(self.problem, self.swept, hasty)
        if self._reweigh(descent.tuned.variance):
            self.swept, descent = converge(self.problem, self.swept, hasty)
        self.ridge, self.residuals = descent.tuned.ridge, self.swept.residuals
        self.uncertainty = Uncertainty(self.problem, self.swept, descent)
        return self._fit(self.uncertainty.curve_df, descent.tuned.variance * self.uncertainty.blocks)

    def finish(self, fit: JointFit) -> JointFit:
        return fit

    def assess(self, fit: JointFit) -> Assessment:
        if fit.ids:
            return Assessment(self.n, self.uncertainty.df, self.uncertainty.held_out(), bool(fit.curve_df.min() < FLAT))
        w = self.problem.sample.w[: self.problem.sample.n_held_out, None]
        return Assessment(self.n, 1.0, self.residuals[: len(w)] / np.maximum(1 - w / self.n, 0.1))

    def _reweigh(self, variance: float) -> bool:
        """Shrink harder the predictors that the terms do without. Say whether anything changed."""
        swept = self.swept
        if (relevance := new_relevance(self.problem.white, swept, variance)) is None:
            return False
        white, turn = self.problem.white.under(relevance, self.problem.task)
        self.problem = replace(self.problem, white=white)
        terms = swept.terms._replace(directions=swept.terms.directions @ turn)
        self.swept = visit(self.problem, terms, swept.intercept, swept.rows)
        return True

    def _search(self, variance: float) -> Start:
        """On few rows first, and on more while nothing stands out from the noise."""
        rows, starts = SEARCH_ROWS * self.term_size, self.problem.settings.starts
        while True:
            rows = self.work_rows if 2 * rows > self.work_rows else rows
            start = search(self.problem, self.residuals[:rows], min(self.ridge / rows, MOST_RIDGE), starts, self.rng)
            if rows == self.work_rows or start.gain > CLEAR * variance * self.term_size:
                return start
            rows, starts = 6 * rows, (starts + 1) // 2

    def _fit(self, curve_df: Floats, covariances: Floats | None = None) -> JointFit:
        swept, frame = self.swept, (self.problem.link.units, self.problem.white.matrix)
        error = swept.error / swept.rows
        return JointFit(*frame, swept.terms, swept.intercept, error, swept.sums, swept.mass, curve_df, covariances)
