"""Splitting predictions by predictor, for any learner.

Every row is compared with the typical row, which has each number's median and each category's commonest level. A
predictor's *push* is its part in the difference between their predictions, and a row's pushes add up to that exactly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.explain.predictors import Predictor, feature_owners, typical_row
from ppr.explain.scales import Scale
from ppr.family import LINKS
from ppr.model import Model
from ppr.pipeline import Trained
from ppr.pipeline.term_names import by_weight
from ppr.pipeline.trend import held_at_last
from ppr.plugin.registry import Registry
from ppr.task import Task
from ppr.threads import one_blas_thread

# Each pair of orders costs two predictions for each predictor. One pair is exact unless three predictors interact, so
# narrow tables, where more are cheap, get up to MOST_PAIRS.
PREDICTIONS_A_ROW = 50
MOST_PAIRS = 4
CLOSE = 1e-7  # two values nearer than this give no reliable chord
SURE = 1e-12  # the log odds of a probability nearer to 0 or 1 are mostly rounding


@dataclass(frozen=True, eq=False)
class Splitter:
    """Results are on `scale`, for one unit of exposure. `outputs` name each row's response or class to explain."""

    trained: Trained
    registry: Registry
    predictors: tuple[Predictor, ...]
    scale: Scale

    @cached_property
    def typical(self) -> Floats:
        return typical_row(self.predictors)

    @cached_property
    def start(self) -> Floats:
        """The typical row's prediction, for each output."""
        return self._placed(self.trained.outputs_at(self.typical[None], self.registry))[0]

    @cached_property
    def in_use(self) -> list[int]:
        """The places of the predictors that can push at all: of PPR those in its terms, the weightiest first."""
        if self.trained.path is None:
            return list(range(len(self.predictors)))
        model = self.trained.path.model
        features = by_weight(model.loadings(), model.shares(), self.trained.encoder)
        features += [trend.feature for trend in self.trained.trends if trend.slopes]
        return list(dict.fromkeys(self._owners[features].tolist()))

    @one_blas_thread()
    def pushes(self, x: Floats, predicted: Floats, outputs: Ints, task: Task) -> Floats:
        """Rows by predictors. `predicted` is what `Trained.outputs_at` gives for `x`."""
        ends = self._placed(predicted)[np.arange(len(x)), outputs]
        starts = self.start[outputs]
        if self.trained.path is None or not len(x):
            return self._by_substitution(x, outputs, starts, task)
        model, trends = self.trained.path.model, self.trained.trends
        if (held := held_at_last(trends, x)) is x:
            return self._by_terms(model, x, outputs, starts, ends)
        # The terms never see a date after the last. What is added for the time since then is the date's doing.
        at_last = self._placed(self.trained.outputs_at(held, self.registry))[np.arange(len(x)), outputs]
        pushes = self._by_terms(model, held, outputs, starts, at_last)
        ahead = np.array([(x[:, trend.feature] > trend.last) * bool(trend.slopes) for trend in trends])
        for trend, share in zip(trends, ahead / np.maximum(ahead.sum(axis=0), 1), strict=True):
            pushes[:, self._owners[trend.feature]] += share * (ends - at_last)
        return pushes

    def _by_terms(self, model: Model, x: Floats, outputs: Ints, starts: Floats, ends: Floats) -> Floats:
        pushes = self._along_terms(model, x, outputs)
        if model.link == "softmax":  # calibration and priors change the log odds only a little, or by a constant
            pushes = _stretched(pushes, _log_odds(ends) - _log_odds(starts))
            return pushes * _chord(_log_odds(starts), _log_odds(ends), starts, ends, starts * (1 - starts))[:, None]
        if (
            model.link == "identity"
            and not self.trained.recipe.roles.transforms.keys() & self.trained.recipe.roles.targets
        ):
            return _stretched(pushes, ends - starts)
        return _stretched(pushes * self._slopes(model, x, outputs, starts, ends)[:, None], ends - starts)

    def _placed(self, outputs: Floats) -> Floats:
        return self.scale.place(self.trained.encoder.restore(outputs))

    @cached_property
    def _owners(self) -> Ints:
        return feature_owners(self.predictors)

    # PPR

    def _along_terms(self, model: Model, x: Floats, outputs: Ints) -> Floats:
        """On the scale of the model's sums.

        A projection moves by the sum of its predictors' moves, so the change in its curve is shared in proportion
        to them. These are the integrated gradients along the straight way from the typical row.
        """
        origin = model.inputs(self.typical[None])[0]
        moves = model.inputs(x).T - origin[:, None]  # inputs by rows, as numpy is slow along short rows
        starts, steps = model.directions @ origin, model.directions @ moves
        rises, chords = np.empty((2, *steps.shape))
        for m, term in enumerate(model.terms):
            step = np.where(np.abs(steps[m]) < CLOSE, CLOSE, steps[m])
            chords[m] = (term.curve(starts[m] + step) - term.curve(starts[m : m + 1])) / step
            rises[m] = chords[m] * steps[m]
        if model.link == "softmax":
            before = model.sums(self.typical[None])[0]
            chords *= model.coefficients @ _against_the_rest(before, model.coefficients.T @ rises, outputs)
        else:
            chords *= model.coefficients[:, outputs]
        moves *= model.directions.T @ chords
        pushes = np.zeros((len(self.predictors), len(x)))
        for used in np.flatnonzero(model.directions.any(axis=0)):
            pushes[self._owners[model.sources[used]]] += moves[used]
        return pushes.T

    def _slopes(self, model: Model, x: Floats, outputs: Ints, starts: Floats, ends: Floats) -> Floats:
        """How far the prediction moves on `scale` for each unit of the sum."""
        before = model.sums(self.typical[None])
        nudged = self._placed(LINKS[model.link].mean(before + CLOSE)) - self._placed(LINKS[model.link].mean(before))
        after = model.sums(x)[np.arange(len(x)), outputs]
        chords = _chord(before[0, outputs], after, starts, ends, nudged[0, outputs] / CLOSE)
        return np.abs(chords)

    # Any other learner

    def _by_substitution(self, x: Floats, outputs: Ints, starts: Floats, task: Task) -> Floats:
        """Give the typical row this row's values one at a time, and credit each change to its predictor.

        The mean over several orders, each also reversed, estimates the Shapley value. The orders are the same for
        every row, so that a row's reasons do not depend on the rows around it.
        """
        count = len(self.predictors)
        random = np.random.default_rng(0)
        pairs = int(np.clip(PREDICTIONS_A_ROW // (2 * count), 1, MOST_PAIRS))
        orders = [way for order in (random.permutation(count) for _ in range(pairs)) for way in (order, order[::-1])]
        first_features = [predictor.columns.start for predictor in self.predictors]
        differs = np.logical_or.reduceat(x != self.typical, first_features, axis=1)
        pushes = np.zeros((len(x), count))
        for order in orders:
            mixed = np.tile(self.typical, (len(x), 1))
            reached = starts.copy()
            for place in order.tolist():
                task.check()
                columns = self.predictors[place].columns
                mixed[:, columns] = x[:, columns]
                rows = np.flatnonzero(differs[:, place])  # the others have the typical value, and do not move
                predicted = self.trained.outputs_at(mixed if len(rows) == len(x) else mixed[rows], self.registry)
                values = self._placed(predicted)[np.arange(len(rows)), outputs[rows]]
                pushes[rows, place] += values - reached[rows]
                reached[rows] = values
        return pushes / len(orders)


def _log_odds(probabilities: Floats) -> Floats:
    return LINKS["logit"].apply(np.clip(probabilities, SURE, 1 - SURE))


def _chord(x0: Floats, x1: Floats, y0: Floats, y1: Floats, tangent: Floats) -> Floats:
    """The slope between two points; `tangent` where they nearly coincide."""
    return np.divide(y1 - y0, x1 - x0, out=np.array(tangent, float), where=np.abs(x1 - x0) >= CLOSE)


def _against_the_rest(before: Floats, changes: Floats, outputs: Ints) -> Floats:
    """Classes by rows: how much each class's sum counts in the log odds of a row's own class against the others.

    Its own counts once. The others count against it by their shares of the rest, taken halfway along.
    """
    own = np.arange(len(before))[:, None] == outputs
    halfway = np.where(own, -np.inf, before[:, None] + changes / 2)
    return own - LINKS["softmax"].mean(halfway.T).T


def _stretched(pushes: Floats, totals: Floats) -> Floats:
    """Rows that add up to `totals`, for what the terms do not hold, such as calibration or a bound at zero.

    Upward pushes are multiplied by some factor and downward ones divided by it, so each keeps its sign and rank.
    """
    rising = np.maximum(pushes, 0)
    up = rising.sum(axis=1)
    down = up - pushes.sum(axis=1)
    if np.allclose(up - down, totals, rtol=0, atol=1e-12 * up.max(initial=0)):
        return pushes
    # The new sums of each kind differ by the total and keep their product: a quadratic.
    root = np.sqrt(totals**2 + 4 * up * down)
    new_up = np.where(down == 0, totals, np.where(up == 0, 0, (root + totals) / 2))
    new_down = new_up - totals
    return rising * _ratio(new_up, up) + (pushes - rising) * _ratio(new_down, down)


def _ratio(new: Floats, old: Floats) -> Floats:
    return np.divide(new, old, out=np.zeros(len(old)), where=old > 0)[:, None]
