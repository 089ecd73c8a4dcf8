"""Which terms and signs would survive another sample, in plain words.

Standard errors cannot say. A term may stand far out from the noise, and yet another sample gives the same pattern by
quite other terms. So the model is compared with real fits to other rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.data.wording import listing
from ppr.explain.directions import Direction
from ppr.explain.loadings import Z_95, correlations
from ppr.figures import Text
from ppr.model import Model
from ppr.model.recurrence import ALIKE
from ppr.pipeline import Trained
from ppr.pipeline.term_names import facet_name

TITLE = "What would survive another sample"
NOT_CHECKED = Text(
    "This was not checked, since it takes six more fits and the table is large. The Summary page of the Explain tab "
    "checks it, and so does 'ppr explain --check-terms'.",
    TITLE,
)
MOST = 0.8  # of the refits: five of six
SOME = 0.5
FEWEST_REFITS = 3


@dataclass(frozen=True, eq=False)
class Survival:
    direction: Direction
    found: int  # how many refits have a term like it
    refits: int
    steady: tuple[str, ...]  # its predictors that nearly all of those terms hold with the same sign


def find_survivals(
    trained: Trained, model: Model, directions: Sequence[Direction], refits: Sequence[Trained], rows: pl.DataFrame
) -> list[Survival]:
    """Terms are alike if their projections of some `rows`, or the values of their curves there, correlate closely."""
    encoder = trained.encoder
    x = encoder.x(rows)
    z, ridges = model.projections(x), model.ridges(x)
    matches: list[list[Floats]] = [[] for _ in model.terms]  # the loadings of each term's likes, turned its way
    for refit in refits:
        if refit.path is None or not (other := refit.path.model).terms:
            continue
        other_x = refit.encoder.x(rows)
        related = correlations(z, other.projections(other_x))
        likeness = np.maximum(np.abs(related), np.abs(correlations(ridges, other.ridges(other_x))))
        for m, best in enumerate(likeness.argmax(axis=1)):
            if likeness[m, best] >= ALIKE:
                by_name = dict(zip(refit.encoder.feature_names, other.loadings()[best], strict=True))
                turned = np.sign(related[m, best]) * np.array(
                    [by_name.get(name, 0.0) for name in encoder.feature_names]
                )
                matches[m].append(turned)
    return [
        Survival(direction, len(likes), len(refits), _steady(direction, likes, encoder))
        for direction in directions
        for likes in [matches[direction.terms[0]]]
    ]


def _steady(direction: Direction, likes: Sequence[Floats], encoder: Encoder) -> tuple[str, ...]:
    """A factor keeps its sign if its levels' loadings point the same way as a whole."""
    if len(direction.predictors) == 1 or not likes:
        return direction.predictors * bool(likes)
    owners = np.array([facet_name(feature) for feature in encoder.features])
    agreement = np.array(likes) * direction.loadings
    kept = {name: np.mean(agreement[:, owners == name].sum(axis=1) > 0) for name in direction.predictors}
    errors = 0.0 if direction.errors is None else direction.errors
    # Halves share their rows' luck with the whole, so a number must also be clear of zero. A level's loading means
    # something only beside those of the other levels.
    is_level = np.array([feature.kind not in ("value", "score") for feature in encoder.features])
    clear = set(owners[(np.abs(direction.loadings) > Z_95 * errors) | is_level])
    return tuple(name for name, share in kept.items() if share >= MOST and name in clear)


def survival_text(survivals: Sequence[Survival], most_rows: int | None = None) -> Text:
    """`most_rows` is the size of the refits' samples, if those were smaller than half of the table."""
    refits = survivals[0].refits
    if refits < FEWEST_REFITS:
        return Text("The model could not be fitted again to halves of the rows, so take no term as settled.", TITLE)
    samples = "random halves of the rows" if most_rows is None else f"random samples of {most_rows:,} rows"
    lines = [f"The model was fitted again to {refits} {samples}."]
    lines += [_of_a_survivor(each) for each in survivals if each.found >= MOST * refits]
    if some := [each.direction for each in survivals if SOME * refits <= each.found < MOST * refits]:
        lines.append(f"\N{BULLET} {_named(some)} may survive, having come back in half of the fits or more.")
    if few := [each.direction for each in survivals if each.found < SOME * refits]:
        lines.append(
            f"\N{BULLET} {_named(few)} seldom came back, so do not read much into {'them' if few[1:] else 'it'}. "
            "Another sample may give much the same predictions by other terms."
        )
    return Text("\n".join(lines), TITLE)


def _of_a_survivor(survival: Survival) -> str:
    direction = survival.direction
    text = f"\N{BULLET} {direction.number} should survive: it came back in {survival.found} of them"
    unsure = [name for name in direction.predictors if name not in survival.steady]
    if not unsure:
        return f"{text}, with the same signs." if len(direction.predictors) > 1 else f"{text}."
    firm = f"The sign is firm for {listing(survival.steady)}, but" if survival.steady else "But"
    return f"{text}. {firm} {listing(unsure)} could drop out or turn round."


def recurrence_text(directions: Sequence[Direction]) -> Text:
    """An average is made of fits to different rows, and so says this of itself."""
    sentences = []
    if steady := [direction for direction in directions if direction.recurs]:
        sentences.append(f"{_named(steady)} came up in most of the fits, and should come up again.")
    if rare := [direction for direction in directions if not direction.recurs]:
        sentences.append(f"{_named(rare)} came up in no more than half of the fits, and may be chance.")
    return Text(" ".join(sentences), TITLE)


def _named(directions: Sequence[Direction]) -> str:
    """'Terms 1, 2 and 4'."""
    noun = directions[0].number.split()[0] + "s" * (len(directions) > 1)
    *most, last = map(str, sorted(direction.id + 1 for direction in directions))
    return f"{noun} {', '.join(most)} and {last}" if most else f"{noun} {last}"
