"""How far held-out predictions move with the seed, and with the processor's rounding, as a share of their error.

Another processor is stood in for by OpenBLAS's kernels for an older one, and by compiling our own for a generic one.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.boosting import cross_validate, ppr
from benchmarks.common import options, print_table, scratch

OTHER_PROCESSOR = {"OPENBLAS_CORETYPE": "Nehalem", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--save", type=Path, help="only write the predictions there")
    arguments = parser.parse_args()
    targets = {path: pd.read_csv(path).iloc[:, -1] for path in sorted((arguments.shared / "suite").glob("*.csv"))}
    targets = {path: y.to_numpy() for path, y in targets.items() if y.dtype.kind in "if"}
    first = {path.stem: cross_validate(path, ppr()).predicted for path in targets}
    if arguments.save:
        np.savez(arguments.save, **first)  # type: ignore[arg-type]
        return
    with scratch() as folder:
        command = [sys.executable, "-m", "benchmarks.repeatability", "--shared", arguments.shared, "--save"]
        subprocess.run([*command, folder / "other.npz"], env=os.environ | OTHER_PROCESSOR, check=True)
        other = dict(np.load(folder / "other.npz"))
    shares = {}
    for path, y in targets.items():
        own, seeded = first[path.stem], cross_validate(path, ppr(random_state=1)).predicted
        shares[path.stem] = [
            np.linalg.norm(again - own) / np.linalg.norm(own - y) for again in (seeded, other[path.stem])
        ]
    shares["mean"] = np.mean(list(shares.values()), axis=0)
    print_table(["Table", "Another seed", "Another processor"], ([name, *row] for name, row in shares.items()))


if __name__ == "__main__":
    main()
