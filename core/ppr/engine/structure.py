"""What the engine is asked to fit."""

from dataclasses import dataclass, field

from ppr.arrays import Floats, Ints
from ppr.family import Family, Gaussian


@dataclass(frozen=True, eq=False)
class Structure:
    """What is known of a problem besides its rows and weights. The fields are those of a plugin's `Problem`."""

    family: Family = field(default_factory=Gaussian)
    offset: Floats | None = None
    blocks: Ints | None = None
    monotone: Ints | None = None
