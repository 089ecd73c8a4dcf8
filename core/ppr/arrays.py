"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# What a fit leaves behind: nested dicts and lists of JSON values and numeric arrays. Never code.
State = dict[str, Any]
