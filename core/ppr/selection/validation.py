"""How one recipe did on rows it had not seen."""

from dataclasses import dataclass, replace
from functools import cached_property

from ppr.data.wording import quote
from ppr.figures import Block, Chart, Points, Rule, Table, Text, show
from ppr.pipeline import Decision, Recipe, Trained
from ppr.selection import class_figures, time_figures
from ppr.selection.metrics import METRICS, class_metric
from ppr.selection.plan import Plan
from ppr.selection.predictions import Predictions
from ppr.selection.score import Score
from ppr.selection.size_curve import SizeCurve
from ppr.selection.staleness import same_problem, stale_metrics
from ppr.selection.vote import Vote

_OF_POSITIVE = ("sensitivity", "specificity", "precision")


@dataclass(frozen=True, eq=False)
class Validation:
    """It may be half filled: `models` holds the folds that are done, of `n_folds`."""

    recipe: Recipe
    plan: Plan
    description: str  # "10-fold cross-validation, stratified"
    metric: str  # the one to rank by, a key of METRICS
    n_folds: int
    predictions: Predictions
    models: tuple[Trained, ...]
    curve: SizeCurve | None = None
    on_test_table: bool = False
    stopped: bool = False
    notes: tuple[str, ...] = ()  # on the roles and the family that were recognised

    @cached_property
    def score(self) -> Score:
        return self.predictions.score(self.recipe.decision)

    @property
    def metrics(self) -> dict[str, float]:
        return self.score.metrics

    @property
    def classes(self) -> tuple[str, ...]:
        return self.predictions.classes

    @property
    def positive(self) -> str:
        return self.classes[self.predictions.positive(self.recipe.decision)]

    @property
    def vote(self) -> Vote:
        decision = replace(self.recipe.decision, positive=self.positive) if self.classes else Decision()
        return Vote(self.models, self.predictions.names, decision)

    def with_decision(self, decision: Decision) -> Validation:
        """The same predictions under another threshold, costs, priors or positive class.

        The curve cannot be scored again, so it is dropped if the change bears on its metric.
        """
        decision.check(self.classes)
        stale = stale_metrics(self.recipe.decision, decision)
        return replace(
            self,
            recipe=replace(self.recipe, decision=decision),
            metric=class_metric(self.plan.metric, bool(decision.costs)) if self.classes else self.metric,
            curve=None if self.curve is None or self.curve.metric in stale else self.curve,
        )

    def for_recipe(self, recipe: Recipe) -> Validation | None:
        """Under that recipe's decision. None if it was made for other columns or rows, or for another family."""
        return self.with_decision(recipe.decision) if same_problem(self.recipe, recipe) else None

    def summary(self) -> Text:
        metric = self.metric if self.metric in self.metrics else next(iter(self.metrics))
        word = METRICS[metric].word_for(self.recipe.roles)
        if not self.classes and len(names := self.predictions.names) == 1 and " in seconds" in names[0]:
            word = f"{METRICS[metric].word} of {names[0]}"
        text = f"Held-out {word} is {show(self.metrics[metric])}, by {self.description}."
        if metric in ("error_rate", "expected_cost"):
            name, value = self.predictions.best_guess(metric, self.recipe.decision)
            text += f" Always predicting {quote(name)} would give {show(value)}."
        elif metric == "log_loss":
            text += f" Ignoring the predictors would give {show(self.predictions.share_loss(self.recipe.decision))}."
        if len(self.models) < self.n_folds:
            text += f" {'Stopped after' if self.stopped else 'So far'} {len(self.models)} of {self.n_folds} folds."
        elif self.stopped and self.curve is not None:
            text += f" Error by number of terms was stopped after {len(self.curve.held_out)} of {self.n_folds} folds."
        return Text(" ".join([text, *self.notes]))

    def metrics_table(self) -> Table:
        score, rows = self.score, []
        shown = [name for name in score.metrics if name != "expected_cost" or self.recipe.decision.costs]
        for name in shown:
            label = METRICS[name].label + (f" for {self.positive}" if name in _OF_POSITIVE else "")
            if name in ("r2", "auc") and self.predictions.forward:
                label += " within periods"
            spread = [score.sd(name)] if score.folds > 1 else []
            rows.append([label, score.metrics[name], score.error(name, self.plan.repeats), *spread])
        columns = ["Metric", "Held out", "Standard error", *["SD over folds"] * (score.folds > 1)]
        of = self.recipe.roles.targets if self.classes else self.predictions.names
        title = f"Metrics for {of[0]}" if len(of) == 1 else "Metrics, averaged over the targets"
        return Table(title, columns, rows, shown.index(self.metric) if self.metric in shown else None)

    def targets_table(self) -> Table | None:
        """With several responses, the errors of each."""
        by_target = self.score.by_target
        shown = [name for name in METRICS if any(name in own for own in by_target.values())]
        rows = [[target, *map(own.get, shown)] for target, own in by_target.items()]
        columns = ["Target", *(METRICS[name].label for name in shown)]
        return Table("Held-out errors for each target", columns, rows) if rows else None

    def size_chart(self) -> Chart | None:
        """Its x is the number of terms. None for a learner without sizes, and until the first fold's path is done."""
        return None if self.curve is None else self.curve.chart()

    def observed_charts(self) -> list[Chart]:
        """For regression: one for each response."""
        held, charts = self.predictions, []
        for j, name in enumerate(() if self.classes else held.names):
            points = Points(held.outputs[:, j], held.observed[:, j], rows=None if self.on_test_table else held.rows)
            title = "Observed against held-out prediction"
            charts.append(Chart(title, f"Predicted {name}", f"Observed {name}", [points, Rule("diagonal")]))
        return charts

    def time_charts(self, response: int = 0) -> list[Chart]:
        """Observed and predicted values against time, and their differences. Empty without a time."""
        held, name = self.predictions, self.recipe.roles.time
        if held.time is None or name is None:
            return []
        if self.classes:
            return time_figures.class_time_charts(held, name, self.recipe.decision)
        return time_figures.time_charts(held, name, response, of_table=not self.on_test_table)

    def confusion(self) -> Table:
        return class_figures.confusion_table(self.predictions, self.recipe.decision)

    def roc(self) -> Chart:
        return class_figures.roc_chart(self.predictions, self.recipe.decision)

    def precision_recall(self) -> Chart:
        return class_figures.precision_recall_chart(self.predictions, self.recipe.decision)

    def calibration(self) -> Chart:
        return class_figures.calibration_chart(self.predictions, self.recipe.decision)

    def gains_table(self) -> Table:
        return class_figures.gains_table(self.predictions, self.recipe.decision)

    def gains_chart(self) -> Chart:
        return class_figures.gains_chart(self.predictions, self.recipe.decision)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.summary(), self.metrics_table(), *filter(None, [self.targets_table()])]
        if self.curve is not None:
            blocks += [self.curve.chart(), self.curve.table()]
        if self.classes:
            blocks += [self.confusion(), self.roc(), self.precision_recall(), self.calibration()]
            blocks += [self.gains_chart(), self.gains_table()]
        responses = range(1 if self.classes else len(self.predictions.names))
        return [*blocks, *self.observed_charts(), *(chart for k in responses for chart in self.time_charts(k))]
