"""Each ridge function over its partial residuals, with its band and loadings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.data.wording import count
from ppr.explain.directions import Direction, find_directions, multiplied, output_label
from ppr.explain.facets import find_facets
from ppr.explain.loadings import Z_95, channel_chart, correlations, find_channels, loading_bars
from ppr.explain.meaning import term_meaning
from ppr.explain.partials import Partials
from ppr.explain.predictors import Predictor
from ppr.explain.sample import SampledRows
from ppr.family import LINKS
from ppr.figures import Band, Bars, Chart, Layer, Line, Points
from ppr.model import Model, Term
from ppr.pipeline import Unusual
from ppr.pipeline.summary import output_scale
from ppr.threads import one_blas_thread

GRID = 120
MOST_TOLD = 8  # terms that get a sentence
SLIGHT = 0.005  # a term with a smaller share gets none
FLAT = 0.2  # a curve that spans less than this many standard deviations of its points adds next to nothing
CHANCE = 6.0  # a term was searched for, so noise alone can stand several standard errors out
ALONE = 0.99  # a projection that follows one predictor this closely reads best in that predictor's units
AXIS_LEVELS = 6  # a factor with more levels has no room for their names under a card


@dataclass(frozen=True, eq=False)
class TermCard:
    id: int
    number: str  # "Term 1"
    title: str  # "rm - lstat"
    meaning: str  # a sentence
    share: float
    df: float
    note: str
    colour: int | None  # None for a term that should not be read as a finding
    ridge: Chart
    loadings: Bars
    channels: Chart | None  # for spectra, to be shown in place of the bars
    axis: str | None  # the term's one predictor, if the ridge is drawn in its units
    partial: Points  # each row's projection and partial residual, even where the ridge shows something else
    adds_to: str  # what those residuals measure

    @property
    def projection(self) -> Floats:
        return self.partial.x

    @property
    def share_text(self) -> str:
        return _percent(self.share)


@one_blas_thread()
def term_cards(
    model: Model,
    encoder: Encoder,
    sample: SampledRows,
    output: int | None = None,
    directions: Sequence[Direction] | None = None,
    unusual: Sequence[Unusual] = (),
) -> list[TermCard]:
    """A card for each term, or for each recurring direction of an average. `unusual` rows are marked.

    Without an `output`, each term is drawn for the response or class that it moves most.
    """
    drawer = _Drawer(model, encoder, sample, unusual)
    return [drawer.card(direction, output) for direction in directions or find_directions(model, encoder, sample.x)]


def term_sentences(cards: Sequence[TermCard]) -> list[str]:
    """What the terms do, given the largest first. Slight ones are only counted."""
    told = [card for card in cards[:MOST_TOLD] if card.colour is not None and card.share >= SLIGHT] or cards[:1]
    lines = [
        f"\N{BULLET} {card.number} ({card.title}), {card.share_text} of the model. {card.meaning}" for card in told
    ]
    if rest := [card for card in cards if card not in told]:
        noun = count(len(rest), f"smaller {rest[0].number.split()[0].lower()}")
        lines.append(f"{noun} {'add' if rest[1:] else 'adds'} {_percent(sum(card.share for card in rest))}.")
    return lines


@dataclass(frozen=True, eq=False)
class _Axis:
    """What a ridge is drawn along."""

    rows: Floats  # where each row lies; NaN if it has no place
    grid: Floats
    z: Floats  # the projection at each place of the grid
    predictor: Predictor | None = None
    adjusted: bool = False  # the projection is only nearly that predictor, and is rescaled to its units

    @property
    def label(self) -> str:
        return self.predictor.name + ", slightly adjusted" * self.adjusted if self.predictor else "Projection"


class _Drawer:
    """What all the cards of one model share."""

    def __init__(self, model: Model, encoder: Encoder, sample: SampledRows, unusual: Sequence[Unusual]) -> None:
        self.model = model
        self.encoder = encoder
        self.sample = sample
        self.partials = Partials(model, sample, unusual)
        self.predictors = {predictor.name: predictor for predictor in find_facets(encoder)}
        self.channels = find_channels(encoder, sample.x)
        self.z = model.projections(sample.x)
        self.ridges = model.ridges(sample.x)
        self.scale = output_scale(model)

    def card(self, direction: Direction, output: int | None) -> TermCard:
        model, terms = self.model, list(direction.terms)
        strongest = self._strongest_output(model.terms[terms[0]])
        k = strongest if output is None else output
        held = [self.predictors[name] for name in direction.predictors]
        added = self.scale * self.ridges[:, terms] @ model.coefficients[terms, k]
        partial = Points(self.z[:, terms[0]], added + self.partials.residuals[:, k], rows=self.sample.rows)
        busy_elsewhere = k != strongest and len(self.encoder.classes) != 2
        flat = np.ptp(added) <= FLAT * partial.y.std() and not busy_elsewhere
        colour = direction.id if direction.recurs and not flat else None
        axis = self._axis(direction, held)
        return TermCard(
            id=direction.id,
            number=direction.number,
            title=direction.name,
            meaning=term_meaning(model, self.encoder, direction, held, self.sample.x, partial.x, added, k),
            share=direction.share,
            df=float(np.mean([model.terms[m].df for m in terms])),
            note=_note(direction, model.terms[terms[0]], bool(flat)),
            colour=colour,
            ridge=self._ridge(direction, axis, added, k, colour),
            loadings=replace(self._bars(direction, held, k), colour=colour),
            channels=channel_chart(direction, self.encoder, self.channels),
            axis=axis.predictor.name if axis.predictor else None,
            partial=partial,
            adds_to=f"Added to {output_label(model, self.encoder, k)}",
        )

    def _effect_label(self, k: int) -> str:
        target = multiplied(self.model, self.encoder, k)
        return f"Multiplies {target}" if target else f"Added to {output_label(self.model, self.encoder, k)}"

    def _strongest_output(self, term: Term) -> int:
        if len(self.encoder.classes) == 2:
            return 1  # the two scores mirror each other
        spread = self.sample.y.std(axis=0) if self.model.link in ("identity", "softmax") else 1.0
        return int(np.argmax(np.abs(term.coefficients) / np.where(spread > 0, spread, np.inf)))

    def _axis(self, direction: Direction, held: Sequence[Predictor]) -> _Axis:
        """The units of a term's one predictor, where a value of it says where the projection is; or else that."""
        lead, predictor = self.model.terms[direction.terms[0]], held[0]
        features = {self.encoder.features[j].kind for j in np.flatnonzero(direction.loadings)}
        is_number = not predictor.levels and "value" in features
        if len(held) == 1 and (is_number or 0 < len(predictor.levels) <= AXIS_LEVELS):
            rows = predictor.decode(self.sample.x)
            grid = predictor.grid(rows, GRID)
            return _Axis(rows, grid, self._projected(lead, predictor, grid), predictor)
        grid = np.linspace(lead.low, lead.high, GRID)
        z = self.z[:, direction.terms[0]]
        values = predictor.decode(self.sample.x)
        if is_number and np.isfinite(values).all() and abs(correlations(values[:, None], z[:, None])[0, 0]) >= ALONE:
            slope, level = np.polyfit(z, values, 1)
            order = slice(None, None, 1 if slope > 0 else -1)
            return _Axis(level + slope * z, (level + slope * grid)[order], grid[order], predictor, adjusted=True)
        return _Axis(z, grid, grid)

    def _projected(self, term: Term, predictor: Predictor, positions: Floats) -> Floats:
        return self.model.inputs(predictor.vary(self.sample.x[0], positions)) @ term.direction

    def _curve(self, direction: Direction, z: Floats, k: int) -> tuple[Floats, Floats]:
        """What the direction adds at each `z`, and half the width of its band."""
        lead = self.model.terms[direction.terms[0]]
        if direction.members > 1:
            curve, half = _mean_curve(self.model, direction, self.z, z, k)
            return self.scale * curve, self.scale * half
        coefficient = self.scale * lead.coefficients[k]
        if lead.errors is not None:
            errors = abs(coefficient) * np.interp(z, lead.curve.knots, lead.errors)
        else:  # a smoother with df degrees of freedom averages the rows in about 1/df of the range
            width = (lead.high - lead.low) / max(lead.df, 2.0) or 1.0
            nearness = np.maximum(1 - np.abs(z[:, None] - self.z[:2000, direction.terms[0]]) / width, 0)
            errors = self.partials.residuals[:, k].std() / np.sqrt(1 + nearness.mean(axis=1) * self.sample.n_rows)
        return coefficient * lead.curve(z), Z_95 * errors

    def _ridge(self, direction: Direction, axis: _Axis, added: Floats, k: int, colour: int | None) -> Chart:
        target = multiplied(self.model, self.encoder, k)
        shown = LINKS["log" if target else "identity"].mean
        curve, half = self._curve(direction, axis.z, k)
        levels = axis.predictor.levels if axis.predictor else ()
        partials = self.partials.points(axis.rows, added, k, by_level=bool(levels))
        points, *marked = (replace(each, y=shown(each.y)) for each in partials)
        layers: list[Layer] = [
            points,
            Band(axis.grid, shown(curve - half), shown(curve + half), colour, bars=bool(levels)),
            Line(axis.grid, shown(curve), colour=colour, dashed=bool(levels), markers=bool(levels)),
            *marked,
        ]
        found = f", found in {direction.fits} of {direction.members} fits" if direction.members > 1 else ""
        return Chart(
            title=f"{direction.number}: {direction.name} ({_percent(direction.share)}{found})",
            x_label=axis.label,
            y_label=self._effect_label(k),
            layers=layers,
            x_names=levels,
            x_kind=axis.predictor.kind if axis.predictor else "number",
            y_kind="factor" if target else "number",
        )

    def _bars(self, direction: Direction, held: Sequence[Predictor], k: int) -> Bars:
        """A term of one factor is plainer as what each level adds."""
        predictor = held[0]
        if len(held) > 1 or len(predictor.levels) < 3:
            return loading_bars(direction, self.encoder, self.sample.x, self.z[:, direction.terms[0]])
        grid = predictor.grid(predictor.decode(self.sample.x), GRID)
        curve, _ = self._curve(direction, self._projected(self.model.terms[direction.terms[0]], predictor, grid), k)
        order = np.arange(len(curve)) if predictor.ordered else np.argsort(-curve, kind="stable")
        target = multiplied(self.model, self.encoder, k)
        return Bars(
            title=f"{direction.number}: levels of {predictor.name}",
            label=self._effect_label(k),
            names=[predictor.label_at(at) for at in grid[order]],
            values=LINKS["log" if target else "identity"].mean(curve[order]),
            kind="factor" if target else "number",
        )


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= SLIGHT else "<1%"


def _note(direction: Direction, lead: Term, flat: bool) -> str:
    if direction.members > 1:
        return f"Found in {direction.fits} of {direction.members} fits" + ", so may be chance" * (not direction.recurs)
    if flat:  # a forced size has terms with nothing left to explain
        return "Flat: it adds next to nothing"
    return "Could be chance" if lead.evidence is not None and lead.evidence < CHANCE else lead.note


def _mean_curve(model: Model, direction: Direction, z: Floats, grid: Floats, output: int) -> tuple[Floats, Floats]:
    """The sum of alike terms along the strongest one's projection, and a band from how the fits differ."""
    lead = z[:, direction.terms[0]]
    centred = lead - lead.mean()
    by_member: dict[int, Floats] = {}
    for m in direction.terms:
        term = model.terms[m]
        slope = centred @ z[:, m] / (centred @ centred or 1.0)
        values = term.coefficients[output] * term.curve(z[:, m].mean() + slope * (grid - lead.mean()))
        by_member[term.member] = by_member.get(term.member, 0.0) + values
    curves = np.array(list(by_member.values()))
    return curves.sum(axis=0), Z_95 * len(curves) * curves.std(axis=0)
