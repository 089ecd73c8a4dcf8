"""Results in the shape that `--json` prints."""

from typing import Any

from ppr.model import FitPath
from ppr.pipeline import Trained
from ppr.selection import Comparison, Tuning, Validation
from ppr.selection.score import Score

Json = dict[str, Any]
_ROLES = ("predictors", "weight", "group", "exposure", "count", "time", "monotone", "orders", "derived")


def fit_json(trained: Trained) -> Json:
    recipe = trained.recipe
    return {
        "title": trained.title,
        "learner": recipe.learner,
        "options": recipe.options,
        "seed": recipe.seed,
        "task": recipe.roles.task,
        "targets": recipe.roles.targets,
        "family": trained.family,
        "family_options": trained.family_options,
        "family_reason": trained.family_reason,
        "link": trained.link,
        "roles": {role: getattr(recipe.roles, role) for role in _ROLES},
        "unusual": [{"row": u.row + 1, "reason": u.reason, "set_aside": u.set_aside} for u in trained.unusual],
        "outputs": trained.encoder.outputs,
        "features": trained.encoder.feature_names,
        "rows": trained.n_rows,
        "notes": trained.notes,
        **(_path_json(trained.path) if trained.path else {}),
    }


def _path_json(path: FitPath) -> Json:
    model = path.model
    columns = zip(model.terms, model.shares(), model.loadings(), model.loadings(standardised=False), strict=True)
    return {
        "solver": path.solver,
        "stopped": path.stopped,
        "converged": path.chosen.converged,
        "n_terms": path.chosen.n_terms,
        "n_loadings": path.chosen.n_loadings,
        "error": path.chosen.error,
        "sizes": [
            {"n_terms": size.n_terms, "error": size.error, "df": size.df, **size.criteria} for size in path.sizes
        ],
        "thinned": [{"n_loadings": size.n_loadings, "error": size.error, **size.criteria} for size in path.thinned],
        "softmax": model.link == "softmax",
        "intercept": model.intercept,
        "terms": [
            {"term": term.id + 1, "fit": term.member + 1, "share": share, "coefficients": term.coefficients}
            | {"df": term.df, "note": term.note, "direction": standardised, "direction_in_units": in_units}
            | {"loading_errors": term.loading_errors}
            for term, share, standardised, in_units in columns
        ],
    }


def _about(result: Validation | Tuning | Comparison) -> Json:
    return {"validation": result.description, "metric": result.metric, "stopped": result.stopped, "notes": result.notes}


def _by_target(score: Score | None) -> Json:
    return {"by_target": score.by_target} if score and score.by_target else {}


def validation_json(result: Validation) -> Json:
    json = _about(result) | {"learner": result.recipe.learner, "metrics": result.metrics} | _by_target(result.score)
    if result.classes:
        json |= {"classes": result.classes, "positive": result.positive, "confusion": result.confusion()}
        json["gains"] = result.gains_table()
    return json | ({"sizes": result.curve.table()} if result.curve else {})


def tuning_json(result: Tuning) -> Json:
    trials = [
        {"options": trial.options, "metrics": trial.score.metrics if trial.score else {}, "error": trial.error or None}
        for trial in result.trials
    ]
    return _about(result) | {"best": None if result.best is None else trials[result.best], "trials": trials}


def comparison_json(result: Comparison) -> Json:
    reference, learners = result.reference, []
    for row in result.rows:
        learner: Json = {"name": row.name, "title": row.title, "metrics": row.metrics, "tuned": row.tuned}
        learner |= _by_target(row.score)
        if reference and row is not reference and row in result.ranked:
            learner["difference"] = dict(zip(("value", "low", "high"), result.difference(row, reference), strict=True))
        learners.append(learner | {"seconds": row.seconds, "error": row.error or None})
    return _about(result) | {"verdict": result.verdict, "reference": reference and reference.name, "learners": learners}
