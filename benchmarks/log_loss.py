"""Held-out log loss of default PPR against logistic regression, on the public classification tables and their folds.

The target is a ratio of at most 1.02. Logistic regression is scikit-learn's default, on standardised features.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import log_loss

from benchmarks.common import load_folded, options, print_table, table_names
from ppr.arrays import Ints
from ppr.data import Roles
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.workflows.fit import fit

METHODS = {
    "Logistic": {"learner": "logistic"},
    "PPR": {},
    "PPR, largest score": {"classifier": "largest_score"},
}


def held_out(frame: pl.DataFrame, folds: Ints, recipe: Recipe) -> tuple[float, float]:
    """Log loss and error rate."""
    registry, truth = default_registry(), frame[:, -1].to_numpy()
    classes = np.unique(truth)
    probabilities = np.zeros((frame.height, len(classes)))
    for fold in np.unique(folds):
        trained = fit(frame.filter(folds != fold), recipe, registry)
        probabilities[folds == fold] = trained.outputs(frame.filter(folds == fold), registry)
    return log_loss(truth, probabilities), float(np.mean(classes[probabilities.argmax(axis=1)] != truth))


def rows(shared: Path) -> Iterator[list[Cell]]:
    for name in table_names(shared):
        frame, folds = load_folded(shared, name)
        if not frame.dtypes[-1].is_numeric():
            roles = Roles(tuple(frame.columns[-1:]), tuple(frame.columns[:-1]))
            losses, errors = zip(
                *(held_out(frame, folds, Recipe(roles, **own)) for own in METHODS.values()), strict=True
            )
            yield [name, *losses, losses[1] / losses[0], *errors[:2]]


if __name__ == "__main__":
    columns = ["Table", *METHODS, "PPR / logistic", "Error rate, logistic", "Error rate, PPR"]
    print_table(columns, rows(options(__doc__).parse_args().shared))
