"""The forward pass of MARS (Friedman, 1991): add the best pair of hinges, again and again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ppr.plugin import Floats, Ints
from ppr_plugins.learners.mars_basis import Hinge, Product, evaluate
from ppr_plugins.learners.mars_kernels import Knots, open_parent, score_hinges

MAX_KNOTS = 200
RISK = 0.05  # the chance, in Friedman's rules for spacing knots, that a run of noise passes for a bend
SHORTLIST = 24  # a parent tries only its best so many predictors again, which spares most of the work on a wide table
REVIEW = 0.25  # it tries them all again when the error falls to this share, since weak effects then stand out


@dataclass(eq=False)
class Parent:
    """A term that hinges may multiply, on the rows where it is not zero."""

    product: Product
    rows: Ints
    values: Floats
    table: Floats
    seen: Ints  # for each predictor, how many of the model's columns `table` allows for
    shortlist: Ints  # the predictors worth trying
    reviewed: float = np.inf  # the error when all were last tried


class ForwardPass:
    def __init__(
        self, columns: Floats, y: Floats, w: Floats, degree: int, max_terms: int, check: Callable[[], None]
    ) -> None:
        """`columns` is features by rows. `check` raises if the fit should stop."""
        p, n = columns.shape
        self.check = check
        self.columns, self.degree, self.max_terms, self.root = columns, degree, max_terms, np.sqrt(w)
        self.end_span = max(1, min(int(3 - np.log2(RISK / p)), n // 5))
        self._place_knots(int(np.log2(p * n / RISK) / 2.5))
        self.products: list[Product] = []
        self.parents: list[Parent] = []
        self.basis = np.empty((max_terms, n))  # orthonormal
        self.residual = np.ascontiguousarray(y.T * self.root)
        self._add(())

    @property
    def error(self) -> float:
        return float(np.vdot(self.residual, self.residual))

    def search(self, toll: float) -> tuple[float, Product, Hinge]:
        """The best gain, with its parent and hinge. A knot must gain `toll` more than a straight line."""
        size = len(self.products)
        if size + 1 == self.max_terms:
            toll = np.inf  # there is no room for a pair
        error = self.error
        best: tuple[float, Product, Hinge] = 0.0, (), Hinge(0, 0.0, 1)
        stacks: dict[int, Floats] = {}
        everything = np.arange(len(self.columns))
        for parent in self.parents:
            self.check()
            review = not parent.product or error <= REVIEW * parent.reviewed
            features = everything if review else parent.shortlist
            gains, places = np.zeros(len(everything)), np.zeros(len(everything), dtype=int)
            seen_before = parent.seen[features]
            for seen in set(seen_before.tolist()):
                if seen not in stacks:
                    stacks[seen] = np.vstack([self.basis[seen:size], self.residual]).T.copy()
                columns = stacks[seen].take(parent.rows, axis=0)
                columns *= parent.values[:, None]
                some = features[seen_before == seen]
                gains[some], places[some] = score_hinges(
                    parent.rows, columns, size - seen, self.binned, some, toll, parent.table
                )
            parent.seen[features] = size
            if review:
                parent.shortlist = np.sort(np.argsort(-gains, kind="stable")[:SHORTLIST])
                parent.reviewed = error
            # Of equal gains take the first, so that rounding does not choose.
            j = int(np.argmax(gains * (1 + 1e-9) >= gains.max()))
            if gains[j] > best[0] * (1 + 1e-9):
                best = float(gains[j]), parent.product, Hinge(j, float(self.knots[j, places[j]]), 1)
        return best

    def add_pair(self, parent: Product, hinge: Hinge) -> bool:
        """Add the hinge and its mirror image, each unless the model already spans it. Say whether either was new."""
        added = self._add((*parent, hinge))
        mirrored = hinge.knot > self.knots[hinge.feature, 0] and self._add((*parent, hinge._replace(sign=-1)))
        return added or mirrored

    def open_interaction(self, least: float) -> bool:
        """Look for two predictors that matter only together, which no single hinge can reveal.

        If their product would gain more than `least`, and more than chance allows, add both as linear terms for
        later hinges to multiply. Say whether anything was added.
        """
        (p, n), residual = self.columns.shape, self.residual[(self.residual**2).sum(axis=1).argmax()]
        centred = self.columns - self.columns.mean(axis=1, keepdims=True)
        centred /= np.maximum(np.abs(centred).max(axis=1, keepdims=True), 1e-300)
        sums = (centred * (residual * self.root)) @ centred.T
        self.check()
        squares = (centred**2 * self.root**2) @ centred.T**2
        gains = np.triu(sums**2 / (squares + 1e-300), 1)
        if gains.max() <= max(least, 4 * np.log(p / RISK) * (residual @ residual) / n):
            return False
        added = [self._add((Hinge(j, float(self.knots[j, 0]), 1),)) for j in divmod(int(gains.argmax()), p)]
        return any(added)

    def _place_knots(self, spacing: int) -> None:
        """Knots are data values, at least `spacing` rows apart or else a predictor's every distinct value."""
        p, n = self.columns.shape
        count = max(min(n // max(spacing, 1), MAX_KNOTS), min(n, 8))
        ranks = np.arange(count) * n // count
        self.knots = np.empty((p, count))
        counts, bins, offsets = np.empty(p, dtype=int), np.empty((p, n), np.uint8), np.empty((p, n))
        for j, (column, ordered) in enumerate(zip(self.columns, np.sort(self.columns), strict=True)):
            self.check()
            knots = _distinct(ordered)
            if len(knots) > count:
                knots = _distinct(ordered[ranks])
            counts[j] = len(knots)
            self.knots[j] = np.append(knots, np.full(count - len(knots), ordered[-1]))
            bins[j] = knots.searchsorted(column, side="right") - 1
            offsets[j] = column - knots[bins[j]]
        self.binned = Knots(counts, np.diff(self.knots, append=self.knots[:, -1:]), bins, offsets)

    def _add(self, product: Product) -> bool:
        size, values = len(self.products), evaluate(product, self.columns) * self.root
        basis = self.basis[:size]
        outside = values - (basis @ values) @ basis
        outside -= (basis @ outside) @ basis  # a second pass removes what rounding left
        length = outside @ outside
        if size == self.max_terms or not length > 1e-9 * (values @ values):
            return False
        self.basis[size] = outside / np.sqrt(length)
        self.residual -= (self.residual @ self.basis[size])[:, None] * self.basis[size]
        self.products.append(product)
        if len(product) < self.degree:
            rows, table = np.flatnonzero(values), np.empty((*self.knots.shape, 3))
            # A product resting on few rows is the likeliest way to fit noise, so it needs twice as many.
            end_span = self.end_span * (2 if product else 1)
            open_parent(rows, values[rows], self.binned, end_span, table)
            if product:
                table[[hinge.feature for hinge in product], :, 2] = np.inf
            else:
                table[:, 0, 2] = 1e-8 * table[:, 0, 0]  # a rare level may enter by itself
            seen = np.zeros(len(table), dtype=int)
            self.parents.append(Parent(product, rows, values[rows], table, seen, shortlist=seen[:0]))
        return True


def _distinct(ordered: Floats) -> Floats:
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] > ordered[:-1]]])
