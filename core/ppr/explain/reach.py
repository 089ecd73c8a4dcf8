"""How far an interval must reach below and above a prediction of one response, learned from held-out errors."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Bools, Floats
from ppr.explain.horizon import Horizon

BIN_ROWS = 100  # fix the size of the errors to within about a tenth
MOST_BINS = 10
TAIL_ROWS = 500  # a tail of 5% then holds 25 errors
SHRINK_ROWS = 20  # a bin's size of error is drawn towards the overall size, as if by so many rows
CAP = 0.98  # errors count only up to this quantile in a size, so that one wild row does not widen its bin
# A model without terms predicts each held-out row by the mean of the others, which mirrors that row's own response.
# Predictions that vary by less than this share of the errors are such mirrors, and must not be binned by.
FLAT = 0.05
WANDERS = 0.6  # a series does if less than this share of its squared error is there from the first step on
SMALLEST = 1e-3  # of the mean prediction; an error is not expected to vanish with its prediction
POWER_STEPS = 8  # of Fisher scoring; the powers have then settled to two digits


@dataclass(frozen=True)
class Rules:
    """What is known before any error is looked at."""

    level: float
    link: str = "identity"
    lower: float = -np.inf
    upper: float = np.inf
    allowance: float = 1.0  # how much larger errors on new rows are than the held-out ones
    symmetric: bool = False  # the errors' lean tells nothing of later ones
    holds_prediction: bool = True  # an extreme quantile may lie outside its own interval


@dataclass(frozen=True, eq=False)
class Growth:
    """The size of errors up to a constant, as the link suggests it. This carries on beyond the predictions seen."""

    link: str
    smallest: float = 0.0
    powers: tuple[float, float] = (0.0, 0.0)  # under a log link: of the prediction, and of the exposure

    def __call__(self, predicted: Floats, exposure: Floats) -> Floats:
        if self.link == "log":
            return np.maximum(predicted, self.smallest * exposure) ** self.powers[0] * exposure ** self.powers[1]
        if self.link == "logit":
            return np.sqrt(np.maximum(predicted * (1 - predicted), SMALLEST))
        return np.ones(len(predicted))

    @classmethod
    def fit(cls, link: str, predicted: Floats, sizes: Floats, exposure: Floats) -> Growth:
        """A log-linear regression of the errors' sizes, drawn towards the square root that counts have."""
        smallest = SMALLEST * float(predicted.sum() / exposure.sum())
        if link != "log" or not (smallest > 0 and sizes.any()):
            return cls("identity" if link == "log" else link)
        logs = np.log(np.column_stack([np.maximum(predicted, smallest * exposure), exposure]))
        logs -= logs.mean(axis=0)
        usual = np.array([0.5, 0.0])
        powers, curvature = usual.copy(), logs.T @ logs + np.eye(2)
        for _ in range(POWER_STEPS):
            ratios = sizes / np.exp(logs @ powers)
            ratios = np.minimum(ratios, max(np.quantile(ratios, CAP), ratios.mean()))
            powers += np.linalg.solve(curvature, logs.T @ (ratios / ratios.mean() - 1) + usual - powers)
            powers = np.clip(powers, [0.0, -1.0], 1.0)
        return cls(link, smallest, (float(powers[0]), float(powers[1])))


@dataclass(frozen=True, eq=False)
class Reach:
    """At some predictions, the `knots`: the ends of the interval less the prediction, in units of `growth`."""

    growth: Growth
    horizon: Horizon
    knots: Floats
    below: Floats
    above: Floats
    open_below: Bools  # so many responses sit on the lower bound that the interval starts there
    open_above: Bools

    def __call__(self, predicted: Floats, exposure: Floats, lead: Floats) -> tuple[Floats, Floats]:
        """An open end is infinite."""
        size = self.growth(predicted, exposure) * self.horizon(lead)
        below, above = (size * np.interp(predicted, self.knots, end) for end in (self.below, self.above))
        nearest = np.searchsorted((self.knots[1:] + self.knots[:-1]) / 2, np.nan_to_num(predicted))
        return np.where(self.open_below[nearest], -np.inf, below), np.where(self.open_above[nearest], np.inf, above)

    @classmethod
    def fit(cls, predicted: Floats, observed: Floats, exposure: Floats, lead: Floats, rules: Rules) -> Reach:
        """Every row counts alike: a weight says how much a row matters to the fit, not how often its like turns up."""
        errors = observed - predicted
        growth = Growth.fit(rules.link, predicted, np.abs(errors), exposure)
        errors = errors / growth(predicted, exposure)
        horizon = Horizon.fit(lead, errors)
        errors = errors / horizon(lead)
        varies = predicted.std() > FLAT * (observed - predicted).std()
        # Where errors grow with the lead, the series wanders, and each level of prediction is just one period.
        wanders = horizon.at_once < WANDERS
        n_bins = int(np.clip(len(errors) // BIN_ROWS, 1, MOST_BINS)) if varies and not wanders else 1
        bins = _bins(predicted, n_bins)
        knots = np.array([np.median(predicted[rows]) for rows in bins])
        sizes = _sizes(np.abs(errors), bins)
        scores = errors / np.interp(predicted, knots, sizes)

        # Where a tail's worth of rows sits on a bound, as zeros do, a limit just inside it would miss them all.
        tail = (1 - rules.level) / 2
        open_below = np.array([np.mean(observed[rows] <= rules.lower) > tail for rows in bins])
        open_above = np.array([np.mean(observed[rows] >= rules.upper * exposure[rows]) > tail for rows in bins])
        ends = []
        for k in range(len(bins)):
            alike = np.flatnonzero((open_below == open_below[k]) & (open_above == open_above[k]))
            nearest = alike[np.argsort(np.abs(alike - k), kind="stable")][: -(-TAIL_ROWS // len(bins[k]))]
            own = scores[np.concatenate([bins[other] for other in nearest])]
            ends.append(_ends(own, rules, open_below[k], open_above[k]))
        below, above = rules.allowance * sizes * np.array(ends).T
        return cls(growth, horizon, knots, below, above, open_below, open_above)


def _bins(predicted: Floats, n_bins: int) -> list[np.ndarray]:
    """Rows by their prediction. Equal predictions, as in the leaf of a tree, share a bin."""
    edges = np.unique(np.quantile(predicted, np.linspace(0, 1, n_bins + 1)[1:-1]))
    which = np.searchsorted(edges, predicted)
    return [np.flatnonzero(which == k) for k in np.unique(which)]


def _sizes(errors: Floats, bins: list[np.ndarray]) -> Floats:
    capped = np.minimum(errors, np.quantile(errors, CAP))
    overall = capped.mean() or 1.0
    return np.array([(capped[rows].sum() + SHRINK_ROWS * overall) / (len(rows) + SHRINK_ROWS) for rows in bins])


def _ends(scores: Floats, rules: Rules, open_below: bool, open_above: bool) -> tuple[float, float]:
    """A new error falls below the i-th of n with chance i / (n + 1). An open end leaves its share to the other."""
    miss = 1 - rules.level
    if rules.symmetric and not (open_below or open_above):
        above = float(np.quantile(np.abs(scores), 1 - miss, method="weibull"))
        return -above, above
    chances = [miss if open_above else miss / 2, 1 - (miss if open_below else miss / 2)]
    below, above = np.quantile(scores, chances, method="weibull").tolist()
    return (min(below, 0.0), max(above, 0.0)) if rules.holds_prediction else (below, above)
