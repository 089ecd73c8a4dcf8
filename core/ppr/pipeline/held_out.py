"""Out-of-sample outputs for training rows, from which probabilities are calibrated and intervals are set."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from ppr.arrays import Floats, Ints, State
from ppr.errors import InputError, PluginError
from ppr.pipeline.fitting import fit_learner
from ppr.plugin import Context, Problem, inner_folds, subset

FOLDS = 5
ENOUGH_ROWS = 2_000  # this many errors fix a 90% interval's coverage to within about 0.7%
ENOUGH_OF_CLASS = 100  # fix a class's calibrated odds to within about a tenth
KEPT_CELLS = 600_000  # of the predictors, which are saved with the model: 2,000 rows of 300 features
STRETCHES = 6  # of the held-out time; each is about as long as a forecast reaches
CAP = 0.95  # with a time, errors count only up to this quantile in a mean
MOST_ROWS = 20_000
MOST_FITTED = 200_000  # a fit on more rows would hardly narrow an interval


@dataclass(frozen=True, eq=False)
class HeldOut:
    rows: Ints  # positions among the rows fitted; a sample of them when they are many
    outputs: Floats  # responses on the model's scale, or class scores before the classifier
    y: Floats  # what was observed: responses on the same scale, or class indicators
    w: Floats
    exposure: Floats | None = None  # `outputs` and `y` are for one unit of it
    x: Floats | None = None  # the encoded predictors of `sample()`, to see what it costs not to know one
    lead: Floats | None = None  # with a time: how long after the last row that its fold learned from each row came
    last_time: float | None = None  # of all the rows fitted
    memory: float = 0.0  # with a time: the share of the squared error that lingers for a whole stretch

    def take(self, keep: Ints) -> HeldOut:
        by_row = {name: getattr(self, name) for name in ("rows", "outputs", "y", "w", "exposure", "lead")}
        return replace(self, x=None, **{name: values[keep] for name, values in by_row.items() if values is not None})

    def sample(self) -> HeldOut:
        """The rows whose predictors are kept."""
        return self if self.x is None else replace(self.take(_spaced(len(self.w), len(self.x))), x=self.x)


def _spaced(n_rows: int, wanted: int) -> Ints:
    return np.arange(wanted) * n_rows // wanted


def find_held_out(learner: Any, state: State, problem: Problem, context: Context) -> HeldOut | None:
    """The learner's own out-of-sample outputs, or else cross-validated ones. None if the rows are too few."""
    if hasattr(learner, "held_out"):
        rows, outputs = _offered(learner, state, problem)
    else:
        rows, outputs = _cross_validated(learner, problem, context)
    if not len(rows):
        return None
    found = HeldOut(rows, outputs, problem.y[rows], problem.w[rows])
    if problem.offset is not None:
        exposure = np.exp(problem.offset[rows])
        found = replace(found, y=found.y / exposure[:, None], w=found.w * exposure, exposure=exposure)
    if problem.classes:
        return found
    if problem.time is not None:
        lead = _leads(problem, problem.time, context.seed)[rows]
        memory = _memory((found.y - outputs)[np.argsort(problem.time[rows], kind="stable")])
        found = replace(found, lead=lead, last_time=float(problem.time.max()), memory=memory)
    kept = min(len(rows), ENOUGH_ROWS, KEPT_CELLS // problem.x.shape[1])
    return replace(found, x=problem.x[rows[_spaced(len(rows), kept)]])


def _leads(problem: Problem, time: Floats, seed: int) -> Floats:
    """As the host's folds have them. A learner that offers its own outputs is taken to have cut the same periods."""
    ends = np.sort([time.min(), *(time[kept].max() for kept, _ in inner_folds(problem, FOLDS, seed))])
    return time - ends[np.maximum(np.searchsorted(ends, time) - 1, 0)]


def _memory(errors: Floats) -> float:
    """Of the response whose errors linger most. The largest are capped, or a few holidays would hide a drift."""
    cap = np.quantile(np.abs(errors), CAP, axis=0)
    errors = np.clip(errors, -cap, cap)
    means = np.array([stretch.mean(axis=0) for stretch in np.array_split(errors, min(STRETCHES, len(errors)))])
    shares = (means**2).mean(axis=0) / np.maximum((errors**2).mean(axis=0), 1e-300)
    return float(np.max(shares - len(means) / len(errors), initial=0.0))  # less what independent errors would show


def _offered(learner: Any, state: State, problem: Problem) -> tuple[Ints, Floats]:
    offered = learner.held_out(state)
    try:
        rows, outputs = offered
        rows = np.arange(len(problem.w))[rows]
        return rows, np.asarray_chkfinite(outputs, dtype=float).reshape(len(rows), len(problem.outputs))
    except (TypeError, ValueError, IndexError) as error:
        raise PluginError(
            f"The learner {learner.name!r} must give held_out as rows and their finite outputs."
        ) from error


def _cross_validated(learner: Any, problem: Problem, context: Context) -> tuple[Ints, Floats]:
    rows, outputs = [np.zeros(0, dtype=int)], [np.zeros((0, len(problem.outputs)))]
    quiet, rng = replace(context, task=context.task.quiet()), np.random.default_rng(context.seed)
    splits = inner_folds(problem, FOLDS, context.seed)
    if problem.groups is None and problem.time is None:  # the errors of one group or period are alike
        needed = ENOUGH_ROWS / len(problem.w)
        if problem.classes:
            needed = max(needed, ENOUGH_OF_CLASS / float(problem.y.sum(axis=0).min()))
        splits = splits[: ceil(needed * FOLDS)]
    for k, (kept, held) in enumerate(splits):
        context.task.progress((k + 1) / (len(splits) + 1), "Measuring the error on unseen rows")
        if len(kept) > MOST_FITTED and not problem.classes:  # a sample could lose a rare class
            kept = np.sort(rng.choice(kept, MOST_FITTED, replace=False))
        try:
            state = fit_learner(learner, subset(problem, kept), quiet)
        except InputError:
            continue  # these rows are too few for a learner that took all of them
        rows.append(rng.permutation(held)[:MOST_ROWS])
        outputs.append(learner.predict(state, problem.x[rows[-1]]))
    return np.concatenate(rows), np.concatenate(outputs)
