"""Boosted trees as flat arrays. A row goes to a node's `left` if its feature is at or under the threshold, and else to
the node after that one. Tree t adds to output t modulo the number of outputs.
"""

from typing import Any

import numpy as np

from ppr.plugin import Floats, InputError, Ints, State, kernel

BLOCK_ROWS = 256  # these stay in the cache while every tree passes over them


def flatten(trees: list[dict[str, Any]], unit: Floats, n_features: int) -> tuple[State, Floats]:
    """The arrays of trees as LightGBM dumps them, and each feature's total gain. `unit` scales each output."""
    nodes: list[dict[str, Any]] = []
    roots: list[int] = []
    left: list[int] = []
    units: list[float] = []
    for t, tree in enumerate(trees):
        roots.append(len(nodes))
        nodes.append(tree)
        while len(left) < len(nodes):
            node = nodes[len(left)]
            left.append(len(nodes) if "left_child" in node else -1)
            units.append(unit[t % len(unit)])
            nodes += [node[side] for side in ("left_child", "right_child") if side in node]

    def column(key: str, kind: type) -> np.ndarray:
        return np.array([node.get(key, 0) for node in nodes], dtype=kind)

    arrays = {
        "roots": np.array(roots, dtype=np.int32),
        "left": np.array(left, dtype=np.int32),
        "feature": column("split_feature", np.int32),
        "threshold": column("threshold", float),
        "value": column("leaf_value", float) * units,
    }
    return arrays, np.bincount(arrays["feature"], column("split_gain", float), n_features).astype(float)


def add_up(trees: State, x: Floats, width: int) -> Floats:
    """Rows by outputs: the sum of the trees."""
    roots, left, feature = (np.array(trees[name], dtype=np.int32) for name in ("roots", "left", "feature"))
    threshold, value = (np.array(trees[name], dtype=float) for name in ("threshold", "value"))
    # The kernel does not check its indices, and these may have come from a file.
    size = len(left)
    if not (
        left.shape == feature.shape == threshold.shape == value.shape == (size,)
        and ((roots >= 0) & (roots < size)).all()
        and ((left < 0) | ((left > np.arange(size)) & (left < size - 1))).all()
        and ((feature >= 0) & (feature < x.shape[1])).all()
        and width > 0
    ):
        raise InputError("The trees of this boosting model are damaged. Fit it again.")
    sums = np.zeros((len(x), width))
    for start in range(0, len(x), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        _descend(np.array(x[rows], dtype=float, order="C"), roots, left, feature, threshold, value, sums[rows])
    return sums


@kernel
def _descend(x: Floats, roots: Ints, left: Ints, feature: Ints, threshold: Floats, value: Floats, sums: Floats) -> None:
    for t in range(len(roots)):
        output = t % sums.shape[1]
        for i in range(len(x)):
            at = roots[t]
            while left[at] >= 0:
                at = left[at] + (x[i, feature[at]] > threshold[at])
            sums[i, output] += value[at]
