"""What a fit produces: a stream of snapshots, and the model at every size."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Literal

from ppr.arrays import Floats, Ints
from ppr.errors import InputError
from ppr.model.model import Model

Criterion = Literal["blend", "loo", "gcv", "aic", "bic"]
CRITERIA = {"blend": "LOO and GCV", "loo": "Leave-one-out", "gcv": "GCV", "aic": "AIC", "bic": "BIC"}
Phase = Literal["grow", "refit", "prune", "thin", "average"]  # to thin is to drop predictors from terms


class Deferred:
    """Its model is built only when someone looks: building them all would take a tenth of a small fit's time."""

    build: Callable[[], Model]

    @cached_property
    def model(self) -> Model:
        return self.build()


def built(model: Model) -> Callable[[], Model]:
    """A `build` for a model that exists already. Unlike a lambda, it can be sent back from a joblib worker."""
    return partial(itemgetter(0), (model,))


@dataclass(frozen=True, eq=False)
class Snapshot(Deferred):
    """One moment of a fit."""

    step: int
    phase: Phase
    text: str  # "pruned term 5"
    n_terms: int
    error: float  # the training deviance over that of the intercept alone; under least squares, unexplained variance
    build: Callable[[], Model]


@dataclass(frozen=True, eq=False)
class Size(Deferred):
    """The best model found with `n_terms` terms; in an average, with that many in each member."""

    n_terms: int
    build: Callable[[], Model]
    error: float  # as in Snapshot
    df: float
    criteria: Mapping[str, float]  # by the keys of CRITERIA; smaller is better
    held_out: Floats  # out-of-sample predictions of FitPath.held_out_rows, by response
    hasty: bool = False  # only a stage on the way to another size, so it may not have converged fully
    converged: bool = True  # False if the solver ran out of steps while the fit was still improving

    @property
    def n_loadings(self) -> int:
        return self.model.n_loadings


@dataclass(frozen=True, eq=False)
class FitPath:
    sizes: tuple[Size, ...]  # by increasing n_terms
    chosen: Size
    steps: tuple[Snapshot, ...]
    held_out_rows: Ints  # positions among the training rows; a sample of them when they are many
    solver: str
    criterion: str
    members: int = 1  # how many fits were averaged
    stopped: bool = False  # the user stopped the fit, and `chosen` is the best so far
    # The path by which predictors were dropped from the terms, by falling `n_loadings`. The one that the criterion
    # chose also stands in `sizes`. Empty if none was dropped.
    thinned: tuple[Size, ...] = ()
    influential: tuple[int, ...] = ()  # positions of training rows that would sway the fit, and were given less say

    @property
    def model(self) -> Model:
        return self.chosen.model

    def at(self, n_terms: int) -> Size:
        for size in self.sizes:
            if size.n_terms == n_terms:
                return size
        raise InputError(f"This fit has no model with {n_terms} terms; its largest has {self.sizes[-1].n_terms}.")

    def choose(self, n_terms: int) -> FitPath:
        """The same path with another size as its model."""
        return replace(self, chosen=self.at(n_terms))

    def choose_loadings(self, n_loadings: int) -> FitPath:
        """The same path with a simpler or a richer model: that of `thinned` which is nearest to so many loadings."""
        if not self.thinned:
            raise InputError("This fit has no models with other numbers of loadings.")
        return replace(self, chosen=min(self.thinned, key=lambda size: abs(size.n_loadings - n_loadings)))
