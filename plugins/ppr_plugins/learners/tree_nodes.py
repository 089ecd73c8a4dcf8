"""A tree as arrays: grown by scikit-learn, and read at any complexity without growing it again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from heapq import heapify, heappop, heappush

import numpy as np

from ppr.plugin import Floats, Ints, Problem

EXACT_ROWS = 20_000  # with more, a feature is split only at quantiles
QUANTILES = 255


@dataclass(frozen=True, eq=False)
class Nodes:
    """A parent comes before its children. A row goes left when its feature is at or under the threshold."""

    left: Ints  # -1 at a leaf
    right: Ints
    feature: Ints
    threshold: Floats
    value: Floats  # nodes by outputs
    count: Ints
    gain: Floats  # the fall in squared error from the node's split, over the root's error
    cp: Floats  # the split stays in trees pruned at any smaller complexity; zero at a leaf

    def descend(self, x: Floats, cp: float = 0.0) -> Iterator[tuple[Ints, Ints]]:
        """For each depth, the rows that get so far and the nodes they are at."""
        rows, at = np.arange(len(x)), np.zeros(len(x), dtype=int)
        while len(rows):
            yield rows, at
            going = self.cp[at] > cp
            rows, at = rows[going], at[going]
            at = np.where(x[rows, self.feature[at]] <= self.threshold[at], self.left[at], self.right[at])

    def predict(self, x: Floats, cp: float = 0.0) -> Floats:
        leaves = np.zeros(len(x), dtype=int)
        for rows, at in self.descend(x, cp):
            leaves[rows] = at
        return self.value[leaves]

    def pruned(self, cp: float) -> Nodes:
        split = self.cp > cp
        keep = np.sort(np.concatenate([[0], self.left[split], self.right[split]]))
        left, right = (np.where(split, np.searchsorted(keep, side), -1) for side in (self.left, self.right))
        cut = replace(self, left=left, right=right, gain=self.gain * split, cp=self.cp * split)
        return Nodes(**{name: array[keep] for name, array in vars(cut).items()})

    def total(self, by_split: Floats, cps: Floats) -> Floats:
        """For each complexity, the sum of a quantity over the splits that stay."""
        order = np.argsort(-self.cp)
        return np.append(0, np.cumsum(by_split[order]))[np.searchsorted(-self.cp[order], -cps)]

    def drop(self, by_node: Floats) -> Floats:
        """How much of a quantity each split takes away: the node's, less its children's."""
        return np.where(self.left < 0, 0.0, by_node - by_node[self.left] - by_node[self.right])


def grow(problem: Problem, min_split: int, min_leaf: int, most_leaves: int, seed: int) -> Nodes:
    """The responses must be standardised. For classes, the Gini index is the squared error of their indicators."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    # scikit-learn works in single precision, so it is given ranks: then a column's units and offset cannot matter.
    cuts, ranks = [], np.empty(problem.x.shape, np.float32, order="F")
    for j, column in enumerate(problem.x.T):
        cuts.append(_cuts(column := np.ascontiguousarray(column)))
        ranks[:, j] = np.searchsorted(cuts[j], column)
    kind = DecisionTreeClassifier if problem.classes else DecisionTreeRegressor
    model = kind(min_samples_split=min_split, min_samples_leaf=min_leaf, max_leaf_nodes=most_leaves, random_state=seed)
    tree = model.fit(ranks, problem.labels if problem.classes else problem.y, problem.w / problem.w.mean()).tree_

    count, value = tree.n_node_samples, tree.value.reshape(tree.node_count, -1)
    if problem.classes:  # one more row, shared as at the root, so that no class is impossible
        value = (count[:, None] * value + value[0]) / (count[:, None] + 1)
    feature = np.maximum(tree.feature, 0)
    threshold = np.array([cuts[j][int(t)] if t >= 0 else 0.0 for j, t in zip(feature, tree.threshold, strict=True)])
    zeros, risk = np.zeros(tree.node_count), tree.impurity * tree.weighted_n_node_samples
    nodes = Nodes(tree.children_left, tree.children_right, feature, threshold, value, count, zeros, zeros)
    nodes = replace(nodes, gain=nodes.drop(risk) / (risk[0] or 1.0))
    return replace(nodes, cp=_complexities(nodes))


def _cuts(column: Floats) -> Floats:
    """Thresholds halfway between neighbouring values."""
    values = np.unique(column)
    below = np.arange(len(values) - 1)
    if len(column) > EXACT_ROWS and len(below) > QUANTILES:
        below = below[np.linspace(0, len(below) - 1, QUANTILES).astype(int)]
    middle = values[below] / 2 + values[below + 1] / 2
    return np.where(middle < values[below + 1], middle, values[below])


def _complexities(nodes: Nodes) -> Floats:
    """Weakest-link pruning in one pass: a split is pooled with those below it that gain more for their number."""
    cp = np.zeros(len(nodes.left))
    below: dict[int, list[tuple[float, int]]] = {}  # heaps of pools, as (minus the mean gain, splits)
    splits = np.flatnonzero(nodes.left >= 0)
    for node in splits[::-1]:
        pools = below.pop(nodes.left[node], []) + below.pop(nodes.right[node], [])
        heapify(pools)
        gain, size = nodes.gain[node], 1
        while pools and -pools[0][0] > gain / size:
            loss, more = heappop(pools)
            gain, size = gain - loss * more, size + more
        cp[node], below[node] = max(gain / size, 0.0), pools
        heappush(pools, (-cp[node], size))
    for node in splits:
        for child in (nodes.left[node], nodes.right[node]):
            cp[child] = min(cp[child], cp[node])
    return cp.round(12)
