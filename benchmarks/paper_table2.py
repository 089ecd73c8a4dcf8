"""Park, Choi and Koo's Table 2 and Figure 2: 10-fold error on German credit, ours beside theirs.

As in the paper, PPR is backfitted and classifies by the largest score; each smoother is run at 1 to 8 terms, and is
reported at its best size. Choosing that size on the same folds flatters it, so the 8 terms that the paper chose are
shown too. The paper prints no values for Figure 2: only that its held-out error is least at 8 terms.
"""

from dataclasses import replace

from benchmarks.common import load_folded, options, print_table
from ppr.data import Roles
from ppr.figures import Cell
from ppr.pipeline import Recipe
from ppr.plugin.registry import default_registry
from ppr.selection import Plan
from ppr.workflows.validate import validate

PAPER_TERMS = 8
PAPER = {
    "lda": (0.348, 0.100),
    "supersmoother": (0.302, 0.038),
    "hermite": (0.284, 0.046),
    "hermite_auto": (0.241, 0.044),
}


def main() -> None:
    arguments = options(__doc__).parse_args()
    frame, _ = load_folded(arguments.shared, "german_credit")
    registry, default = default_registry(), Recipe(Roles(("Class",), tuple(frame.columns[:-1])))
    recipes = {
        name: default.with_options({"smoother": name, "solver": "backfit", "classifier": "largest_score"})
        for name in PAPER
        if name != "lda"
    }
    rows: list[list[Cell]] = []
    curves = {}
    for name, recipe in recipes.items():
        curve = curves[name] = validate(frame, recipe, Plan(max_terms=PAPER_TERMS, metric="error_rate"), registry).curve
        best, theirs = curve.held_out[:, curve.best - 1], curve.held_out[:, -1]
        rows.append([name, *PAPER[name], best.mean(), best.std(ddof=1), curve.best, theirs.mean()])
    others = {"lda": replace(default, learner="lda"), "default PPR": default}
    others["default PPR, average of 10"] = default.with_options({"n_average": 10})
    others["always Good"] = replace(default, learner="baseline")
    for name, recipe in others.items():
        score = validate(frame, recipe, Plan(max_terms=0), registry).score
        rows.append(
            [name, *PAPER.get(name, (None, None)), score.metrics["error_rate"], score.sd("error_rate"), None, None]
        )

    print("Table 2: error rate\n")
    print_table(["Method", "Paper", "Paper SD", "Ours", "Our SD", "At terms", f"Ours at {PAPER_TERMS} terms"], rows)
    print("Figure 2: error rate by number of terms\n")
    lines = {
        f"{name}, {part.replace('_', ' ')}": getattr(curve, part).mean(axis=0)
        for name, curve in curves.items()
        for part in ("training", "held_out")
    }
    print_table(["Terms", *lines], zip(range(1, PAPER_TERMS + 1), *lines.values(), strict=True))


if __name__ == "__main__":
    main()
