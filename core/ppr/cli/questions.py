"""What `ppr explain` was asked, and the figures that answer it."""

from dataclasses import dataclass

import polars as pl

from ppr.cli.flags import Texts
from ppr.data.wording import listing, quote
from ppr.errors import InputError
from ppr.explain.predictors import Value
from ppr.figures import Block, Text
from ppr.pipeline import Trained
from ppr.plugin.registry import Registry
from ppr.task import Task
from ppr.workflows.explain import Explainer


@dataclass(frozen=True)
class Questions:
    output: str | None
    row: int | None  # counted from 1
    settings: Texts
    dependence: Texts
    surface: tuple[str, str] | None
    check_terms: bool
    as_json: bool

    def answer(self, trained: Trained, frame: pl.DataFrame, registry: Registry, task: Task, plots: bool) -> list[Block]:
        """With no question, an overview."""
        explainer = Explainer(trained, frame, registry, self._output(trained))
        blocks: list[Block] = []
        if self.settings or self.row is not None:
            start = {} if self.row is None else explainer.row_values(self.row - 1)
            changes = dict(_setting(text, explainer) for text in self.settings or ())
            if changes:
                profile = explainer.profile(start | changes, list(changes))
                blocks += [Text(profile.text, "What if"), *(profile.charts.values() if plots else ())]
            elif self.row is not None:
                blocks.append(explainer.contributions(self.row - 1))
        draw = explainer.dependence if plots or self.as_json else explainer.dependence_table
        blocks += [draw(name) for name in self.dependence or ()]
        blocks += [explainer.surface(*self.surface)] if self.surface else []
        checked = explainer.stability(task, patient=True) if self.check_terms else []
        if blocks:
            return blocks + checked
        return explainer.blocks(task) if plots else explainer.overview(task)

    def _output(self, trained: Trained) -> int | None:
        names = trained.classes or trained.recipe.roles.targets
        if self.output is not None and self.output not in names:
            raise InputError(f"The model predicts {listing([*map(quote, names)])}, not {quote(self.output)}.")
        return None if self.output is None else names.index(self.output)


def _setting(text: str, explainer: Explainer) -> tuple[str, Value]:
    """Both a name and a level may hold "=", so the longest name that fits is taken."""
    names = [predictor.name for predictor in explainer.predictors if text.startswith(f"{predictor.name}=")]
    name = max(names, key=len, default=text.partition("=")[0])
    return name, text[len(name) + 1 :]
