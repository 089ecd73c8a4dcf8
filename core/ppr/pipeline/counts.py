"""Rows that each stand for several cases, as in a table of frequencies."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.data import Roles, as_numbers
from ppr.data.roles import read_weights
from ppr.data.wording import count, quote

# Rows are repeated up to these limits. Past them each repeat carries the weight of several cases, which changes little:
# by then no learner is short of evidence.
MAX_REPEATS = 200_000
MAX_REPEATED_CELLS = 5_000_000
# The log of the odds against a sample of single cases having no two rows alike. At 5 they are 150 to 1.
SURPRISE = 5.0

_COUNT_NAME = re.compile(r"(?i)(^|[\W_])(n|num|number|counts?|freq|frequency|cases|tally)($|[\W_])")
_SURVEY_NAME = re.compile(r"(?i)survey|sampl|design|final|rak(e|ing)|expansion|pop|[a-z_]we?i?gh?t|[a-z_]wt|^wt[a-z_]")


@dataclass(frozen=True, eq=False)
class Repeats:
    rows: Ints  # every row once, in order, and then the repeats
    copies: Ints  # for each of `rows`, how often it stands there
    note: str


def repeat_counted(used: pl.DataFrame, roles: Roles) -> Repeats:
    """Learners take weights as relative, so only repeated rows tell them how much evidence there is."""
    counts = read_weights(used, roles.count, "Counts")
    room = min(MAX_REPEATS, MAX_REPEATED_CELLS // len(roles.predictors))
    copies = np.maximum(np.round(counts * min(1.0, room / float(counts.sum()))), 1).astype(int)
    once = np.arange(used.height)
    rows = np.concatenate([once, np.repeat(once, copies - 1)])
    note = f"By {quote(roles.count)}, {count(used.height, 'row')} stand for {count(int(counts.sum()), 'case')}."
    return Repeats(rows, copies[rows], note)


def is_count(usable: pl.DataFrame, roles: Roles) -> bool:
    """Whether the weight plainly counts cases.

    Whole numbers do not show that, since survey weights are often rounded. The layout does: a table of frequencies
    has the same predictors with each of several outcomes, yet never the same row twice, as a sample would by chance.
    """
    name = str(roles.weight)
    weights = as_numbers(usable[name])
    if weights.max() <= 1 or (weights != np.round(weights)).any():
        return False
    named = bool(_COUNT_NAME.search(name))
    if _SURVEY_NAME.search(name) and not named:
        return False
    same_predictors = _pairs(usable[list(roles.predictors)])
    if not same_predictors:
        return False
    same_rows = _pairs(usable[[*roles.predictors, *roles.targets]])
    agreement = _pairs(usable[list(roles.targets)]) / (usable.height * (usable.height - 1) / 2)
    if named:  # its rows may be alike because a column that tells them apart is not among the predictors
        return same_predictors - same_rows >= usable.height / 4 and agreement * usable.height >= 1
    return not same_rows and -same_predictors * np.log1p(-agreement) >= SURPRISE


def _pairs(columns: pl.DataFrame) -> float:
    """How many pairs of rows are alike."""
    sizes = columns.hash_rows().unique_counts().to_numpy().astype(float)
    return float(sizes @ (sizes - 1) / 2)
