"""What three reasons for each of 100,000 rows cost, as a multiple of predicting them. For PPR the target is 10."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.common import options, print_table
from ppr.data import Roles, read_table
from ppr.figures import Cell
from ppr.pipeline import Recipe, train
from ppr.plugin.registry import default_registry
from ppr.workflows.predict import predict

ROWS = 100_000
TABLES = (
    "data/boston",
    "suite/medical_cost",
    "suite/bikeshare",
    "suite/ames",
    "suite/mortgage_denial",
    "suite/segment",
)


def cpu_ms(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def measure(shared: Path, learner: str, repeats: int) -> Iterator[list[Cell]]:
    registry = default_registry()
    for name in TABLES:
        frame = read_table(shared / f"{name}.csv")
        trained = train(frame, Recipe(Roles(frame.columns[-1], tuple(frame.columns[:-1])), learner), registry)
        new: pl.DataFrame = frame.sample(ROWS, with_replacement=True, seed=0)
        bare = cpu_ms(partial(trained.predict, new, registry), repeats)
        plain = cpu_ms(partial(predict, trained, new, registry), repeats)
        reasoned = cpu_ms(partial(predict, trained, new, registry, reasons=3), repeats)
        yield [Path(name).name, trained.title, bare, plain, reasoned, reasoned / plain, (reasoned - plain) / bare]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--learner", default="ppr")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    columns = ["Table", "Model", "Values alone, CPU ms", "With interval and status", "With reasons too"]
    ratios = ["With reasons over without", "Reasons over values alone"]
    print_table([*columns, *ratios], measure(given.shared, given.learner, given.repeats))


if __name__ == "__main__":
    main()
