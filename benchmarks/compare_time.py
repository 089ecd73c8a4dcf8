"""How long Compare takes with its default settings: on Boston (the target is 30 s), and as the rows grow."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import load_folded, options, print_table
from benchmarks.synthetic import sparse_uniform
from ppr.data import Roles
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.selection import Comparison, Plan
from ppr.workflows.compare import compare


def run(frame: pl.DataFrame, plan: Plan) -> Comparison:
    recipe = Recipe(Roles(tuple(frame.columns[-1:]), tuple(frame.columns[:-1])))
    return compare(frame, recipe, None, plan, default_registry())


def rows(shared: Path, sizes: list[int]) -> Iterator[list[Cell]]:
    tables = {"Boston": load_folded(shared, "boston")[0]}
    for n in sizes:
        rng = np.random.default_rng(0)
        x, truth = sparse_uniform(rng, n, 20)
        tables[f"{n:,} x 20"] = pl.DataFrame(x).with_columns(y=truth + 0.5 * rng.standard_normal(n))
    run(tables["Boston"][::5], Plan("holdout"))  # compiles and imports
    for name, frame in tables.items():
        wall, cpu = time.perf_counter(), time.process_time()
        result = run(frame, Plan())
        each = ", ".join(f"{row.name} {row.seconds:.1f}" for row in result.rows)
        yield [name, time.perf_counter() - wall, time.process_time() - cpu, each]


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[50_000, 500_000])
    arguments = parser.parse_args()
    print_table(
        ["Table", "Seconds", "CPU seconds", "Thread seconds by learner, best first"],
        rows(arguments.shared, arguments.rows),
    )
