"""The tables that features are timed on, and the files and fitted project that go with each."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.synthetic import four_ridges, skewed_mixed
from ppr.data import Roles, as_labels, load_table
from ppr.data.clock import from_seconds
from ppr.pipeline import Recipe
from ppr.plugin.registry import Registry
from ppr.selection import Plan
from ppr.store import Entry, Project, load_project, save_project
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict
from ppr.workflows.validate import validate

TARGET, CLASS = "y", "class"
GRADES = ("none", "slight", "some", "much", "most")
ODD_ROWS = 10_000  # of the tables with an odd shape


def numbers(rows: int, columns: int, rng: np.random.Generator) -> pl.DataFrame:
    x, truth = skewed_mixed(rng, rows, columns)
    y = truth + 0.5 * rng.standard_normal(rows)
    return pl.DataFrame(x).with_columns(pl.Series(TARGET, y), pl.Series(CLASS, np.where(y > 1, "high", "low")))


def with_factor(rng: np.random.Generator) -> pl.DataFrame:
    shop = rng.integers(1000, size=ODD_ROWS)
    effect = pl.Series(0.5 * rng.standard_normal(1000)[shop])
    return numbers(ODD_ROWS, 10, rng).with_columns(pl.col(TARGET) + effect, shop="shop " + pl.Series(shop).cast(str))


def with_classes(rng: np.random.Generator) -> pl.DataFrame:
    x, _ = four_ridges(rng, ODD_ROWS, 16)
    odds = 4 * np.tanh(x @ rng.standard_normal((16, 8)) / 3) @ rng.standard_normal((8, 26))
    letters = np.array([*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"])[(odds + rng.gumbel(size=odds.shape)).argmax(axis=1)]
    return pl.DataFrame(x).with_columns(pl.Series(CLASS, letters))


def with_extras(frame: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """A target of each family, all following the table's own, and a column for each further role and type."""
    rows, y = frame.height, frame[TARGET].to_numpy()
    mean = np.exp(0.5 * np.clip((y - y.mean()) / y.std(), -4, 4))
    years = rng.uniform(0.2, 3, rows)
    hours = np.arange(rows) * max(1, 20_000 // rows)  # at least two years, so that there are seasons
    drift = np.cumsum(rng.standard_normal(rows)) / np.sqrt(rows)
    extras = {
        "visits": rng.poisson(3 * mean),
        "claims": rng.poisson(3 * mean * years),
        "amount": rng.gamma(4, mean / 4) + 1e-3,
        "cost": rng.gamma(2 * rng.poisson(mean), 1),
        "share": rng.beta(10 * mean, 10),
        "sales": y + 3 * drift + np.sin(2 * np.pi * hours / 168),
        "years": years,
        "cases": rng.integers(1, 6, rows),
        "patient_id": rng.integers(rows // 8, size=rows),
        "grade": np.array(GRADES)[np.clip(np.round(2 + np.log(mean) + rng.standard_normal(rows)), 0, 4).astype(int)],
        "when": np.datetime64("1970-01-01", "us") + hours * np.timedelta64(1, "h"),
        "start": as_labels(from_seconds(pl.Series(rng.integers(86_400, size=rows)), "time")),
        "took": as_labels(from_seconds(pl.Series(rng.integers(200_000, size=rows)), "duration")),
    }
    return frame.with_columns(pl.Series(name, values) for name, values in extras.items())


ODD_TABLES = {"300-columns": partial(numbers, ODD_ROWS, 300), "1000-levels": with_factor, "26-classes": with_classes}


@dataclass
class Input:
    """Named by its number of rows, or as in `ODD_TABLES`. Its files are made once, and serve every surface."""

    name: str
    seed: int
    folder: Path
    registry: Registry

    @cached_property
    def csv(self) -> Path:
        if not (path := self.folder / "table.csv").exists():
            make = ODD_TABLES.get(self.name) or partial(numbers, int(self.name), 20)
            self.folder.mkdir(exist_ok=True)
            make(np.random.default_rng(self.seed)).write_csv(path, float_precision=5)
        return path

    @cached_property
    def extras_csv(self) -> Path:
        if not (path := self.folder / "extras.csv").exists():
            with_extras(self.frame, np.random.default_rng(self.seed)).write_csv(path, float_precision=5)
        return path

    @cached_property
    def extras(self) -> Project:
        """Of `with_extras`, with nothing fitted."""
        return Project(load_table(self.extras_csv), self.project.recipe, Plan())

    @cached_property
    def saved(self) -> Path:
        """Fitted and validated already, so that a report's time is its own."""
        if not (path := self.folder / "fitted.ppr").exists():
            table, quick = load_table(self.csv), Plan("holdout", holdout=0.9, max_terms=0)
            frame, predictors = table.frame, [name for name in table.frame.columns if name not in (TARGET, CLASS)]
            recipe = Recipe(Roles((TARGET if TARGET in frame else CLASS,), tuple(predictors)))
            entry = Entry("PPR", fit(frame, recipe, self.registry), validate(frame, recipe, quick, self.registry))
            save_project(Project(table, recipe, Plan(), (entry,), selected=0), path)
        return path

    @cached_property
    def project(self) -> Project:
        return load_project(self.saved)

    @property
    def frame(self) -> pl.DataFrame:
        return self.project.table.frame

    def recipe(self, learner: str = "ppr", classes: bool = False, **options: object) -> Recipe:
        roles = self.project.recipe.roles
        return Recipe(replace(roles, targets=(CLASS,)) if classes else roles, learner, options)

    @cached_property
    def scored(self) -> pl.DataFrame:
        return predict(self.project.entries[0].trained, self.frame, self.registry)
