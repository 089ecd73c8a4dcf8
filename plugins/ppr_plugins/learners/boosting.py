"""Gradient boosting. LightGBM grows the trees, which are then kept as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from ppr.plugin import Context, Floats, InputError, Ints, Problem, State, figures, hookimpl, option, subset
from ppr_plugins.learners.common import largest_bars
from ppr_plugins.learners.loss import Loss, to_mean
from ppr_plugins.learners.stopping import error_chart, find_stop

STRIDE = 10  # rounds between looks at the held-out error
PATIENCE = 4  # looks without a gain
LEAST_GAIN = 0.003  # of the error; gaining less takes long, and would not change a verdict
MOST_ROUNDS = 1000
UNTESTED_ROUNDS = 20  # where no row can be spared to choose their number
ENOUGH_ROWS = 400  # the error is flat near its minimum, so few rows find the place well enough
MANY_ROWS = 2000  # so many errors place a 0.9 quantile to within 0.7% of the rows
WIDE = 50  # past this many numeric features, trying thresholds takes most of the time, so each gets fewer
MORE_ROUNDS = 1.1  # all the rows bear a little more fitting than four fifths of them did
FEATURE_SHARE = 0.5  # of the features tried at each split: trees then differ more, and their sum errs less
LARGEST_STEP = 3.0  # of a leaf, in logs or log odds, where a nearly flat loss would ask for a huge one
SHRINKAGE = 1.0  # each leaf counts this many more rows of typical curvature, which pull it to zero


@dataclass(frozen=True)
class Boosting:
    """A sum of many small trees, each fitted to the errors of those before it. Accurate, and hard to read."""

    name = "boosting"
    title = "Boosting"
    takes_family = True
    takes_monotone = True
    tunes_itself = True

    rounds: int | Literal["auto"] = option(
        "auto",
        "How many trees are added. Auto stops when the error on held-out rows no longer falls.",
        minimum=1,
        maximum=10_000,
    )
    learning_rate: float | None = option(
        None,
        "The share of each tree that is added. Less is slower, and often a little more accurate. Left empty: 0.07, "
        "rising to 0.2 on large tables.",
        minimum=0.001,
        maximum=1,
    )
    leaves: int | None = option(
        None, "The most leaves in a tree. Left empty: 4 to 63, by the number of rows.", minimum=2, maximum=1024
    )
    min_leaf: int | None = option(
        None,
        "The fewest rows in a leaf. Left empty: up to 10, by the number of rows.",
        label="Rows in a leaf",
        minimum=1,
        advanced=True,
    )

    def fit(self, problem: Problem, context: Context) -> State:
        from ppr_plugins.learners.boosting_trees import flatten

        # Trees draw a quantile towards their own rows, so that it covers too few new ones. Held-out rows put it back.
        shifted = problem.family.metric == "pinball" and problem.family.link == "identity"
        alike = problem.groups is not None or problem.time is not None  # such rows' errors each tell less
        context.task.progress(None, "Measuring the error on unseen rows")
        stop = find_stop(
            partial(self._path, context),
            problem,
            context,
            patience=PATIENCE,
            enough_rows=MANY_ROWS if shifted or alike else ENOUGH_ROWS,
            least_gain=LEAST_GAIN,
        )
        if self.rounds != "auto":
            rounds = self.rounds
        else:
            rounds = round(MORE_ROUNDS * STRIDE * stop.best) if len(stop.rows) else UNTESTED_ROUNDS
        shift: Floats | float = 0.0
        if shifted and len(stop.rows):
            held = subset(problem, stop.rows)
            shift = Loss.of(replace(held, y=held.y - stop.sums)).sharpened().intercept()

        ensemble = _Ensemble(self, problem, context)
        for done in range(0, rounds, STRIDE):
            context.task.progress(done / rounds, f"Growing tree {done + 1} of {rounds}")
            ensemble.grow(min(STRIDE, rounds - done))
        trees, gains = flatten(ensemble.saved(), ensemble.unit, problem.x.shape[1])
        return {
            "trees": trees,
            "bias": ensemble.bias + shift,
            "link": problem.family.link,
            "rounds": ensemble.rounds,
            "gains": gains,
            "errors": stop.errors,
            "held_out_rows": stop.rows,
            "held_out": to_mean(problem.family.link, stop.sums + shift),
        }

    def _path(self, context: Context, problem: Problem, held: Floats) -> Iterator[Floats]:
        """The held-out sums after every few rounds, or only after the number that was asked for."""
        ensemble = _Ensemble(self, problem, context)
        sums = np.tile(ensemble.bias, (len(held), 1))
        steps = [0] + [STRIDE] * (MOST_ROUNDS // STRIDE) if self.rounds == "auto" else [self.rounds]
        for rounds in steps:
            start = ensemble.rounds
            ensemble.grow(rounds)
            sums = sums + ensemble.sums_since(start, held)
            yield sums

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["held_out_rows"], state["held_out"]

    def predict(self, state: State, x: Floats) -> Floats:
        from ppr_plugins.learners.boosting_trees import add_up

        return to_mean(state["link"], state["bias"] + add_up(state["trees"], x, len(state["bias"])))

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"leaves": [4, 12, 31], "min_leaf": [5, 20]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        trees, gains, errors = state["trees"], state["gains"], state["errors"]
        leaves = int((trees["left"] < 0).sum())
        text = f"Rounds: {state['rounds']:,}. Trees: {len(trees['roots']):,}. Leaves in all: {leaves:,}."
        blocks: list[figures.Block] = [figures.Text(text)]
        if gains.any():
            bars = largest_bars("Predictors used", "Share of the splits' gain", features, gains / gains.sum())
            blocks.append(replace(bars, kind="percent"))
        return blocks + error_chart("Rounds", STRIDE * np.arange(len(errors), dtype=float), errors, state["rounds"])


class _Ensemble:
    """LightGBM is handed the family's own derivatives, so every family is served, and with exposure and constraints."""

    def __init__(self, options: Boosting, problem: Problem, context: Context) -> None:
        lightgbm = _library()
        self.task = context.task
        self.loss = Loss.of(problem)
        self.bias = self.loss.intercept()
        # LightGBM works in single precision and has fixed thresholds, so it is given numbers near one.
        n = len(problem.w)
        straight = problem.family.link == "identity"
        spread = np.abs(problem.y - self.bias).mean(axis=0) if straight else np.ones(len(self.bias))
        self.unit = np.where(spread > 0, spread, 1.0)
        self.stiffness = self.loss.derivatives(np.tile(self.bias, (n, 1)))[1].mean(axis=0) + 1e-300
        some = problem.x[:: n // 1000 + 1]
        settings = {
            "objective": "none",
            "num_class": len(self.bias),
            "learning_rate": options.learning_rate or float(np.clip(0.07 * (n / 4000) ** 0.4, 0.07, 0.2)),
            "max_bin": 255 if ((some != 0) & (some != 1)).any(axis=0).sum() <= WIDE else 63,
            "num_leaves": options.leaves or int(np.clip(np.sqrt(n) / 3, 4, 63)),
            "min_data_in_leaf": options.min_leaf or int(np.clip(n / 40, 1, 10)),
            "min_data_in_bin": 1 if n < 1000 else 3,
            "feature_fraction_bynode": FEATURE_SHARE,
            "lambda_l2": SHRINKAGE,
            "max_delta_step": 0.0 if straight else LARGEST_STEP,
            "use_missing": False,
            "feature_pre_filter": False,
            "force_col_wise": True,  # left open, LightGBM would time both ways, and results would not repeat
            "num_threads": 1,  # folds run side by side, and the setting is for the whole process
            "seed": context.seed % 2**31,
            "verbosity": -1,
        }
        if problem.monotone is not None:
            settings["monotone_constraints"] = problem.monotone.tolist()
        rows = lightgbm.Dataset(problem.x, np.zeros(n), params=settings).construct()
        splittable = any(rows.feature_num_bin(j) > 1 for j in range(problem.x.shape[1]))
        self.booster = lightgbm.Booster(settings, rows) if splittable else None

    @property
    def rounds(self) -> int:
        return self.booster.current_iteration() if self.booster else 0

    def grow(self, rounds: int) -> None:
        for _ in range(rounds if self.booster else 0):
            self.task.check()
            self.booster.update(fobj=self._derivatives)  # type: ignore[union-attr]

    def sums_since(self, start: int, x: Floats) -> Floats | float:
        """What the rounds from `start` on add."""
        if self.booster is None or start == self.rounds:
            return 0.0
        added = self.booster.predict(x, start_iteration=start, raw_score=True, num_threads=1)
        return self.unit * added.reshape(len(x), -1)

    def saved(self) -> str:
        return self.booster.model_to_string() if self.booster else ""

    def _derivatives(self, added: Floats, rows: object) -> tuple[Floats, Floats]:
        sums = self.bias + self.unit * added.reshape(len(added), -1)
        loss = self.loss.rescaled(sums)
        gradient, curvature = loss.derivatives(sums)
        stiffness = self.stiffness
        if loss.family.needs_scale:  # such a loss is straight but for its corner, where few of a leaf's rows lie
            stiffness = curvature.mean(axis=0) + 1e-300
            curvature = loss.w * stiffness
        gradient, curvature = gradient / (stiffness * self.unit), curvature / stiffness
        return gradient.reshape(added.shape), curvature.reshape(added.shape)


def _library() -> Any:
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise InputError(
            "Boosting needs LightGBM, which did not load. It needs OpenMP: the package libgomp1 on Linux, or "
            f"Homebrew's libomp on macOS. The system said: {str(error).partition(chr(10))[0]}"
        ) from error
    return lightgbm


@hookimpl
def ppr_learners() -> list[type]:
    return [Boosting]
