"""From a table and a recipe to a model that predicts on tables."""

from ppr.pipeline.decision import Decision
from ppr.pipeline.held_out import HeldOut
from ppr.pipeline.recipe import Recipe
from ppr.pipeline.trained import Trained
from ppr.pipeline.training import check_recipe, encode, group_codes, learners_for, prepare, train, train_encoded

__all__ = [
    "Decision",
    "HeldOut",
    "Recipe",
    "Trained",
    "check_recipe",
    "encode",
    "group_codes",
    "learners_for",
    "prepare",
    "train",
    "train_encoded",
]
