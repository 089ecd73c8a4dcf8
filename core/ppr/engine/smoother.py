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

        The grid has four steps for each cubic piece that the data can support, and the number of functions may
        depend on its length alone. The solver computes with cubic splines on even pieces, and projects the
        functions onto those; a basis of such splines is exact.
        """

    def penalty(self, size: int) -> Floats:
        """A roughness matrix for `size` coefficients, or a stack to choose from. The solver finds its weight.

        A smoother whose basis is the cubic B-splines may add `knot_penalty(knots)`: such a stack for any knots, of
        which three lie beyond each end. Its knots then follow the rows.
        """
