"""MARS beside R's earth on the same rows, both of degree 2 and otherwise at their defaults.

`--rows 10000 --columns 300` times a wide table.
"""

import numpy as np

from benchmarks.common import fvu, load_folded, options, print_table, run_r, timed
from benchmarks.synthetic import PROBLEMS, draw
from ppr.arrays import Floats
from ppr.figures import Cell
from ppr.plugin import Context, Problem
from ppr.plugin.registry import default_registry
from ppr.task import Task


def ours(x: Floats, y: Floats, test: Floats, repeats: int) -> tuple[float, Floats]:
    registry = default_registry()
    learner, context = registry.create("learner", "mars", {}), Context(0, Task(), registry)
    problem = Problem(x, y[:, None], np.ones(len(y)), tuple(map(str, range(x.shape[1]))), ("y",))
    seconds, state = timed(lambda: learner.fit(problem, context), repeats)
    return seconds, learner.predict(state, test)[:, 0]


def earth(x: Floats, y: Floats, test: Floats, repeats: int) -> tuple[float, Floats]:
    code = f"""
    suppressMessages(library(earth))
    seconds <- timed(fit <- earth(x, y, degree = 2), {repeats})
    out <- list(seconds = seconds, predicted = predict(fit, test))
    """
    out = run_r(code, x=x, y=y, test=test)
    return out["seconds"][0], out["predicted"]


def row(name: str, x: Floats, seconds: list[float], errors: list[float]) -> list[Cell]:
    return [name, *x.shape, *seconds, seconds[1] / seconds[0], *errors]


def folded(name: str, table: Floats, fold: np.ndarray) -> list[Cell]:
    """Times are for all rows, and errors are cross-validated."""
    x, y, seconds, errors = np.ascontiguousarray(table[:, :-1]), table[:, -1], [], []
    for method in ours, earth:
        predicted = np.empty(len(y))
        for held in fold == np.unique(fold)[:, None]:
            predicted[held] = method(x[~held], y[~held], x[held], 1)[1]
        seconds.append(method(x, y, x, 30)[0])
        errors.append(fvu(y, predicted))
    return row(name, x, seconds, errors)


def synthetic(name: str, n: int, p: int) -> list[Cell]:
    x, y, test, truth = draw(PROBLEMS[name], n, p)
    results = [method(x, y, test, 1) for method in (ours, earth)]
    return row(name, x, [seconds for seconds, _ in results], [fvu(truth, predicted) for _, predicted in results])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--problems", nargs="*", choices=PROBLEMS, default=PROBLEMS)
    args = parser.parse_args()
    boston, fold = load_folded(args.shared, "boston")
    print_table(
        ["Problem", "Rows", "Columns", "Our seconds", "earth's seconds", "Times faster", "Our FVU", "earth's FVU"],
        [folded("boston", boston.to_numpy(), fold), *(synthetic(p, args.rows, args.columns) for p in args.problems)],
    )


if __name__ == "__main__":
    main()
