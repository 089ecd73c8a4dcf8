"""Growing, refitting and pruning with all parameters at once."""

from collections.abc import Iterator

import numpy as np

from ppr.arrays import Floats
from ppr.engine.joint.bspline import LEAST, MOST
from ppr.engine.joint.linearise import Linear, dimensions, linearise
from ppr.engine.joint.links import Softmax, Squares
from ppr.engine.joint.newton import Step, expected_loss, move, solve
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.result import JointFit
from ppr.engine.joint.search import NODES, Start, search
from ppr.engine.joint.space import Space
from ppr.engine.joint.sweep import Sweep, sweep
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.tuning import Tuned, tune
from ppr.engine.joint.uncertainty import Uncertainty, measure
from ppr.engine.joint.whitening import whiten
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import BasisSmoother
from ppr.engine.solver import Assessment
from ppr.task import Task

ITERATIONS, FINAL_ITERATIONS = 10, 4
FIRST_DAMPING, LEAST_DAMPING = 0.03, 1e-4
# Rows for each parameter of a new term: to look for it first, and to tell a term worth keeping from noise.
SEARCH_ROWS, WORK_ROWS = 60, 400
HESSIAN_ROWS, HESSIAN_ROWS_EACH = 400, 5  # at least, and for each parameter
HESSIAN_WORK = 2 * 10**9  # products, which take some 30 ms
SPLINE_DOUBT = 0.1  # under least squares the splines' step is exact but for the sampling of the Hessian
HASTE = 0.1  # sizes that are only passed on the way to a fixed one converge this much less closely
CLEAR = 6.0  # a start is clearly real when it gains this many noise variances for each parameter


class JointSolver:
    """The driver's `Solver`. Each call continues from the fit that the call before it returned."""

    def __init__(self, sample: Sample, smoother: BasisSmoother, settings: Settings, task: Task) -> None:
        self.sample, self.settings, (self.n, self.q) = sample, settings, sample.y.shape
        self.white, self.link = whiten(sample, task), (Softmax if settings.classes else Squares)(sample)
        self.problem = Problem(sample, self.white, self.link, task)
        self.space = Space(smoother, self.n)
        self.rng = np.random.default_rng(settings.seed)
        self.term_size = len(self.white.cost) + NODES + self.q
        self.work_rows = self.n if self.n < 2 * WORK_ROWS * self.term_size else WORK_ROWS * self.term_size
        self.ridge = 0.3 * len(self.white.cost) / max(self.q, 1)
        self.grown = 0
        self.swept: Sweep
        self.residuals: Floats
        self.uncertainty: Uncertainty

    def start(self) -> JointFit:
        y, w = self.sample.y, self.sample.w
        intercept = self.link.intercept(y, w)
        self.residuals = y - intercept
        error = float((w @ self.residuals**2).sum() / self.n)
        nothing, none = np.zeros((0, 1)), np.zeros(0)
        terms = Terms(*[none] * len(Terms._fields))._replace(loadings=np.zeros((0, self.q)))
        return JointFit(self.link.units, self.white.matrix, terms, intercept, error, np.zeros((7, 0)), nothing, none)

    def grow(self, fit: JointFit, term_id: int) -> JointFit:
        start, space = self._search(self.link.dispersion or fit.error / self.q), self.space
        self.grown += 1
        low, width = space.span(np.array([start.least]), np.array([start.most]))
        spline = start.curve(low + width * np.arange(-1, space.pieces + 2))
        roughness, fixed = space.penalties(low[0], width[0])
        new = Terms(
            ids=np.array([term_id]),
            directions=start.direction[None],
            splines=spline[None] - spline.mean(),
            loadings=start.loadings[None],
            low=low,
            width=width,
            roughness=roughness[None],
            fixed=fixed[None],
            log_weights=np.full((1, len(roughness)), np.nan),
            choice=np.zeros(1, int),
            ridge=np.array([min(self.ridge, 0.3 * self.n)]),
            blur=np.zeros(1),
        )
        terms, intercept = fit.terms.plus(new) if fit.ids else new, fit.intercept + spline.mean() * start.loadings
        return self._fit(*self._sweep(terms, intercept, self.work_rows), np.append(fit.curve_df, NODES - 1))

    def prune(self, fit: JointFit) -> JointFit:
        """The other curves take over what they can of the dropped one, as the covariance says they would."""
        position, q, size = int(self.uncertainty.importance.argmin()), self.q, self.space.size
        columns = self.uncertainty.covariance[:, q + position * size :][:, :size]
        change = -columns @ np.linalg.solve(self.uncertainty.blocks[position], fit.terms.splines[position])
        terms = fit.terms._replace(splines=fit.terms.splines + change[q:].reshape(-1, size)).without(position)
        swept = self._sweep(terms, fit.intercept + change[:q], self.work_rows)
        return self._fit(*swept, np.delete(fit.curve_df, position))

    def refit(self, fit: JointFit) -> JointFit:
        linear, step, tuned = self._descend(fit.terms, fit.intercept, FIRST_DAMPING, ITERATIONS)
        if self.work_rows < self.n:
            terms, intercept = self._sweep(*move(linear, step.change), self.n)
            linear, step, tuned = self._descend(terms, intercept, LEAST_DAMPING, FINAL_ITERATIONS)
        # The last step is taken without a new Hessian, so it must show that it did what was expected.
        for change in self._last_changes(linear, step):
            terms, intercept = self._sweep(*move(linear, change), self.n, follow=False)
            if self.swept.loss <= expected_loss(linear, change) + step.gain + self._tolerance(linear, step):
                break
        self.ridge, self.residuals = tuned.ridge, self.swept.residuals
        linear = linear._replace(terms=terms, swept=self.swept)
        self.uncertainty = measure(self.problem, linear, step, tuned, self._hessian_rows(terms, self.work_rows))
        return self._fit(terms, intercept, self.uncertainty.curve_df, tuned.variance * self.uncertainty.blocks)

    def finish(self, fit: JointFit) -> JointFit:
        return fit

    def assess(self, fit: JointFit) -> Assessment:
        if not fit.ids:
            w = self.sample.w[: self.sample.n_held_out, None]
            return Assessment(self.n, 1.0, self.residuals[: len(w)] / np.maximum(1 - w / self.n, 0.1))
        return Assessment(self.n, self.uncertainty.df, self.uncertainty.residuals)

    def _search(self, variance: float) -> Start:
        """On few rows first, and on more while nothing stands out from the noise."""
        rows, starts = SEARCH_ROWS * self.term_size, self.settings.starts
        while True:
            rows = self.work_rows if 2 * rows > self.work_rows else rows
            start = search(self.problem, self.residuals[:rows], min(self.ridge / rows, 0.3), starts, self.rng)
            if rows == self.work_rows or start.gain > CLEAR * variance * self.term_size:
                return start
            rows, starts = 6 * rows, (starts + 1) // 2

    def _descend(self, terms: Terms, intercept: Floats, damping: float, most: int) -> tuple[Linear, Step, Tuned]:
        """Levenberg-Marquardt from the last sweep, judging each step by the error once the splines are refitted.

        Penalty weights change only after a step has been judged, so that both its ends are under the same ones.
        """
        rows, few = self.swept.rows, self._hessian_rows(terms, self.swept.rows)
        passing = self._passing(terms)
        ceiling, momentum = None, terms.directions[:0]
        for iteration in range(1, most + 1):
            trial = linearise(self.problem, terms, intercept, self.swept, few, momentum)
            refitted = solve(self.problem, trial, damping, splines_only=True)
            if ceiling is None or refitted.objective <= ceiling:
                tuned = tune(self.problem, trial, refitted, self.space.stiff, self.settings.n_average > 1)
                linear = trial._replace(terms=tuned.terms)
                damping = damping if ceiling is None else max(damping / 4, LEAST_DAMPING)
            else:
                damping = max(8 * damping, 0.1)
            step = solve(self.problem, linear, damping)
            retuned = abs(step.objective - refitted.objective) if linear.swept is trial.swept else 0.0
            gain = step.gain + step.spline_gain * (1 if self.link.dispersion else SPLINE_DOUBT)
            unsettled = HASTE * gain if passing else gain + retuned
            if iteration == most or unsettled < self._tolerance(linear, step):
                break
            terms, intercept = self._sweep(*move(linear, step.change), rows)
            ceiling, momentum = step.objective, terms.directions - linear.terms.directions
        return linear, step, tuned

    def _passing(self, terms: Terms) -> bool:
        """Whether this fit is only a stage on the way to a fixed number of terms."""
        wanted, most, count = self.settings.n_terms, self.settings.max_terms, len(terms.ids)
        growing_on = self.grown == count and most != count
        return wanted != "auto" and not self.settings.every_size and (count != wanted or growing_on)

    def _last_changes(self, linear: Linear, step: Step) -> Iterator[Floats]:
        yield step.change
        refit = solve(self.problem, linear, FIRST_DAMPING, splines_only=True).change
        yield refit
        if self.link.dispersion:
            yield 0 * refit

    def _tolerance(self, linear: Linear, step: Step) -> float:
        return self.settings.relative_tolerance * step.objective + self.settings.absolute_tolerance * linear.swept.rows

    def _hessian_rows(self, terms: Terms, rows: int) -> int:
        """A pass over many rows is dear, so it is worth a better Hessian to need fewer of them."""
        count, components = terms.directions.shape
        parameters = count * (self.space.size + dimensions(count, components))
        few = max(HESSIAN_ROWS, HESSIAN_ROWS_EACH * parameters, min(rows // 25, HESSIAN_WORK // parameters**2))
        return rows if rows < 1.5 * few else few

    def _sweep(self, terms: Terms, intercept: Floats, rows: int, follow: bool = True) -> tuple[Terms, Floats]:
        """Set `self.swept`. The terms come back on new pieces if their projections have left the old ones."""
        self.swept = sweep(self.problem, terms, intercept, rows, self._hessian_rows(terms, rows))
        if follow and (laid := self.space.follow(terms, self.swept.sums[LEAST], self.swept.sums[MOST])):
            return self._sweep(laid[0], intercept + laid[1], rows, follow=False)
        return terms, intercept

    def _fit(self, terms: Terms, intercept: Floats, df: Floats, covariances: Floats | None = None) -> JointFit:
        swept, units = self.swept, self.link.units
        error = swept.error / swept.rows
        return JointFit(units, self.white.matrix, terms, intercept, error, swept.sums, swept.mass, df, covariances)
