"""The default fit's error on the five test surfaces and the ten public tables, against R, the paper and LightGBM."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import fvu, load_folded, options, print_table, reference_errors, table_names
from ppr import PPRClassifier, PPRRegressor
from ppr.data.surfaces import SURFACES
from ppr.figures import Cell

# The best that the paper or R reaches on each surface, with its best setting for that surface.
BEST_KNOWN = {"simple": 0.0109, "radial": 0.018, "harmonic": 0.019, "additive": 0.0099, "complicated": 0.030}


def surface_rows(runs: int, seed: int) -> Iterator[list[Cell]]:
    line = (np.arange(100) + 0.5) / 100
    grid, ratios = np.reshape(np.meshgrid(line, line), (2, -1)), []
    for name, surface in SURFACES.items():
        rng, errors = np.random.default_rng(seed), []
        for _ in range(runs):
            x = rng.random((225, 2))
            model = PPRRegressor().fit(x, surface(*x.T) + 0.25 * rng.standard_normal(225))
            errors.append(fvu(surface(*grid), model.predict(grid.T)))
        ratios.append(np.mean(errors) / BEST_KNOWN[name])
        yield [name, np.mean(errors), BEST_KNOWN[name], ratios[-1]]
    yield ["geometric mean", None, None, np.exp(np.mean(np.log(ratios)))]


def folded_error(shared: Path, name: str, n_average: int, seed: int) -> tuple[float, float]:
    """FVU or error rate over the table's folds, and the seconds it took."""
    frame, folds = load_folded(shared, name)
    x, y = frame[:, :-1], frame[:, -1].to_numpy()
    numeric, start = y.dtype.kind in "if", time.perf_counter()
    predicted = y.astype(float if numeric else object)
    for fold in np.unique(folds):
        model = (PPRRegressor if numeric else PPRClassifier)(n_average=n_average, random_state=seed)
        predicted[folds == fold] = model.fit(x.filter(folds != fold), y[folds != fold]).predict(x.filter(folds == fold))
    return fvu(y, predicted) if numeric else float(np.mean(predicted != y)), time.perf_counter() - start


def table_rows(shared: Path, seed: int, average: bool) -> Iterator[list[Cell]]:
    total, reference = 0.0, reference_errors(shared)
    for name in table_names(shared):
        one, seconds = folded_error(shared, name, 1, seed)
        ten = folded_error(shared, name, 10, seed)[0] if average else None
        others, total = dict(reference[name]), total + seconds
        boosted = others.pop("lightgbm")
        yield [name, one, others["ppr_tuned"], one / others["ppr_tuned"], ten, min(others.values()), boosted, seconds]
    yield ["all", *[None] * 6, total]


def r_tuned_seconds(shared: Path) -> float:
    """Run the reference script with ppr_tuned as its only learner."""
    script = (shared / "reference" / "tables.R").read_text().replace("name in names(learners)", 'name in "ppr_tuned"')
    command = [shutil.which("Rscript") or "Rscript", "-", str(shared / "data")]
    lines = subprocess.run(command, input=script, text=True, capture_output=True, check=True).stdout.splitlines()
    return sum(float(line.split(",")[-1]) for line in lines[1:])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time-r", action="store_true", help="also time R's tuned ppr, which takes ten minutes")
    parser.add_argument("--average", action="store_true", help="also run the average of ten")
    arguments = parser.parse_args()
    print_table(
        ["Surface", "Mean FVU", "Best of the paper and R", "Ratio"], surface_rows(arguments.runs, arguments.seed)
    )
    columns = ["Table", "Default", "R's ppr, tuned", "Ratio", "Average of 10", "R's best learner", "LightGBM"]
    print_table([*columns, "Default, s"], table_rows(arguments.shared, arguments.seed, arguments.average))
    if arguments.time_r:
        print(f"R's tuned ppr took {r_tuned_seconds(arguments.shared):.0f} s of CPU time on the same folds.")


if __name__ == "__main__":
    main()
