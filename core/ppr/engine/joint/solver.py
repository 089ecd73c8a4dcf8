"""Growing, refitting, pruning and thinning with all parameters at once."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ppr.arrays import Floats
from ppr.engine.criteria import find_criteria
from ppr.engine.joint.descent import descend, visit
from ppr.engine.joint.influence import first_weights, lowered_weights
from ppr.engine.joint.inputs import Inputs, find_oddness
from ppr.engine.joint.lines import NODES
from ppr.engine.joint.loadings import drop, find_loadings
from ppr.engine.joint.monotone import enforce
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.revise import rescale, revise, widen
from ppr.engine.joint.search import Residual, Start
from ppr.engine.joint.selection import hold
from ppr.engine.joint.space import Space
from ppr.engine.joint.starts import find_start, start_term
from ppr.engine.joint.state import State
from ppr.engine.joint.terms import Terms
from ppr.engine.joint.wiggles import Waves
from ppr.engine.loss import Loss
from ppr.engine.sample import Sample
from ppr.engine.settings import Settings
from ppr.engine.smoother import BasisSmoother
from ppr.engine.solver import Assessment
from ppr.task import Task

SEARCH_ROWS = 60  # for each parameter of a new term: enough to see a strong one
WORK_ROWS = 400  # and to tell one that is worth keeping from noise
MORE_ROWS = 6  # times as many, when a search finds nothing clear; two such steps reach WORK_ROWS
CLEAR = 6.0  # a start is clearly real when it gains this many noise variances for each parameter
FIRST_RIDGE = 0.3  # for each input: it suits a direction that explains about three quarters of the variance
MOST_RIDGE = 0.3  # for each row; a new term starts under no more, or it could never show its worth
# Steps of a descent. Late ones finish shrinking a weak term, which decides between sizes but hardly changes the fit.
STEPS = 7  # before the terms are revised, and again after
GIVEN_STEPS = 3  # the same where the size is given
HASTY_STEPS = 2  # for a size that is only passed, or a fit that was nearly settled
THIN_STEPS = 1  # after dropping loadings, for which the others have been moved already
LAST_STEPS = 4  # on all rows, after descending on some; two are nearly always enough
RESCALING_ROWS = 10_000  # from here on, each new term shows wrong scales more clearly than it shows noise
REWEIGHINGS = 3  # far rows hide one another, so that each round may show more
MOST_EXACT = 800  # loadings whose exact covariance takes about a tenth of a second
BARELY_BENT = 5.0  # degrees of freedom; a curve that earns more is plainly no line
BEND_PRICE = 6.0  # in noise variances: a direction and a curve that are fitted together find about this much in noise
CHANCE = 12.0  # a Wald statistic that one idle loading in 2,000 reaches
WORTH_A_STEP = 0.1  # a bar that drops a smaller share of the loadings is passed over
BARS = (0.5, 2.0, 5.0, CHANCE, 30.0)  # Wald statistics at which to thin: from what shrinking would drop to what hurts


class JointSolver:
    """The driver's `Solver`. It holds only what never changes; where a fit stands is in its `State`."""

    def __init__(self, sample: Sample, smoother: BasisSmoother, settings: Settings, task: Task) -> None:
        self.settings = settings
        self.rows = len(sample.w)
        loss = Loss(sample, settings.response_weights)
        inputs = Inputs.of(sample, task)
        self.first = Problem(
            inputs=inputs,
            loss=loss,
            w=first_weights(sample),
            oddness=find_oddness(inputs, sample.w, task),
            space=Space(smoother, self.rows, classes=loss.coupled),
            settings=settings,
            task=task,
        )
        self.waves = Waves.of(inputs, sample.w) if settings.transform and len(inputs.u) else None
        self.n_axes = min(int(inputs.preferred.sum()), self.rows)
        self.term_size = self.n_axes + NODES + loss.q
        enough = WORK_ROWS * self.term_size * loss.rarity
        self.work_rows = self.rows if self.rows < 2 * enough else enough

    def start(self) -> State:
        return State(self.first, ridge=FIRST_RIDGE * self.n_axes / max(self.first.loss.q, 1))

    def grow(self, state: State, term_id: int) -> State:
        if state.problem.straight:  # beside another term it may bend again
            state = self._loosened(state)
        problem, terms = state.problem, state.swept.terms if state.swept else None
        start, rows = self._search(state, term_id)
        rival = start.gain / (rows * state.variance)
        if self.waves and (wider := widen(state, self.waves, start.coefficients, rival)):
            problem, terms = wider
            start, _ = self._search(replace(state, problem=problem), term_id)
        new, level = start_term(problem, start, term_id, ridge=min(state.ridge, MOST_RIDGE * self.rows))
        terms = enforce(problem, new if terms is None else terms.plus(new))
        return self._visit(state, problem, terms, shift=level * start.coefficients)

    def refit(self, state: State, hasty: bool) -> State:
        first = state.ids == (0,)
        state = self._refit(state, hasty)
        if first or self.rows >= RESCALING_ROWS:  # later terms would make up for a wrong scale, and so hide it
            state = self._rescaled(state, hasty)
        return self._straightened(state) if len(state.ids) == 1 and not hasty else state

    def _rescaled(self, state: State, hasty: bool) -> State:
        """With some predictors on their other scale, if that predicts better."""
        if not (rescaled := rescale(state)):
            return state
        return min(state, self._refit(self._visit(state, *rescaled), hasty), key=_criterion)

    def _straightened(self, state: State) -> State:
        """A lone term that barely bends becomes the linear model that users know, if that predicts about as well."""
        if state.uncertainty.curve_df[0] > BARELY_BENT:
            return state
        trial = self._descend(self._visit(state, replace(state.problem, straight=True), state.terms), STEPS)
        trial = self._on_all_rows(trial)
        return trial if _criterion(trial) < _criterion(state) * (1 + BEND_PRICE / self.rows) else state

    def _loosened(self, state: State) -> State:
        assert state.swept is not None
        weights = state.terms.weights._replace(log_roughness=np.full_like(state.terms.weights.log_roughness, np.nan))
        swept = state.swept._replace(terms=state.terms._replace(weights=weights))
        return replace(state, problem=replace(state.problem, straight=False), swept=swept)

    def _refit(self, state: State, hasty: bool) -> State:
        if hasty:
            return self._on_all_rows(self._descend(state, HASTY_STEPS, hasty=True), hasty=True)
        settings = self.settings
        given = settings.n_terms != "auto" and settings.refine == "auto" and not settings.every_size
        steps = GIVEN_STEPS if given else STEPS
        state = self._descend(state, steps)
        if revised := revise(state):
            state = self._descend(self._visit(state, *revised), steps)
        elif not state.settled:
            state = self._descend(state, steps)
        for _ in range(REWEIGHINGS):
            if (w := lowered_weights(state.uncertainty)) is None:
                break
            state = self._descend(self._visit(state, replace(state.problem, w=w), state.terms), GIVEN_STEPS)
        return self._on_all_rows(state)

    def prune(self, state: State) -> State:
        position = int(state.uncertainty.excess.argmin())
        splines, shift = state.uncertainty.without(position)
        terms = enforce(state.problem, state.terms._replace(splines=splines).without(position))
        return self._visit(state, state.problem, terms, shift)

    def thin(self, state: State) -> Iterator[State]:
        if self.settings.n_average > 1:  # dense members predict better, and nobody reads them one by one
            return
        if self.settings.sparse:
            state = self._rescaled(state, hasty=False)
        assert state.descent is not None
        problem, inputs = state.problem, state.problem.inputs
        loadings = find_loadings(problem, state.descent, most_exact=MOST_EXACT)
        yield replace(state, loadings=loadings)
        if loadings is None or not self.settings.sparse:
            return
        converged = state.descent.converged  # one step after a drop does not say whether the fit had settled
        droppable = ~inputs.in_spectrum
        for bar in BARS:
            fewer = drop(inputs, loadings, bar, among=droppable)
            dropped = len(loadings.values) - len(fewer.values)
            if dropped > (0 if bar in (BARS[0], CHANCE) else WORTH_A_STEP * len(loadings.values)):
                loadings, terms = fewer, hold(problem, state.terms, *fewer.spread_out(len(inputs.u)))
                state = self._descend(self._visit(state, problem, terms, rows=self.rows), THIN_STEPS)
                assert state.descent is not None
                yield replace(state, descent=state.descent._replace(converged=converged), loadings=loadings, bar=bar)

    def finish(self, state: State) -> State:
        return state

    def assess(self, state: State) -> Assessment:
        return state.assess()

    def _visit(self, state: State, problem: Problem, terms: Terms, shift: Floats | float = 0.0, rows: int = 0) -> State:
        """With other terms, on `rows` or else those that are worked with. `shift` is added to the intercept."""
        intercept = state.swept.intercept if state.swept else problem.loss.start
        return State(problem, state.ridge, visit(problem, terms, intercept + shift, rows or self.work_rows))

    def _descend(self, state: State, steps: int, hasty: bool = False, near: bool = False) -> State:
        assert state.swept is not None
        descent = descend(state.problem, state.swept, steps, hasty=hasty, near=near)
        return State(state.problem, descent.tuned.ridge, descent.swept, descent)

    def _on_all_rows(self, state: State, hasty: bool = False) -> State:
        if self.work_rows == self.rows:
            return state
        state = self._visit(state, state.problem, state.terms, rows=self.rows)
        return self._descend(state, 1 if hasty else LAST_STEPS, hasty=hasty, near=True)

    def _search(self, state: State, term_id: int) -> tuple[Start, int]:
        """On few rows first, and on more while nothing stands out from the noise. Also gives the rows that it took."""
        rows, starts = SEARCH_ROWS * self.term_size, self.settings.starts
        while True:
            rows = self.work_rows if 2 * rows > self.work_rows else rows
            compared = state.problem.loss.compare(slice(rows), state.sums(rows))
            start = find_start(
                Residual(state.problem, compared, min(state.ridge / rows, MOST_RIDGE), state.variance, term_id), starts
            )
            if rows == self.work_rows or start.gain > CLEAR * state.variance * self.term_size:
                return start, rows
            rows *= MORE_ROWS
            starts = (starts + 1) // 2


def _criterion(state: State) -> float:
    return find_criteria(state.assess())["blend"]
