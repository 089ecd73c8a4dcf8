"""A regression or classification tree, pruned by cost and complexity."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ppr.plugin import Context, Floats, Ints, Problem, State, figures, hookimpl, inner_folds, option, subset
from ppr_plugins.learners.common import standardisation, standardise
from ppr_plugins.learners.tree_figures import tree_blocks
from ppr_plugins.learners.tree_nodes import EXACT_ROWS, Nodes, grow

FEWEST_LEAVES, MOST_LEAVES = 1000, 10_000  # bounds on how far a tree is grown before it is pruned
LEAF_ROWS = 100  # so many rows for each leaf that may grow tell a fold where to prune as well as more would
TEN_FOLD_ROWS = 2000  # with more, five folds do


@dataclass(frozen=True)
class Tree:
    """Yes-or-no questions that split the rows into groups. It is grown too far, then pruned by cross-validation."""

    name = "tree"
    title = "Tree"
    tunes_itself = True

    cp: float = option(
        0.001,
        "A split must explain at least this share of the variance.",
        label="Complexity (cp)",
        minimum=0,
        maximum=1,
    )
    prune: Literal["one_se", "best", "none"] = option(
        "one_se",
        "one_se keeps the smallest tree within one standard error of the best cross-validated error; best keeps "
        "the best; none keeps all that cp allows.",
    )
    min_split: int = option(5, "A group with fewer rows is not split.", label="Rows to split", minimum=2)
    min_leaf: int | None = option(
        None, "The fewest rows in a leaf. Left empty: a third of the rows to split.", label="Rows in a leaf", minimum=1
    )

    def fit(self, problem: Problem, context: Context) -> State:
        state: State = {"classes": problem.classes, "binary": ((problem.x == 0) | (problem.x == 1)).all(axis=0)}
        scaling = {"centre": 0.0, "scale": 1.0} if problem.classes else standardisation(problem.y, problem.w)
        problem = replace(problem, y=standardise(scaling, problem.y))
        nodes = self._grow(problem, context)
        cps = np.append(np.unique(nodes.cp[nodes.cp > 0])[::-1], self.cp)
        # Each size is best over a range of complexities, and is cross-validated at the middle of that range.
        middles = np.append(np.inf, np.sqrt(cps[:-1] * cps[1:]))
        folds = inner_folds(problem, 10 if len(problem.w) <= TEN_FOLD_ROWS else 5, context.seed)
        rng = np.random.default_rng(context.seed)
        trees = [(self._grow(subset(problem, self._enough(kept, rng)), context), held) for kept, held in folds]
        xerror, xstd = _cross_validated(trees, problem, middles)
        best = int(xerror.argmin())
        within = int(np.argmax(xerror <= xerror[best] + xstd[best]))
        chosen = {"one_se": within, "best": best, "none": len(cps) - 1}[self.prune]

        final = nodes.pruned(cps[chosen])
        state["nodes"] = vars(replace(final, value=scaling["centre"] + scaling["scale"] * final.value))
        splits, explained = nodes.total(np.ones(len(nodes.cp)), cps), nodes.total(nodes.gain, cps)
        state |= {"table": np.column_stack([cps, splits, 1 - explained, xerror, xstd]), "chosen": chosen}
        kept = [(tree, rng.permutation(held)[:EXACT_ROWS]) for tree, held in trees if not problem.classes]
        outputs = [tree.predict(problem.x[held], middles[chosen]) for tree, held in kept]
        state["held_out_rows"] = np.concatenate([np.zeros(0, dtype=int), *(held for _, held in kept)])
        state["held_out"] = scaling["centre"] + scaling["scale"] * np.concatenate([problem.y[:0], *outputs])
        return state

    @property
    def _leaves(self) -> int:
        return int(np.clip(1 / max(self.cp, 1e-9), FEWEST_LEAVES, MOST_LEAVES))

    def _enough(self, rows: Ints, rng: np.random.Generator) -> Ints:
        most = LEAF_ROWS * self._leaves
        return rows if len(rows) <= most else np.sort(rng.choice(rows, most, replace=False))

    def _grow(self, problem: Problem, context: Context) -> Nodes:
        context.task.check()
        min_leaf = self.min_leaf or max(1, round(self.min_split / 3))
        return grow(problem, self.min_split, min_leaf, self._leaves, context.seed % 2**32).pruned(self.cp)

    def predict(self, state: State, x: Floats) -> Floats:
        return Nodes(**state["nodes"]).predict(x)

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["held_out_rows"], state["held_out"]

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"min_split": [5, 10, 20, 40], "prune": ["one_se", "best"]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return tree_blocks(state, features, outputs)


def _cross_validated(trees: list[tuple[Nodes, Ints]], problem: Problem, cps: Floats) -> tuple[Floats, Floats]:
    """The held-out squared error at each complexity and its standard error, both over the error of the mean."""
    if not trees:
        return np.ones(len(cps)), np.zeros(len(cps))
    moments = np.zeros((2, len(cps)))
    for nodes, held in trees:
        y, w, sums = problem.y[held], problem.w[held], np.zeros((2, len(nodes.cp)))
        for rows, at in nodes.descend(problem.x[held]):
            loss = w[rows] * ((y[rows] - nodes.value[at]) ** 2).sum(axis=1)
            sums += [np.bincount(at, loss**power, len(nodes.cp)) for power in (1, 2)]
        moments += [own[0] - nodes.total(nodes.drop(own), cps) for own in sums]
    held = np.concatenate([held for _, held in trees])
    spread = problem.y[held] - np.average(problem.y, axis=0, weights=problem.w)
    root = problem.w[held] @ (spread**2).sum(axis=1) or 1.0
    return moments[0] / root, np.sqrt(np.maximum(moments[1] - moments[0] ** 2 / len(held), 0)) / root


@hookimpl
def ppr_learners() -> list[type]:
    return [Tree]
