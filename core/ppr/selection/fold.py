"""The work on one fold. All that is learned, from the encoding to the tuning, is learned from its training rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ppr.arrays import Floats
from ppr.family import Family
from ppr.pipeline import Decision, Recipe, Trained, train_encoded
from ppr.pipeline.training import Need
from ppr.plugin.registry import Registry
from ppr.selection.cases import Cases
from ppr.selection.loss import row_losses
from ppr.selection.predictions import Predictions
from ppr.selection.splits import Split
from ppr.selection.vote import by_name
from ppr.task import Task

TRAINING_ROWS = 20_000  # enough to measure the training error


@dataclass(frozen=True)
class Yardstick:
    """What every fold fits, and is measured by."""

    family: Family
    metric: str
    positive: str | None = None  # the class that monotone effects are about, which a fold must not choose for itself


class Fold:
    def __init__(self, split: Split, yardstick: Yardstick, registry: Registry, task: Task) -> None:
        self.split = split
        self.yardstick = yardstick
        self.registry = registry
        self.task = task
        task.check()
        self.held_out = split.held_out()
        self.encoder, self.problem = split.encoded()

    @cached_property
    def x(self) -> Floats:
        return self.encoder.x(self.held_out.frame)

    def train(self, recipe: Recipe, need: Need = "predictions") -> Trained:
        """The decision is left out, so that any can be applied to the predictions later."""
        family = recipe.family if self.problem.classes else self.yardstick.family.name
        decision = Decision(self.yardstick.positive if self.yardstick.positive in self.encoder.outputs else None)
        recipe = replace(recipe, roles=replace(recipe.roles, excluded_rows=()), decision=decision, family=family)
        trained = train_encoded(self.encoder, self.problem, recipe, self.registry, self.task, need)
        self.task.check()  # a fit that was stopped halfway must not be scored
        return trained

    def predict(self, trained: Trained) -> Predictions:
        return self._predictions(trained, self.held_out, self.x)

    def errors_by_size(self, trained: Trained, most: int, metric: str, decision: Decision) -> Floats:
        """The training and the held-out metric at 1 to `most` terms, all from this model's path."""
        training = self.split.training()
        keep = np.sort(np.random.default_rng(0).permutation(len(training))[:TRAINING_ROWS])
        sets = [(training.take(keep), self.problem.x[keep]), (self.held_out, self.x)]
        sizes = [size.n_terms for size in trained.path.sizes] if trained.path else []
        errors = []
        for n_terms in range(1, most + 1):
            self.task.check()
            # A path ends early when nothing is left to fit.
            model = trained.with_terms(min(sizes, key=lambda size: abs(size - n_terms)), self.registry)
            errors.append([self._predictions(model, *own).measure(metric, decision) for own in sets])
        return np.array(errors).reshape(-1, 2).T

    def _predictions(self, trained: Trained, cases: Cases, x: Floats) -> Predictions:
        names, own = self.held_out.names, self.encoder.outputs
        outputs = by_name(trained.exposed(trained.outputs_at(x, self.registry), cases.frame), own, names)
        family, metric = self.yardstick.family, self.yardstick.metric
        return Predictions(
            rows=cases.rows,
            fold=np.zeros(len(cases), dtype=int),
            observed=cases.observed,
            outputs=outputs,
            w=cases.w,
            names=names,
            shares=by_name(trained.shares[None], own, names) if cases.classes else np.zeros((1, 0)),
            groups=cases.groups,
            transform=cases.roles.transforms.get(cases.roles.targets[0]) if len(names) == 1 else None,
            losses=row_losses(family, metric, cases.observed, outputs, cases.exposure),
            exposure=None if cases.roles.exposure is None else cases.exposure,
            time=cases.time,
            time_type=cases.time_type,
        )
