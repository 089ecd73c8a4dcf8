"""The tables and phrases that sum up a PPR fit."""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.data import Encoder
from ppr.figures import Block, Cell, Table, Text
from ppr.model import CRITERIA, FitPath, Model, recurrences
from ppr.pipeline.term_names import by_weight, numbered, term_name

STOPPED = "The fit was stopped early. This is the best model found until then."
UNSETTLED = (
    "The fit had not settled when it ran out of steps, so its curves and loadings are less sure than they look. "
    "Validate it, or try fewer terms."
)
FLAT = "No term predicted better than a constant, so the model is flat."


def output_scale(model: Model) -> int:
    """What turns the model's sums into those shown: two classes each hold half their log odds."""
    return 2 if model.link == "softmax" and len(model.intercept) == 2 else 1


def size_text(path: FitPath) -> str:
    n_terms = path.chosen.n_terms
    text = f"{n_terms or 'no'} term{'s' * (n_terms != 1)}"
    text = f"average of {path.members} fits" if path.members > 1 else text
    return f"{text} (stopped)" if path.stopped else text


def error_text(error: float, encoder: Encoder, link: str) -> str:
    """A `Size.error` in words.

    Whether a row falls in a class is largely luck, so even a perfect model leaves most of the error of a rare one.
    For classes, then, it is said how much was gained, and not how much is left.
    """
    if encoder.classes:
        loss = "log loss" if link == "softmax" else "squared error"
        return f"{loss} {abs(1 - error):.1%} {'worse' if error > 1 else 'better'} than guessing"
    return f"{error:.1%} {'' if link == 'identity' else 'of the deviance '}unexplained"


def error_label(encoder: Encoder, link: str) -> str:
    """What a column or an axis of `Size.error` is called."""
    if encoder.classes:
        return f"{'Log loss' if link == 'softmax' else 'Squared error'} relative to guessing"
    return "Unexplained variance" if link == "identity" else "Unexplained deviance"


def path_cautions(path: FitPath) -> list[str]:
    return [STOPPED] if path.stopped else [UNSETTLED] * (not path.chosen.converged)


def path_blocks(path: FitPath, encoder: Encoder, sample: Floats | None) -> list[Block]:
    """`sample` is some encoded rows, on which the directions of an average are compared."""
    blocks: list[Block] = [Text(text) for text in path_cautions(path)]
    model = path.model
    if not model.terms:
        blocks.append(Text(FLAT))
    elif path.members > 1 and sample is not None:
        blocks += _recurring(path, encoder, sample)
    else:
        loadings = model.loadings()
        names = [numbered(term.id, term_name(own, encoder)) for term, own in zip(model.terms, loadings, strict=True)]
        numbers = [f"Term {term.id + 1}" for term in model.terms]
        blocks += [_terms(model, names, encoder.outputs), _directions(loadings, model.shares(), numbers, encoder)]
    return [*blocks, _sizes(path, encoder)]


def _sizes(path: FitPath, encoder: Encoder) -> Table:
    criteria = [key for key in CRITERIA if key in path.chosen.criteria]
    sizes = [path.chosen if size.n_terms == path.chosen.n_terms else size for size in path.sizes]
    rows = [[size.n_terms, size.error, size.df, *(size.criteria.get(key) for key in criteria)] for size in sizes]
    columns = ["Terms", error_label(encoder, path.model.link), "Degrees of freedom"]
    return Table("Error by size", columns + [CRITERIA[key] for key in criteria], rows, sizes.index(path.chosen))


def _terms(model: Model, names: Sequence[str], outputs: Sequence[str]) -> Table:
    noted = any(term.note for term in model.terms)
    scale = output_scale(model)
    coefficients = ["Coefficient"] if len(outputs) == 1 else [f"Coefficient, {name}" for name in outputs]
    rows: list[list[Cell]] = [
        [name, f"{share:.1%}", *(scale * term.coefficients).tolist(), round(float(term.df), 1), *[term.note] * noted]
        for name, term, share in zip(names, model.terms, model.shares(), strict=True)
    ]
    rows.append(["Intercept", None, *(scale * model.intercept).tolist(), None, *[None] * noted])
    return Table("Terms", ["Term", "Share", *coefficients, "Degrees of freedom", *["Note"] * noted], rows)


def loading_cells(loadings: Floats) -> list[Cell]:
    """Blank where a term leaves the feature out."""
    return [round(value, 3) + 0.0 if value else None for value in loadings.tolist()]


def _directions(loadings: Floats, shares: Sequence[float] | Floats, names: Sequence[str], encoder: Encoder) -> Table:
    rows = [[encoder.features[j].name, *loading_cells(loadings[:, j])] for j in by_weight(loadings, shares, encoder)]
    return Table("Directions (standardised loadings)", ["Predictor", *names], rows)


def _recurring(path: FitPath, encoder: Encoder, sample: Floats) -> list[Block]:
    groups = recurrences(path.model, sample)
    steady = {k: group for k, group in enumerate(groups) if 2 * group.fits > path.members}
    rows: list[list[Cell]] = [
        [
            numbered(k, term_name(group.loadings, encoder)),
            f"{group.fits} of {path.members}",
            "yes" if k in steady else "no",
            f"{group.share:.1%}",
        ]
        for k, group in enumerate(groups)
    ]
    blocks: list[Block] = [Table("Which directions recur", ["Direction", "Found in", "In most fits", "Share"], rows)]
    if steady:
        loadings = np.array([group.loadings for group in steady.values()])
        shares = [group.share for group in steady.values()]
        blocks.append(_directions(loadings, shares, [f"Direction {k + 1}" for k in steady], encoder))
    return blocks
