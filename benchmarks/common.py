"""What the benchmarks share: options, the public tables, timing, running R and printing."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.figures import Cell, show


@dataclass(frozen=True)
class Timing:
    """All in seconds."""

    seconds: float
    stop: float | None = None  # how long Stop took to answer, if the work ran past its limit
    stall: float | None = None  # the longest that the window did not answer
    stall_cpu: float | None = None  # the same, counting only time in which this program ran

    @property
    def stalls_ms(self) -> list[int]:
        return [round(1000 * stall) for stall in (self.stall, self.stall_cpu) if stall is not None]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and reference/")
    return parser


def table_names(shared: Path) -> list[str]:
    return sorted(path.stem for path in (shared / "data").glob("*.folds"))


def load_folded(shared: Path, name: str) -> tuple[pl.DataFrame, Ints]:
    """A public table, whose last column is the response, and each row's fold."""
    path = shared / "data" / f"{name}.csv"
    return pl.read_csv(path, infer_schema_length=None), np.loadtxt(path.with_suffix(".folds"), dtype=int)


def reference_errors(shared: Path) -> dict[str, dict[str, float]]:
    """The 10-fold error of R's learners and LightGBM, by table and learner."""
    errors: dict[str, dict[str, float]] = {}
    with (shared / "reference" / "tables.csv").open() as file:
        for row in csv.DictReader(file):
            errors.setdefault(row["table"], {})[row["learner"]] = float(row["error"])
    return errors


def fvu(truth: Floats, predicted: Floats) -> float:
    return float(np.mean((truth - np.reshape(predicted, truth.shape)) ** 2) / np.var(truth))


def timed[T](work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The shortest wall time of some runs, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for a benchmark's files, which also stands in for the user's own unless PPR_HOME is set."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        os.environ.setdefault("PPR_HOME", name)
        yield Path(name)


def start_command(line: str, folder: Path) -> subprocess.Popen[str]:
    """Start `ppr LINE` in a folder, keeping what it says on standard error."""
    command = [sys.executable, "-m", "ppr.cli", *line.split()]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def apart[T](function: Callable[..., T], *arguments: object) -> T:
    """Call a function in a new process, so that it leaves this one's memory and settings alone."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_r(code: str, **arrays: np.ndarray) -> dict[str, Floats]:
    """Run R code with the arrays as matrices. It ends by setting `out` to a named list of numeric vectors.

    The code may call `timed(expression, repeats)`, which gives the shortest wall time.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = [
            "timed <- function(e, repeats = 1) { e <- substitute(e); at <- parent.frame()",
            "  min(sapply(seq_len(repeats), function(i) {",
            "    start <- Sys.time(); eval(e, at); as.numeric(Sys.time() - start, units = 'secs') })) }",
        ]
        for key, array in arrays.items():
            np.asarray(array, dtype=float).T.tofile(folder / key)
            lines.append(f"{key} <- matrix(readBin('{key}', 'double', {array.size}), {len(array)})")
        lines += [code, "for (key in names(out)) writeBin(as.double(out[[key]]), paste0(key, '.out'))"]
        (folder / "run.R").write_text("\n".join(lines))
        subprocess.run(["Rscript", "run.R"], cwd=folder, check=True)
        return {path.stem: np.fromfile(path) for path in folder.glob("*.out")}


def r_ppr(x: Floats, y: Floats, test: Floats, repeats: int = 1) -> tuple[float, float, Floats]:
    """R's ppr with the supersmoother, 4 terms grown to 6: seconds to fit, seconds to predict, predictions."""
    code = f"""
    fit_s <- timed(fit <- ppr(x, y, nterms = 4, max.terms = 6), {repeats})
    predict_s <- timed(predicted <- predict(fit, test), 5)
    out <- list(seconds = c(fit_s, predict_s), predicted = predicted)
    """
    out = run_r(code, x=x, y=y, test=test)
    return out["seconds"][0], out["seconds"][1], out["predicted"]


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Print Markdown, a row at a time."""
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(show(cell) for cell in row)} |", flush=True)
    print()
