"""Table 1 of Park, Choi and Koo: backfitting with three smoothers on five surfaces, ours beside theirs."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import fvu, options, print_table
from ppr.data.surfaces import SURFACES
from ppr.engine import Settings, Smoother, fit_path
from ppr.figures import Cell
from ppr.plugin.registry import default_registry

# Mean FVU on the simple, radial, harmonic, additive and complicated surfaces, by smoother and terms.
PAPER = {
    "hermite": {3: (0.012, 0.029, 0.106, 0.025, 0.121), 5: (0.019, 0.018, 0.019, 0.033, 0.058)},
    "supersmoother": {3: (0.152, 0.040, 0.258, 0.018, 0.120), 5: (0.023, 0.024, 0.191, 0.022, 0.063)},
    "hermite_auto": {3: (0.019, 0.027, 0.127, 0.028, 0.106), 5: (0.056, 0.038, 0.037, 0.045, 0.030)},
}
GRID = (np.mgrid[1:101, 1:101].reshape(2, -1).T * 2 - 1) / 200


def errors(surface: str, smoother: Smoother, terms: int, runs: int) -> list[float]:
    """The paper's protocol: 225 uniform points, noise of SD 0.25, two more terms grown than kept."""
    rng, truth, found = np.random.default_rng(1), SURFACES[surface], []
    for _ in range(runs):
        x = rng.uniform(size=(225, 2))
        y = truth(*x.T) + 0.25 * rng.standard_normal(225)
        path = fit_path(x, y, None, smoother, Settings(n_terms=terms, max_terms=terms + 2, solver="backfit"))
        found.append(fvu(truth(*GRID.T), path.model.predict(GRID)))
    return found


def rows(name: str, terms: int, runs: int) -> Iterator[list[Cell]]:
    smoother, ratios = default_registry().create("smoother", name, {}), []
    for surface, theirs in zip(SURFACES, PAPER[name][terms], strict=True):
        ours = errors(surface, smoother, terms, runs)
        ratios.append(float(np.mean(ours)) / theirs)
        yield [name, terms, surface, float(np.mean(ours)), float(np.std(ours, ddof=1)), theirs, ratios[-1]]
    yield [name, terms, "geometric mean", None, None, None, float(np.exp(np.mean(np.log(ratios))))]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--terms", type=int, nargs="+", choices=(3, 5), default=(3, 5))
    parser.add_argument("--smoothers", nargs="+", choices=PAPER, default=PAPER)
    args = parser.parse_args()
    with threadpool_limits(1):
        print_table(
            ["Smoother", "Terms", "Surface", "Our FVU", "SD", "Paper's FVU", "Ours over theirs"],
            (row for name in args.smoothers for terms in args.terms for row in rows(name, terms, args.runs)),
        )


if __name__ == "__main__":
    main()
