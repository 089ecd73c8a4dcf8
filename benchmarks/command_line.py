"""Wall time and peak memory of whole commands: `ppr --help`, a small `ppr predict`, and `ppr fit` on a large CSV."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import polars as pl

from benchmarks.common import options, print_table, timed
from benchmarks.synthetic import draw, four_ridges
from ppr.figures import Cell


def run(line: str, folder: Path) -> tuple[float, float]:
    """Seconds of CPU, and peak megabytes."""
    command = [sys.executable, "-m", "ppr.cli", *line.split()]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"ppr {line} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(line: str, folder: Path, repeats: int, target: str) -> list[Cell]:
    seconds, (cpu, megabytes) = timed(lambda: run(line, folder), repeats)
    return [f"ppr {line}", round(seconds, 2), round(cpu, 2), round(megabytes), target]


def write_table(path: Path, rows: int) -> None:
    x, y, _, _ = draw(four_ridges, rows, 20)
    pl.DataFrame(x).with_columns(y=y).write_csv(path, float_precision=6)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as helper:
        folder = Path(name)
        # Written elsewhere, because a child's peak memory starts from its parent's.
        for file, rows in (("small.csv", 2000), ("large.csv", parser.parse_args().rows)):
            helper.submit(write_table, folder / file, rows).result()
        run("fit small.csv --target y --out small.ppr", folder)  # also compiles the kernels
        lines = [
            ("--help", 5, "0.3 s"),
            ("predict small.ppr small.csv --out scored.csv", 5, "1 s"),
            ("fit large.csv --target y --out large.ppr", 1, "20 s, 2,000 MB"),
        ]
        results = (measure(line, folder, repeats, target) for line, repeats, target in lines)
        print_table(["Command", "Seconds", "CPU seconds", "Peak MB", "Target"], results)


if __name__ == "__main__":
    main()
