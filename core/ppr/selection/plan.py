"""How rows are held out."""

from dataclasses import dataclass, fields
from typing import Literal

from ppr.errors import InputError
from ppr.plugin.options import option, validate_options

MetricName = Literal[
    "auto", "rmse", "mae", "r2", "deviance", "pinball", "log_loss", "expected_cost", "error_rate", "auc", "brier"
]
FORWARD_FOLDS = 5  # each period is then a tenth of the rows: far enough ahead for a drift to show


@dataclass(frozen=True)
class Plan:
    """Rows that share a value of the roles' group column always stay together. With a time, folds run forward."""

    kind: Literal["kfold", "holdout"] = option(
        "kfold", "K-fold holds out every row once. Holdout sets one part aside: quicker, and less exact.", label="Split"
    )
    folds: int | Literal["auto"] = option(
        "auto",
        "How many parts the rows are dealt into. Auto is 10, or fewer with a time or over 20,000 rows.",
        minimum=2,
        maximum=1000,
    )
    repeats: int = option(1, "Deals the rows afresh this many times, to even out luck.", minimum=1, maximum=100)
    stratified: bool = option(True, "Gives every part the same mix of classes.")
    holdout: float = option(0.25, "The share of rows that a holdout sets aside.", minimum=0.01, maximum=0.9)
    max_terms: int = option(
        20,
        "Validating PPR also measures its error at each size up to this. A limit over 8 is reached only while more "
        "terms still help. Zero skips that.",
        label="Sizes up to",
        minimum=0,
        maximum=50,
    )
    metric: MetricName = option(
        "auto",
        "What models are ranked by. Auto is RMSE for ordinary numbers, the family's own loss for others, log loss for "
        "classes, and expected cost when costs are set.",
    )
    seed: int = option(0, "The same seed deals the same folds.", minimum=0, advanced=True)

    def __post_init__(self) -> None:
        changed = {item.name: value for item in fields(self) if (value := getattr(self, item.name)) != item.default}
        for name, value in validate_options(Plan, changed).items():
            object.__setattr__(self, name, value)
        if self.folds != "auto" and self.folds * self.repeats > 1000:
            raise InputError("Folds times repeats must be at most 1,000.")

    def n_folds(self, n_rows: int, forward: bool = False) -> int:
        if self.folds != "auto":
            return self.folds
        folds = 10 if n_rows <= 20_000 else 5 if n_rows <= 100_000 else 3
        return min(folds, FORWARD_FOLDS) if forward else folds
