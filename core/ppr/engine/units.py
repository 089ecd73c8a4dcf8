"""The way back from a solver's inputs and responses to the caller's."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.family import LinkName
from ppr.model import Model, Scaling, Shape, Term


@dataclass(frozen=True, eq=False)
class Units:
    """It holds nothing of the size of the data, so a fit may keep it."""

    scaling: Scaling
    scales: tuple[Shape, ...]
    columns: Ints  # each of the solver's inputs, as a position among the features and then `scales`
    level: Floats  # the caller's sums are level + the solver's sums @ back
    back: Floats
    link: LinkName = "identity"

    @property
    def features(self) -> Ints:
        """The feature that each input is made from."""
        return np.array([*range(len(self.scaling.centre)), *(scale.feature for scale in self.scales)])[self.columns]

    @property
    def spread(self) -> Floats:
        """Each input's standard deviation."""
        return np.append(self.scaling.spread, np.ones(len(self.scales)))[self.columns]

    def model(self, intercept: Floats, terms: Iterable[Term], effects: tuple[Shape, ...] = ()) -> Model:
        """From terms whose directions cover the solver's inputs and then `effects`. Unused shapes are left out."""
        terms, shapes = list(terms), self.scales + effects
        n_features = len(self.scaling.centre)
        columns = np.append(self.columns, n_features + np.arange(len(self.scales), len(shapes)))
        directions = np.zeros((len(terms), n_features + len(shapes)))
        for direction, term in zip(directions, terms, strict=True):
            direction[columns] = term.direction
        used = np.count_nonzero(directions, axis=0) > 0
        used[:n_features] = True
        restored = tuple(
            replace(term, direction=direction, coefficients=term.coefficients @ self.back)
            for direction, term in zip(directions[:, used], terms, strict=True)
        )
        shapes = tuple(shape for shape, is_used in zip(shapes, used[n_features:], strict=True) if is_used)
        return Model(self.scaling, self.level + intercept @ self.back, restored, self.link, shapes)
