"""How several learners did on the same folds, and what can honestly be said of their differences."""

from dataclasses import dataclass, field, replace
from math import floor, log10
from typing import Any

import numpy as np

from ppr.figures import Bars, Block, Cell, Table, Text, show
from ppr.pipeline import Recipe
from ppr.selection.grid import settings_text
from ppr.selection.metrics import METRICS
from ppr.selection.plan import Plan
from ppr.selection.score import Score
from ppr.selection.staleness import same_problem, stale_metrics, still_ranks


@dataclass(frozen=True, eq=False)
class Standing:
    """One learner. With neither a score nor an error, it has not finished."""

    recipe: Recipe  # with the settings that tuning chose most often, ready to fit
    title: str
    score: Score | None = None
    error: str = ""
    tuned: dict[str, Any] = field(default_factory=dict)  # those settings
    labels: dict[str, str] = field(default_factory=dict)  # and their labels
    seconds: float = 0.0  # summed over folds, tuning included
    margins: dict[str, float] = field(default_factory=dict)  # by rival: half the 95% interval of the difference
    beats_chance: bool = False  # for classes: its AUC is clearly above the baseline's

    @property
    def name(self) -> str:
        return self.recipe.learner

    @property
    def metrics(self) -> dict[str, float]:
        return self.score.metrics if self.score else {}

    def stands_for(self, recipe: Recipe) -> bool:
        """Whether this is the recipe's method, before or after tuning."""
        own = self.recipe
        untuned = {name: value for name, value in own.options.items() if name not in self.tuned}
        same_rest = replace(recipe, options=own.options, decision=own.decision) == own
        return same_rest and recipe.options in (untuned, own.options)


@dataclass(frozen=True, eq=False)
class Comparison:
    recipe: Recipe
    plan: Plan
    description: str
    metric: str
    rows: tuple[Standing, ...]  # best first, then those unfinished, then those that failed
    stopped: bool = False
    notes: tuple[str, ...] = ()  # on the roles and the family that were recognised

    def for_recipe(self, recipe: Recipe) -> Comparison | None:
        """Without the metrics that this recipe's decision would change. None if the ranking itself may not hold.

        It does not if the recipe's own method was compared with other settings than the recipe has.
        """
        scored, now = self.recipe.decision, recipe.decision
        if not (same_problem(self.recipe, recipe) and still_ranks(self.metric, self.plan.metric, scored, now)):
            return None
        if any(row.name == recipe.learner and not row.stands_for(recipe) for row in self.rows):
            return None
        if scored == now:
            return self
        stale = stale_metrics(scored, now)
        rows = (
            replace(row, recipe=replace(row.recipe, decision=now), score=row.score and row.score.without(stale))
            for row in self.rows
        )
        return replace(self, recipe=replace(self.recipe, decision=now), rows=tuple(rows))

    @property
    def ranked(self) -> list[Standing]:
        return [row for row in self.rows if self.metric in row.metrics]

    @property
    def reference(self) -> Standing | None:
        """What differences are measured from: PPR or, without it, the best."""
        return next((row for row in self.ranked if row.name == "ppr"), next(iter(self.ranked), None))

    def difference(self, row: Standing, rival: Standing) -> tuple[float, float, float]:
        """The row's metric less the rival's, and the ends of its 95% interval; those are NaN if rows are too few."""
        value = row.metrics[self.metric] - rival.metrics[self.metric]
        margin = row.margins.get(rival.name, np.nan)
        return value, value - margin, value + margin

    def differs(self, row: Standing, rival: Standing) -> bool:
        _, low, high = self.difference(row, rival)
        return low > 0 or high < 0

    @property
    def verdict(self) -> str:
        """One sentence."""
        waiting = [row for row in self.rows if not (row.score or row.error)]
        if waiting and not self.stopped:
            return f"{len(self.rows) - len(waiting)} of {len(self.rows)} methods are done."
        if not self.ranked:
            return "No method could be scored."
        ours = next((row for row in self.rows if row.name == "ppr" and row.error), None)
        caveat = f"; {ours.title} failed" if ours else f"; {len(waiting)} did not finish" if waiting else ""
        return f"{self._finding()}{caveat}."

    @property
    def _word(self) -> str:
        return METRICS[self.metric].word_for(self.recipe.roles)

    def _finding(self) -> str:
        best, *rest = self.ranked
        if not rest:
            return f"Only {best.title} was scored, with {self._word} {show(best.metrics[self.metric])}"
        baseline = next((row for row in self.ranked if row.name == "baseline"), None)
        ahead = self.ranked[: self.ranked.index(baseline)] if baseline else []
        # Few rows of a rare class can show that a model ranks them well long before they pin down its gain in loss.
        if baseline and not any(self.differs(row, baseline) or row.beats_chance for row in ahead):
            leader = rest[0] if best is baseline else best
            gap = self._gap(leader, baseline)
            return f"No method predicts clearly better than ignoring the predictors, not even {leader.title} ({gap})"
        rival = next((row for row in rest if row.name == "ppr"), rest[0])
        gap = self._gap(best, rival)
        if best.metrics[self.metric] == rival.metrics[self.metric]:
            return f"{best.title} and {rival.title} predict equally well ({gap})"
        if rival is baseline and not self.differs(best, rival):
            auc = show(best.metrics["auc"])
            return (
                f"{best.title} ranks the rows clearly better than chance (AUC {auc}), but its gain is uncertain ({gap})"
            )
        if not self.differs(best, rival):
            return f"{best.title} scores best, but its lead over {rival.title} could be chance ({gap})"
        if rival.name == "ppr":
            return f"{rival.title} loses here: {best.title} predicts clearly better ({gap})"
        return f"{best.title} predicts best, clearly ahead of {rival.title} ({gap})"

    def _gap(self, row: Standing, rival: Standing) -> str:
        """Its interval is the one in the leaderboard, which takes the reference from the other."""
        first, second = (rival, row) if row is self.reference else (row, rival)
        _, low, high = self.difference(first, second)
        own, other = (show(each.metrics[self.metric]) for each in (row, rival))
        interval = f"; 95% interval of {first.title} minus {second.title}: {_span(low, high)}" if low == low else ""
        return f"{self._word} {own} against {other}{interval}"

    def leaderboard(self) -> Table:
        """Its rows are in the order of `rows`."""
        others = ("log_loss", "auc", "error_rate") if METRICS[self.metric].classes else ("rmse", "r2")
        scored = [name for name in others if not self.ranked or any(name in row.metrics for row in self.ranked)]
        shown = [name for name in scored if name != self.metric]
        reference, rows = self.reference, []
        for row in self.rows:
            gap: list[Cell] = [None, None]
            if reference and row is not reference and self.metric in row.metrics:
                value, low, high = self.difference(row, reference)
                gap = [_signed(value, np.nanmax(np.abs([value, low, high]))), _span(low, high) if low == low else None]
            state = "failed" if row.error else "stopped" if self.stopped else "waiting"
            rest = [settings_text(row.tuned, row.labels), round(row.seconds, 2)] if row.score else [None, None]
            value_or_state = row.metrics.get(self.metric) if row.score else state
            rows.append([row.title, value_or_state, *gap, *(row.metrics.get(name) for name in shown), *rest])
        against = f"Difference from {reference.title}" if reference else "Difference"
        labels = [METRICS[name].label for name in shown]
        columns = [
            "Method",
            self._word[0].upper() + self._word[1:],
            against,
            "95% interval",
            *labels,
            "Tuned to",
            "Seconds",
        ]
        return Table(f"Leaderboard, by {self.description}", columns, rows, 0 if self.ranked else None)

    def differences(self) -> Bars | None:
        """Each method against the reference. The baseline would only squeeze the scale, so it is shown only alone."""
        reference, metric = self.reference, METRICS[self.metric]
        rivals = [row for row in self.ranked if row is not reference]
        rivals = [row for row in rivals if row.name != "baseline"] or rivals
        if reference is None or not rivals:
            return None
        values, low, high = np.array([self.difference(row, reference) for row in rivals]).T
        side = "above" if metric.larger_is_better else "below"
        label = f"Difference in {self._word}, with 95% interval ({side} zero beats {reference.title})"
        low, high = np.fmin(low, values), np.fmax(high, values)
        return Bars(f"Against {reference.title}", label, [row.title for row in rivals], values, low, high, dots=True)

    def targets_table(self) -> Table | None:
        """With several responses, each method's error for each."""
        scores = {row.title: row.score.by_target for row in self.ranked if row.score and row.score.by_target}
        if not scores:
            return None
        metric, targets = "rmse" if self.metric == "r2" else self.metric, list(next(iter(scores.values())))
        rows = [[title, *(own[target].get(metric) for target in targets)] for title, own in scores.items()]
        return Table(f"{METRICS[metric].label} for each target", ["Method", *targets], rows)

    def failures(self) -> list[Text]:
        return [Text(row.error, f"{row.title} failed") for row in self.rows if row.error]

    def blocks(self) -> list[Block]:
        notes = Text(" ".join(self.notes)) if self.notes else None
        optional = filter(None, [notes, self.targets_table(), self.differences()])
        return [Text(self.verdict, "Verdict"), self.leaderboard(), *optional, *self.failures()]


def _signed(value: float, largest: float) -> str:
    """To the decimals that give `largest` three digits, so that numbers side by side line up."""
    if not 1e-6 < largest < 1e12:
        return f"{value:+.3g}" if value else "0"
    return f"{value:+,.{max(0, 2 - floor(log10(largest)))}f}"


def _span(low: float, high: float) -> str:
    return " to ".join(_signed(end, max(abs(low), abs(high))) for end in (low, high))
