"""Projection pursuit as a learner: the engine, its smoother, and the options that steer them."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from ppr.plugin import Context, Criterion, Floats, Ints, Problem, Settings, State, figures, hookimpl, option
from ppr_plugins.learners.pursuit_sizes import fit_and_size, size_blocks


@dataclass(frozen=True)
class ProjectionPursuit:
    """A sum of smooth curves, each along its own direction through the predictors."""

    name = "ppr"
    title = "PPR"
    gives_scores = True
    tunes_itself = True
    stops_itself = True
    takes_family = True
    takes_monotone = True

    n_terms: int | Literal["auto"] = option(
        "auto", "How many curves the model keeps. Auto lets the criterion choose.", label="Terms", minimum=1, maximum=50
    )
    max_terms: int | None = option(
        None,
        "How many terms are grown before pruning. Left empty: two more than are kept, or until they stop helping.",
        label="Grow to",
        minimum=1,
        maximum=50,
        advanced=True,
    )
    smoother: str = option("spline", "How each curve is drawn through its points.", plugin="smoother")
    smoother_options: dict[str, Any] = option({})
    solver: Literal["auto", "joint", "backfit"] = option(
        "auto",
        "Joint refines all terms together, and is more accurate. Backfit is the classic method, one term at a time. "
        "Auto is joint where the smoother allows it.",
        advanced=True,
    )
    n_average: int = option(
        1,
        "Averages this many fits, each to a part of the rows. Slower and harder to read, and often more accurate.",
        label="Average N fits",
        minimum=1,
        maximum=200,
    )
    max_predictors: int | None = option(
        None,
        "The most predictors that one term may hold. With 1, the model is a sum of one-predictor effects.",
        label="Predictors in a term",
        minimum=1,
    )
    sparse: bool = option(
        True, "Drops from each term the predictors that it does as well without.", label="Sparse terms", advanced=True
    )
    n_loadings: int | None = option(
        None,
        "Takes the sparse model that is nearest to this many loadings. Left empty, the criterion chooses.",
        label="Loadings",
        minimum=1,
        advanced=True,
    )
    transform: bool = option(
        True,
        "Lets the data give a predictor its own scale, such as a logarithm, or its own smooth shape.",
        label="Transform predictors",
        advanced=True,
    )
    criterion: Criterion = option(
        Settings.criterion,
        "What chooses the number of terms. Leave-one-out (loo) and GCV estimate the error on new rows, and "
        "blend uses both; AIC is similar, and BIC prefers fewer terms. With a group or a time column, "
        "cross-validation chooses instead.",
        advanced=True,
    )
    starts: int = option(
        Settings.starts, "How many directions are tried for each new term.", minimum=1, maximum=1000, advanced=True
    )
    relative_tolerance: float = option(
        Settings.relative_tolerance,
        "Refining ends when the error falls by less than this fraction of itself.",
        minimum=0,
        advanced=True,
    )
    absolute_tolerance: float = option(
        Settings.absolute_tolerance,
        "Refining ends when the error falls by less than this fraction of the target's variance.",
        minimum=0,
        advanced=True,
    )
    response_weights: tuple[float, ...] | None = option(
        None, "With several targets, how much each one counts. Left empty, they count alike.", advanced=True
    )
    refine: Literal["auto", "all", "none"] = option(
        "auto",
        "Which sizes the joint solver refits until they settle. Auto hurries through those that cannot be chosen.",
        advanced=True,
    )
    every_size: bool = option(
        False, "Grows all the way and prunes to one term, so that every size can be looked at.", advanced=True
    )

    def fit(self, problem: Problem, context: Context) -> State:
        smoother = context.registry.create("smoother", self.smoother, self.smoother_options)
        shared = {item.name: getattr(self, item.name) for item in fields(Settings) if hasattr(self, item.name)}
        return fit_and_size(problem, smoother, Settings(**shared, seed=context.seed), context)

    def predict(self, state: State, x: Floats) -> Floats:
        return state["path"].model.predict(x)

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["path"].held_out_rows, state["path"].chosen.held_out

    def grid(self, problem: Problem) -> dict[str, list[Any]]:
        return {"n_terms": [n for n in (1, 2, 3, 4, 6, 8) if n <= (self.max_terms or n)]}

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return size_blocks(state)


@hookimpl
def ppr_learners() -> list[type]:
    return [ProjectionPursuit]
