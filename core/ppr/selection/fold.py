"""The work on one fold. All that is learned, from the encoding to the tuning, is learned from its training rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ppr.arrays import Floats
from ppr.errors import Cancelled, InputError, PPRError
from ppr.pipeline import Decision, Recipe, Trained, encode, train_encoded
from ppr.pipeline.training import Need
from ppr.plugin.registry import Registry
from ppr.selection.cases import Cases
from ppr.selection.metrics import METRICS
from ppr.selection.plan import Plan
from ppr.selection.predictions import Predictions
from ppr.selection.splits import Split, design
from ppr.selection.vote import by_name
from ppr.task import Task

INNER_FOLDS = 3
INNER_FOLD_ROWS = 2000  # with more, tuning holds out one part instead of each in turn
TUNING_ROWS = 6000  # with more, tuning uses this many of them
TRAINING_ROWS = 20_000  # enough to measure the training error


class Fold:
    def __init__(self, split: Split, registry: Registry, task: Task) -> None:
        self.registry, self.task = registry, task
        self.training, self.held_out = split.training(), split.held_out()
        task.check()
        self.encoder, self.problem = encode(self.training.frame, self.training.roles)

    @cached_property
    def x(self) -> Floats:
        return self.encoder.x(self.held_out.frame)

    def train(self, recipe: Recipe, need: Need = "predictions") -> Trained:
        """The decision is left out, so that any can be applied to the predictions later."""
        recipe = replace(recipe, roles=replace(recipe.roles, excluded_rows=()), decision=Decision())
        trained = train_encoded(self.encoder, self.problem, recipe, self.registry, self.task, need)
        self.task.check()  # a fit that was stopped halfway must not be scored
        return trained

    def predict(self, trained: Trained) -> Predictions:
        return self._predictions(trained, self.held_out, self.x)

    def errors_by_size(self, recipe: Recipe, most: int, metric: str) -> Floats:
        """The training and the held-out metric at 1 to `most` terms, all from one path."""
        trained = self.train(recipe.with_options({"n_terms": "auto", "max_terms": most, "every_size": True}))
        keep = np.sort(np.random.default_rng(0).permutation(len(self.training))[:TRAINING_ROWS])
        sets = [(self.training.take(keep), self.problem.x[keep]), (self.held_out, self.x)]
        sizes, errors = [size.n_terms for size in trained.path.sizes] if trained.path else [], []
        for n_terms in range(1, most + 1):
            self.task.check()
            # A path ends early when nothing is left to fit.
            model = trained.with_terms(min(sizes, key=lambda size: abs(size - n_terms)), self.registry)
            errors.append([self._predictions(model, *own).measure(metric, recipe.decision) for own in sets])
        return np.array(errors).T

    def tune(self, recipe: Recipe, trials: Sequence[dict[str, Any]], metric: str) -> dict[str, Any]:
        """The best trial by a validation inside the training rows. No change, if they are too few to choose."""
        if len(trials) == 1:
            return trials[0]
        try:
            folds = [Fold(split, self.registry, self.task) for split in self._inner_splits(recipe.seed)]
        except InputError:
            return {}
        losses, decision = {}, recipe.decision
        if self.problem.classes and getattr(self.registry.get("learner", recipe.learner), "gives_scores", False):
            metric, decision = "brier", Decision()  # squared error judges raw scores, and spares calibrating each
        for k, trial in enumerate(trials):
            try:
                held = Predictions.join(
                    [fold.predict(fold.train(recipe.with_options(trial), "scores")) for fold in folds]
                )
            except Cancelled:
                raise
            except PPRError:
                continue
            losses[k] = METRICS[metric].sign * np.nan_to_num(held.measure(metric, decision))
        return trials[min(losses, key=lambda k: losses[k])] if losses else {}

    def _inner_splits(self, seed: int) -> Sequence[Split]:
        cases = self.training
        if len(cases) > 1.2 * TUNING_ROWS:
            some = Plan("holdout", holdout=max(TUNING_ROWS / len(cases), 0.01), seed=seed)
            cases = design(cases, some).splits[0].held_out()
        kind = "holdout" if len(cases) > INNER_FOLD_ROWS else "kfold"
        return design(cases, Plan(kind, INNER_FOLDS, holdout=1 / INNER_FOLDS, seed=seed)).splits  # type: ignore[arg-type]

    def _predictions(self, trained: Trained, cases: Cases, x: Floats) -> Predictions:
        names, own = self.held_out.names, self.encoder.outputs
        outputs = by_name(trained.outputs_at(x, self.registry), own, names)
        shares = by_name(trained.shares[None], own, names) if cases.classes else np.zeros((1, 0))
        transform = cases.roles.transforms.get(cases.roles.targets[0]) if len(names) == 1 else None
        fold = np.zeros(len(cases), dtype=int)
        return Predictions(cases.rows, fold, cases.observed, outputs, cases.w, names, shares, cases.groups, transform)
