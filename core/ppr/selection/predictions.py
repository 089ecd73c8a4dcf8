"""Held-out predictions, and their metrics under any decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data.transforms import Transform, undo
from ppr.pipeline import Decision, HeldOut
from ppr.plugin.folds import deal
from ppr.selection.metrics import METRICS, decision_metrics, probability_metrics, ranking, regression_metrics
from ppr.selection.score import Score

BATCHES = (5, 20)  # a single held-out set is cut into so many, to see how much its metrics could vary
BATCH_ROWS = 15


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row of the table appears once for each time it was held out."""

    rows: Ints  # positions in the table, or in the test table
    fold: Ints  # from 0, in order
    observed: np.ndarray  # each row's position in `names`, or rows by responses on the model's scale
    outputs: Floats  # responses on that scale, or probabilities before any priors
    w: Floats
    names: tuple[str, ...]  # of the classes or responses
    shares: Floats  # folds by classes: their shares of the training weight
    groups: Ints | None = None
    transform: Transform | None = None  # of a single response
    losses: dict[str, Floats] = field(default_factory=dict)  # the family's own, by metric: rows by responses
    exposure: Floats | None = None  # `observed` and `outputs` are for this much of it
    time: Floats | None = None
    time_type: str = "number"  # that of its column

    @classmethod
    def join(cls, folds: Sequence[Predictions]) -> Predictions:
        """Single folds, one after another."""
        first = folds[0]
        names = ("rows", "observed", "outputs", "w", "shares", "groups", "exposure", "time")
        present = [name for name in names if getattr(first, name) is not None]
        arrays: dict[str, Any] = {name: np.concatenate([getattr(own, name) for own in folds]) for name in present}
        losses = {name: np.concatenate([own.losses[name] for own in folds]) for name in first.losses}
        fold = np.repeat(np.arange(len(folds)), [len(own.w) for own in folds])
        return replace(first, fold=fold, losses=losses, **arrays)

    def held_out(self) -> HeldOut:
        """For intervals around what the folds' models predict together. For numbers only."""
        assert not self.classes
        exposure = np.ones(len(self.w)) if self.exposure is None else self.exposure
        outputs, y = self.outputs / exposure[:, None], self.observed / exposure[:, None]
        return HeldOut(self.rows, outputs, y, self.w * exposure, exposure=self.exposure)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.names if self.shares.size else ()

    def positive(self, decision: Decision) -> int:
        """The position of the positive class."""
        return self.names.index(decision.positive_class(self.names, self.shares.mean(axis=0)))

    def under(self, decision: Decision) -> Predictions:
        """As if the classes had turned up as often as the priors say: probabilities moved, and rows reweighted."""
        if not decision.priors:
            return self
        key = ("priors", *decision.priors.items())
        if key not in self._kept:
            outputs = self.outputs.copy()
            for k, shares in enumerate(self.shares):
                outputs[self.fold == k] = decision.adjust(outputs[self.fold == k], self.names, shares)
            seen = np.bincount(self.observed, self.w, len(self.names)) / self.w.sum()
            w = self.w * decision.odds(self.names, seen)[self.observed]
            self._kept.clear()
            self._kept[key] = replace(self, outputs=outputs, w=w)
        return self._kept[key]

    def confusions(self, decision: Decision) -> Floats:
        """Parts by actual by predicted class: the weight of the rows."""
        moved, k = self.under(decision), len(self.names)
        chosen = decision.choose(moved.outputs, self.names, self.names[self.positive(decision)])
        cells = (self._part * k + self.observed) * k + chosen
        return np.bincount(cells, moved.w, (self._part.max() + 1) * k * k).astype(float).reshape(-1, k, k)

    def ranking(self, k: int) -> tuple[Floats, Floats]:
        """False and true positives of class `k` against the rest, as the threshold falls."""
        if ("ranking", k) not in self._kept:
            self._kept["ranking", k] = ranking(self.observed == k, self.outputs[:, k], self.w)
        return self._kept["ranking", k]

    def score(self, decision: Decision) -> Score:
        """Only the first call sorts, so this is quick enough to follow a threshold slider."""
        found = self.under(decision)._fixed
        if self.classes:
            confusions, costs = self.confusions(decision), decision.cost_matrix(self.names)
            matrices, positive = [confusions.sum(axis=0), *confusions], self.positive(decision)
            found = [own | decision_metrics(m, costs, positive) for own, m in zip(found, matrices, strict=True)]
        names = [name for name in METRICS if name in found[0]]
        parts = {name: np.array([own.get(name, np.nan) for own in found[1:]]) for name in names}
        return Score({name: found[0][name] for name in names}, parts, len(self.shares), self._by_target)

    def measure(self, metric: str, decision: Decision) -> float:
        """One metric over all rows; NaN where it is undefined."""
        if self.classes and metric in ("error_rate", "expected_cost"):
            confusion = self.confusions(decision).sum(axis=0)
            return decision_metrics(confusion, decision.cost_matrix(self.names), 0)[metric]
        return self.under(decision)._metrics(slice(None)).get(metric, np.nan)

    def best_guess(self, metric: str, decision: Decision) -> tuple[str, float]:
        """The one class that does best if it is predicted for every row, and its error rate or expected cost."""
        costs = decision.cost_matrix(self.names) if metric == "expected_cost" else 1 - np.eye(len(self.names))
        actual = np.bincount(self.observed, self.under(decision).w, len(self.names))
        losses = actual @ costs / actual.sum()
        return self.names[losses.argmin()], float(losses.min())

    def share_loss(self, decision: Decision) -> float:
        """The log loss of giving every row the classes' shares."""
        weights = np.bincount(self.observed, self.under(decision).w)
        shares = weights[weights > 0] / weights.sum()
        return float(-shares @ np.log(shares))

    @cached_property
    def _by_target(self) -> dict[str, dict[str, float]]:
        if self.classes or len(self.names) == 1:
            return {}
        found = self._for_responses(slice(None))
        rows = (
            {metric: float(found[metric][k]) for metric in METRICS if metric in found} for k in range(len(self.names))
        )
        defined = ({metric: value for metric, value in row.items() if not np.isnan(value)} for row in rows)
        return dict(zip(self.names, defined, strict=True))

    @cached_property
    def _kept(self) -> dict[tuple[Any, ...], Any]:
        return {}

    @cached_property
    def _part(self) -> Ints:
        if len(self.shares) > 1:
            return self.fold
        batches, labels = np.clip(len(self.w) // BATCH_ROWS, *BATCHES), self.observed if self.classes else None
        if self.time is not None and self.groups is None:  # neighbours' errors are alike, so a batch is a stretch
            return np.argsort(np.argsort(self.time, kind="stable")) * min(int(batches), len(self.w)) // len(self.w)
        return deal(len(self.w), int(batches), np.random.default_rng(0), labels, self.groups)

    @cached_property
    def _fixed(self) -> list[dict[str, float]]:
        """The metrics that no threshold or cost changes: of all rows, then of each part."""
        parts = [np.flatnonzero(self._part == k) for k in range(self._part.max() + 1)]
        return [self._metrics(slice(None)), *map(self._metrics, parts)]

    @property
    def forward(self) -> bool:
        """Whether the folds are periods."""
        return self.time is not None and len(self.shares) > 1

    def _metrics(self, keep: Ints | slice) -> dict[str, float]:
        if not self.classes:
            means = {name: float(values.mean()) for name, values in self._for_responses(keep).items()}
            return {name: mean for name, mean in means.items() if not np.isnan(mean)}
        found = probability_metrics(self.observed[keep], self.outputs[keep], self.w[keep])
        if self.forward and isinstance(keep, slice):
            # As with R squared, knowing only that one period has more cases than another earns nothing.
            periods = [self._metrics(np.flatnonzero(self.fold == k)) for k in range(len(self.shares))]
            if within := [own["auc"] for own in periods if "auc" in own]:
                found["auc"] = float(np.mean(within))
        return found

    def _for_responses(self, keep: Ints | slice) -> dict[str, Floats]:
        observed, outputs, w = self.observed[keep], self.outputs[keep], self.w[keep]
        found = regression_metrics(observed, outputs, w, self.fold[keep] if self.forward else None)
        found |= {name: w @ losses[keep] / w.sum() for name, losses in self.losses.items()}
        if self.transform:
            original = regression_metrics(undo(observed, self.transform), undo(outputs, self.transform), w)
            found["rmse_original"] = original["rmse"]
        return found
