"""How long Compare and error by size take with default settings, beside another checkout in the same run.

`git worktree add ../before COMMIT` makes such a checkout, and `--against ../before` names it.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.common import options, print_table
from ppr.data import Roles
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.selection import Plan
from ppr.workflows.compare import compare
from ppr.workflows.validate import validate
from ppr.workflows.warmup import warm_up

TABLES = ("ames", "mortgage_denial", "job_queue")
WARM_ROWS = 150  # a first run on so many rows loads every library and kernel


def measure(path: Path, job: str) -> dict[str, Any]:
    """`job` is "sizes", "all", or learners with commas between. Every checkout must be able to run this function."""
    frame, registry = pl.read_csv(path, infer_schema_length=None), default_registry()
    recipe = Recipe(Roles(tuple(frame.columns[-1:]), tuple(frame.columns[:-1])))
    learners = None if job == "all" else job.split(",")

    def run(rows: pl.DataFrame, plan: Plan) -> dict[str, dict[str, float]]:
        if job == "sizes":
            return {"ppr": validate(rows, recipe, plan, registry).metrics}
        return {row.name: row.metrics for row in compare(rows, recipe, learners, plan, registry).ranked}

    warm_up(registry)
    run(frame[:WARM_ROWS], Plan("holdout", max_terms=1))
    wall, cpu = time.perf_counter(), time.process_time()
    errors = {name: metrics.get("rmse") or metrics["log_loss"] for name, metrics in run(frame, Plan()).items()}
    return {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "errors": errors}


def measure_in(checkout: Path, path: Path, job: str) -> dict[str, Any]:
    """In a new process, with that checkout's library."""
    folders = os.pathsep.join(str(checkout.resolve() / name) for name in ("core", "plugins", "."))
    command = [sys.executable, __file__, "--measure", str(path), job]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": folders}, stdout=subprocess.PIPE, check=True)
    found: dict[str, Any] = json.loads(done.stdout)
    return found


def rows_for(path: Path, before: Path) -> Iterator[list[Cell]]:
    here = Path(__file__).parents[1]
    compared, sized = measure_in(before, path, "all"), measure_in(before, path, "sizes")
    jobs = [
        ("Compare, same learners", compared, ",".join(compared["errors"])),
        ("Compare, default", compared, "all"),
        ("Error by size", sized, "sizes"),
    ]
    for title, old, job in jobs:
        new = measure_in(here, path, job)
        ratios = ", ".join(f"{name} {new['errors'][name] / error:.3f}" for name, error in old["errors"].items())
        yield [path.stem, title, old["wall"], new["wall"], old["wall"] / new["wall"], old["cpu"] / new["cpu"], ratios]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--against", type=Path, help="another checkout")
    parser.add_argument("--table", action="append", help="one of the suite's; repeatable")
    parser.add_argument("--measure", nargs=2, metavar=("FILE", "JOB"), help="one measurement, as JSON")
    given = parser.parse_args()
    if given.measure:
        print(json.dumps(measure(Path(given.measure[0]), given.measure[1])))
        return
    if not given.against:
        parser.error("name a checkout with --against")
    paths = [given.shared / "suite" / f"{name}.csv" for name in given.table or TABLES]
    columns = [
        "Table",
        "Job",
        "Seconds before",
        "Seconds now",
        "Times as fast",
        "By CPU time",
        "Error, now over before",
    ]
    print_table(columns, (row for path in paths for row in rows_for(path, given.against)))


if __name__ == "__main__":
    main()
