"""Figures from Alan Lee's STATS 784 lecture 5 (University of Auckland, 2017), on the Boston housing table."""

import numpy as np
import pytest

from ppr.data import Roles, load_sample
from ppr.pipeline import Recipe
from ppr.selection import Plan
from ppr.workflows.fit import fit
from ppr.workflows.tune import tune

BOSTON = load_sample("boston").frame
PREDICTORS = tuple(BOSTON.columns[:-1])
CP_TABLE = """
0.4527442 1.00000  0.1711724 0.54726  0.0716578 0.37608  0.0590015 0.30443  0.0337559 0.24542
0.0266130 0.21167  0.0235724 0.18506  0.0108593 0.16148  0.0074304 0.15062  0.0072654 0.14319
0.0070714 0.13593  0.0061263 0.12886  0.0050000 0.12273
"""


@pytest.fixture(scope="module")
def tree(registry):
    return fit(BOSTON, Recipe(Roles("medv", PREDICTORS), "tree", {"cp": 0.005, "min_split": 5}), registry)


def test_the_cp_table(tree, registry):
    (table,) = (block for block in tree.blocks(registry) if block.title == "Complexity table")
    cp, splits, relative, xerror, xstd = np.array(table.rows).T
    printed = np.array(CP_TABLE.split(), dtype=float).reshape(-1, 2)
    np.testing.assert_array_equal(cp.round(7), printed[:, 0])
    np.testing.assert_array_equal(relative.round(5), printed[:, 1])
    np.testing.assert_array_equal(splits, range(13))
    assert (xerror[0], xstd[0], xerror.min()) == pytest.approx(
        (1.007, 0.083, 0.26), rel=0.15
    )  # these vary with the folds

    within = xerror <= xerror.min() + xstd[xerror.argmin()]
    assert table.highlight == np.flatnonzero(within)[0]
    error = np.mean((tree.predict(BOSTON, registry) - BOSTON["medv"].to_numpy()) ** 2)
    assert error / BOSTON["medv"].var(ddof=0) == pytest.approx(relative[table.highlight])


def test_the_drawn_tree_asks_about_rooms_first(tree, registry):
    root = tree.blocks(registry)[1].root
    assert [root.text, *(child.text for child in root.children)] == ["rm ≤ 6.941", "lstat ≤ 14.4", "rm ≤ 7.437"]


def test_the_tuned_net(registry):
    recipe = Recipe(Roles("medv", PREDICTORS, transforms={"medv": "log"}), "neural_net")
    tuning = tune(BOSTON, recipe, {"size": [6], "decay": [0.01, 0.3]}, Plan(folds=5), registry)
    assert tuning.trials[tuning.best].score.metrics["rmse"] <= 0.18
