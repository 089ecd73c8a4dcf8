"""What a caller may choose about a fit."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from ppr.errors import InputError
from ppr.model import CRITERIA, Criterion

MAX_TERMS = 50
MAX_AVERAGE = 200


@dataclass(frozen=True)
class Settings:
    n_terms: int | Literal["auto"] = "auto"
    max_terms: int | None = None  # None: two past a fixed n_terms, or until the criterion stops improving
    solver: Literal["auto", "joint", "backfit"] = "auto"
    criterion: Criterion = "blend"
    n_average: int = 1
    starts: int = 10  # start directions tried for each term
    relative_tolerance: float = 1e-3  # converged when the error falls by less than this fraction of itself
    absolute_tolerance: float = 1e-8  # or by less than this fraction of the response's variance
    response_weights: tuple[float, ...] | None = None
    classes: bool = False  # the responses are 0/1 indicators, one for each class
    every_size: bool = False  # grow to max_terms and prune to one whatever the criterion says
    refine: Literal["auto", "all", "none"] = "auto"  # the sizes that converge fully; auto: those that may be chosen
    seed: int = 0  # of an average's subsamples and of backfitting's starts; one joint fit draws nothing by chance
    sparse: bool = True  # drop predictors from terms
    n_loadings: int | None = None  # take the thinned model nearest to this many loadings; None: the criterion's choice
    max_predictors: int | None = None  # in one term
    transform: bool = True  # let predictors have scales and shapes of their own

    def __post_init__(self) -> None:
        if self.n_terms != "auto":
            _check_count("n_terms", self.n_terms, MAX_TERMS)
        if self.max_terms is not None:
            _check_count("max_terms", self.max_terms, MAX_TERMS)
            if self.n_terms != "auto" and self.max_terms < self.n_terms:
                raise InputError(f"max_terms ({self.max_terms}) must be at least n_terms ({self.n_terms}).")
        _check_count("n_average", self.n_average, MAX_AVERAGE)
        for name in ("n_loadings", "max_predictors"):
            if getattr(self, name) is not None:
                _check_count(name, getattr(self, name), 1_000_000)
        _check_count("starts", self.starts, 1000)
        if self.solver not in ("auto", "joint", "backfit"):
            raise InputError(f"Unknown solver {self.solver!r}. Choose auto, joint or backfit.")
        if self.refine not in ("auto", "all", "none"):
            raise InputError(f"Unknown refine {self.refine!r}. Choose auto, all or none.")
        if self.criterion not in CRITERIA:
            raise InputError(f"Unknown criterion {self.criterion!r}. Choose one of {', '.join(CRITERIA)}.")
        if not (self.relative_tolerance >= 0 and self.absolute_tolerance >= 0):
            raise InputError("The convergence tolerances must be zero or more.")


def _check_count(name: str, value: object, most: int) -> None:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {value!r}.")
