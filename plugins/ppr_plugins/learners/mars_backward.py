"""The backward pass of MARS, on the terms' sums of squares and products. Term 0 is the intercept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats


def gcv(rss: float, n_terms: int, n: int, penalty: float) -> float:
    """Generalised cross-validation, where each knot, or pair of terms, costs `penalty` further parameters."""
    left = 1 - (n_terms + penalty * (n_terms - 1) / 2) / n
    return rss / n / left**2 if left > 0 else np.inf


@dataclass(frozen=True, eq=False)
class LeastSquares:
    gram: Floats  # of the terms, each scaled to length one
    products: Floats  # terms by responses
    lengths: Floats
    total: float  # the responses' sum of squares

    @classmethod
    def of(cls, blocks: Iterable[tuple[slice, Floats]], y: Floats, w: Floats) -> LeastSquares:
        gram = products = np.zeros(())
        for rows, design in blocks:
            weighted = design * w[rows]
            gram, products = gram + weighted @ design.T, products + weighted @ y[rows]
        lengths = np.sqrt(gram.diagonal())
        gram = gram / lengths / lengths[:, None] + 1e-14 * np.eye(len(gram))
        return cls(gram, products / lengths[:, None], lengths, float((w @ y**2).sum()))

    def fit(self, terms: Sequence[int]) -> tuple[Floats, float]:
        """The coefficients of some of the terms, and the residual sum of squares."""
        solution = np.linalg.solve(self.gram[terms][:, terms], self.products[terms])
        return solution / self.lengths[terms, None], max(self.total - float(np.vdot(solution, self.products[terms])), 0)

    def eliminate(self) -> list[tuple[list[int], float]]:
        """Drop the term that matters least until only the intercept is left. Each size's terms and error, from 1."""
        terms, sizes = list(range(len(self.gram))), []
        while terms:
            gram, products = self.gram.take(terms, 0).take(terms, 1), self.products.take(terms, 0)
            inverse = np.linalg.inv(gram)
            solution = inverse @ products
            # This form of the error is stationary at the solution, so rounding in the inverse hardly moves it.
            error = self.total - float(np.vdot(solution, 2 * products - gram @ solution))
            sizes.append((terms.copy(), max(error, 1e-12 * self.total)))
            costs = (solution**2).sum(axis=1) / np.abs(inverse.diagonal())
            costs[0] = np.inf
            del terms[costs.argmin()]
        return sizes[::-1]
