"""Reading a large CSV beside pandas, and saving and opening its project beside a bare Parquet file."""

import subprocess
import sys
from pathlib import Path

import polars as pl

from benchmarks.common import options, print_table, scratch, timed
from benchmarks.synthetic import ridge_table
from ppr.data import Roles, Table
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.selection import Plan
from ppr.store import Entry, Project, load_entry, load_project, save_project
from ppr.workflows.fit import fit

# Each reader runs in a process of its own, so that its peak memory is its own. VmHWM needs Linux.
READ = """
import re, sys, time
from {} as read
start = time.perf_counter()
read(sys.argv[1], {})
print(time.perf_counter() - start, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000)
"""


def read_apart(reader: str, path: Path, keywords: str = "") -> list[float]:
    return [*map(float, subprocess.check_output([sys.executable, "-c", READ.format(reader, keywords), path]).split())]


def compare_reading(frame: pl.DataFrame, folder: Path) -> None:
    clean, european = folder / "clean.csv", folder / "european.csv"
    frame.write_csv(clean)
    frame.write_csv(european, separator=";", decimal_comma=True, float_precision=4)
    rows = []
    for path, told in ((clean, ""), (european, "sep=';', decimal=','")):
        ours, peer = read_apart("ppr import read_table", path), read_apart("pandas import read_csv", path, told)
        rows.append([path.name, path.stat().st_size / 1e6, *ours, *peer, peer[0] / ours[0]])
    print_table(["file", "MB", "seconds", "peak MB", "pandas seconds", "pandas peak MB", "speed over pandas"], rows)


def compare_storing(frame: pl.DataFrame, folder: Path) -> None:
    recipe = Recipe(Roles(("y",), tuple(frame.columns[:-1])))
    project = Project(Table(frame, "table"), recipe, Plan(), (Entry("PPR", fit(frame, recipe, default_registry())),))
    ours, peer = folder / "project.ppr", folder / "table.parquet"
    save, write = timed(lambda: save_project(project, ours))[0], timed(lambda: frame.write_parquet(peer))[0]
    load, read = timed(lambda: load_project(ours))[0], timed(lambda: pl.read_parquet(peer))[0]
    rows = [
        ["save", save, write],
        ["open", load, read],
        ["open the model alone", timed(lambda: load_entry(ours))[0], None],
    ]
    print_table(["work", "seconds", "Parquet alone"], rows)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    frame = ridge_table(parser.parse_args().rows)
    with scratch() as folder:
        compare_reading(frame, folder)
        compare_storing(frame, folder)


if __name__ == "__main__":
    main()
