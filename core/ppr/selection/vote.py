"""The models of all folds, predicting together."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.pipeline import Decision, Trained
from ppr.plugin.registry import Registry


def by_name(outputs: Floats, own: tuple[str, ...], names: tuple[str, ...]) -> Floats:
    """Columns moved from one model's outputs to `names`. A class that the model never saw gets zero."""
    if own == names:
        return outputs
    placed = np.zeros((len(outputs), len(names)))
    placed[:, [names.index(name) for name in own]] = outputs
    return placed


@dataclass(frozen=True, eq=False)
class Vote:
    """The class that most models choose, with ties settled by mean probability; for numbers, the models' mean."""

    models: tuple[Trained, ...]
    names: tuple[str, ...]  # of the classes or responses
    decision: Decision  # with its positive class named

    def tally(self, frame: pl.DataFrame, registry: Registry) -> tuple[Floats, np.ndarray]:
        """The mean outputs and the predictions, as `Trained.outputs` and `Trained.predict` give them."""
        total, votes = np.zeros((2, frame.height, len(self.names)))
        labels: dict[str, object] = {}
        for model in self.models:
            outputs = by_name(model.outputs(frame, registry), model.encoder.outputs, self.names)
            if model.classes:
                labels |= dict(zip(model.classes, model.encoder.classes, strict=True))
                outputs = self.decision.adjust(
                    outputs, self.names, by_name(model.shares[None], model.classes, self.names)[0]
                )
                votes[
                    np.arange(frame.height), self.decision.choose(outputs, self.names, self.decision.positive or "")
                ] += 1
            total += outputs
        mean = total / len(self.models)
        if not labels:
            return mean, self.models[0].decide(mean)
        known = [k for k, name in enumerate(self.names) if name in labels]
        return mean, np.array([labels[self.names[k]] for k in known])[(votes + mean / 2)[:, known].argmax(axis=1)]

    def outputs(self, frame: pl.DataFrame, registry: Registry) -> Floats:
        return self.tally(frame, registry)[0]

    def predict(self, frame: pl.DataFrame, registry: Registry) -> np.ndarray:
        return self.tally(frame, registry)[1]
