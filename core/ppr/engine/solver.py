"""What the grow-and-prune driver needs from a solver."""

from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from ppr.arrays import Floats
from ppr.model import Model


class Fit(Protocol):
    """A solver's immutable state. Snapshots keep these, so they must hold nothing of the size of the data."""

    @property
    def ids(self) -> tuple[int, ...]: ...

    @property
    def error(self) -> float:
        """The fraction of variance unexplained on the rows in use."""

    def model(self: Self) -> Model: ...


@dataclass(frozen=True, eq=False)
class Assessment:
    rows: int  # how many rows the fit used
    df: float  # effective parameters for each column of Sample.y, intercept included
    residuals: Floats  # approximate leave-one-out residuals of the first Sample.n_held_out rows
    idle: bool = False  # a term has shrunk to a flat line, so the model is really a smaller one


F = TypeVar("F", bound=Fit)


class Solver(Protocol[F]):
    """Built from a Sample, a smoother, Settings and a Task. After Stop, a call may raise `Cancelled`."""

    def start(self) -> F:
        """The model with no terms."""

    def grow(self, fit: F, term_id: int) -> F:
        """Add one term, fitted to the residual."""

    def refit(self, fit: F, hasty: bool) -> F:
        """Adjust all terms to convergence. A hasty refit is only a stage on the way, and may stop sooner."""

    def prune(self, fit: F) -> F:
        """Drop the term that matters least."""

    def finish(self, fit: F) -> F:
        """Ready a fit for use: on all rows if the search used fewer, and with the curves' standard errors."""

    def assess(self, fit: F) -> Assessment: ...
