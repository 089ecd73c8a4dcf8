"""What a user must be told about a fit before trusting it."""

import numpy as np
import polars as pl

from ppr.arrays import Ints
from ppr.data.wording import name_rows
from ppr.explain.reasons import value_texts
from ppr.figures import Table
from ppr.pipeline import Trained
from ppr.pipeline.summary import path_cautions


def unusual_rows(trained: Trained) -> Ints:
    """Their positions in the table."""
    return np.unique(np.array([each.row for each in trained.unusual], dtype=np.int64))


def fit_cautions(trained: Trained) -> list[str]:
    """A fit that did not settle, and the rows that it set aside or held back."""
    cautions = [] if trained.path is None else path_cautions(trained.path)
    for set_aside in (True, False):
        rows = np.unique([each.row for each in trained.unusual if each.set_aside == set_aside])
        if not len(rows):
            continue
        was = "were" if len(rows) > 1 else "was"
        if set_aside:
            what = f"{was} left out of the fit: the target there is too far from the rest to be believed"
        else:
            what = f"would have swayed the fit, and so {was} given less say"
        cautions.append(f"{name_rows(rows).capitalize()} {what}.")
    return cautions


def unusual_table(trained: Trained, frame: pl.DataFrame) -> Table | None:
    if not trained.unusual:
        return None
    targets = trained.recipe.roles.targets
    values = [value_texts(frame[name].gather([each.row for each in trained.unusual])) for name in targets]
    rows = [
        [str(each.row + 1), *own, each.reason, "Left out" if each.set_aside else "Given less say"]
        for each, *own in zip(trained.unusual, *values, strict=True)
    ]
    return Table("Unusual rows", ["Row", *targets, "Why", "In the fit"], rows)
