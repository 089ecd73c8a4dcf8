"""A fitted model with all it needs to predict on a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints, State
from ppr.data import Encoder
from ppr.errors import InputError
from ppr.figures import Block, Text
from ppr.model import FitPath
from ppr.model.path import built
from ppr.pipeline.constraints import check_calibration
from ppr.pipeline.decision import Decision
from ppr.pipeline.held_out import HeldOut
from ppr.pipeline.recipe import Recipe
from ppr.pipeline.summary import path_blocks, size_text
from ppr.pipeline.trend import Trend, carry_on, held_at_last
from ppr.pipeline.unusual import Unusual
from ppr.plugin.options import describe_options
from ppr.plugin.registry import Registry


@dataclass(frozen=True, eq=False)
class Trained:
    """Plain data. The registry is passed to whatever needs the learner's or the classifier's code."""

    recipe: Recipe  # its roles' task is settled
    encoder: Encoder
    state: State  # the learner's
    method: str  # the learner's title
    n_rows: int
    shares: Floats  # each class's share of the training weight; empty for regression
    held_out: HeldOut | None = None
    calibration: State | None = None  # the classifier's state, where the learner gives scores
    sample: Floats | None = None  # some encoded rows, on which the directions of an average are compared
    notes: tuple[str, ...] = ()  # rows left out, and what encoding did
    family: str = "gaussian"  # the one used, never "auto"; "multinomial" for classes
    family_options: dict[str, Any] = field(default_factory=dict)
    link: str = "identity"  # the family's
    family_reason: str = ""  # why "auto" chose it
    lower: Floats | None = None  # for each response, on the model's scale: no prediction lies below
    upper: Floats | None = None
    unusual: tuple[Unusual, ...] = ()
    trends: tuple[Trend, ...] = ()  # what happens after the last date, for each predictor that tells the time

    @property
    def path(self) -> FitPath | None:
        path = self.state.get("path")
        return path if isinstance(path, FitPath) else None

    @property
    def title(self) -> str:
        return self.method if self.path is None else f"{self.method}, {size_text(self.path)}"

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes as text, in the order of the probabilities. Empty for regression."""
        return self.encoder.outputs if self.encoder.classes else ()

    @property
    def positive(self) -> str:
        return self.recipe.decision.positive_class(self.classes, self.shares)

    def outputs(self, frame: pl.DataFrame, registry: Registry) -> Floats:
        """Rows by outputs: responses on the model's scale, or probabilities under the decision's priors."""
        return self.exposed(self.outputs_at(self.encoder.x(frame), registry), frame)

    def exposed(self, outputs: Floats, frame: pl.DataFrame) -> Floats:
        """Outputs for one unit of exposure, made those for the exposure that each row has."""
        return outputs if self.encoder.exposure is None else outputs * self.encoder.exposures(frame)[:, None]

    @property
    def ceiling(self) -> Floats | None:
        """`upper`, where it only keeps effects that multiply from running wild. A real response may lie above it."""
        return self.upper if self.link == "log" else None

    def bounded(self, values: Floats) -> Floats:
        """Rows by responses, held within what may be predicted."""
        return values if self.lower is None and self.upper is None else np.clip(values, self.lower, self.upper)

    def possible(self, values: Floats) -> Floats:
        """Rows by responses, held within what the targets can be."""
        return self.bounded(values) if self.ceiling is None else np.clip(values, self.lower, np.inf)

    def outputs_at(self, x: Floats, registry: Registry) -> Floats:
        """The same for rows that are already encoded, and for one unit of exposure."""
        recipe = self.recipe
        if not len(x):
            return np.zeros((0, len(self.encoder.outputs)))
        learner = registry.create("learner", recipe.learner, recipe.options)
        outputs = carry_on(self.trends, x, learner.predict(self.state, held_at_last(self.trends, x)))
        if self.calibration is not None:
            classifier = registry.create("classifier", recipe.classifier, recipe.classifier_options)
            outputs = classifier.probabilities(self.calibration, outputs)
        return recipe.decision.adjust(self.bounded(outputs), self.classes, self.shares)

    def choose(self, probabilities: Floats) -> Ints:
        """Each row's predicted class, as a position in `classes`."""
        return self.recipe.decision.choose(probabilities, self.classes, self.positive)

    def decide(self, outputs: Floats) -> np.ndarray:
        """Predictions from `outputs`: class labels as the table held them, or responses in their original units.

        There is one value for each row, or with several responses a row of values.
        """
        if self.classes:
            return np.array(self.encoder.classes)[self.choose(outputs)]
        restored = self.encoder.restore(outputs)
        return restored[:, 0] if restored.shape[1] == 1 else restored

    def predict(self, frame: pl.DataFrame, registry: Registry) -> np.ndarray:
        return self.decide(self.outputs(frame, registry))

    def with_terms(self, n_terms: int, registry: Registry) -> Trained:
        """Another size of the same path, without a new fit."""
        if self.path is None:
            raise InputError(f"{self.method} has no number of terms to choose.")
        path = self.path.choose(n_terms)
        # The recipe leads to this model again: grown as far as the path was, if pruning came down to this size.
        pruned = path.members > 1 or any(step.phase == "prune" and step.n_terms == n_terms for step in path.steps)
        most = path.sizes[-1].n_terms if pruned else n_terms
        options: dict[str, int | str] = {"n_terms": n_terms, "max_terms": most}
        if path.solver == "joint" and path.members == 1 and not self.recipe.options.get("every_size"):
            mixed = any(size.hasty for size in path.sizes)
            options["refine"] = "none" if path.chosen.hasty else "auto" if mixed else "all"
        if path.solver == "joint" and path.members == 1:  # only one size of a path was thinned
            options["sparse"] = any(size.n_terms == n_terms for size in path.thinned)
        return self._with_path(path, options if n_terms else {}, registry)

    def with_loadings(self, n_loadings: int, registry: Registry) -> Trained:
        """A simpler or a richer model of the same terms, without a new fit."""
        if self.path is None:
            raise InputError(f"{self.method} has no number of loadings to choose.")
        path = self.path.choose_loadings(n_loadings)
        # The thinned models have their own number of terms, which may not be the one picked last.
        n_terms = path.chosen.n_terms
        sized = self if n_terms == self.path.chosen.n_terms else self.with_terms(n_terms, registry)
        return sized._with_path(path, {"n_loadings": path.chosen.n_loadings}, registry)

    def _with_path(self, path: FitPath, options: Mapping[str, Any], registry: Registry) -> Trained:
        """The recipe gets those of the `options` that its learner has."""
        known = {option.name for option in describe_options(registry.get("learner", self.recipe.learner))}
        kept = {name: value for name, value in self.recipe.options.items() if name != "n_loadings"}
        recipe = replace(self.recipe, options=kept | {name: options[name] for name in options if name in known})
        held_out = self.held_out and replace(self.held_out, outputs=self.bounded(path.chosen.held_out))
        resized = replace(self, recipe=recipe, state=self.state | {"path": path}, held_out=held_out)
        return resized if self.calibration is None or held_out is None else resized.calibrated(held_out, registry)

    def calibrated(self, scores: HeldOut, registry: Registry) -> Trained:
        """With the recipe's classifier fitted to these scores."""
        classifier = registry.create("classifier", self.recipe.classifier, self.recipe.classifier_options)
        calibration = classifier.fit(scores.outputs, scores.y.argmax(axis=1), scores.w)
        if self.recipe.roles.monotone:
            check_calibration(classifier, calibration)
        return replace(self, calibration=calibration)

    def with_decision(self, decision: Decision) -> Trained:
        decision.check(self.classes)
        roles = self.recipe.roles
        if roles.monotone and self.classes and decision.positive_class(self.classes, self.shares) != self.positive:
            # The constraints are about the positive class, and the model still has those it was fitted with.
            roles = replace(roles, monotone={name: -sign for name, sign in roles.monotone.items()})
        return replace(self, recipe=replace(self.recipe, roles=roles, decision=decision))

    def slim(self) -> Trained:
        """Only what predicting needs: no steps, no other sizes, no training rows."""
        state = self.state
        if path := self.path:
            chosen = replace(path.chosen, build=built(path.model), held_out=path.chosen.held_out[:0].copy())
            rows = path.held_out_rows[:0].copy()
            state = state | {"path": replace(path, sizes=(chosen,), chosen=chosen, steps=(), held_out_rows=rows)}
        return replace(self, state=state, held_out=None, sample=None)

    def blocks(self, registry: Registry) -> list[Block]:
        """The fit's summary, and the learner's own view."""
        features, outputs = self.encoder.feature_names, self.encoder.outputs
        target = self.recipe.roles.targets[0] if self.classes else ", ".join(outputs)
        lead = f"{self.title}, for {target}, on {self.n_rows:,} rows and {len(features):,} features."
        blocks: list[Block] = [Text(" ".join([lead, *self.notes]))]
        if self.path is not None:
            blocks += path_blocks(self.path, self.encoder, self.sample)
        if self.recipe.learner in registry.names("learner"):
            learner = registry.create("learner", self.recipe.learner, self.recipe.options)
            if hasattr(learner, "describe"):
                blocks += learner.describe(self.state, features, outputs)
        return blocks
