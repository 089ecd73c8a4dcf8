"""Multivariate adaptive regression splines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppr.plugin import Context, Floats, Problem, State, figures, find_scaling, hookimpl, one_blas_thread, option
from ppr_plugins.learners.mars_backward import LeastSquares, gcv
from ppr_plugins.learners.mars_basis import Hinge, Product, designs, product_text

SEARCH_CELLS = 1_000_000  # knots are searched for on a sample of this many values; all rows prune and fit
SEARCH_ROWS = 10_000  # but on no fewer rows than this
STALLED = 0.02  # once a step gains less than this share of the error, pure interactions are looked for
MARGIN = 0.1  # how far past their training ranges predictors and predictions may go, as a share of the range


@dataclass(frozen=True)
class Mars:
    """A sum of hinge functions and their products, grown greedily and pruned by generalised cross-validation."""

    name = "mars"
    title = "MARS"
    gives_scores = True

    degree: int = option(
        2, "How many predictors one term may combine. 1 gives an additive model.", minimum=1, maximum=5
    )
    max_terms: int | None = option(
        None,
        "How many terms are grown before pruning, the intercept included (nk in R). Left empty: 41 to 101, by the "
        "number of predictors.",
        label="Grow to",
        minimum=2,
        maximum=201,
    )
    n_terms: int | None = option(
        None,
        "The most terms that pruning may keep (nprune in R). Left empty, GCV alone decides.",
        label="Keep at most",
        minimum=1,
        maximum=201,
    )
    penalty: float | None = option(
        None,
        "What a knot costs in GCV; more keeps fewer terms. Left empty: 2 for an additive model, otherwise 3, and "
        "more past 20 predictors.",
        minimum=0,
        advanced=True,
    )
    threshold: float = option(
        0.001,
        "Growing ends when a step explains less than this fraction of the variance still unexplained.",
        minimum=0,
        maximum=1,
        advanced=True,
    )

    def _knot_cost(self, p: int) -> float:
        """Friedman's costs suit a few predictors. The best of many fits noise better, by the log of their number."""
        return min(self.degree + 1, 3) + 4 * np.log(max(p / 20, 1)) if self.penalty is None else self.penalty

    @one_blas_thread()  # the products are small, and threads only wait for each other
    def fit(self, problem: Problem, context: Context) -> State:
        x, w, n = problem.x, problem.w / problem.w.mean(), len(problem.w)
        least, most = problem.y.min(axis=0), problem.y.max(axis=0)
        mean = np.where(least < most, w @ problem.y / n, least)
        y = problem.y - mean
        # Several responses count alike whatever their units; a single one keeps its own, for RSS and GCV.
        scale = np.sqrt(w @ y**2 / n) if y.shape[1] > 1 and not problem.classes else np.ones(len(mean))
        y /= np.where(scale > 0, scale, 1)
        low, high, indicators = _ordinary_ranges(x, w, context)
        grown, ending = self._grow(x, y, w, low, high, context)

        def blocks() -> Iterator[tuple[slice, Floats]]:
            for block in designs(grown, x, low, high):
                context.task.check()
                yield block

        squares = LeastSquares.of(blocks(), y, w)
        sizes = squares.eliminate()
        scores = [gcv(rss, len(terms), n, self._knot_cost(x.shape[1])) for terms, rss in sizes]
        kept, rss = sizes[int(np.argmin(scores[: self.n_terms]))]
        coefficients = squares.fit(kept)[0] * scale
        coefficients[0] += mean
        importance = np.zeros(x.shape[1])
        for feature in {hinge.feature for term in kept for hinge in grown[term]}:
            without = [term for term in kept if all(hinge.feature != feature for hinge in grown[term])]
            importance[feature] = max(squares.fit(without)[1] - rss, 0) / squares.total
        return {
            "terms": [[list(hinge) for hinge in grown[term]] for term in kept],
            "coefficients": coefficients,
            "x_bounds": _widen(low, high),
            "y_bounds": _widen(least, most) if not problem.classes else _widen(least - 1, most + 1),
            "indicators": indicators,
            "importance": importance,
            "grown": len(grown),
            "ending": ending,
            "rss": np.array([rss for _, rss in sizes]),
            "gcv": np.array([score for score in scores if score < np.inf]),
        }

    def _grow(
        self, x: Floats, y: Floats, w: Floats, low: Floats, high: Floats, context: Context
    ) -> tuple[list[Product], str]:
        """The forward pass's terms, and why it ended."""
        from ppr_plugins.learners.mars_forward import ForwardPass

        n, p = x.shape
        if n > (limit := max(SEARCH_ROWS, SEARCH_CELLS // p)):
            rows = np.sort(np.random.default_rng(context.seed).choice(n, limit, replace=False))
            x, y, w, n = x[rows], y[rows], w[rows], limit
        most = self.max_terms or min(max(41, 2 * p + 1), 101)
        forward = ForwardPass(
            np.ascontiguousarray(np.clip(x, low, high).T), y, w, self.degree, most, context.task.check
        )
        total, screening = forward.error, self.degree > 1
        while (size := len(forward.products)) < most:
            context.task.progress(size / most, f"Growing term {size + 1}")
            if gcv(1, size + 1, n, self._knot_cost(p)) == np.inf:
                return forward.products, "the rows could support no more"
            error = forward.error
            # A knot's parameters are charged as in AIC, so that a straight line wins where it will do.
            best, parent, hinge = forward.search(2 * self._knot_cost(p) * error / (n - size))
            if screening and best < STALLED * error:
                screening = forward.open_interaction(2 * best)
                if screening:
                    continue
            if best <= max(self.threshold * error, 1e-10 * total) or not forward.add_pair(parent, hinge):
                return forward.products, "no further term helped enough"
        return forward.products, f"it reached {most} terms"

    def predict(self, state: State, x: Floats) -> Floats:
        out = np.empty((len(x), state["coefficients"].shape[1]))
        for rows, design in designs(_products(state), x, *state["x_bounds"]):
            out[rows] = design.T @ state["coefficients"]
        return np.clip(out, *state["y_bounds"])

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"degree": [1, 2], "n_terms": [10, None]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        products, rss, scores = _products(state), state["rss"], state["gcv"]
        size, importance = len(products), state["importance"]
        used = sorted({hinge.feature for product in products for hinge in product}, key=lambda j: -importance[j])
        score = f"GCV {scores[size - 1]:.4g}, " if len(scores) >= size else ""  # a single row has none
        summary = (
            f"Kept {size} of {state['grown']} terms, using {len(used)} of {len(features)} features. "
            f"Growing ended because {state['ending']}. {score}RSS {rss[size - 1]:.4g}"
            + (f", R squared {1 - rss[size - 1] / rss[0]:.3f}. " if rss[0] else ". ")
            + "h(u) is u where u is positive, and otherwise 0. Predictors and predictions are held to within "
            f"{MARGIN:.0%} of their training ranges."
        )
        rows = [
            [product_text(product, features, state["indicators"]), *coefficients]
            for product, coefficients in zip(products, state["coefficients"].tolist(), strict=True)
        ]
        blocks: list[figures.Block] = [
            figures.Text(summary),
            figures.Table("Basis", ["Term", *(outputs if len(outputs) > 1 else ["Coefficient"])], rows),
        ]
        if used:
            label = "Share of variance lost without its terms"
            blocks.append(figures.Bars("Importance", label, [features[j] for j in used], importance[used]))
            shown = np.flatnonzero(scores <= 2 * scores[0])
            layers = figures.Line(shown + 1.0, scores[shown]), figures.Rule("vertical", size, "kept")
            blocks.append(figures.Chart("Pruning", "Terms", "GCV", layers, whole_x=True))
        return blocks


def _ordinary_ranges(x: Floats, w: Floats, context: Context) -> tuple[Floats, Floats, list[bool]]:
    """Each feature's range without its stray values, and whether it is an indicator."""
    low, high, indicators = np.empty(x.shape[1]), np.empty(x.shape[1]), []
    for j in range(x.shape[1]):
        context.task.check()
        column = x[:, j].copy()
        scaling = find_scaling(column[:, None], w)
        column = column[(column >= scaling.lower[0]) & (column <= scaling.upper[0])]
        low[j], high[j] = column.min(), column.max()
        indicators.append(bool(low[j] == 0 and high[j] == 1 and (column * column == column).all()))
    return low, high, indicators


def _widen(low: Floats, high: Floats) -> Floats:
    return np.array([low - MARGIN * (high - low), high + MARGIN * (high - low)])


def _products(state: State) -> list[Product]:
    return [[Hinge(*hinge) for hinge in term] for term in state["terms"]]


@hookimpl
def ppr_learners() -> list[type]:
    return [Mars]
