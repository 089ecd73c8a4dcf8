"""Rows that are copies of one another, as oversampling or a doubled export makes them.

Rows can also be equal by chance, as in a table of a few factors. Those are separate observations, and new rows will
equal them just as often. So equal rows count as copies only when they are clearly more than chance would make.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ppr.arrays import Floats, Ints
from ppr.plugin import Problem, subset

SAMPLE_ROWS = 2000
FEWEST_CELLS = 12  # so few settings of the predictors are a design, however often each occurs
MANY_VALUES = 30  # columns that each tell all cells apart, with this many values among them, are measurements
PURE = 0.8  # but only if this share of the cells has one outcome; else they are a design's doses, or ages in years
FEW_OUTCOMES = 10  # a response with no more values, such as a rating, may have been oversampled as a class is
# A row has some number of equals, and the measure of that is the mean of log(1 + equals). Copies either double the
# measure that chance gives or, where chance alone gives many equals, add this to it: 1.5 times as many.
EXCESS = 0.4
LUMPY = 0.1  # the same, for the predictors alone: oversampling shows there too, and a real effect does not
COARSE = 3  # exact repeats of a response must be this many times those that its precision would give


@dataclass(frozen=True, eq=False)
class Copies:
    originals: Ints  # for each row, the first that equals it
    together: Ints  # a number for each set of rows that must share a fold


def merge_copies(problem: Problem) -> Problem:
    """One row, of the summed weight, for each set of copies.

    A row left out while its copy stays in is no test, so copies would fool every inner validation into overfitting.
    """
    copies = find_copies(problem) if problem.groups is None else None
    if copies is None:
        return problem
    rows = np.flatnonzero(copies.originals == np.arange(len(problem.w)))
    return replace(subset(problem, rows), w=np.bincount(copies.originals, problem.w)[rows].astype(float))


def find_copies(problem: Problem) -> Copies | None:
    """None if no rows are equal, or no more than chance explains."""
    extras = [values for values in (problem.offset, problem.time) if values is not None]
    cell = _first_equal(problem.x)
    if cell is None:
        return None
    originals = _first_equal(np.column_stack([cell, problem.y, *extras]))
    if originals is None:
        return None
    rows, counts = np.unique(originals, return_counts=True)
    distinct = _Distinct(problem.x[rows], problem.y[rows], counts, _numbered(cell[rows]))
    if not (distinct.repeat_beyond_chance() or distinct.repeat_exact_outcomes()):
        return None
    # Holding out a row's copies alone would leave its equals of other outcomes in, to teach the model the opposite.
    return Copies(originals, cell if 2 * distinct.n_cells > len(rows) else originals)


@dataclass(frozen=True, eq=False)
class _Distinct:
    """The different rows of a table. A cell is one setting of the predictors."""

    x: Floats
    y: Floats
    counts: Ints
    cell: Ints

    @property
    def n_cells(self) -> int:
        return int(self.cell.max()) + 1

    def repeat_beyond_chance(self) -> bool:
        """Whether the rows of some outcome share their cells more often than chance would have them."""
        if self.n_cells < FEWEST_CELLS and not self._measured:
            return False
        everyone = np.arange(len(self.counts))
        in_cell = np.bincount(self.cell, self.counts)[self.cell]
        by_chance = self._by_chance(everyone)
        if not self._exceeds(everyone, in_cell - 1, by_chance, LUMPY):
            return False
        outcome = _numbered(self.y @ (1.0 + np.arange(self.y.shape[1]) ** 0.5))
        is_class = ((self.y == 0) | (self.y == 1)).all()
        if not is_class and outcome.max() >= FEW_OUTCOMES:
            # Cells that repeat with other responses are replicates of a design.
            replicated = self.counts @ (in_cell > self.counts) > self.counts @ (self.counts > 1) / 2
            return not replicated and self._exceeds(everyone, self.counts - 1, by_chance, EXCESS)
        for k in range(outcome.max() + 1):
            own = np.flatnonzero(outcome == k)
            counts = self.counts[own]
            # Related predictors crowd into few cells, and then the rows of other outcomes crowd there too.
            as_others = (in_cell[own] - counts) * counts.sum() / np.maximum(self.counts.sum() - counts.sum(), 1)
            expected = self._by_chance(own)
            crowded = max(expected, as_others, key=lambda equals: counts @ np.log1p(equals))
            if self._exceeds(own, counts - 1, crowded, EXCESS):
                return True
        return False

    def repeat_exact_outcomes(self) -> bool:
        """Whether rows repeat although the responses within a cell are too finely measured to coincide."""
        y = self.y[:, 0]
        values, which, rows_with = np.unique(y, return_inverse=True, return_counts=True)
        order = np.lexsort((y, self.cell))
        gaps = np.diff(y[order])[np.diff(self.cell[order]) == 0]
        repeated = (self.counts > 1) & (y > values[0]) & (y < values[-1])  # a floor or a cap gathers rows by itself
        if not (gaps.any() and repeated.any()) or np.mean(rows_with[which[repeated]] == 1) < 0.5:
            return False  # nor are round values that many cells share any evidence
        coincidences = np.minimum(np.diff(values).min() / gaps[gaps > 0], 1).sum()
        return bool(repeated.sum() > COARSE * coincidences)

    def _exceeds(self, rows: Ints, equals: np.ndarray, expected: Floats, margin: float) -> bool:
        found, chance = (np.average(np.log1p(values), weights=self.counts[rows]) for values in (equals, expected))
        return bool(found - chance > min(chance, margin) + 1e-9)

    def _by_chance(self, rows: Ints) -> Floats:
        """How many others of these rows would be in each one's cell, were the predictors independent."""
        counts = self.counts[rows]
        expected = np.full(len(rows), counts.sum() - 1.0)
        if self._measured:
            return np.zeros(len(rows))
        for column in self._independent:
            values = _numbered(column[rows])
            expected *= np.bincount(values, counts)[values] / counts.sum()
            if expected.max() < 1e-3 / len(rows):  # further columns can only lower it
                break
        return expected

    @cached_property
    def _measured(self) -> bool:
        """Whether the predictors are measured so finely that rows do not share them by chance."""
        if self.n_cells < 3 or np.mean(np.bincount(self.cell) == 1) < PURE:
            return False
        cells = np.unique(self.cell, return_index=True)[1][:SAMPLE_ROWS]
        fine = np.diff(np.sort(self.x[cells], axis=0), axis=0).all(axis=0)
        return bool(fine.sum() * len(cells) >= MANY_VALUES)

    @cached_property
    def _independent(self) -> list[Floats]:
        """The predictors, finest first, without those that follow from others, as a region does from a town."""
        every = len(self.x) // SAMPLE_ROWS + 1
        kept: list[Floats] = []
        cell, possible = np.zeros(len(self.x[::every]), dtype=int), 1
        for column in sorted(self._predictors(), key=lambda column: -len(np.unique(column[::every]))):
            # Once most combinations are absent, a column may split no cell by luck.
            if possible <= 2 * (cell.max() + 1) and cell.max() + 1 < len(cell):
                values = _numbered(column[::every])
                finer = _numbered(cell * len(cell) + values)
                if finer.max() == cell.max():
                    continue
                cell, possible = finer, possible * (values.max() + 1)
            kept.append(column)
        return kept

    def _predictors(self) -> Iterator[Floats]:
        """The columns. A run of 0/1 columns that exclude one another marks the levels of one factor, and is joined."""
        level = np.zeros(len(self.x))
        for number, column in enumerate(self.x.T, 1):
            if not ((column == 0) | (column == 1)).all():
                yield column
            elif level @ column:
                yield level
                level = number * column
            else:
                level = level + number * column
        yield level


def _numbered(values: np.ndarray) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _first_equal(values: Floats) -> Ints | None:
    """For each row, the first row that equals it. None if all rows differ."""
    spread = np.ptp(values[:: len(values) // SAMPLE_ROWS + 1], axis=0)
    mix = np.cos(1 + np.arange(values.shape[1]) ** 1.5) / np.where(spread > 0, spread, 1.0)
    key = np.einsum("ij,j->i", values, mix)  # unlike BLAS, this rounds alike in every row
    if np.diff(np.sort(key)).all():
        return None
    order = np.argsort(key, kind="stable")
    tied = np.flatnonzero(np.diff(key[order]) == 0)
    first = np.ones(len(values), dtype=bool)
    first[tied + 1] = (values[order[tied]] != values[order[tied + 1]]).any(axis=1)
    if first.all():
        return None
    originals = np.empty(len(values), dtype=int)
    originals[order] = order[first][np.cumsum(first) - 1]
    return originals
