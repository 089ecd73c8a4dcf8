"""Held-out predictions, and their metrics under any decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.data.transforms import Transform, undo
from ppr.pipeline import Decision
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

    @classmethod
    def join(cls, folds: Sequence["Predictions"]) -> "Predictions":
        """Single folds, one after another."""
        names = ["rows", "observed", "outputs", "w", "shares", *["groups"] * (folds[0].groups is not None)]
        arrays: dict[str, Any] = {name: np.concatenate([getattr(own, name) for own in folds]) for name in names}
        return replace(folds[0], fold=np.repeat(np.arange(len(folds)), [len(own.w) for own in folds]), **arrays)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.names if self.shares.size else ()

    def positive(self, decision: Decision) -> int:
        """The position of the positive class."""
        return self.names.index(decision.positive_class(self.names, self.shares.mean(axis=0)))

    def under(self, decision: Decision) -> "Predictions":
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
        return Score({name: found[0][name] for name in names}, parts, len(self.shares))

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

    @cached_property
    def _kept(self) -> dict[tuple[Any, ...], Any]:
        return {}

    @cached_property
    def _part(self) -> Ints:
        if len(self.shares) > 1:
            return self.fold
        batches, labels = np.clip(len(self.w) // BATCH_ROWS, *BATCHES), self.observed if self.classes else None
        return deal(len(self.w), int(batches), np.random.default_rng(0), labels, self.groups)

    @cached_property
    def _fixed(self) -> list[dict[str, float]]:
        """The metrics that no threshold or cost changes: of all rows, then of each part."""
        parts = [np.flatnonzero(self._part == k) for k in range(self._part.max() + 1)]
        return [self._metrics(slice(None)), *map(self._metrics, parts)]

    def _metrics(self, keep: Ints | slice) -> dict[str, float]:
        observed, outputs, w = self.observed[keep], self.outputs[keep], self.w[keep]
        if self.classes:
            return probability_metrics(observed, outputs, w)
        found = regression_metrics(observed, outputs, w)
        if self.transform:
            original = regression_metrics(undo(observed, self.transform), undo(outputs, self.transform), w)
            found["rmse_original"] = original["rmse"]
        return found
