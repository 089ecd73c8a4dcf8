"""Explain a fitted model on its training table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import with_derived
from ppr.data.wording import count, listing, quote
from ppr.errors import InputError
from ppr.explain.accuracy import Source, accuracy_sentence
from ppr.explain.cards import TermCard, term_cards, term_sentences
from ppr.explain.cautions import fit_cautions, unusual_table
from ppr.explain.directions import Direction, find_directions, share_bars
from ppr.explain.equation import MOST_FEATURES, equation
from ppr.explain.facets import find_facets
from ppr.explain.findings import Group, effect_sentences
from ppr.explain.importance import Shuffler, having_effect, leading
from ppr.explain.loadings import error_table, loading_table, slope_table
from ppr.explain.losses import family_loss, family_of, family_sentence
from ppr.explain.predictors import Predictor, Value, feature_owners, find_predictors
from ppr.explain.probe import Probe
from ppr.explain.residuals import Fitted, class_charts, response_charts
from ppr.explain.row import RowSplit, split_row
from ppr.explain.sample import fitted_rows, sample_rows
from ppr.explain.scales import Scale
from ppr.explain.shapes import shape_charts
from ppr.explain.split import Splitter
from ppr.explain.stability import NOT_CHECKED, find_survivals, recurrence_text, survival_text
from ppr.explain.tied import tie_warning, tied_groups
from ppr.figures import Bars, Block, Chart, Surface, Table, Text, on_one_scale, show
from ppr.model import Model
from ppr.pipeline import HeldOut, Trained
from ppr.pipeline.term_names import facet_name
from ppr.plugin.registry import Registry
from ppr.task import Task
from ppr.workflows.predict import encoded_parts
from ppr.workflows.refits import is_quick, most_rows, refit_on_halves

if TYPE_CHECKING:
    from ppr.selection import Validation

DEPENDENCE_CHARTS = 6
# A model's terms are checked once, for all of its explainers and reports.
_survival_texts: WeakKeyDictionary[Trained, Text] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Profile:
    """A what-if prediction: in a sentence, as the explained output's value, and as each predictor moves."""

    text: str
    value: float
    charts: Mapping[str, Chart | Bars]


class Explainer:
    """Every figure about one model. `output` is the position in `outputs` of the response or class to explain."""

    def __init__(self, trained: Trained, frame: pl.DataFrame, registry: Registry, output: int | None = None) -> None:
        roles = trained.recipe.roles
        self.trained = trained
        self.frame = with_derived(frame, roles.derived)
        self.registry = registry
        self.encoder = trained.encoder
        self.outputs = self.encoder.outputs
        self.is_ppr = trained.path is not None
        self.has_terms = trained.path is not None and bool(trained.path.model.terms)
        usual = trained.classes.index(trained.positive) if trained.classes else 0
        self.output = usual if output is None else output
        self.predictors = find_predictors(self.encoder)
        self._facets = {facet.name: facet for facet in find_facets(self.encoder)}
        self.scale = Scale.of(trained, registry, self.output)
        self._family = family_of(trained, registry)
        self._card_output = self.output if len(self.outputs) <= 2 else output
        self._sample = sample_rows(self.frame, roles, self.encoder, trained.unusual)
        self._name = self.encoder.targets[0 if trained.classes else self.output].name
        if trained.classes:
            self._name = f"P({self._name} = {self.outputs[self.output]})"
        self._name += f" ({self.scale.unit})" * bool(self.scale.unit)
        label = self._name if roles.exposure is None else f"{self._name} per {roles.exposure}"
        self._probe = Probe(self.predictors, self._sample.x, self._sample.w, self._measure, label, self.scale)
        self._importance: Bars | None = None

    # In words

    def findings(self, task: Task | None = None, validation: Validation | None = None) -> list[Text]:
        """What matters, which way and by how much; then how far off the model is, by its `validation` if it has one."""
        task = task or Task()
        sentences = effect_sentences(self._probe, self._group_importance(task), task)
        accuracy = [self._accuracy(validation), family_sentence(self.trained, self._family)]
        return [
            Text("\n".join(sentences), f"What moves {self._probe.label}"),
            Text(" ".join(filter(None, accuracy)), "How far to trust it"),
        ]

    def term_findings(self) -> list[Text]:
        """What each term means, the largest first. Empty without terms."""
        return [Text("\n".join(term_sentences(self._cards_by_share)), "What each term does")] if self.has_terms else []

    def stability(self, task: Task | None = None, patient: bool = False) -> list[Text]:
        """Which terms and signs would survive another sample. Only the `patient` wait for a large table's refits."""
        path = self.trained.path
        if path is None or path.stopped or not self.has_terms:  # refits would run to the end, as this fit did not
            return []
        if path.members > 1:
            return [recurrence_text(self._directions)]
        if self.trained not in _survival_texts and (patient or is_quick(self.trained)):
            refits = refit_on_halves(self.trained, self.frame, self.registry, task or Task())
            by_share = sorted(self._directions, key=lambda direction: -direction.share)
            survivals = find_survivals(self.trained, path.model, by_share, refits, self.frame[self._sample.rows])
            most = most_rows(self.trained)
            _survival_texts[self.trained] = survival_text(survivals, most if self._sample.n_rows > 2 * most else None)
        return [_survival_texts.get(self.trained, NOT_CHECKED)]

    def cautions(self) -> list[str]:
        return fit_cautions(self.trained)

    def correlation_warning(self) -> str:
        return tie_warning(self._tied)

    # PPR alone

    def cards(self) -> list[TermCard]:
        return list(self._cards)

    def shares(self) -> Bars:
        return share_bars(self._directions)

    def loadings(self, standardised: bool = True) -> Table:
        if standardised:
            return loading_table(self._directions, self.encoder)
        return slope_table(self._model, self._directions, self.encoder)

    def loading_errors(self) -> Table | None:
        """None where the solver gives no standard errors."""
        x = self._sample.x
        return error_table(self._directions, self.encoder, x, self._model.projections(x))

    def transforms(self) -> list[Chart]:
        return shape_charts(self._model, self.encoder, self._sample.x) if self.has_terms else []

    def equation(self) -> Text:
        return equation(self._model, self.encoder)

    # Any learner

    def importance(self, task: Task | None = None) -> Bars:
        """Of every predictor. It is measured only once."""
        if self._importance is None:
            self._importance = self._shuffler.importance([*self._facets.values()], self._family.metric, task or Task())
        return self._importance

    def leading_importance(self, task: Task | None = None) -> Bars:
        """As much of `importance` as one chart holds."""
        return leading(self.importance(task))

    def ranked(self, task: Task | None = None) -> list[Predictor]:
        """Every predictor, the most important first."""
        ranked = [self._facets[name].columns.start for name in self.importance(task).names]
        return [self.predictors[place] for place in dict.fromkeys(feature_owners(self.predictors)[ranked])]

    def influences(self, task: Task | None = None) -> list[str]:
        """The names of the predictors that have any effect, the most important first."""
        return having_effect(self.importance(task))

    def dependence(self, name: str) -> Chart | Bars:
        return self._probe.dependence(self._facet(name))

    def dependence_table(self, name: str) -> Table:
        return self._probe.dependence_table(self._facet(name))

    def dependences(self, names: Sequence[str], task: Task) -> list[Chart | Bars]:
        """Curves share one scale and the bars of factors another, so that a slight effect looks slight."""
        figures = {}
        for name in names:
            task.check()
            figures[name] = self.dependence(name)
        charts = {name: figure for name, figure in figures.items() if isinstance(figure, Chart)}
        bars = {name: figure for name, figure in figures.items() if isinstance(figure, Bars)}
        means = [mean for name in bars for mean in self._probe.curve(self._facet(name))[1].tolist()]
        figures.update(zip(charts, on_one_scale([*charts.values()], means), strict=True))
        figures.update(zip(bars, on_one_scale([*bars.values()]), strict=True))
        return [*figures.values()]

    def surface(self, first: str, second: str) -> Surface:
        return self._probe.surface(self._facet(first), self._facet(second))

    def residuals(self, task: Task | None = None) -> list[Chart]:
        """Of every row that the fit learned from."""
        trained, roles = self.trained, self.trained.recipe.roles
        rows = fitted_rows(self.frame, roles, trained.unusual)
        used = self.frame if len(rows) == self.frame.height else self.frame[rows]
        parts = encoded_parts(self.encoder, used, task or Task(), "Finding residuals")
        outputs = (trained.exposed(trained.outputs_at(x, self.registry), part) for part, x in parts)
        predicted = np.concatenate([each[:, self.output].copy() for each in outputs])
        if trained.classes:
            observed = (self.encoder.labels(used) == self.output).astype(float)
            return class_charts(Fitted(observed, predicted, rows, self._name, trained.unusual), trained.recipe.seed)
        observed = self.encoder.y(used)[:, self.output]
        return response_charts(
            Fitted(observed, predicted, rows, self.outputs[self.output], trained.unusual), self._family
        )

    def unusual_rows(self) -> Table | None:
        return unusual_table(self.trained, self.frame)

    def split(self, row: int, task: Task | None = None) -> RowSplit:
        """A table row's prediction, split by predictor."""
        splitter = Splitter(self.trained, self.registry, self.predictors, self.scale)
        return split_row(splitter, self._table_row(row), row, self.output, self._name, task or Task())

    def contributions(self, row: int) -> Bars:
        return self.split(row).bars()

    def row_values(self, row: int) -> dict[str, Value]:
        """A table row as settings for `profile`."""
        cells = self._table_row(row)
        return {predictor.name: predictor.read(cells[predictor.name]) for predictor in self.predictors}

    def profile(self, values: Mapping[str, Value], names: Sequence[str] | None = None) -> Profile:
        """Predictors without a value are typical. Charts are drawn for `names`, or for all."""
        settings = {self._predictor(name): value for name, value in values.items()}
        row = self._probe.row(settings)[None]
        value = float(self._measure(row)[0])
        if self.trained.classes:
            predicted = self.outputs[self.trained.choose(self.trained.outputs_at(row, self.registry))[0]]
            text = f"Predicted class: {predicted}. {self._probe.label} = {value:.1%}."
        else:
            text = f"Predicted {self._probe.label}: {show(value)}"
        shown = self.predictors if names is None else [self._predictor(name) for name in names]
        return Profile(text, value, self._probe.profiles(settings, shown))

    # Everything, in reading order

    def opening(self, task: Task | None = None, validation: Validation | None = None) -> list[Block]:
        """The findings, and then anything that should make a reader careful."""
        cautions = [Text("\n".join(lines), "Take care")] if (lines := self.cautions()) else []
        return [*self.findings(task, validation), *cautions]

    def card_blocks(self) -> list[Block]:
        """Each term's curve and loadings, the largest term first."""
        cards = self._cards_by_share if self.has_terms else []
        return [figure for card in cards for figure in (card.ridge, card.channels or card.loadings)]

    def loading_blocks(self) -> list[Block]:
        if not self.has_terms:
            return []
        is_cut = np.count_nonzero(self._model.directions, axis=1).max() > MOST_FEATURES
        slopes = [self.loadings(standardised=False)] if is_cut else []  # else the equation has them all
        return [self.equation(), self.loading_errors() or self.loadings(), *slopes]

    def effect_blocks(self, task: Task) -> list[Block]:
        """Importance, and the effects of the predictors that it ranks first."""
        names = self.influences(task)
        numbers = [p.name for p in map(self._facet, names) if not p.levels and p.low < p.high]
        surface = [self.surface(*numbers[:2])] if len(numbers) > 1 else []
        figures = self.dependences(names[:DEPENDENCE_CHARTS], task)
        figures.sort(key=lambda figure: len(figure.names) if isinstance(figure, Bars) else 0)  # alike heights pair up
        return [self.leading_importance(task), *surface, *figures]

    def overview(self, task: Task | None = None) -> list[Block]:
        """What can be read without plots."""
        unusual = [table] if (table := self.unusual_rows()) else []
        tables = self.loading_blocks()[:2]
        sentences = [*self.opening(task), *self.term_findings(), *self.stability(task)]
        return [*sentences, self.leading_importance(task), *tables, *unusual]

    def blocks(self, task: Task | None = None) -> list[Block]:
        task = task or Task()
        terms = [
            *self.term_findings(),
            *self.stability(task),
            *self.card_blocks(),
            *self.transforms(),
            *self.loading_blocks(),
        ]
        unusual = [table] if (table := self.unusual_rows()) else []
        return [*self.opening(task), *self.effect_blocks(task), *terms, *self.residuals(task), *unusual]

    @property
    def _model(self) -> Model:
        if self.trained.path is None:
            raise InputError(f"Only PPR models have terms, and this one is {self.trained.title}.")
        return self.trained.path.model

    @cached_property
    def _directions(self) -> list[Direction]:
        # An average's own sample, so that directions are numbered as in its summary.
        x = self._sample.x if self.trained.sample is None else self.trained.sample
        return find_directions(self._model, self.encoder, x)

    @cached_property
    def _cards(self) -> list[TermCard]:
        unusual = self.trained.unusual
        return term_cards(self._model, self.encoder, self._sample, self._card_output, self._directions, unusual)

    @property
    def _cards_by_share(self) -> list[TermCard]:
        return sorted(self._cards, key=lambda card: -card.share)

    @cached_property
    def _used(self) -> set[str]:
        """The predictors that may have an effect: of a PPR model, only those in its terms."""
        if not self.is_ppr:
            return set(self._facets)
        return {facet_name(self.encoder.features[j]) for j in np.flatnonzero(self._model.loadings().any(axis=0))}

    @cached_property
    def _shuffler(self) -> Shuffler:
        return Shuffler(self._sample.x, self._loss, self._used, self.trained.recipe.seed)

    @cached_property
    def _tied(self) -> list[list[Predictor]]:
        return tied_groups(
            [predictor for predictor in self._facets.values() if predictor.name in self._used], self._sample.x
        )

    def _group_importance(self, task: Task) -> dict[Group, float]:
        """Predictors that move in step count as one. A factor leads such a group, or else its most important."""
        bars = self.importance(task)
        alone = dict(zip(map(self._facet, bars.names), bars.values.tolist(), strict=True))
        groups = [tuple(sorted(group, key=lambda p: (not p.levels, -alone[p]))) for group in self._tied]
        together = dict(zip(groups, self._shuffler.rises(groups, task).mean(axis=1).tolist(), strict=True))
        tied = {predictor for group in groups for predictor in group}
        return {(predictor,): rise for predictor, rise in alone.items() if predictor not in tied} | together

    @cached_property
    def _by_name(self) -> dict[str, Predictor]:
        return {predictor.name: predictor for predictor in self.predictors}

    def _predictor(self, name: str) -> Predictor:
        if name not in self._by_name:
            known = listing([*map(quote, self._by_name)])
            raise InputError(f"{quote(name)} is not a predictor of this model, which uses {known}.")
        return self._by_name[name]

    def _facet(self, name: str) -> Predictor:
        """A predictor, or one part of a date."""
        return self._facets.get(name) or self._predictor(name)

    def _table_row(self, row: int) -> pl.DataFrame:
        if not 0 <= row < self.frame.height:
            raise InputError(f"There is no row {row + 1}: the table has {count(self.frame.height, 'row')}.")
        return self.frame.slice(row, 1)

    def _measure(self, x: Floats) -> Floats:
        """The class's probability, or the response in its own units, for one unit of exposure."""
        return self.encoder.restore(self.trained.outputs_at(x, self.registry))[:, self.output]

    def _loss(self, x: Floats) -> float:
        y, w = self._sample.y[: len(x)], self._sample.w[: len(x)]
        return family_loss(self._family, y, self.trained.outputs_at(x, self.registry), w, self.output)

    def _accuracy(self, validation: Validation | None) -> str:
        """By the best evidence at hand: the validation, the fit's own held-out rows, or else the training rows."""
        trained = self.trained
        source: Source
        if validation is not None and (held := validation.predictions).names == self.outputs:
            source = "validation"
            if trained.classes:
                known = HeldOut(held.rows, held.outputs, np.eye(len(self.outputs))[held.observed], held.w)
            else:
                known = held.held_out()
        elif trained.held_out is not None:
            source, known = "held out", trained.held_out
        else:
            x, y, w, rows, _ = self._sample
            source, known = "training", HeldOut(rows, trained.outputs_at(x, self.registry), y, w)
        return accuracy_sentence(trained, known, source, self.scale, self.output)
