"""One fit as figures for each of its steps, whether it is still running or has ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Floats, Ints
from ppr.data import Encoder, Roles
from ppr.explain.cards import TermCard, term_cards
from ppr.explain.directions import Direction, count_members, find_directions
from ppr.explain.residuals import fitted_chart
from ppr.explain.sample import SampledRows, fitted_rows, sample_at, sample_rows
from ppr.explain.shapes import shape_charts
from ppr.figures import Chart
from ppr.model import Model, Snapshot
from ppr.pipeline import Trained, Unusual
from ppr.pipeline.summary import error_text

ADDED_ROWS = 300  # selected rows drawn beside a sample; more would distort its density


@dataclass(frozen=True, eq=False)
class FitRows:
    """The rows that every step of a fit is drawn on. They are sampled in the first job that needs them."""

    frame: pl.DataFrame
    roles: Roles
    encoder: Encoder
    unusual: Sequence[Unusual] = ()

    @cached_property
    def sample(self) -> SampledRows:
        return sample_rows(self.frame, self.roles, self.encoder, self.unusual)

    @cached_property
    def all(self) -> Ints:
        return fitted_rows(self.frame, self.roles, self.unusual)

    def including(self, selected: Ints | None) -> SampledRows:
        """The sample and, on a large table, enough of the selected rows to see where they lie."""
        sample = self.sample
        if selected is None or len(sample.rows) >= sample.n_rows:
            return sample
        drawn = np.isin(selected, sample.rows)
        room = ADDED_ROWS - int(drawn.sum())
        if room <= 0 or not len(absent := selected[~drawn & np.isin(selected, self.all)]):
            return sample
        added = np.random.default_rng(0).choice(absent, min(room, len(absent)), replace=False)
        return sample_at(self.frame, self.encoder, np.append(sample.rows, added), sample.n_rows)


@dataclass(frozen=True, eq=False)
class PrunedTerm:
    text: str
    curve: Floats  # as it last was


@dataclass(frozen=True, eq=False)
class StepFigures:
    position: int
    model: Model
    sample: SampledRows
    output: int | None
    directions: list[Direction]
    caption: str
    cards: list[TermCard]
    fitted: Chart
    transforms: list[Chart]
    pruned: dict[int, PrunedTerm] | None  # by term; None for an average, whose cards are not terms

    @property
    def is_sampled(self) -> bool:
        return len(self.sample.rows) < self.sample.n_rows


@dataclass(frozen=True, eq=False)
class Recording:
    """Its positions are the steps and then, once there is one, the trained model."""

    rows: FitRows
    steps: Sequence[Snapshot]
    trained: Trained | None = None

    def figures(self, position: int, output: int | None, selected: Ints | None, transforms: bool) -> StepFigures:
        """Slow, since it builds the step's model. Without an `output`, each term shows the one it moves most."""
        encoder = self.rows.encoder
        unusual = self.rows.unusual
        sample = self.rows.including(selected)
        trained = self.trained if position >= len(self.steps) else None
        model = trained.path.model if trained and trained.path else self.steps[position].model
        compared_on = sample.x if trained is None or trained.sample is None else trained.sample
        directions = find_directions(model, encoder, compared_on)
        return StepFigures(
            position=position,
            model=model,
            sample=sample,
            output=output,
            directions=directions,
            caption=self._caption(position, model),
            cards=term_cards(model, encoder, sample, output, directions, unusual),
            fitted=fitted_chart(model, encoder, sample, output or 0, unusual),
            transforms=shape_charts(model, encoder, sample.x) if transforms else [],
            pruned=None if count_members(model) > 1 else self._pruned(position, model, output),
        )

    def born(self, position: int) -> int:
        """How many terms had been grown by then."""
        return sum(step.phase == "grow" for step in self.steps[: position + 1])

    def _pruned(self, position: int, model: Model, output: int | None) -> dict[int, PrunedTerm]:
        """Each term that has been grown but is not in `model`."""
        absent = set(range(self.born(position))) - {term.id for term in model.terms}
        pruned = {}
        for at in reversed(range(min(position, len(self.steps)))):
            if not absent:
                break
            for term in self.steps[at].model.terms:
                if term.id in absent:
                    absent.remove(term.id)
                    weight = max(term.coefficients, key=abs) if output is None else term.coefficients[output]
                    text = f"Pruned at step {at + 2}" if at + 1 < len(self.steps) else "Not in this model"
                    pruned[term.id] = PrunedTerm(text, weight * term.curve(np.linspace(term.low, term.high, 60)))
        return pruned

    def _caption(self, position: int, model: Model) -> str:
        encoder = self.rows.encoder
        if self.trained and (path := self.trained.path) and position >= len(self.steps):
            return f"{self.trained.title}: {error_text(path.chosen.error, encoder, model.link)} in training"
        step = self.steps[position]
        total = f" of {len(self.steps)}" if self.trained else ""
        return f"Step {position + 1}{total}: {step.text}, {error_text(step.error, encoder, model.link)}"
