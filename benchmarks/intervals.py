"""How many held-out rows fall in their 90% prediction interval, on the regression tables of over 300 rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import load_folded, options, print_table, table_names
from ppr.data import Roles, settle_task
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict

FEWEST_ROWS = 300


def coverage(shared: Path, learner: str, settings: dict[str, str]) -> Iterator[list[Cell]]:
    registry = default_registry()
    for name in table_names(shared):
        frame, folds = load_folded(shared, name)
        *predictors, target = frame.columns
        roles = settle_task(frame, Roles((target,), tuple(predictors)))
        if roles.task != "regression" or frame.height <= FEWEST_ROWS:
            continue
        y, ends = frame[target].to_numpy(), np.empty((frame.height, 2))
        for fold in np.unique(folds):
            trained = fit(frame.filter(folds != fold), Recipe(roles, learner, settings), registry)
            ends[folds == fold] = predict(trained, frame.filter(folds == fold), registry)["lower_90", "upper_90"]
        covered = 100 * float(np.mean((ends[:, 0] <= y) & (y <= ends[:, 1])))
        width = float(np.diff(ends).mean() / y.std())
        yield [name, frame.height, round(covered, 2), round(width, 2), "yes" if 87 <= covered <= 93 else "no"]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--learner", default="ppr")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    given = parser.parse_args()
    rows = coverage(given.shared, given.learner, dict(text.split("=", 1) for text in given.option))
    print_table(["Table", "Rows", "Covered, %", "Mean width, in SDs", "Within 87 to 93"], rows)


if __name__ == "__main__":
    main()
