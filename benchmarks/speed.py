"""The default solver's speed and error beside R's ppr: 4 terms grown to 6, and predicting 100,000 rows."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.common import fvu, options, print_table, r_ppr, timed
from benchmarks.synthetic import PROBLEMS, draw
from ppr import PPRRegressor
from ppr.arrays import Floats
from ppr.figures import Cell

SHAPES = [(1_000, 10), (10_000, 20), (100_000, 20), (10_000, 100), (1_000_000, 20)]
RIVAL_ROWS = 10_000  # projection-pursuit takes minutes past this
COLUMNS = ["Surface", "Rows", "Columns", "R, s", "Ours, s", "Times faster", "Ours on one core, s", "R's FVU", "Ours"]
PREDICT_COLUMNS = ["Predict: R, ms", "Ours, ms", "Times faster", "On one core"]


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def ours(x: Floats, y: Floats, test: Floats, repeats: int) -> tuple[float, float, Floats]:
    fit_seconds, model = timed(lambda: PPRRegressor(4, 6).fit(x, y), repeats)
    return fit_seconds, *timed(lambda: model.predict(test), 5)


def rival(x: Floats, y: Floats, test: Floats, truth: Floats) -> list[Cell]:
    """The Python package projection-pursuit, which has no pruning, with 4 terms."""
    if not find_spec("skpp") or len(x) > RIVAL_ROWS:
        return [None, None]
    from skpp import ProjectionPursuitRegressor

    seconds, model = timed(lambda: ProjectionPursuitRegressor(r=4, random_state=0).fit(x, y))
    return [seconds, fvu(truth, model.predict(test))]


def peak_megabytes(x: Floats, y: Floats) -> float:
    """Of a fresh process that loads the arrays and fits."""
    code = (
        "import numpy, pathlib, sys; from ppr import PPRRegressor; data = numpy.load(sys.argv[1]);"
        "PPRRegressor(4, 6).fit(data['x'], data['y']);"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "data.npz", x=x, y=y)
        return int(subprocess.check_output([sys.executable, "-c", code, path])) / 1024


def row(name: str, n: int, p: int, with_r: bool) -> list[Cell]:
    x, y, test, truth = draw(PROBLEMS[name], n, p)
    repeats = 25 if n * p < 1e5 else 9 if n * p < 1e6 else 3 if n * p < 1e7 else 1
    r_fit, r_predict, r_predicted = r_ppr(x, y, test, repeats) if with_r else (np.nan, np.nan, np.nan * truth)
    fit, predict, predicted = ours(x, y, test, max(repeats, 2))
    with one_core():
        fit_alone, predict_alone, _ = ours(x, y, test, max(repeats, 2))
    fitting = [r_fit, fit, r_fit / fit, fit_alone, fvu(truth, r_predicted), fvu(truth, predicted)]
    predicting = [1e3 * r_predict, 1e3 * predict, r_predict / predict, r_predict / predict_alone]
    memory = peak_megabytes(x, y) if n >= 1_000_000 else None
    return [name, n, p, *fitting, *predicting, *rival(x, y, test, truth), memory]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--surfaces", nargs="+", default=list(PROBLEMS), choices=list(PROBLEMS))
    parser.add_argument("--cells", type=float, nargs=2, default=(0, np.inf), help="only shapes with this many cells")
    parser.add_argument("--without-r", action="store_true", help="R takes 17 minutes on the largest shape")
    arguments = parser.parse_args()
    PPRRegressor(2).fit(*draw(PROBLEMS["four_ridges"], 5000, 10)[:2])
    shapes = [(n, p) for n, p in SHAPES if arguments.cells[0] <= n * p <= arguments.cells[1]]
    columns = [*COLUMNS, *PREDICT_COLUMNS, "projection-pursuit, s", "Its FVU", "Our peak MB"]
    print_table(columns, (row(name, n, p, not arguments.without_r) for n, p in shapes for name in arguments.surfaces))


if __name__ == "__main__":
    main()
