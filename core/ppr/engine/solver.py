"""What the grow-and-prune driver needs from a solver."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from ppr.arrays import Floats
from ppr.engine.loss import Loss
from ppr.model import Model


class Fit(Protocol):
    """A solver's immutable state."""

    @property
    def ids(self) -> tuple[int, ...]: ...

    @property
    def error(self) -> float:
        """The deviance on the rows in use, over that of the intercept alone."""

    @property
    def model(self) -> Callable[[], Model]:
        """Builds the model. Snapshots keep this, so it must hold nothing of the size of the data."""


@dataclass(frozen=True, eq=False)
class Assessment:
    rows: int  # how many rows the fit used
    df: float  # effective parameters for each sum, intercept included
    error: float  # as `Fit.error`, but with influential rows at the weight that they were left
    held_out: Floats  # approximate leave-one-out predictions of the first Sample.n_held_out rows, in the caller's units
    loo: float  # their deviance, in the units of `Fit.error`
    noise: float | None = None  # in those units, the deviance of a parameter that fits noise, if the family knows it
    idle: bool = False  # a term has shrunk to a flat line, so the model is really a smaller one
    bar: float = 0.0  # the Wald statistic under which loadings were dropped
    converged: bool = True
    loadings: int = 0  # as Model.n_loadings
    choices: int = 0  # how many times a term holds a predictor or its shape
    influential: tuple[int, ...] = ()  # as in FitPath

    @classmethod
    def of(cls, loss: Loss, rows: int, df: float, error: float, sums: Floats, w: Floats | None = None) -> Assessment:
        """From the first rows' `sums` when each is left out, under the sample's weights or `w`."""
        noise = None if loss.dispersion is None else loss.dispersion * loss.q
        return cls(rows=rows, df=df, error=error, held_out=loss.predictions(sums), loo=loss.mean(sums, w), noise=noise)


class Solver[F: Fit](Protocol):
    """Built from a Sample, a smoother, Settings and a Task. After Stop, a call may raise `Cancelled`."""

    def start(self) -> F:
        """The model with no terms."""

    def grow(self, fit: F, term_id: int) -> F:
        """Add one term, fitted to the residual."""

    def refit(self, fit: F, hasty: bool) -> F:
        """Adjust all terms to convergence. A hasty refit is only a stage on the way, and may stop sooner."""

    def prune(self, fit: F) -> F:
        """Drop the term that matters least."""

    def thin(self, fit: F) -> Iterator[F]:
        """This fit, and then finished fits with ever fewer predictors in the terms. Nothing if it cannot do that."""

    def finish(self, fit: F) -> F:
        """Ready a fit for use: on all rows if the search used fewer, and with the curves' standard errors."""

    def assess(self, fit: F) -> Assessment: ...
