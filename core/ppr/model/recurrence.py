"""Which directions come back in the fits of an average."""

from dataclasses import dataclass

import numpy as np

from ppr.arrays import Floats
from ppr.model.model import Model

ALIKE = 0.9  # projections that correlate this much count as one direction


@dataclass(frozen=True, eq=False)
class Recurrence:
    terms: tuple[int, ...]  # positions in Model.terms, the strongest first
    fits: int  # how many members found this direction
    share: float
    loadings: Floats  # their mean standardised loadings, of length 1


def recurrences(model: Model, x: Floats) -> list[Recurrence]:
    """Group terms whose projections of `x` agree. The group with the largest share comes first."""
    if not model.terms:
        return []
    z = model.projections(x)
    z -= z.mean(axis=0)
    z /= np.maximum(np.linalg.norm(z, axis=0), 1e-300)
    correlation, shares, loadings = z.T @ z, model.shares(), model.loadings()
    left, groups = [int(m) for m in np.argsort(-shares)], []
    while left:
        lead = left[0]
        terms = [m for m in left if m == lead or abs(correlation[lead, m]) >= ALIKE]
        left = [m for m in left if m not in terms]
        mean = np.copysign(shares[terms] + 1e-12, correlation[lead, terms]) @ loadings[terms]
        fits = len({model.terms[m].member for m in terms})
        groups.append(Recurrence(tuple(terms), fits, float(shares[terms].sum()), mean / np.linalg.norm(mean)))
    return sorted(groups, key=lambda group: -group.share)
