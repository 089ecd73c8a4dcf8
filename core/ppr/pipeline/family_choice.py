"""Settling the family "auto": the target says which family could suit it, and held-out error says whether it does."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.engine import Settings, Structure, fit_path
from ppr.family import Family, Gaussian
from ppr.plugin import Problem, subset
from ppr.plugin.registry import Registry
from ppr.task import Task

FEWEST_ROWS = 30  # fewer cannot tell two families apart
PILOT_ROWS = 2000  # these tell errors apart to about 1%, since both fits are judged on the same rows
PILOT_CELLS = 300_000  # rows by features, which bounds the time on a wide table
PILOT = Settings(n_terms=2, max_terms=2, refine="none", sparse=False)  # a link shows only when terms are added up
NARROW = 0.25  # a standard deviation under this share of the mean leaves a logarithm nearly straight
SMALL_COUNT = 10  # whole numbers that never come down to this are amounts, such as prices
LEAST_POWER = 0.6  # if the variance follows the mean by a lower power, least squares weighs the rows well enough
CLEAR_POWER = 1.25  # under this, positive amounts get a log link only if it clearly predicts better
AMPLE_ROWS = 500  # and so do those on fewer rows than this, which leave the power itself in doubt
LUCK = 1.0  # over the root of the rows: about the standard error of the ratio of two fits' errors
GAMMA_POWER = 1.75  # halfway from the Tweedie family's 1.5 to the gamma's 2
MARGIN = 0.02  # a family that suits the target is taken unless its held-out error is this much higher
CAP = 0.99  # a bin's squared errors are capped at this quantile, so that one row cannot hide how they grow
BINS = 5  # of the predictions; even on 30 rows each has enough for a variance

KINDS = {"poisson": "counts", "gamma": "positive amounts", "tweedie": "amounts", "proportion": "proportions"}


@dataclass(frozen=True)
class FamilyChoice:
    name: str
    reason: str  # one sentence for the user


def choose_family(problem: Problem, registry: Registry, task: Task | None = None) -> FamilyChoice:
    """For a problem of numbers. Its own `family` is not looked at. Every choice predicts the mean."""
    y = problem.y
    whole = bool((y == y.round()).all())
    if problem.offset is not None:
        name = "poisson" if whole and y.min() <= SMALL_COUNT else "tweedie"
        return FamilyChoice(name, f"The target holds {KINDS[name]} over an exposure, so it is fitted as a rate.")
    if y.shape[1] > 1:
        return _least_squares("There are several targets")
    if y.min() < 0:
        return _least_squares("The target has negative values")
    if len(y) < FEWEST_ROWS:
        return _least_squares("The rows are too few to tell families apart")
    if y.std() <= NARROW * y.mean():
        return _least_squares("The target varies little for its size")

    some = _some_rows(problem)
    if not np.ptp(some.y):
        return _least_squares("The target hardly ever varies")
    smoother = registry.create("smoother", "spline")
    observed, plain = _held_out(some, smoother, Gaussian(), task)
    power = _variance_power(observed, plain)
    if y.max() <= 1 and not whole:
        name = "proportion"
    elif power < LEAST_POWER and not (whole and y.min() == 0):
        return _least_squares("In a trial the errors grew little with the prediction")
    elif whole and y.min() <= SMALL_COUNT:
        name = "poisson"
    else:
        name = "gamma" if y.min() > 0 and power > GAMMA_POWER else "tweedie"

    family = registry.create("family", name)
    _, own = _held_out(some, smoother, family, task)
    ratio = _error_ratio(observed, own, plain, family)
    doubtful = name == "tweedie" and y.min() > 0 and (power < CLEAR_POWER or len(y) < AMPLE_ROWS)
    if doubtful and 1 - LUCK / np.sqrt(len(some.w)) < ratio <= 1 + MARGIN:
        return _least_squares("In a trial, effects that multiply did not clearly predict better than effects that add")
    if ratio > 1 + MARGIN:
        return _least_squares(f"In a trial the {name} family's held-out error was {ratio - 1:.0%} higher")
    beside = f"{1 - ratio:.0%} lower than" if ratio < 1 - MARGIN else "about the same as"
    trial = f"in a trial its held-out error was {beside} by least squares"
    return FamilyChoice(name, f"The target holds {KINDS[name]}, which the {name} family suits, and {trial}.")


def _least_squares(why: str) -> FamilyChoice:
    return FamilyChoice("gaussian", f"{why}, so the fit is by least squares.")


def _some_rows(problem: Problem) -> Problem:
    """Spread evenly over the target's values, so that the order of the file does not matter."""
    most = min(PILOT_ROWS, max(PILOT_CELLS // problem.x.shape[1], 5 * FEWEST_ROWS))
    if len(problem.w) <= most:
        return problem
    y = problem.y[:, 0]
    ties = problem.x @ (np.cos(1 + np.arange(problem.x.shape[1])) / np.maximum(np.ptp(problem.x, axis=0), 1e-300))
    order = np.lexsort((ties, y))
    return subset(problem, order[(2 * np.arange(most) + 1) * len(y) // (2 * most)])


def _held_out(problem: Problem, smoother: Any, family: Family, task: Task | None) -> tuple[Floats, Floats]:
    """The responses, and a small fit's leave-one-out predictions of them."""
    structure = Structure(family=family, blocks=problem.blocks)
    path = fit_path(problem.x, problem.y, problem.w, smoother, PILOT, task and task.quiet(), structure=structure)
    order = np.argsort(path.held_out_rows)
    return problem.y[path.held_out_rows[order], 0], path.chosen.held_out[order, 0]


def _capped_mean(losses: Floats) -> float:
    return float(np.minimum(losses, np.quantile(losses, CAP)).mean())


def _variance_power(observed: Floats, predicted: Floats) -> float:
    """The power of the mean that the errors' variance follows."""
    bins = np.array_split(np.argsort(predicted, kind="stable"), BINS)
    means = np.array([observed[rows].mean() for rows in bins])
    variances = np.array([_capped_mean((observed[rows] - predicted[rows]) ** 2) for rows in bins])
    usable = (means > 0) & (variances > 0)
    if usable.sum() < 2:
        return 1.0
    sizes, spreads = np.log(means[usable]), np.log(variances[usable])
    sizes -= sizes.mean()
    return float(sizes @ spreads / (sizes @ sizes + 1e-12))


def _error_ratio(observed: Floats, own: Floats, plain: Floats, family: Family) -> float:
    """Each family is judged by its own loss and by the other's, since either alone would favour one of them."""
    edge = 0.1 * observed.mean()  # least squares is not blamed for running a little out of range
    own, plain = (np.clip(predicted, edge, family.upper - edge) for predicted in (own, plain))
    ratios = [
        loss.deviance(observed, own).sum() / (loss.deviance(observed, plain).sum() + 1e-300)
        for loss in (family, Gaussian())
    ]
    return float(np.prod(ratios) ** 0.25)  # a root, as RMSE is
