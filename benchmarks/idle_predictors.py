"""The default fit's error with few rows for each predictor, beside R's ppr and earth."""

import numpy as np

from benchmarks.common import fvu, options, print_table, r_ppr
from benchmarks.mars_speed import earth
from benchmarks.synthetic import PROBLEMS, draw
from ppr import PPRRegressor
from ppr.figures import Cell

SHAPES = [(500, 20), (500, 60), (1000, 200)]


def row(name: str, n: int, p: int, runs: int) -> list[Cell]:
    errors = []
    for seed in range(100, 100 + runs):
        x, y, test, truth = (part[:5000] for part in draw(PROBLEMS[name], n, p, seed))
        predictions = PPRRegressor().fit(x, y).predict(test), r_ppr(x, y, test)[2], earth(x, y, test, 1)[1]
        errors.append([fvu(truth, predicted) for predicted in predictions])
    return [name, n, p, *np.mean(errors, axis=0)]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    rows = (row(name, n, p, runs) for name in ("sparse_uniform", "four_ridges") for n, p in SHAPES)
    print_table(["Surface", "Rows", "Columns", "Our mean FVU", "R's ppr, 4 terms from 6", "earth"], rows)


if __name__ == "__main__":
    main()
