"""Time the frozen app from launch: first paint, a sample's fit on screen, and all kernels ready. Build it first."""

import runpy
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import median
from typing import Any

from common import options, print_table, timed

STAGE = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "shipped" / "stage.py"))


def launch(stage: Any) -> list[float]:
    start = time.time()
    found = stage.tour("first_fit")
    line = [line for line in stage.log.splitlines() if line.endswith("First paint")][-1]
    painted = datetime.strptime(line[:23], "%Y-%m-%d %H:%M:%S,%f").timestamp()
    return [moment - start for moment in (painted, found["fitted"], found["ready"])]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--app", type=Path, default=STAGE["ROOT"] / "dist" / "ppr-workbench")
    parser.add_argument("--launches", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, STAGE["screen"]() as display:
        stage = STAGE["Stage"](arguments.app.resolve(), Path(name, "user"), display, unprivileged=False)
        first = launch(stage)
        later = [median(column) for column in zip(*(launch(stage) for _ in range(arguments.launches)), strict=True)]
        columns = ["Launch", "First paint (s)", "Boston's fit on screen (s)", "All kernels ready (s)"]
        print_table(columns, [["The very first", *first], [f"Later, median of {arguments.launches}", *later]])

        (stage.folder / "small.csv").write_text(
            "x,y\n" + "".join(f"{i % 17},{(i % 17) ** 2 + i % 3}\n" for i in range(99))
        )
        commands = ["--help", "fit small.csv --target y --out m.ppr", "predict m.ppr small.csv --out p.csv"]
        rows = [[f"ppr {line}", timed(lambda line=line: stage.ppr(*line.split()), 5)[0]] for line in commands]
        print_table(["Frozen command", "Seconds"], rows)


if __name__ == "__main__":
    main()
