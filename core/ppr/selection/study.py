"""What validating, tuning and comparing all start from."""

from dataclasses import dataclass, replace

import polars as pl

from ppr.errors import InputError
from ppr.family import Family, Multinomial
from ppr.pipeline import Recipe, settle_roles
from ppr.pipeline.family_choice import choose_family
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
    ) -> "Study":
        task.progress(None, "Dealing the folds")
        return stoppable(lambda: cls._deal(frame, recipe, plan, test, registry), task)

    @classmethod
    def _deal(
        cls, frame: pl.DataFrame, recipe: Recipe, plan: Plan, test: pl.DataFrame | None, registry: Registry
    ) -> "Study":
        settled = settle_roles(frame, recipe.roles)
        cases = Cases.of(frame, settled.roles)
        recipe = replace(recipe, roles=cases.roles)
        recipe.decision.check(cases.classes)
        family, reasons = _settle_family(cases, recipe, registry)
        metric = ranking_metric(plan.metric, family, len(cases.names), bool(recipe.decision.costs))
        tested = None if test is None else cases.test_cases(test)
        if tested and metric == "deviance" and not family.valid(tested.observed).all():
            metric, family_only = "rmse", "The test table has targets that the family rules out, so RMSE is used."
            reasons += (family_only,)
        if cases.time is not None or tested:
            plan = replace(plan, repeats=1)  # there is nothing to deal afresh
        notes = (*settled.notes, *reasons)
        return cls(recipe, plan, design(cases, plan, tested), Yardstick(family, metric), notes)


def _settle_family(cases: Cases, recipe: Recipe, registry: Registry) -> tuple[Family, tuple[str, ...]]:
    if cases.classes:
        if recipe.family not in ("auto", Multinomial.name):
            raise InputError(f"The family {recipe.family} is for numbers, but the target holds classes.")
        return Multinomial(), ()
    name, reasons = recipe.family, tuple[str, ...]()
    if name == "auto":
        choice = choose_family(cases.encode()[1], registry)
        name, reasons = choice.name, (choice.reason,) * (choice.name != "gaussian")
    family: Family = registry.create("family", name, recipe.family_options)
    family.check(cases.observed)
    return family, reasons
