"""How each combination of a grid did, on the same folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ppr.figures import Band, Block, Cell, Chart, Layer, Line, Table, Text, show
from ppr.pipeline import Recipe
from ppr.selection.grid import setting_name, setting_text, settings_text
from ppr.selection.metrics import METRICS
from ppr.selection.plan import Plan
from ppr.selection.score import Score
from ppr.selection.staleness import same_problem, stale_metrics, still_ranks


@dataclass(frozen=True, eq=False)
class Trial:
    """With neither a score nor an error, it has not finished."""

    options: dict[str, Any]  # changes to the recipe, as `Recipe.with_options` takes them
    score: Score | None = None
    error: str = ""


@dataclass(frozen=True, eq=False)
class Tuning:
    recipe: Recipe
    plan: Plan
    description: str
    metric: str
    trials: tuple[Trial, ...]  # in the order of the table's rows
    labels: dict[str, str]  # of the settings
    stopped: bool = False
    notes: tuple[str, ...] = ()  # on the roles and the family that were recognised

    def for_recipe(self, recipe: Recipe) -> Tuning | None:
        """Without the metrics that this recipe's decision would change. None if the ranking itself may not hold."""
        scored, now = self.recipe.decision, recipe.decision
        if not (same_problem(self.recipe, recipe) and still_ranks(self.metric, self.plan.metric, scored, now)):
            return None
        if scored == now:
            return self
        stale = stale_metrics(scored, now)
        trials = tuple(replace(trial, score=trial.score and trial.score.without(stale)) for trial in self.trials)
        return replace(self, recipe=replace(self.recipe, decision=now), trials=trials)

    @property
    def best(self) -> int | None:
        """The position of the best trial so far; of equals, the first."""
        losses = {k: trial.score.loss(self.metric) for k, trial in enumerate(self.trials) if trial.score}
        return min(losses, key=lambda k: losses[k], default=None)

    def recipe_at(self, position: int) -> Recipe:
        return self.recipe.with_options(self.trials[position].options)

    @property
    def best_recipe(self) -> Recipe:
        return self.recipe if self.best is None else self.recipe_at(self.best)

    def summary(self) -> Text:
        done = sum(bool(trial.score or trial.error) for trial in self.trials)
        text = f"{'Stopped after' if self.stopped else 'So far'} {done} of {len(self.trials)} settings. "
        text = text if done < len(self.trials) else ""
        if self.best is not None and (score := (trial := self.trials[self.best]).score):
            value = f"{METRICS[self.metric].word} {show(score.metrics.get(self.metric))}"
            text += f"Best: {settings_text(trial.options, self.labels)}, with {value} by {self.description}."
            if len(self.trials) > 1:
                text += " The best of several looks a little better than it will do on new rows."
        return Text(" ".join([text.strip(), *self.notes]).strip())

    def table(self) -> Table:
        classes, keys = METRICS[self.metric].classes, self._keys
        shown = list(dict.fromkeys([self.metric, *(("error_rate", "log_loss") if classes else ("rmse", "r2"))]))
        if scores := [trial.score for trial in self.trials if trial.score]:
            shown = [name for name in shown if any(name in score.metrics for score in scores)]
        spread = shown if any(trial.score and trial.score.folds > 1 for trial in self.trials) else []
        failed = any(trial.error for trial in self.trials)
        rows = []
        for trial in self.trials:
            row: list[Cell] = [setting_text(trial.options[key]) if key in trial.options else None for key in keys]
            row += [trial.score.metrics.get(name) if trial.score else None for name in shown]
            row += [trial.score.sd(name) if trial.score else None for name in spread]
            rows.append(row + [trial.error] * failed)
        labels = [METRICS[name].label for name in shown] + [f"{METRICS[name].label} SD" for name in spread]
        names = [setting_name(key, self.labels) for key in keys]
        return Table("Tuning results", [*names, *labels, *["Failure"] * failed], rows, self.best)

    def chart(self) -> Chart:
        """The field with the most values runs along x, and each combination of the others is a line."""
        ticks = {
            key: list(dict.fromkeys(setting_text(t.options.get(key, "")) for t in self.trials)) for key in self._keys
        }
        across = max(ticks, key=lambda key: len(ticks[key]), default="")
        names, lines = ticks.get(across, [""]), dict[str, list[tuple[float, float, float]]]()
        for trial in self.trials:
            if trial.score and self.metric in trial.score.metrics:
                label = settings_text({k: value for k, value in trial.options.items() if k != across}, self.labels)
                x, error = (
                    names.index(setting_text(trial.options.get(across, ""))),
                    trial.score.error(self.metric, self.plan.repeats),
                )
                lines.setdefault(label, []).append((x, trial.score.metrics[self.metric], error or 0.0))
        layers: list[Layer] = []
        for colour, (label, points) in enumerate(lines.items()):
            at, y, errors = np.array(sorted(points), dtype=float).T
            at += 0.15 * (colour - (len(lines) - 1) / 2) / len(lines)  # so that error bars do not hide one another
            layers += [Band(at, y - errors, y + errors, colour, bars=True), Line(at, y, label, colour, markers=True)]
        y_label = f"Held-out {METRICS[self.metric].word} ± standard error"
        return Chart("Tuning", setting_name(across, self.labels), y_label, layers, x_names=names)

    def blocks(self) -> list[Block]:
        return [self.summary(), self.table(), self.chart()]

    @property
    def _keys(self) -> list[str]:
        return list(dict.fromkeys(key for trial in self.trials for key in trial.options))
