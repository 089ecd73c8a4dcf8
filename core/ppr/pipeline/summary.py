"""The tables that sum up a PPR fit."""

from collections.abc import Sequence

import numpy as np

from ppr.arrays import Floats
from ppr.figures import Block, Cell, Table, Text
from ppr.model import CRITERIA, FitPath, Model, recurrences

NAMED_LOADINGS = 3


def output_scale(model: Model) -> int:
    """What turns the model's sums into those shown: two classes each hold half their log odds."""
    return 2 if model.softmax and len(model.intercept) == 2 else 1


def size_text(path: FitPath) -> str:
    n_terms = path.chosen.n_terms
    text = f"{n_terms or 'no'} term{'s' * (n_terms != 1)}"
    text = f"average of {path.members} fits" if path.members > 1 else text
    return f"{text} (stopped)" if path.stopped else text


def path_blocks(path: FitPath, features: Sequence[str], outputs: Sequence[str], sample: Floats | None) -> list[Block]:
    blocks: list[Block] = [_sizes(path)]
    if path.stopped:
        blocks.insert(0, Text("The fit was stopped early. This is the best model found until then."))
    if not path.model.terms:
        return [*blocks, Text("No term predicted better than the mean, so the model is flat.")]
    if path.members > 1 and sample is not None:
        return blocks + _recurring(path, features, sample)
    names = [f"Term {term.id + 1}" for term in path.model.terms]
    return [*blocks, _terms(path.model, names, outputs), _directions(path.model.loadings(), names, features)]


def _sizes(path: FitPath) -> Table:
    criteria = [key for key in CRITERIA if key in path.chosen.criteria]
    rows = [[size.n_terms, size.error, size.df, *(size.criteria[key] for key in criteria)] for size in path.sizes]
    columns = ["Terms", "Unexplained variance", "Degrees of freedom", *(CRITERIA[key] for key in criteria)]
    return Table("Error by size", columns, rows, [size.n_terms for size in path.sizes].index(path.chosen.n_terms))


def _terms(model: Model, names: Sequence[str], outputs: Sequence[str]) -> Table:
    noted, scale = any(term.note for term in model.terms), output_scale(model)
    coefficients = ["Coefficient"] if len(outputs) == 1 else [f"Coefficient, {name}" for name in outputs]
    rows: list[list[Cell]] = [
        [name, f"{share:.1%}", *(scale * term.coefficients).tolist(), float(term.df), *[term.note] * noted]
        for name, term, share in zip(names, model.terms, model.shares(), strict=True)
    ]
    rows.append(["Intercept", None, *(scale * model.intercept).tolist(), None, *[None] * noted])
    return Table("Terms", ["Term", "Share", *coefficients, "Degrees of freedom", *["Note"] * noted], rows)


def _directions(loadings: Floats, names: Sequence[str], features: Sequence[str]) -> Table:
    rows = [[name, *row] for name, row in zip(features, (loadings.T.round(4) + 0.0).tolist(), strict=True)]
    return Table("Directions (standardised loadings)", ["Predictor", *names], rows)


def _recurring(path: FitPath, features: Sequence[str], sample: Floats) -> list[Block]:
    groups = recurrences(path.model, sample)
    names = [f"Direction {k + 1}" for k in range(len(groups))]
    rows: list[list[Cell]] = []
    for name, group in zip(names, groups, strict=True):
        largest = np.argsort(-np.abs(group.loadings))[:NAMED_LOADINGS]
        main = ", ".join(f"{features[j]} {group.loadings[j]:+.2f}" for j in largest)
        recurs = "yes" if 2 * group.fits > path.members else "no"
        rows.append([name, f"{group.fits} of {path.members}", recurs, f"{group.share:.1%}", main])
    blocks: list[Block] = [
        Table("Which directions recur", ["Direction", "Found in", "In most fits", "Share", "Largest loadings"], rows)
    ]
    if steady := [k for k, group in enumerate(groups) if 2 * group.fits > path.members]:
        blocks.append(_directions(np.array([groups[k].loadings for k in steady]), [names[k] for k in steady], features))
    return blocks
