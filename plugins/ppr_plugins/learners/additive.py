"""An additive model: PPR with one predictor in each term."""

from dataclasses import dataclass

from ppr.plugin import Context, Floats, Ints, Problem, Settings, State, figures, hookimpl, option
from ppr_plugins.learners.pursuit_sizes import fit_and_size, size_blocks


@dataclass(frozen=True)
class Additive:
    """A sum of smooth curves, each of one predictor. If it predicts as well as PPR, predictors do not act together."""

    name = "additive"
    title = "Additive model"
    gives_scores = True
    tunes_itself = True
    stops_itself = True
    takes_family = True
    takes_monotone = True

    max_terms: int | None = option(
        None,
        "The most curves that are tried. Left empty: until they stop helping.",
        label="Grow to",
        minimum=1,
        maximum=50,
    )

    def fit(self, problem: Problem, context: Context) -> State:
        settings = Settings(max_terms=self.max_terms, max_predictors=1, seed=context.seed)
        return fit_and_size(problem, context.registry.create("smoother", "spline"), settings, context)

    def predict(self, state: State, x: Floats) -> Floats:
        return state["path"].model.predict(x)

    def held_out(self, state: State) -> tuple[Ints, Floats]:
        return state["path"].held_out_rows, state["path"].chosen.held_out

    def describe(self, state: State, features: tuple[str, ...], outputs: tuple[str, ...]) -> list[figures.Block]:
        return size_blocks(state)


@hookimpl
def ppr_learners() -> list[type]:
    return [Additive]
