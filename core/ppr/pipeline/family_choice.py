"""Settling the family "auto"."""

from dataclasses import dataclass

from ppr.plugin import Problem
from ppr.plugin.registry import Registry


@dataclass(frozen=True)
class FamilyChoice:
    name: str
    reason: str  # one sentence for the user


def choose_family(problem: Problem, registry: Registry) -> FamilyChoice:
    """For a problem of numbers. Its own `family` is not looked at."""
    if problem.offset is not None:
        if (problem.y == problem.y.round()).all():
            return FamilyChoice("poisson", "The target holds counts over an exposure, so it is fitted as a rate.")
        return FamilyChoice("tweedie", "The target holds amounts over an exposure, so it is fitted as a rate.")
    return FamilyChoice("gaussian", "The target is fitted by least squares.")
