"""A PPR model's directions, with their names and shares, and what their curves add up to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder, Number
from ppr.figures import Bars
from ppr.model import Model, recurrences
from ppr.pipeline.term_names import numbered, predictor_loadings, term_name

MOST_DIRECTIONS = 12  # of an average, whose rarer directions are mostly noise


@dataclass(frozen=True, eq=False)
class Direction:
    """One term; or, in an average, the terms of different fits that point the same way."""

    id: int
    name: str  # "rm - lstat"
    terms: tuple[int, ...]  # positions in Model.terms, the strongest first
    share: float
    loadings: Floats  # standardised, by feature
    predictors: tuple[str, ...]  # those that it holds, the largest first
    errors: Floats | None = None  # the standard errors of the loadings
    fits: int = 1  # how many of the `members` of an average found it
    members: int = 1

    @property
    def number(self) -> str:
        return f"{'Direction' if self.members > 1 else 'Term'} {self.id + 1}"

    @property
    def label(self) -> str:
        return numbered(self.id, self.name)

    @property
    def recurs(self) -> bool:
        return 2 * self.fits > self.members


def count_members(model: Model) -> int:
    return 1 + max((term.member for term in model.terms), default=0)


def find_directions(model: Model, encoder: Encoder, x: Floats) -> list[Direction]:
    """`x` is any sample of the encoded rows."""
    members = count_members(model)
    if members > 1:
        return [
            Direction(
                id=place,
                name=term_name(group.loadings, encoder),
                terms=group.terms,
                share=group.share,
                loadings=group.loadings,
                predictors=tuple(predictor_loadings(group.loadings, encoder)),
                fits=group.fits,
                members=members,
            )
            for place, group in enumerate(recurrences(model, x)[:MOST_DIRECTIONS])
        ]
    return [
        Direction(
            id=term.id,
            name=term_name(loadings, encoder),
            terms=(m,),
            share=float(share),
            loadings=loadings,
            predictors=tuple(predictor_loadings(loadings, encoder)),
            errors=term.loading_errors,
        )
        for m, (term, share, loadings) in enumerate(zip(model.terms, model.shares(), model.loadings(), strict=True))
    ]


def output_label(model: Model, encoder: Encoder, output: int) -> str:
    """What the terms add up to."""
    name = encoder.outputs[output]
    if model.link == "softmax":
        return f"log odds of {name}" if len(encoder.classes) == 2 else f"log odds score of {name}"
    if encoder.classes:
        return f"score of {name}"
    return {"log": f"log({name})", "logit": f"log odds of {name}"}.get(model.link, name)


def multiplied(model: Model, encoder: Encoder, output: int) -> str | None:
    """The target's name, if the terms add up to its logarithm, and so multiply it."""
    target = encoder.targets[0 if encoder.classes else output]
    if isinstance(target, Number) and (model.link, target.transform) in (("log", None), ("identity", "log")):
        return target.name
    return None


def share_bars(directions: Sequence[Direction]) -> Bars:
    """The largest first."""
    ranked = sorted(directions, key=lambda direction: -direction.share)
    shares = {direction.label: direction.share for direction in ranked}
    if (rest := 1 - sum(shares.values())) > 1e-9 and ranked and ranked[0].members > 1:
        shares["Other directions"] = rest
    values = np.array(list(shares.values()))
    return Bars("Each term's share", "Share of the terms' summed variance", list(shares), values, kind="percent")
