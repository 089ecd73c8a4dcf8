"""Wall time and peak memory of whole commands: `ppr --help`, a small `ppr predict`, and `ppr fit` on a large CSV."""

import os
import sys
from pathlib import Path

from benchmarks.common import apart, options, print_table, scratch, start_command, timed
from benchmarks.synthetic import ridge_table
from ppr.figures import Cell


def run(line: str, folder: Path) -> tuple[float, float]:
    """Seconds of CPU, and peak megabytes."""
    child = start_command(line, folder)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(child.communicate()[1])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(line: str, folder: Path, repeats: int, target: str) -> list[Cell]:
    seconds, (cpu, megabytes) = timed(lambda: run(line, folder), repeats)
    return [f"ppr {line}", round(seconds, 2), round(cpu, 2), round(megabytes), target]


def write_table(path: Path, rows: int) -> None:
    ridge_table(rows).write_csv(path, float_precision=6)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with scratch() as folder:
        # Written elsewhere, because a child's peak memory starts from its parent's.
        for file, rows in (("small.csv", 2000), ("large.csv", parser.parse_args().rows)):
            apart(write_table, folder / file, rows)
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
