"""The posterior for proportions."""

from functools import cached_property

import numpy as np
from scipy import special

from shrinklab.arrays import Floats, Ints, log_sum_exp
from shrinklab.interpolation import finer_logs, finer_positions
from shrinklab.marginals.base import Marginals
from shrinklab.marginals.beta_mixture import tabulate_logits
from shrinklab.marginals.tabulated import Logistic, Tabulated
from shrinklab.models.binomial import BinomialConditional, BinomialModel
from shrinklab.posterior.base import Posterior

# Neighbouring components blend into a smooth density when their SD is at least this share of the gap between them.
_OVERLAP = 0.7
_FINER = 3
_LIGHTEST = 1e-9


class BinomialPosterior(Posterior):
    nodes: BinomialConditional
    model: BinomialModel
    summarised = ("mu", "spread", "theta")
    others = ("new", "b")

    def describe(self, quantity: str, units: Ints | None = None) -> Floats:
        if quantity != "theta":
            return super().describe(quantity, units)
        chosen = np.arange(len(self.data)) if units is None else units
        counts = self.model.successes[chosen] + 1j * self.model.trials[chosen]
        _, distinct, copies = np.unique(counts, return_index=True, return_inverse=True)
        return super().describe(quantity, chosen[distinct])[copies]

    def _effects(self, quantity: str, units: Ints) -> Marginals:
        if quantity == "mu":
            return self._share(Logistic(np.zeros(1)), "mu", units, self._second_table)
        means, variances = self.nodes.effect(quantity, units)
        mean = means @ self.weights
        sd = np.sqrt((variances + (means - mean[:, None]) ** 2) @ self.weights)
        tables = tabulate_logits(*self._overlapping_betas(quantity, units))
        return Tabulated(tables, Logistic(np.zeros(len(mean))), mean, sd)

    @cached_property
    def _lines(self) -> tuple[Floats, Floats, Floats]:
        """Weights, log(spread) and logit(mu) along lines of equal spread, end to end, each rising in mu.

        Where the spread is small, theta follows mu closely, and the line needs finer steps than the integrals did.
        """
        log_spread, logit = self._on_axes[0], self._on_axes[1]
        fine_logit = self.model.axes[1].place(finer_positions(self.grid.second, _FINER))[0]
        mu = special.expit(logit)
        gap = np.gradient(logit) * np.sqrt(mu * (1 - mu) * (1 + np.exp(-2 * np.maximum(log_spread[:, None], -40))))
        narrow = (np.exp(self._log_share) * (_OVERLAP * gap > 1)).sum(axis=1) > 1e-6
        parts = []
        for rows, log_share, logits in (
            (~narrow, self._log_share[~narrow], logit),
            (narrow, finer_logs(self._log_share[narrow], _FINER) if narrow.any() else None, fine_logit),
        ):
            if log_share is not None:
                share = np.exp(log_share - log_sum_exp(log_share, 1) + log_sum_exp(self._log_share[rows], 1))
                row, column = np.nonzero(share > _LIGHTEST)
                parts.append([share[row, column], log_spread[rows][row], logits[column]])
        weights, log_spreads, logits = np.hstack(parts)
        return weights / weights.sum(), log_spreads, logits

    def _overlapping_betas(self, quantity: str, units: Ints) -> tuple[Floats, Floats, Floats]:
        """Weights and shapes. Betas too narrow to overlap are widened, and the weights sharpened to undo it."""
        weights, log_spread, logit = self._lines
        a, b = self.model.given(log_spread, logit).shapes(quantity, units)
        total = a + b
        mean, rest = a / total, b / total
        gaps = np.where(mean[:, 1:] < 0.5, np.diff(mean), -np.diff(rest))
        before, after = gaps[:, :-1], gaps[:, 1:]
        in_line = (np.diff(logit) > 0) & (log_spread[1:] == log_spread[:-1])
        inner = in_line[:-1] & in_line[1:] & (before > 0) & (after > 0)
        largest = (mean * rest)[:, 1:-1]
        variance = largest / (total[:, 1:-1] + 1)
        wanted = np.where(inner, np.minimum(_OVERLAP**2 * before * after, largest / 2), 0)
        widened = wanted > variance
        # Taking weight from both neighbours in this ratio keeps the mean and removes just the added variance.
        added = np.where(widened, weights[1:-1] * (wanted - variance), 0) / np.where(widened, before + after, 1)
        from_before, from_after = added / np.where(widened, before, 1), added / np.where(widened, after, 1)
        sharpened = np.tile(weights, (len(a), 1))
        sharpened[:, 1:-1] += from_before + from_after
        sharpened[:, :-2] -= from_before
        sharpened[:, 2:] -= from_after
        total[:, 1:-1] = np.where(widened, largest / np.where(widened, wanted, 1) - 1, total[:, 1:-1])
        # A line's two ends carry no weight to speak of, but must not stay as needles either.
        usable = np.pad(inner | (before <= 0) | (after <= 0) & in_line[1:], ((0, 0), (1, 1)))
        usable &= np.pad(in_line[:-1] & in_line[1:], 1)
        return np.where(usable, np.maximum(sharpened, 0), 0), mean * total, rest * total

    def _draw_effects(self, given: BinomialConditional, random: np.random.Generator) -> dict[str, Floats]:
        a, b = given.shapes("theta", np.arange(len(self.data)))
        return {"theta": random.beta(np.maximum(a, 1e-300), np.maximum(b, 1e-300))}
