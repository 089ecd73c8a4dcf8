"""What kind of quantity a target is: a loss, and a link from a model's sum to the quantity that it predicts."""

from ppr.family.base import Family
from ppr.family.basic import Gaussian, Multinomial, Robust
from ppr.family.links import LINKS, Link, LinkName, softmax

__all__ = ["LINKS", "Family", "Gaussian", "Link", "LinkName", "Multinomial", "Robust", "softmax"]
