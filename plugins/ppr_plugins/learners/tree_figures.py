"""The drawn tree, its cp table and plot, and the predictors it leans on."""

import numpy as np

from ppr.plugin import State, figures
from ppr_plugins.learners.common import largest_bars
from ppr_plugins.learners.tree_nodes import Nodes

DRAWN_SPLITS = 19


def tree_blocks(state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
    nodes, (_, splits, relative, xerror, xstd) = Nodes(**state["nodes"]), state["table"].T
    rows = [[cp, int(count), *rest] for cp, count, *rest in state["table"].tolist()]
    columns = ["CP", "Splits", "Relative error", "Cross-validated error", "Standard error"]
    leaves, best = splits + 1, xerror.argmin()
    layers: list[figures.Layer] = [
        figures.Band(leaves, xerror - xstd, xerror + xstd, bars=len(leaves) <= 40),
        figures.Line(leaves, xerror, "Cross-validated", markers=len(leaves) <= 40),
        figures.Line(leaves, relative, "Training", 1, dashed=True),
        figures.Rule("horizontal", float(xerror[best] + xstd[best]), "best + 1 standard error"),
        figures.Rule("vertical", float(leaves[state["chosen"]]), "kept"),
    ]
    error = "Relative Brier score" if state["classes"] else "Relative squared error"
    blocks: list[figures.Block] = [
        _drawn(nodes, state, features, outputs),
        figures.Chart("Error by size of tree", "Leaves", error, layers, whole_x=True),
        figures.Table("Complexity table", columns, rows, state["chosen"]),
    ]
    if (gains := np.bincount(nodes.feature, nodes.gain, len(features)).astype(float)).any():
        blocks.append(largest_bars("Predictors used", "Share of variance explained by its splits", features, gains))
    return blocks


def _drawn(nodes: Nodes, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> figures.Tree:
    """A large tree is drawn down to its strongest splits. Of equals, a parent comes first."""
    n_splits = int((nodes.left >= 0).sum())
    shown = set(np.argsort(-nodes.cp, kind="stable")[: min(n_splits, DRAWN_SPLITS)].tolist())

    def draw(at: int) -> figures.Node:
        if at not in shown:
            value = nodes.value[at]
            text = (
                f"{outputs[value.argmax()]} {value.max():.0%}"
                if state["classes"]
                else ", ".join(map(figures.show, value))
            )
            return figures.Node(f"{text}\nn = {nodes.count[at]:,}" + " …" * bool(nodes.left[at] >= 0))
        name, children = features[nodes.feature[at]], (draw(int(nodes.left[at])), draw(int(nodes.right[at])))
        if not state["binary"][nodes.feature[at]]:
            return figures.Node(f"{name} ≤ {nodes.threshold[at]:,.6g}", children)
        return figures.Node(name if " = " in name or name.endswith(" is missing") else f"{name} = 1", children[::-1])

    title = f"Tree with {n_splits + 1} {'leaves' if n_splits else 'leaf'}"
    return figures.Tree(title + f", drawn to its first {DRAWN_SPLITS} splits" * (n_splits > DRAWN_SPLITS), draw(0))
