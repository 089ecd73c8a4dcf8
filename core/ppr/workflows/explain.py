"""Explain a fitted model on its training table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Number
from ppr.data.wording import count, listing, quote
from ppr.errors import InputError
from ppr.explain import directions
from ppr.explain.cards import TermCard, term_cards
from ppr.explain.equation import equation
from ppr.explain.importance import permutation_importance
from ppr.explain.predictors import Predictor, Value, find_predictors
from ppr.explain.probe import Probe
from ppr.explain.residuals import class_charts, response_charts
from ppr.explain.sample import sample_rows
from ppr.figures import Bars, Block, Chart, Surface, Table, Text, on_one_scale, show
from ppr.model import Model
from ppr.pipeline import Trained, prepare
from ppr.plugin.registry import Registry
from ppr.task import Task
from ppr.workflows.predict import encoded_parts

DEPENDENCE_CHARTS = 6


@dataclass(frozen=True, eq=False)
class Profile:
    """A what-if prediction: in a sentence, as the explained output's value, and as each predictor moves."""

    text: str
    value: float
    charts: Mapping[str, Chart]


class Explainer:
    """Every figure about one model. `output` is the position in `outputs` of the response or class to explain."""

    def __init__(self, trained: Trained, frame: pl.DataFrame, registry: Registry, output: int | None = None) -> None:
        self.trained, self.frame, self.registry, self.encoder = trained, frame, registry, trained.encoder
        self.outputs, self.is_ppr = self.encoder.outputs, trained.path is not None
        usual = trained.classes.index(trained.positive) if trained.classes else 0
        self.output = usual if output is None else output
        self._card_output = self.output if len(self.outputs) <= 2 else output
        self.predictors = find_predictors(self.encoder)
        self._x, self._y, self._w, self._rows, _ = sample_rows(frame, trained.recipe.roles, self.encoder)
        label = f"P({self.outputs[self.output]})" if trained.classes else self.encoder.targets[self.output].name
        self._probe = Probe(self.predictors, self._x, self._w, self._measure, label)

    # PPR alone

    def cards(self) -> list[TermCard]:
        sample = self._x, self._y, self._rows
        return term_cards(self._model, self.encoder, *sample, self._card_output, self.trained.n_rows, self._directions)

    def shares(self) -> Bars:
        return directions.share_bars(self._model, self._directions)

    def loadings(self, standardised: bool = True) -> Table:
        return directions.loading_table(self._model, self._directions, self.encoder, standardised)

    def equation(self) -> Text:
        return equation(self._model, self.encoder)

    def contributions(self, row: int) -> Bars:
        """A table row's prediction, split by term."""
        x, title = self.encoder.x(self._table_row(row))[0], f"Row {row + 1:,}"
        return directions.contribution_bars(self._model, self._directions, self.encoder, x, self.output, title)

    # Any learner

    def importance(self, task: Task | None = None) -> Bars:
        name = "log loss" if self.trained.classes else "RMSE"
        seed = self.trained.recipe.seed
        return permutation_importance(self.predictors, self._x, self._loss, name, seed, task or Task())

    def dependence(self, name: str) -> Chart:
        return self._probe.dependence(self._predictor(name))

    def dependences(self, names: Sequence[str], task: Task) -> list[Chart]:
        charts = []
        for name in names:
            task.check()
            charts.append(self.dependence(name))
        return on_one_scale(charts)

    def surface(self, first: str, second: str) -> Surface:
        return self._probe.surface(self._predictor(first), self._predictor(second))

    def residuals(self, task: Task | None = None) -> list[Chart]:
        """Of every training row."""
        used, rows, _ = prepare(self.frame, self.trained.recipe.roles)
        parts = encoded_parts(self.encoder, used, task or Task(), "Finding residuals")
        fitted = np.concatenate([self.trained.outputs_at(x, self.registry)[:, self.output].copy() for _, x in parts])
        if self.trained.classes:
            observed = (self.encoder.labels(used) == self.output).astype(float)
            return class_charts(observed, fitted, rows, self._probe.label, self.trained.recipe.seed)
        observed = self.encoder.y(used)[:, self.output]
        return response_charts(observed, fitted, rows, self.outputs[self.output])

    def row_values(self, row: int) -> dict[str, Value]:
        """A table row as settings for `profile`."""
        cells = self._table_row(row)
        return {predictor.name: predictor.read(cells[predictor.name]) for predictor in self.predictors}

    def profile(self, values: Mapping[str, Value], names: Sequence[str] | None = None) -> Profile:
        """Predictors without a value are typical. Charts are drawn for `names`, or for all."""
        settings = {self._predictor(name): value for name, value in values.items()}
        row = self._probe.row(settings)[None]
        outputs, value = self.trained.outputs_at(row, self.registry), float(self._measure(row)[0])
        if self.trained.classes:
            predicted = self.outputs[self.trained.choose(outputs)[0]]
            text = f"Predicted class: {predicted}. {self._probe.label} = {value:.1%}."
        else:
            text = f"Predicted {self._probe.label}: {show(value)}"
        shown = self.predictors if names is None else [self._predictor(name) for name in names]
        return Profile(text, value, self._probe.profiles(settings, shown))

    # Everything, in reading order

    def term_blocks(self) -> list[Block]:
        if not self.is_ppr or not self._model.terms:
            return []
        figures = [figure for card in self.cards() for figure in (card.ridge, card.loadings)]
        return [*figures, self.equation(), self.loadings(True), self.loadings(False)]

    def effect_blocks(self, importance: Bars, task: Task) -> list[Block]:
        """Importance, and the effects of the predictors that it ranks first."""
        ranked = [self._predictor(name) for name in importance.names]
        numbers = [p.name for p in ranked if isinstance(p.variable, Number) and p.low < p.high]
        blocks: list[Block] = [importance, *([self.surface(*numbers[:2])] if len(numbers) > 1 else [])]
        return [*blocks, *self.dependences(importance.names[:DEPENDENCE_CHARTS], task)]

    def blocks(self, task: Task | None = None) -> list[Block]:
        shares = [self.shares()] if self.is_ppr and self._model.terms else []
        effects = self.effect_blocks(self.importance(task), task or Task())
        return [*self.term_blocks(), *shares, *effects, *self.residuals(task)]

    @property
    def _model(self) -> Model:
        if self.trained.path is None:
            raise InputError(f"Only PPR models have terms, and this one is {self.trained.title}.")
        return self.trained.path.model

    @cached_property
    def _directions(self) -> list[directions.Direction]:
        # An average's own sample, so that directions are numbered as in its summary.
        return directions.find_directions(self._model, self._x if self.trained.sample is None else self.trained.sample)

    @cached_property
    def _by_name(self) -> dict[str, Predictor]:
        return {predictor.name: predictor for predictor in self.predictors}

    def _predictor(self, name: str) -> Predictor:
        if name not in self._by_name:
            known = listing([*map(quote, self._by_name)])
            raise InputError(f"{quote(name)} is not a predictor of this model, which uses {known}.")
        return self._by_name[name]

    def _table_row(self, row: int) -> pl.DataFrame:
        if not 0 <= row < self.frame.height:
            raise InputError(f"There is no row {row + 1}: the table has {count(self.frame.height, 'row')}.")
        return self.frame.slice(row, 1)

    def _measure(self, x: Floats) -> Floats:
        """The class's probability, or the response in its own units."""
        return self.encoder.restore(self.trained.outputs_at(x, self.registry))[:, self.output]

    def _loss(self, x: Floats) -> float:
        outputs, y, w = self.trained.outputs_at(x, self.registry), self._y[: len(x)], self._w[: len(x)]
        if self.trained.classes:
            return -float(np.average(np.log(np.maximum((outputs * y).sum(axis=1), 1e-6)), weights=w))
        return float(np.sqrt(np.average((outputs - y)[:, self.output] ** 2, weights=w)))
