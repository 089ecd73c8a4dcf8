"""Like for like with R's ppr: backfitting with the supersmoother, 4 terms grown to 6, on the same rows."""

from benchmarks.common import fvu, options, print_table, r_ppr, timed
from benchmarks.synthetic import PROBLEMS, draw
from ppr.engine import Settings, fit_path
from ppr.figures import Cell
from ppr.plugin.registry import default_registry


def compare(problem: str, n: int, p: int, repeats: int) -> list[Cell]:
    x, y, test, truth = draw(PROBLEMS[problem], n, p)
    smoother = default_registry().create("smoother", "supersmoother", {})
    settings = Settings(n_terms=4, max_terms=6, solver="backfit")
    fit_path(x[:2000], y[:2000], None, smoother, settings)  # compiles the kernels
    seconds, path = timed(lambda: fit_path(x, y, None, smoother, settings), repeats)
    r_seconds, _, r_predicted = r_ppr(x, y, test, repeats)
    errors = fvu(truth, path.model.predict(test)), fvu(truth, r_predicted)
    return [problem, n, p, seconds, r_seconds, r_seconds / seconds, *errors]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000])
    parser.add_argument("--columns", type=int, default=20)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=PROBLEMS)
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()
    print_table(
        ["Problem", "Rows", "Columns", "Our seconds", "R's seconds", "Times faster", "Our FVU", "R's FVU"],
        (compare(problem, n, args.columns, args.repeats) for problem in args.problems for n in args.rows),
    )


if __name__ == "__main__":
    main()
