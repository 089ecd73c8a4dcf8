"""What validating, tuning and comparing all start from."""

from dataclasses import dataclass, replace

import polars as pl

from ppr.pipeline import Recipe
from ppr.plugin.patience import stoppable
from ppr.selection.cases import Cases
from ppr.selection.metrics import ranking_metric
from ppr.selection.plan import Plan
from ppr.selection.splits import Design, design
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Study:
    recipe: Recipe  # with its task settled on the whole table, so that every fold solves the same one
    design: Design
    metric: str

    @classmethod
    def of(cls, frame: pl.DataFrame, recipe: Recipe, plan: Plan, test: pl.DataFrame | None, task: Task) -> "Study":
        task.progress(None, "Dealing the folds")
        return stoppable(lambda: cls._deal(frame, recipe, plan, test), task)

    @classmethod
    def _deal(cls, frame: pl.DataFrame, recipe: Recipe, plan: Plan, test: pl.DataFrame | None) -> "Study":
        cases = Cases.of(frame, recipe.roles)
        recipe.decision.check(cases.classes)
        metric = ranking_metric(plan.metric, bool(cases.classes), len(cases.names), bool(recipe.decision.costs))
        tested = None if test is None else cases.test_cases(test)
        return cls(replace(recipe, roles=cases.roles), design(cases, plan, tested), metric)
