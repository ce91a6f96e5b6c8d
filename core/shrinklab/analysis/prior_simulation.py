"""What the priors expect before any data: simulated data sets."""

import numpy as np
import pandas as pd

from shrinklab.inference.posterior import MOST_DRAWN_VALUES
from shrinklab.models import Data, Model, model_for
from shrinklab.models.fitting import complete_priors
from shrinklab.models.interface import Levels
from shrinklab.priors import Beta, Gamma, MeanPrior, Normal, Priors, Sigmas, SpreadPrior, StudentT
from shrinklab.support.arrays import Floats, exp_or_inf
from shrinklab.support.checks import generator, require_whole
from shrinklab.support.errors import InputError


def require_proper(priors: Priors) -> Normal | Beta | Gamma:
    """Returns the mean's prior."""
    if not priors.proper:
        raise InputError(
            "A flat prior has infinite total weight, so it predicts nothing and cannot be simulated. "
            "Choose another family to see what the prior expects."
        )
    assert isinstance(priors.mean, Normal | Beta | Gamma)
    return priors.mean


def draw_sets(model: Model, priors: Priors, spread_levels: Floats, random: np.random.Generator) -> dict[str, Floats]:
    """One data set at each quantile of the spread's prior.

    Every value is a quantile of a fixed random number, so a change of prior moves the same draws.
    """
    mean_prior = require_proper(priors)
    mean_levels, within_levels = random.random((2, len(spread_levels)))
    levels = Levels(within_levels, *random.random((2, len(model.data), len(spread_levels))))
    log_spread, mu = priors.spread.log_quantile(spread_levels), mean_prior.quantile(mean_levels)
    drawn = {"mu": mu, "spread": exp_or_inf(log_spread), "log_spread": log_spread}
    return drawn | model.simulate(priors, mu, log_spread, levels, random)


def simulate_prior(
    data: Data,
    draws: int,
    *,
    mean_prior: MeanPrior | None = None,
    spread_prior: SpreadPrior | None = None,
    within_prior: SpreadPrior | None = None,
    slope_prior: Normal | None = None,
    effects: StudentT | None = None,
    sigmas: Sigmas = "shared",
    seed: int | None = None,
) -> pd.DataFrame:
    """Data sets that the priors expect, one to a row, with the real data's sizes or standard errors.

    Args:
        data: Only its sizes or standard errors, and any covariate, are used.
        draws: How many data sets.
        mean_prior: As for `fit`, like the other priors, `effects` and `sigmas`. A flat prior cannot be simulated.
        seed: With one seed, a change of prior moves the same draws.

    Returns:
        Columns `mu`, `spread`, `log_spread`, `theta[i]` and `y[i]`, for groups `sigma` and `log_sigma`, and with a
        covariate `slope`. `y[i]` is the simulated estimate, group mean or observed rate (NaN with no data).
        `log_spread` stays exact where a vague prior's `spread` is too large or too small for a float.

    Example:
        >>> import shrinklab as sl
        >>> sets = sl.simulate_prior(sl.Studies([0, 0], [1, 2]), 1000, spread_prior=sl.HalfNormal(scale=1), seed=1)
        >>> list(sets.columns)
        ['mu', 'spread', 'log_spread', 'theta[1]', 'theta[2]', 'y[1]', 'y[2]']
    """
    given = {"mean": mean_prior, "spread": spread_prior, "within": within_prior, "slope": slope_prior}
    priors = complete_priors(data, **given, effects=effects, sigmas=sigmas)
    model = model_for(data, priors)
    model.check(priors)
    require_whole("draws", draws, 1, MOST_DRAWN_VALUES // (8 * len(data) + 20))
    random = generator(seed)
    drawn = draw_sets(model, priors, random.random(draws), random)
    units = range(1, len(data) + 1)
    names = [
        column
        for name, values in drawn.items()
        for column in ([name] if values.ndim == 1 else [f"{name}[{unit}]" for unit in units])
    ]
    return pd.DataFrame(np.vstack(list(drawn.values())).T, columns=names)
