"""Boosted trees as flat arrays. A row goes to a node's `left` if its feature is at or under the threshold, and else to
the node after that one. Tree t adds to output t modulo the number of outputs.
"""

import numpy as np

from ppr.plugin import Floats, InputError, Ints, State, kernel

BLOCK_ROWS = 256  # these stay in the cache while every tree passes over them
_SAVED = ("left_child", "right_child", "split_feature", "threshold", "split_gain", "leaf_value")
_TYPES = {"roots": np.int32, "left": np.int32, "feature": np.int32, "threshold": np.float64, "value": np.float64}


def flatten(model: str, unit: Floats, n_features: int) -> tuple[State, Floats]:
    """The arrays of a model as LightGBM saves it, and each feature's total gain. `unit` scales each output.

    Its JSON form would take nearly half as long to write and read as the trees take to grow.
    """
    columns = {name: [np.zeros(0)] for name in _TYPES}
    gains = np.zeros(n_features)
    size = 0
    for t, text in enumerate(model.partition("\nend of trees")[0].split("\nTree=")[1:]):
        lines = dict(line.partition("=")[::2] for line in text.splitlines())
        saved = {key: np.array(lines[key].split(), dtype=float) for key in _SAVED}
        # There a split is a number from 0 and a leaf one from -1 down. Here split k's children stand at 2k + 1 and on.
        children = np.column_stack([saved["left_child"], saved["right_child"]])
        nodes = np.append(0 if len(children) else -1, children).astype(int)
        splits = np.maximum(nodes, -1)
        columns["roots"].append(np.array([size]))
        columns["left"].append(np.where(nodes < 0, -1, size + 2 * nodes + 1))
        columns["feature"].append(np.append(saved["split_feature"], 0)[splits])
        columns["threshold"].append(np.append(saved["threshold"], 0)[splits])
        columns["value"].append(np.append(saved["leaf_value"], 0)[np.maximum(~nodes, -1)] * unit[t % len(unit)])
        gains += np.bincount(saved["split_feature"].astype(int), saved["split_gain"], n_features)
        size += len(nodes)
    return {name: np.concatenate(parts).astype(_TYPES[name]) for name, parts in columns.items()}, gains


def add_up(trees: State, x: Floats, width: int) -> Floats:
    """Rows by outputs: the sum of the trees."""
    roots, left, feature, threshold, value = (np.array(trees[name], dtype=kind) for name, kind in _TYPES.items())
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
