"""Cholesky's method for the tiny matrices inside kernels, where a call to LAPACK would cost more than the sums."""

import numpy as np

from ppr.arrays import Floats
from ppr.jit import kernel


@kernel
def eliminate(matrix: Floats, vector: Floats) -> tuple[float, float]:
    """The log determinant and vector' matrix^-1 vector, from the lower triangle; NaN if it is not positive definite.

    Leaves the factor in `matrix`, with its diagonal inverted, and the forward solution in `vector`.
    """
    log_determinant, determinant, quadratic = 0.0, 1.0, 0.0
    for j in range(len(vector)):
        pivot, solved = matrix[j, j], vector[j]
        for k in range(j):
            pivot -= matrix[j, k] ** 2
            solved -= matrix[j, k] * vector[k]
        determinant *= pivot if pivot > 0 else np.nan
        if j % 8 == 7:
            log_determinant, determinant = log_determinant + np.log(determinant), 1.0
        matrix[j, j] = inverse = 1 / np.sqrt(pivot)
        vector[j] = solved * inverse
        quadratic += vector[j] ** 2
        for i in range(j + 1, len(vector)):
            entry = matrix[np.uintp(i), j]
            for k in range(j):
                entry -= matrix[np.uintp(i), k] * matrix[j, k]
            matrix[np.uintp(i), j] = entry * inverse
    return log_determinant + np.log(determinant), quadratic
