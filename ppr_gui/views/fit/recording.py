"""One fit as a sequence of scenes, whether it is still running or has ended."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Encoder, Roles
from ppr.explain.cards import TermCard, term_cards
from ppr.explain.directions import count_members, find_directions
from ppr.explain.residuals import fitted_chart
from ppr.explain.sample import SampledRows, sample_rows
from ppr.figures import Chart, Line, Points, Rule
from ppr.model import Model, Snapshot
from ppr.pipeline import Trained

FLAT = 0.2  # a curve that spans less than this many standard deviations of its points


@dataclass(frozen=True, eq=False)
class Stage:
    """The rows that every scene of a fit is drawn on. They are sampled in the first job that needs them."""

    frame: pl.DataFrame
    roles: Roles
    encoder: Encoder

    @cached_property
    def sample(self) -> SampledRows:
        return sample_rows(self.frame, self.roles, self.encoder)


@dataclass(frozen=True, eq=False)
class Ghost:
    """What is left of a pruned term."""

    text: str
    curve: Floats


@dataclass(frozen=True, eq=False)
class Scene:
    position: int
    cards: list[TermCard]
    fitted: Chart
    ghosts: dict[int, Ghost] | None  # by term; None for an average, whose cards are not terms


def _mark_if_flat(card: TermCard) -> TermCard:
    """A forced size has terms with nothing left to explain, whose loadings must not be read as findings."""
    points, curve = (next(each.y for each in card.ridge.layers if isinstance(each, kind)) for kind in (Points, Line))
    if np.ptp(curve) > FLAT * points.std():
        return card
    return replace(card, note="Flat: it adds next to nothing", loadings=replace(card.loadings, colour=None))


def _as_rare(card: TermCard) -> TermCard:
    """A direction that most fits of an average did not find is drawn in grey."""
    layers = [layer if isinstance(layer, Rule) else replace(layer, colour=None) for layer in card.ridge.layers]
    ridge, loadings = replace(card.ridge, layers=layers), replace(card.loadings, colour=None)
    return replace(card, note=f"{card.note}, so may be chance", ridge=ridge, loadings=loadings)


@dataclass(frozen=True, eq=False)
class Reel:
    """Its positions are the steps and then, once there is one, the trained model."""

    stage: Stage
    steps: Sequence[Snapshot]
    trained: Trained | None = None

    def scene(self, position: int, output: int | None) -> Scene:
        """Slow, since it builds the step's model. Without an `output`, each term shows the one it moves most."""
        encoder, (x, y, _, rows, n_rows) = self.stage.encoder, self.stage.sample
        trained = self.trained if position >= len(self.steps) else None
        model = trained.path.model if trained and trained.path else self.steps[position].model
        directions = find_directions(model, x if trained is None or trained.sample is None else trained.sample)
        cards = term_cards(model, encoder, x, y, rows, output, n_rows, directions)
        if (members := count_members(model)) > 1:
            fits = [len({model.terms[m].member for m in direction.terms}) for direction in directions]
            cards = [card if 2 * found > members else _as_rare(card) for card, found in zip(cards, fits, strict=True)]
        elif output is None or len(encoder.classes) == 2:  # else a term may be busy with another output
            cards = [_mark_if_flat(card) for card in cards]
        ghosts = None if members > 1 else self._ghosts(position, model, output)
        return Scene(position, cards, fitted_chart(model, encoder, x, y, rows, output or 0), ghosts)

    def born(self, position: int) -> int:
        """How many terms had been grown by then."""
        return sum(step.phase == "grow" for step in self.steps[: position + 1])

    def _ghosts(self, position: int, model: Model, output: int | None) -> dict[int, Ghost]:
        """Each term that has been grown but is not in `model`, as it last was."""
        absent, ghosts = set(range(self.born(position))) - {term.id for term in model.terms}, {}
        for at in reversed(range(min(position, len(self.steps)))):
            if not absent:
                break
            for term in self.steps[at].model.terms:
                if term.id in absent:
                    absent.remove(term.id)
                    weight = max(term.coefficients, key=abs) if output is None else term.coefficients[output]
                    text = f"Pruned at step {at + 2}" if at + 1 < len(self.steps) else "Not in this model"
                    ghosts[term.id] = Ghost(text, weight * term.curve(np.linspace(term.low, term.high, 60)))
        return ghosts

    def caption(self, position: int) -> str:
        if position < len(self.steps):
            step, total = self.steps[position], f" of {len(self.steps)}" if self.trained else ""
            return f"Step {position + 1}{total}: {step.text}, {step.error:.1%} unexplained"
        if self.trained and (path := self.trained.path):
            return f"{self.trained.title}: {path.chosen.error:.1%} unexplained in training"
        return "Starting…"
