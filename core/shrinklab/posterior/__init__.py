"""Fitted models, and `fit`, which makes them."""

from shrinklab.posterior.base import Posterior
from shrinklab.posterior.fitting import fit

__all__ = ["Posterior", "fit"]
