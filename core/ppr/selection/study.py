"""What validating, tuning and comparing all start from."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ppr.data.wording import name_rows
from ppr.family import Family, Multinomial
from ppr.pipeline import Recipe, settle_family, settle_roles
from ppr.pipeline.families import check_family
from ppr.pipeline.strays import find_strays
from ppr.plugin import Context, subset
from ppr.plugin.patience import stoppable
from ppr.plugin.registry import Registry
from ppr.selection.cases import Cases
from ppr.selection.fold import Yardstick
from ppr.selection.metrics import ranking_metric
from ppr.selection.plan import Plan
from ppr.selection.splits import Design, design
from ppr.task import Task


@dataclass(frozen=True, eq=False)
class Study:
    """Roles and family are settled once, on the whole table, so that every fold and method solves the same problem."""

    recipe: Recipe
    plan: Plan
    design: Design
    yardstick: Yardstick
    notes: tuple[str, ...]  # on what was settled

    @property
    def metric(self) -> str:
        return self.yardstick.metric

    @classmethod
    def of(
        cls, frame: pl.DataFrame, recipe: Recipe, plan: Plan, test: pl.DataFrame | None, registry: Registry, task: Task
    ) -> Study:
        task.progress(None, "Dealing the folds")
        return stoppable(
            lambda: cls._deal(frame, recipe, plan, test, Context(recipe.seed, task.quiet(), registry)), task
        )

    @classmethod
    def _deal(
        cls, frame: pl.DataFrame, recipe: Recipe, plan: Plan, test: pl.DataFrame | None, context: Context
    ) -> Study:
        settled = settle_roles(frame, recipe.roles)
        cases = Cases.of(frame, settled.roles)
        recipe = replace(recipe, roles=cases.roles)
        recipe.decision.check(cases.classes)
        check_family(recipe, context.registry.create("learner", recipe.learner, recipe.options), context.registry)
        notes, positive = list(settled.notes), None
        if cases.classes:
            family: Family = Multinomial()
            positive = recipe.decision.positive_class(cases.classes, np.bincount(cases.observed, cases.w) * 1.0)
        else:
            cases, family = _settle_numbers(cases, recipe, context, notes)
        metric = ranking_metric(plan.metric, family, len(cases.names), bool(recipe.decision.costs))
        tested = None if test is None else cases.test_cases(test)
        if tested and metric == "deviance" and not family.valid(tested.observed).all():
            metric = "rmse"
            notes.append(f"The test table has targets that the family {family.name} rules out, so it has no deviance.")
        if cases.time is not None or tested:
            plan = replace(plan, repeats=1)  # there is nothing to deal afresh
        return cls(recipe, plan, design(cases, plan, tested), Yardstick(family, metric, positive), tuple(notes))


def _settle_numbers(cases: Cases, recipe: Recipe, context: Context, notes: list[str]) -> tuple[Cases, Family]:
    """As a fit does: stray responses are set aside, and the rest decide the family. Adds to `notes`."""
    problem = subset(cases.encode()[1], np.arange(len(cases))) if cases.roles.count else cases.encode()[1]
    strays = np.zeros(0, dtype=int) if cases.roles.keep_strays else find_strays(problem, context)
    if len(strays):
        where = name_rows(np.unique(cases.rows[strays]))
        notes.append(f"The target strays far from all others in {where}, which is neither learned from nor scored.")
        kept = np.delete(np.arange(len(cases)), strays)
        cases, problem = cases.take(kept), subset(problem, kept)
    settled = settle_family(problem, recipe, context.registry)
    if settled.reason and settled.family.name != "gaussian":
        notes.append(settled.reason)
    return cases, settled.family
