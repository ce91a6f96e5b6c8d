"""Exact posteriors for Bayesian hierarchical models, for teaching shrinkage and priors."""

from shrinklab.data import Groups, Proportions, Studies
from shrinklab.errors import InputError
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
from shrinklab.posterior import fit
