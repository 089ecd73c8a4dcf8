"""What the engine asks of a smoother. Only `smooth` is required."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ppr.arrays import Floats
from ppr.model import Curve


@dataclass(frozen=True, eq=False)
class Smoothed:
    """What `smooth` may return in place of the bare fitted values, to say more."""

    values: Floats
    curve: Curve | None = None
    df: float | None = None
    note: str = ""


class Smoother(Protocol):
    def smooth(self, z: Floats, y: Floats, w: Floats) -> Floats | Smoothed:
        """Fitted values of `y` at `z`, which is sorted and standardised, with ties kept."""


@runtime_checkable
class BasisSmoother(Protocol):
    """A smoother that the joint solver can use."""

    def basis(self, z: Floats) -> Floats:
        """Points by functions, at an even grid `z` over the standardised projection's range.

        The number of functions must not depend on `z`. The solver represents each function as a cubic spline
        with 18 even pieces, so cubic splines with 1, 2, 3, 6, 9 or 18 even pieces are exact.
        """

    def penalty(self) -> Floats:
        """A roughness matrix for the coefficients, or a stack of them to choose from. The solver finds its weight."""
