"""Whether the verdicts on terms hold: each is given on one half of a table, and checked on a fit to the other half."""

from collections import Counter

import numpy as np
import polars as pl

from benchmarks.common import options, print_table
from ppr.data import Roles, read_table
from ppr.explain.directions import find_directions
from ppr.explain.stability import MOST, SOME, find_survivals
from ppr.pipeline import Recipe, Trained, train
from ppr.plugin.registry import Registry, default_registry
from ppr.task import Task
from ppr.workflows.refits import refit_on_halves

MOST_ROWS = 3000
TABLES = (
    *("data/boston", "data/concrete", "data/credit", "suite/medical_cost", "suite/abalone", "suite/airfoil"),
    *("suite/fish_toxicity", "suite/power_plant", "suite/wine_red", "suite/mortgage_denial", "suite/juice"),
    *("suite/doctor_visits", "suite/diamonds", "suite/cpu_activity", "suite/bikeshare"),
)


def outcomes(own: Trained, rows: pl.DataFrame, other: Trained, registry: Registry) -> list[tuple[str, bool]]:
    """Each verdict on a term or a sign of `own`, and whether `other` bears it out."""
    assert own.path is not None
    model = own.path.model
    directions = find_directions(model, own.encoder, own.encoder.x(rows))
    verdicts = find_survivals(own, model, directions, refit_on_halves(own, rows, registry, Task()), rows)
    found = []
    for verdict, truth in zip(verdicts, find_survivals(own, model, directions, [other], rows), strict=True):
        share = verdict.found / verdict.refits
        said = (
            "Term should survive" if share >= MOST else "Term may survive" if share >= SOME else "Term seldom came back"
        )
        found.append((said, bool(truth.found)))
        if share >= MOST and truth.found and len(verdict.direction.predictors) > 1:
            for name in verdict.direction.predictors:
                found.append(("Sign is firm" if name in verdict.steady else "Sign could turn", name in truth.steady))
    return found


def main() -> None:
    shared, registry = options(__doc__).parse_args().shared, default_registry()
    counts: Counter[tuple[str, bool]] = Counter()
    for name in TABLES:
        frame = read_table(shared / f"{name}.csv").sample(fraction=1, shuffle=True, seed=0)[:MOST_ROWS]
        recipe = Recipe(Roles(frame.columns[-1], tuple(frame.columns[:-1])))
        halves = [frame[rows] for rows in np.array_split(np.arange(frame.height), 2)]
        first, second = (train(half, recipe, registry) for half in halves)
        counts.update(outcomes(first, halves[0], second, registry) + outcomes(second, halves[1], first, registry))
    totals = {said: counts[said, True] + counts[said, False] for said, _ in sorted(counts)}
    rows = [[said, total, f"{counts[said, True] / total:.0%}"] for said, total in totals.items()]
    print_table(["Verdict", "Times given", "Survived in the other half"], rows)


if __name__ == "__main__":
    main()
