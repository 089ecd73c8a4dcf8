"""Which results still hold once the settings have changed."""

from ppr.pipeline import Decision, Recipe
from ppr.selection.metrics import METRICS


def same_problem(scored: Recipe, now: Recipe) -> bool:
    """Whether both name the same columns, rows and family. The roles of both must be settled."""
    return (scored.roles, scored.family, scored.family_options) == (now.roles, now.family, now.family_options)


def stale_metrics(scored: Decision, now: Decision) -> set[str]:
    """The metrics that were scored under one decision and do not hold under the other."""
    if (scored.priors or None) != (now.priors or None):
        return set(METRICS)
    return set() if scored == now else {name for name, metric in METRICS.items() if metric.of_decisions}


def still_ranks(metric: str, wanted: str, scored: Decision, now: Decision) -> bool:
    """Whether a ranking by `metric` is the one that a plan with the metric `wanted` would give now."""
    newly_costed = wanted == "auto" and bool(now.costs) and not scored.costs
    return not newly_costed and metric not in stale_metrics(scored, now)
