"""Exact posteriors for Bayesian hierarchical models, for teaching shrinkage and priors."""

from shrinklab.data import Groups, Proportions, Studies
from shrinklab.errors import InputError
from shrinklab.pooling import complete_pooling, no_pooling
from shrinklab.posterior import Posterior, fit
from shrinklab.prior_simulation import simulate_prior
from shrinklab.priors import (
    Beta,
    Fixed,
    Flat,
    GammaOnPrecision,
    GammaOnSD,
    HalfCauchy,
    HalfNormal,
    HalfT,
    LogNormal,
    Normal,
    Priors,
    Uniform,
)
from shrinklab.tables import read_table

__all__ = [
    "Beta",
    "Fixed",
    "Flat",
    "GammaOnPrecision",
    "GammaOnSD",
    "Groups",
    "HalfCauchy",
    "HalfNormal",
    "HalfT",
    "InputError",
    "LogNormal",
    "Normal",
    "Posterior",
    "Priors",
    "Proportions",
    "Studies",
    "Uniform",
    "complete_pooling",
    "fit",
    "no_pooling",
    "read_table",
    "simulate_prior",
]
