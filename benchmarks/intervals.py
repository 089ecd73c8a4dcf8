"""How many held-out rows fall in their 90% prediction interval, on the regression tables of over 300 rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import options, print_table
from ppr.data import Roles, settle_task
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict

FEWEST_ROWS = 300


def coverage(folder: Path, learner: str, settings: dict[str, str]) -> Iterator[list[Cell]]:
    registry = default_registry()
    for path in sorted(folder.glob("*.folds")):
        frame = pl.read_csv(path.with_suffix(".csv"), infer_schema_length=None)
        folds = np.loadtxt(path, dtype=int)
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
        yield [path.stem, frame.height, round(covered, 2), round(width, 2), "yes" if 87 <= covered <= 93 else "no"]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--learner", default="ppr")
    parser.add_argument("--option", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--suite", action="store_true", help="the tables of suite/, and not those of data/")
    given = parser.parse_args()
    folder = given.shared / ("suite" if given.suite else "data")
    rows = coverage(folder, given.learner, dict(text.split("=", 1) for text in given.option))
    print_table(["Table", "Rows", "Covered, %", "Mean width, in SDs", "Within 87 to 93"], rows)


if __name__ == "__main__":
    main()
