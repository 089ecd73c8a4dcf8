"""From a table and a recipe to a model that predicts on tables."""

from ppr.pipeline.decision import Decision
from ppr.pipeline.encoding import encode, encode_array, group_codes, prepare, row_times, select
from ppr.pipeline.families import settle_family
from ppr.pipeline.held_out import HeldOut
from ppr.pipeline.recipe import Recipe
from ppr.pipeline.settling import Settled, settle_roles
from ppr.pipeline.trained import Trained
from ppr.pipeline.training import check_recipe, learners_for, train, train_encoded
from ppr.pipeline.trend import Trend
from ppr.pipeline.unusual import Unusual

__all__ = [
    "Decision",
    "HeldOut",
    "Recipe",
    "Settled",
    "Trained",
    "Trend",
    "Unusual",
    "check_recipe",
    "encode",
    "encode_array",
    "group_codes",
    "learners_for",
    "prepare",
    "row_times",
    "select",
    "settle_family",
    "settle_roles",
    "train",
    "train_encoded",
]
