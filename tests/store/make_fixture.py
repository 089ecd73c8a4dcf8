"""Write a project in the current format, its predictions, and the table of records in docs/file-format.md.

Run it from the repository's root when a version of the format is settled. Once that version is released, never
replace its files: they prove that users' projects still open.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ppr.data import Roles, load_sample
from ppr.pipeline import Decision, Recipe, learners_for
from ppr.plugin.registry import default_registry
from ppr.selection import Plan
from ppr.store import Entry, Project, save_project
from ppr.store.migrations import current_version
from ppr.store.records import RECORDS, field_types
from ppr.workflows.compare import compare
from ppr.workflows.fit import fit
from ppr.workflows.tune import tune
from ppr.workflows.validate import validate

HERE = Path(__file__).parent
MANUAL = HERE.parents[1] / "docs" / "file-format.md"
EVERY = 12  # predictions are kept for one row in this many


def with_visits(frame: pl.DataFrame) -> pl.DataFrame:
    """Simulated columns, for the records that the penguins do not need: dates, counts, many levels and a stray."""
    rng, n = np.random.default_rng(0), frame.height
    day, nest, hours = 4 * np.arange(n), rng.integers(120, size=n), rng.uniform(1, 5, n)
    rate = np.exp(1 + day / 1000 + 0.4 * (day % 7 == 2) + 0.3 * np.sin(day / 58.13) + 0.1 * np.sin(nest))
    visits = rng.poisson(hours * rate)
    visits[7] = -999
    dates = np.datetime64("2020-01-01") + day.astype("m8[D]")
    return frame.with_columns(day=dates, nest=pl.Series([f"nest {k}" for k in nest]), hours=hours, visits=visits)


def make_project(registry) -> Project:
    """Every learner on the penguins, for a quantity and for classes, with every kind of result."""
    table, plan = load_sample("penguins"), Plan(folds=2, max_terms=2)
    columns = table.frame.columns
    table = replace(table, frame=with_visits(table.frame))

    def recipe(target, learner, **more):
        predictors = [name for name in columns if name != target]
        roles = Roles(target, predictors, transforms={"body_mass_g": "log"}, excluded_rows=[5])
        return Recipe(roles, learner, **more)

    costs = Decision(costs={"Adelie": {"Gentoo": 5.0}})
    recipes = {f"{name} mass": recipe("body_mass_g", name) for name in learners_for("regression", registry)}
    recipes |= {
        f"{name} species": recipe("species", name, decision=costs) for name in learners_for("classification", registry)
    }
    recipes["backfit mass"] = recipe("body_mass_g", "ppr", options={"smoother": "supersmoother", "n_terms": 1})
    recipes["average mass"] = recipe("body_mass_g", "ppr", options={"n_average": 2, "n_terms": 1})
    visits = Roles(
        "visits",
        ("day", "nest", "island", "bill ratio"),
        exposure="hours",
        time="day",
        monotone={"island": 1},
        orders={"island": ("Dream", "Biscoe", "Torgersen")},
        derived={"bill ratio": "bill_length_mm / bill_depth_mm"},
    )
    recipes |= {f"visits by {name}": Recipe(visits, name) for name in ("ppr", "linear")}
    recipes["quantile mass"] = recipe("body_mass_g", "ppr", family="quantile", family_options={"quantile": 0.9})
    entries = []
    for name, each in recipes.items():
        validation = validate(table.frame, each, plan, registry) if name.startswith("ppr") else None
        tuning = tune(table.frame, each, {"n_terms": [1, 2]}, plan, registry) if name == "ppr mass" else None
        entries.append(Entry(name, fit(table.frame, each, registry), validation, tuning))
    comparison = compare(table.frame, recipes["ppr mass"], ["ppr", "linear"], plan, registry)
    return Project(table, recipes["ppr mass"], plan, tuple(entries), comparison, selected=0)


def main() -> None:
    registry, name = default_registry(), f"version-{current_version()}"
    project = make_project(registry)
    save_project(project, HERE / f"{name}.ppr")
    rows = project.table.frame.gather_every(EVERY)
    outputs = {entry.name: entry.trained.outputs(rows, registry).tolist() for entry in project.entries}
    (HERE / f"{name}.json").write_text(json.dumps({"every": EVERY, "outputs": outputs}) + "\n")
    listing = "".join(f"| `{record}` | {', '.join(field_types(record))} |\n" for record in RECORDS)
    heading = "| Record | Fields |\n|---|---|\n"
    text = re.sub(re.escape(heading) + r"(\|.*\n)*", heading + listing, MANUAL.read_text(encoding="utf-8"))
    MANUAL.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
