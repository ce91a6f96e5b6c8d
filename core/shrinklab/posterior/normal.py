"""The posterior for studies and for groups."""

import math
from functools import cached_property

import numpy as np
from scipy import special

from shrinklab.arrays import LOG_HUGE, Floats, Ints
from shrinklab.data import Groups, Studies
from shrinklab.errors import InputError
from shrinklab.interpolation import LARGEST_PROBIT, cumulative_probits, finer_logs
from shrinklab.marginals.base import Distribution, Known, Marginals
from shrinklab.marginals.normal_mixture import NormalMixture
from shrinklab.marginals.tabulated import Table
from shrinklab.models.normal import NormalConditional, NormalModel
from shrinklab.posterior.base import FINER, FIRST_TWO, Posterior
from shrinklab.quadrature import Grid

CONTRASTS = ("difference", "effect_size")


class NormalPosterior(Posterior):
    nodes: NormalConditional

    def __init__(self, data: Studies | Groups, model: NormalModel, grid: Grid) -> None:
        super().__init__(data, model, grid)
        if isinstance(data, Studies):
            self.summarised = ("mu", "spread", "variance", "new", "theta", "b")
            self.others = CONTRASTS[: len(data) > 1]
        else:
            self.summarised = ("mu", "spread", "sigma", "precision", "theta", *CONTRASTS[: 2 * (len(data) > 1)])
            self.others = ("variance", "new", "b")

    def contrast(self, first: int | str, second: int | str, *, standardised: bool = False) -> Distribution:
        """theta[first] - theta[second], by number (from 1) or by label; `standardised` divides it by sigma."""
        if standardised and not isinstance(self.data, Groups):
            raise InputError("Only groups have a sigma to standardise by.")
        return Distribution(self._effects(CONTRASTS[standardised], self._pair(first, second)))

    def correlation(self, first: int | str = 1, second: int | str = 2) -> float:
        """The posterior correlation of two thetas; NaN if their variances are infinite."""
        units = self._pair(first, second)
        sds, gap = self._effects("theta", units).sd, self._effects("difference", units).sd[0]
        if not np.isfinite(sds).all():
            return math.nan
        return float(np.clip((sds @ sds - gap**2) / (2 * sds[0] * sds[1]), -1, 1))

    def _pair(self, first: int | str, second: int | str) -> Ints:
        units = self._positions(first, second)
        if units[0] == units[1]:
            raise InputError(f"{first!r} and {second!r} are the same unit; choose two different ones.")
        return units

    @cached_property
    def _mixture_weights(self) -> Floats:
        """SDs are capped at the largest that a float can square. Extra weight makes up for it in finite variances."""
        log_spread, log_sigma, tails = self.nodes.log_spread, self.nodes.second, self.model.tails
        excess = np.zeros_like(log_spread)
        for log_sd, powers in ((log_spread, (2, 0)), (log_sigma, (0, 2)), (-log_sigma, (0, -2))):
            if log_sd.max() > LOG_HUGE and tails.converges(*powers):
                excess = np.maximum(excess, log_sd - LOG_HUGE)
        return np.exp(self._log_weights + 2 * excess)

    def _effects(self, quantity: str, units: Ints) -> Marginals:
        if quantity in CONTRASTS and self.nodes.log_spread[0] == -np.inf:
            return Known(np.zeros(1))
        return self.mixture({quantity: units})

    def mixture(self, wanted: dict[str, Ints]) -> NormalMixture:
        """Several quantities as rows of one mixture, so that one search finds all their quantiles."""
        means, variances = zip(*(self.nodes.effect(name, units) for name, units in wanted.items()), strict=True)
        finite = np.repeat([self.model.finite_moments(name) for name in wanted], [len(mean) for mean in means])
        return NormalMixture(self._mixture_weights, np.vstack(means), np.vstack(variances), finite)

    def _describe_all(self) -> dict[str, Floats]:
        first, *rest = self.unit_blocks()
        leading = [name for name in ("mu", "new") if name in self.summarised]
        together = self.mixture(dict.fromkeys(leading, FIRST_TWO) | {"theta": first}).describe()
        rows = {name: together[row] for row, name in enumerate(leading)}
        rows["theta"] = np.vstack([together[len(leading) :], *(self.describe("theta", block) for block in rest)])
        return rows | {name: self.describe(name) for name in self.summarised if name not in rows}

    def _draw_effects(self, given: NormalConditional, random: np.random.Generator) -> dict[str, Floats]:
        noise = random.standard_normal((len(self.data) + 2, len(given.mu_mean)))
        mu = given.mu_mean + np.sqrt(given.mu_variance) * noise[0]
        estimate, kept, variance = given.given_mu(np.arange(len(self.data)))
        pooled = given.log_spread == -np.inf
        departure = np.where(pooled, 0.0, kept * (estimate - mu) + np.sqrt(variance) * noise[2:])
        drawn = {
            "mu": mu,
            "new": mu + np.exp(np.minimum(given.log_spread, LOG_HUGE)) * noise[1],
            "theta": mu + departure,
        }
        if "difference" in self.summarised:
            drawn["difference"] = departure[0] - departure[1]
            drawn["effect_size"] = drawn["difference"] * np.exp(-np.clip(given.second, -LOG_HUGE, LOG_HUGE))
        return drawn

    @cached_property
    def _relative_spread_table(self) -> Table | None:
        """The distribution of log(spread / sigma)."""
        spread, sigma = self._spread_table, self._second_table
        if sigma is None:
            return spread and Table(spread.values - self._on_axes[1][0], spread.probits)
        if spread is None:
            fixed = self._on_axes[0][0]
            return Table(fixed - sigma.values[::-1], -sigma.probits[::-1]) if fixed > -np.inf else None
        (spread_low, spread_middle, spread_high), (sigma_low, sigma_middle, sigma_high) = (
            table.at_probit(np.array([-1.0, 0, 1])) for table in (spread, sigma)
        )
        values = np.union1d(spread.values - sigma_middle, spread_middle - sigma.values)
        # Sum over the nodes of the narrower variable, so that each term is smooth from one node to the next.
        if spread_high - spread_low > sigma_high - sigma_low:
            below = self._mixed_cdf(self._log_share.T, spread.values, self._on_axes[1][:, None] + values)
        else:
            below = 1 - self._mixed_cdf(self._log_share, sigma.values, self._on_axes[0][:, None] - values)
        return Table(values, np.clip(special.ndtri(np.clip(below, 0, 1)), -LARGEST_PROBIT, LARGEST_PROBIT))

    @staticmethod
    def _mixed_cdf(log_share: Floats, fine_values: Floats, at: Floats) -> Floats:
        lines = zip(cumulative_probits(finer_logs(log_share, FINER)), at, strict=True)
        mixed: Floats = np.exp(log_share).sum(axis=1) @ [Table(fine_values, line).cdf(points) for line, points in lines]
        return mixed
