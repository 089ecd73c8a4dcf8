"""The tables that features are timed on, and the files and fitted project that go with each."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.synthetic import four_ridges, skewed_mixed
from ppr.data import Roles, load_table
from ppr.pipeline import Recipe
from ppr.plugin.registry import Registry
from ppr.selection import Plan
from ppr.store import Entry, Project, load_project, save_project
from ppr.workflows.fit import fit
from ppr.workflows.predict import predict
from ppr.workflows.validate import validate

TARGET, CLASS = "y", "class"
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

    def recipe(self, learner: str = "ppr", classes: bool = False, **options: str) -> Recipe:
        roles = self.project.recipe.roles
        return Recipe(replace(roles, targets=(CLASS,)) if classes else roles, learner, options)

    @cached_property
    def scored(self) -> pl.DataFrame:
        return predict(self.project.entries[0].trained, self.frame, self.registry)
