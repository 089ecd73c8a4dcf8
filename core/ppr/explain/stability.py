"""Which terms and signs would survive another sample, in plain words."""

from collections.abc import Sequence

import numpy as np

from ppr.data import Encoder
from ppr.data.wording import listing
from ppr.explain.directions import Direction
from ppr.figures import Text
from ppr.pipeline.term_names import facet_name

Z_95 = 1.96
FIRM = 3.0  # a loading this many standard errors from zero keeps its sign in 98% of new samples, if it is kept
CLEAR = 6.0  # a term was searched for, so noise alone can stand several standard errors out
TITLE = "What would survive another sample"


def is_clear(direction: Direction) -> bool | None:
    """Whether another sample should give the direction again. None if the solver did not measure that."""
    if direction.members > 1:
        return direction.recurs
    return None if direction.evidence is None else direction.evidence >= CLEAR


def unsure_predictors(direction: Direction, encoder: Encoder) -> list[str]:
    """Those none of whose loadings is firmly away from zero."""
    if direction.errors is None:
        return []
    firm = (np.abs(direction.loadings) >= FIRM * direction.errors) & (direction.loadings != 0)
    sure = {facet_name(encoder.features[j]) for j in np.flatnonzero(firm)}
    return [name for name in direction.predictors if name not in sure]


def stability_text(directions: Sequence[Direction], encoder: Encoder) -> Text:
    directions = sorted(directions, key=lambda direction: direction.id)
    clear = [direction for direction in directions if is_clear(direction)]
    weak = [direction for direction in directions if is_clear(direction) is False]
    if not (clear or weak):
        text = "This fit has no standard errors. Fit an average to see which directions come back."
    elif directions[0].members > 1:
        text = _of_an_average(clear, weak)
    else:
        text = " ".join([*_of_terms(clear, weak), *_of_signs(clear, encoder)])
    return Text(text, TITLE)


def _named(directions: Sequence[Direction]) -> str:
    """'Terms 1, 2 and 4'."""
    noun = directions[0].number.split()[0] + "s" * (len(directions) > 1)
    *most, last = (str(direction.id + 1) for direction in directions)
    return f"{noun} {', '.join(most)} and {last}" if most else f"{noun} {last}"


def _of_an_average(clear: Sequence[Direction], weak: Sequence[Direction]) -> str:
    sentences = [f"{_named(clear)} came up in most of the fits, and should come up again."] if clear else []
    if weak:
        sentences.append(f"{_named(weak)} came up in no more than half of the fits, and may be chance.")
    return " ".join(sentences)


def _of_terms(clear: Sequence[Direction], weak: Sequence[Direction]) -> list[str]:
    sentences = []
    if clear:
        stand = "stand" if len(clear) > 1 else "stands"
        sentences.append(
            f"{_named(clear)} {stand} well clear of the noise, so another sample should show the same pattern."
        )
    if weak:
        sentences.append(f"{_named(weak)} could be chance: do not read much into {'them' if weak[1:] else 'it'}.")
    return sentences


def _of_signs(clear: Sequence[Direction], encoder: Encoder) -> list[str]:
    measured = [direction for direction in clear if direction.errors is not None]
    doubts = [
        f"{listing(names)} in {direction.number.lower()}"
        for direction in measured
        if (names := unsure_predictors(direction, encoder))
    ]
    if not measured:
        return []
    signs = "Their signs" if len(measured) > 1 else "Its signs"
    if not doubts:
        return [f"{signs} are firm."]
    return [f"{signs} are firm, but for these, which could vanish or turn round: {'; '.join(doubts)}."]
