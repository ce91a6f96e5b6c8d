"""A slow, independent posterior to hold the library against. It imports nothing from shrinklab.

Gauss-Legendre panels are halved wherever they hold mass, the normal likelihood comes from a Kalman filter, and a moment
is infinite if its integrand is still alive at a log SD of a million. Data should be on a scale near 1.
"""

import copy
import functools

import numpy as np
from numpy.polynomial import legendre
from scipy import special

ORDER = 8
POINTS, WEIGHTS = legendre.leggauss(ORDER)
FAR = 1e6
LOG_2PI = np.log(2 * np.pi)


def log(x):
    with np.errstate(divide="ignore"):
        return np.log(x)


def exp(x):
    return np.exp(np.minimum(x, 690))


def log_sum(x, axis=None):
    top = np.maximum(x.max(axis=axis, keepdims=True), -1e305)
    return np.squeeze(top + log(np.exp(x - top).sum(axis=axis, keepdims=True)), axis=axis)


def log_prior(prior, u):
    """The density of u = log(SD). A prior is a family's name and its arguments."""
    match prior:
        case ("GammaOnPrecision", {"shape": shape, "rate": rate}):
            x = np.log(rate) - 2 * u
            return np.log(2) + shape * x - exp(x) - special.gammaln(shape)
        case ("GammaOnSD", {"shape": shape, "rate": rate}):
            x = np.log(rate) + u
            return shape * x - exp(x) - special.gammaln(shape)
        case ("HalfNormal", {"scale": scale}):
            x = u - np.log(scale)
            return np.log(2 / np.pi) / 2 + x - exp(2 * x) / 2
        case ("HalfCauchy", {"scale": scale}):
            return log_prior(("HalfT", {"df": 1, "scale": scale}), u)
        case ("HalfT", {"df": df, "scale": scale}):
            x = u - np.log(scale * np.sqrt(df))
            height = np.log(2 / np.sqrt(np.pi)) + special.gammaln((df + 1) / 2) - special.gammaln(df / 2)
            return height + x - (df + 1) / 2 * np.logaddexp(0, 2 * x)
        case ("LogNormal", {"log_mean": mean, "log_sd": sd}):
            return -(((u - mean) / sd) ** 2 + LOG_2PI) / 2 - np.log(sd)
        case ("Uniform", {"upper": upper}):
            return u - np.log(upper)
        case ("Flat", _):
            return u
        case ("Fixed", _):
            return np.zeros_like(u)


class Axis:
    """Panels between `edges`, or one known value."""

    def __init__(self, edges):
        self.edges, self.known = edges, len(edges) == 1
        half = np.diff(edges)[:, None] / 2
        self.nodes = edges if self.known else (edges[:-1, None] + half * (1 + POINTS)).ravel()
        self.log_weights = np.zeros(1) if self.known else np.log(half * WEIGHTS).ravel()

    @classmethod
    def of(cls, prior):
        family, arguments = prior
        if family == "Fixed":
            return cls(np.array([max(log(arguments["sd"]), -FAR / 10)]))
        side = np.geomspace(16, FAR, 10)
        edges = np.concatenate([-side[::-1], np.arange(-12.0, 13, 4), side])
        if family == "Uniform":
            edges = np.append(edges[edges < np.log(arguments["upper"])], np.log(arguments["upper"]))
        return cls(edges)

    def with_edges(self, edges):
        return Axis(np.union1d(self.edges, edges[(edges > self.edges[0]) & (edges < self.edges[-1])]))

    def panels_to_halve(self, log_share):
        """`log_share` has this axis first."""
        if self.known:
            return np.empty(0)
        panels = log_share.reshape(-1, ORDER, log_share.shape[1])
        width, middle = np.diff(self.edges), (self.edges[1:] + self.edges[:-1]) / 2
        mass = np.exp(panels)
        unresolved = np.abs(legendre.legvander(POINTS, ORDER - 1).T[-2:] @ mass).sum(axis=(1, 2)) > 2e-6
        wide = (mass.sum(axis=(1, 2)) > 1e-7) & (width > np.maximum(2, (np.abs(middle) - 30) / 2))
        # A needle can hide between nodes, or just past a panel's end, so steep panels near any peak are halved too.
        profile = log_share.max(axis=1)
        padded = np.pad(profile, 1, mode="edge")
        top = (profile > padded[:-2]) & (profile >= padded[2:]) & (np.abs(self.nodes) < 100)
        fall = profile - np.minimum(padded[:-2], padded[2:])
        needle = np.convolve(top & (fall > 3) & (profile + fall > -25), np.ones(3), "same")
        return middle[(unresolved | wide | needle.reshape(-1, ORDER).any(axis=1)) & (width > 1e-9)]

    def cumulative(self, share, at):
        """The mass of each column of `share` below its own value in `at`, by the panel's polynomial."""
        panels, columns = share.reshape(-1, ORDER, share.shape[1]), np.arange(share.shape[1])
        at = np.clip(at, self.edges[0], self.edges[-1])
        panel = np.minimum(np.searchsorted(self.edges, at, side="right") - 1, len(panels) - 1)
        x = 2 * (at - self.edges[panel]) / np.diff(self.edges)[panel] - 1
        series = np.linalg.solve(legendre.legvander(POINTS, ORDER - 1), (panels[panel, :, columns] / WEIGHTS).T)
        totals = panels.sum(axis=1)
        before = (np.cumsum(totals, axis=0) - totals)[panel, columns]
        return (before + legendre.legval(x, legendre.legint(series, lbnd=-1), tensor=False)).sum()


class Oracle:
    """The first axis is log(spread). Subclasses give the density, and the quantities by (name, unit)."""

    def integrate(self, axes, tilts):
        for _ in range(80):
            self.axes, self.u, self.v = axes, axes[0].nodes[:, None], axes[1].nodes[None, :]
            log_mass = self.log_mass(*axes)
            self.log_evidence = log_sum(log_mass)
            self.log_share = log_mass - self.log_evidence
            self.far = (np.abs(self.u) > FAR / 3) | (np.abs(self.v) > FAR / 3)
            tilted = [self.log_share + a * self.u + b * self.v for a, b in [(0, 0), *tilts]]
            shares = [each - log_sum(each) for each in tilted if self.converges(each)]
            self.proper = self.converges(self.log_share)
            if not self.proper:
                return
            new = [np.concatenate([axes[i].panels_to_halve(each.swapaxes(0, i)) for each in shares]) for i in (0, 1)]
            if not (len(new[0]) or len(new[1])):
                self.share = np.exp(self.log_share)
                self.live = self.share > 1e-16
                return
            axes = [axis.with_edges(edges) for axis, edges in zip(axes, new, strict=True)]
        raise AssertionError("the oracle did not settle")

    def converges(self, log_terms):
        """Judged against the tail alone, since one that diverges may have a factor as small as exp(-5000)."""
        tail = (np.abs(self.u) > FAR / 30) | (np.abs(self.v) > FAR / 30)
        return not self.far.any() or log_sum(log_terms[self.far]) < max(log_sum(log_terms[tail]) - 20, -FAR / 10)

    def log_mean(self, log_values):
        terms = self.log_share + log_values
        return log_sum(terms) if self.converges(terms) else np.inf

    def power_moments(self, logs):
        log_mean, log_square = self.log_mean(logs), self.log_mean(2 * logs)
        with np.errstate(over="ignore"):
            if log_square == np.inf:
                return np.exp(log_mean), np.inf
            log_gap = np.maximum(logs, log_mean) + log(-np.expm1(-np.abs(logs - log_mean)))
            return np.exp(log_mean), np.exp(self.log_mean(2 * log_gap) / 2)

    def plain_moments(self, mean, variance=0):
        centre = (self.share * mean).sum()
        return centre, np.sqrt((self.share * (variance + (mean - centre) ** 2)).sum())

    def linear_cdf(self, a, b, at):
        """P(a * first + b * second <= at)."""
        options = [(a, self.axes[0], self.share, b * self.v[0]), (b, self.axes[1], self.share.T, a * self.u[:, 0])]
        options = [option for option in options if option[0] and not option[1].known]
        if not options:
            return float((a * self.u + b * self.v).item() <= at)
        slope, axis, share, other = max(options, key=lambda option: _width(option[1].nodes, option[2].sum(axis=1)))
        below = axis.cumulative(share, (at - other) / slope)
        return below if slope > 0 else 1 - below


def _width(nodes, share):
    return np.ptp(np.interp([0.25, 0.75], np.cumsum(share) - share / 2, nodes))


class NormalOracle(Oracle):
    """Studies: `noise` is se. Groups: `noise` is 1 / sqrt(n), with a `within` prior and the groups' own SDs."""

    POWERS = (("spread", 1, 0), ("variance", 2, 0), ("sigma", 0, 1), ("precision", 0, -2))

    def __init__(self, y, noise, mean, spread, within=("Fixed", {"sd": 1}), sd=None):
        self.origin, self.y, self.log_noise = y[0], np.asarray(y) - y[0], np.log(noise)
        self.priors, self.sd = (mean, spread, within), sd
        tilts = [(1, 0), (2, 0), (4, 0)] * (spread[0] != "Fixed")
        tilts += [(0, 1), (0, 2), (0, -2), (0, -4)] * (within[0] != "Fixed")
        self.integrate([Axis.of(spread), Axis.of(within)], tilts)

    def log_mass(self, first, second):
        u, v, (mean, spread, within) = self.u, self.v, self.priors
        total = log_prior(spread, u) + first.log_weights[:, None] + (log_prior(within, v) + second.log_weights)
        steps = ((y, np.logaddexp(2 * u, 2 * (v + noise))) for y, noise in zip(self.y, self.log_noise, strict=True))
        centre, log_variance = next(steps)
        last = [(mean[1]["mean"] - self.origin, 2 * np.log(mean[1]["sd"]))] if mean[0] == "Normal" else []
        for sequence in (steps, last):
            for y, log_noise in sequence:
                log_both = np.logaddexp(log_variance, log_noise)
                total = total - (LOG_2PI + log_both + exp(2 * log(np.abs(y - centre)) - log_both)) / 2
                centre = np.exp(log_variance - log_both) * y + np.exp(log_noise - log_both) * centre
                log_variance = log_variance + log_noise - log_both
        self.mu, self.log_mu_variance = centre + 0 * total, log_variance
        return self.with_scatter(total)

    def with_scatter(self, total):
        if self.sd is not None:
            v, n = self.v, np.round(np.exp(-2 * self.log_noise))
            squares = ((n - 1) * np.square(self.sd)).sum()
            total = total - (n - 1).sum() * (v + LOG_2PI / 2) - np.log(n).sum() / 2 - exp(log(squares) - 2 * v) / 2
        return total

    def normal(self, name, unit):
        """The conditional mean, as a value times exp(scale), and the log of the conditional variance."""
        if name in ("mu", "new"):
            extra = 2 * self.u if name == "new" else -np.inf
            return self.origin + self.mu, 0, np.logaddexp(self.log_mu_variance, extra)
        odds = [2 * (self.v + self.log_noise[i] - self.u) for i in np.atleast_1d(unit)]
        own = [2 * self.u + special.log_expit(each) for each in odds]
        if name == "theta":
            mean = special.expit(odds[0]) * self.mu + special.expit(-odds[0]) * self.y[unit]
            return self.origin + mean, 0, np.logaddexp(own[0], 2 * special.log_expit(odds[0]) + self.log_mu_variance)
        kept = [special.log_expit(-each) for each in odds]
        scale = np.maximum(*kept)
        mean = sum(s * np.exp(k - scale) * (self.y[i] - self.mu) for s, k, i in zip((1, -1), kept, unit, strict=True))
        noise_ratio = np.exp(2 * (self.log_noise[unit[0]] - self.log_noise[unit[1]]))
        log_gap = kept[0] + special.log_expit(odds[1]) + log(abs(1 - noise_ratio))
        log_variance = np.logaddexp(np.logaddexp(*own), 2 * log_gap + self.log_mu_variance)
        per_sigma = self.v * (name == "effect_size")
        return mean, scale - per_sigma, log_variance - 2 * per_sigma

    def moments(self, name, unit=None):
        for known, a, b in self.POWERS:
            if name == known:
                return self.power_moments(a * self.u + b * self.v)
        if name == "b":
            return self.plain_moments(special.expit(2 * (self.v + self.log_noise[unit] - self.u)))
        mean, scale, log_variance = self.normal(name, unit)
        if self.log_mean(np.logaddexp(log(np.abs(mean)) + scale, log_variance / 2)) == np.inf:
            # With one heavy tail the mean is infinite; with two it does not exist.
            if self.log_mean(log_variance / 2) == np.inf:
                return np.nan, np.inf
            sides = [self.log_mean(log(np.maximum(side * mean, 0)) + scale) == np.inf for side in (1, -1)]
            return (np.nan if all(sides) else np.inf if sides[0] else -np.inf), np.inf
        centre = (mean * np.exp(self.log_share + scale)).sum()
        top = np.maximum(scale, 0)
        log_gap = log(np.abs(mean * np.exp(scale - top) - centre * np.exp(-top))) + top
        with np.errstate(over="ignore"):
            return centre, np.exp(self.log_mean(np.logaddexp(2 * log_gap, log_variance)) / 2)

    def cdf(self, name, unit, values):
        for known, a, b in self.POWERS:
            if name == known:
                return np.array([self.linear_cdf(a, b, log(x)) if x > 0 else 0 for x in values])
        if name == "b":
            logits = special.logit(np.clip(values, 0, 1))
            return np.array([self.linear_cdf(-2, 2, x - 2 * self.log_noise[unit]) for x in logits])
        if name == "effect_size":
            return np.array([self.closing_in(unit, x).mixture_cdf(name, unit, [x])[0] for x in values])
        return self.mixture_cdf(name, unit, values)

    def closing_in(self, pair, effect_size):
        """A large effect size is nearly a function of sigma, so the panels in sigma close in on its step."""
        gap, noise = self.y[pair[0]] - self.y[pair[1]], np.hypot(*np.exp(self.log_noise[list(pair)]))
        if gap * effect_size <= 0 or abs(effect_size) < 3 * noise or self.axes[1].known:
            return self
        reach = noise / abs(effect_size) * 2.0 ** np.arange(7)
        edges = np.log(gap / effect_size) + np.concatenate([-reach, [0], reach])
        finer = copy.copy(self)
        finer.integrate([self.axes[0], self.axes[1].with_edges(edges)], [])
        return finer

    def mixture_cdf(self, name, unit, values):
        mean, scale, log_variance = (np.broadcast_to(x, self.live.shape)[self.live] for x in self.normal(name, unit))
        log_sd, share = log_variance / 2, self.share[self.live]
        if name in ("difference", "effect_size"):
            shift = mean * exp(scale - log_sd)
            return np.array([share @ special.ndtr(np.sign(x) * exp(log(abs(x)) - log_sd) - shift) for x in values])
        return np.array([share @ special.ndtr(np.sign(x - mean) * exp(log(abs(x - mean)) - log_sd)) for x in values])

    def correlation(self, pair):
        (first, first_sd), (second, second_sd) = (self.moments("theta", unit) for unit in pair)
        if np.inf in (first_sd, second_sd):
            return np.nan
        log_b = sum(special.log_expit(2 * (self.v + self.log_noise[unit] - self.u)) for unit in pair)
        between = self.share * (self.normal("theta", pair[0])[0] - first) * (self.normal("theta", pair[1])[0] - second)
        return (between.sum() + np.exp(self.log_mean(log_b + self.log_mu_variance))) / (first_sd * second_sd)


def _log_rising(log_x, n):
    """log(x (x + 1) ... (x + n - 1)), as a product where that is affordable."""
    if n <= 4:
        return sum(np.logaddexp(log_x, log(i)) for i in range(n))
    x = np.exp(np.clip(log_x, -600, 600))
    direct = log_x + special.gammaln(x + n) - special.gammaln(x + 1)
    big = np.maximum(x, 1e4)
    series = n * log_x + (big + n - 0.5) * np.log1p(n / big) - n + (1 / (big + n) - 1 / big) / 12
    return np.where(x > 1e4, series, direct)


def _gauss_rule(x, weights, order):
    """Golub and Welsch's rule for a discrete distribution."""
    root = np.sqrt(weights)
    basis = np.linalg.qr(root[:, None] * legendre.legvander(x / np.abs(x).max(), order - 1))[0]
    nodes, vectors = np.linalg.eigh(basis.T @ (x[:, None] * basis))
    return nodes, weights.sum() * vectors[0] ** 2


def _logit_edges(a, b):
    centre, sd = np.log((a + 1) / (b + 1)), np.sqrt(1 / (a + 1) + 1 / (b + 1))
    near, tail = sd * np.array([1, 2, 3.5, 6, 12]), np.array([0.003, 0.05, 0.5, 2, 5, 10, 17])
    return np.sort(centre + np.hstack([-5 * sd - tail / a, -near, 0 * sd, near, 5 * sd + tail / b]))


def _shifted(logits, gap):
    return (
        log(np.maximum(special.expit(logits) + gap, 0)) - log(np.maximum(special.expit(-logits) - gap, 0))
        if gap
        else logits
    )


def _logit_cdf(a, b, logits):
    """From the nearer end. Beyond a logit of 600 the tail is a plain power."""
    near, far, depth = np.where(logits < 0, a, b), np.where(logits < 0, b, a), np.abs(logits)
    sharp = np.minimum(near, far) > 1e8
    tail = special.ndtr((-depth - np.log(near / far)) / np.sqrt(1 / near + 1 / far))
    tail[~sharp] = special.betainc(near[~sharp], far[~sharp], special.expit(-np.minimum(depth[~sharp], 600)))
    tail *= np.exp(-near * np.maximum(depth - 600, 0))
    return np.where(logits < 0, tail, 1 - tail)


def _beta_difference_cdf(first, second, gap):
    """Over the second's logit, on panels that follow both betas. Each panel has its exact probability."""
    own = _logit_edges(*second)
    edges = np.sort(np.hstack([own, np.clip(_shifted(_logit_edges(*first), -gap), own[:, :1], own[:, -1:])]))
    points, weights = legendre.leggauss(4)
    logits = edges[:, :-1] + np.diff(edges) * (1 + points[:, None, None]) / 2
    logs = second[0] * special.log_expit(logits) + second[1] * special.log_expit(-logits)
    heights = weights[:, None, None] * np.exp(logs - logs.max(axis=0))
    below = (heights * _logit_cdf(*first, _shifted(logits, gap))).sum(axis=0) / heights.sum(axis=0)
    masses = np.diff(_logit_cdf(*second, edges))
    return (masses * below).sum(axis=1) / masses.sum(axis=1)


class BinomialOracle(Oracle):
    """The second axis is logit(mu)."""

    def __init__(self, successes, trials, mean, spread):
        self.counts = np.array([successes, trials], dtype=int).T
        self.mean, self.spread = (mean[1].get("a", 1), mean[1].get("b", 1)), spread
        self.integrate([Axis.of(spread), Axis.of(("Flat", {}))], [(1, 0), (2, 0)] * (spread[0] != "Fixed"))

    def log_mass(self, first, second):
        u, v, (a, b) = first.nodes[:, None], second.nodes[None, :], self.mean
        yes, no, log_c = special.log_expit(v), special.log_expit(-v), -2 * np.maximum(u, -100)
        total = log_prior(self.spread, u) + first.log_weights[:, None] + second.log_weights
        total = total + (a * yes + b * no - special.betaln(a, b))
        for (y, n), copies in zip(*np.unique(self.counts, axis=0, return_counts=True), strict=True):
            choose = special.gammaln(n + 1) - special.gammaln(y + 1) - special.gammaln(n - y + 1)
            unit = _log_rising(log_c + yes, y) + _log_rising(log_c + no, n - y) - _log_rising(log_c, n)
            total = total + copies * (choose + unit)
        return total

    def shapes(self, name, unit, u, v):
        y, n = self.counts[unit] if name == "theta" else (0, 0)
        c = np.exp(np.clip(-2 * u, -200, 200))
        return np.maximum(c * special.expit(v) + y, 1e-200), np.maximum(c * special.expit(-v) + (n - y), 1e-200)

    def moments(self, name, unit=None):
        if name == "spread":
            return self.power_moments(self.u)
        if name == "mu":
            return self.plain_moments(special.expit(self.v))
        if name == "b":
            return self.plain_moments(special.expit(-2 * self.u - log(self.counts[unit, 1])))
        return self.plain_moments(*self.given(name, unit, self.u, self.v))

    def given(self, name, unit, u, v):
        """The conditional mean and variance."""
        if name != "difference":
            a, b = self.shapes(name, unit, u, v)
            return a / (a + b), a / (a + b) * b / (a + b) / (a + b + 1)
        c = np.exp(np.clip(-2 * u, -200, 200))
        first, second = ((y - n * special.expit(v)) / (c + n) for y, n in self.counts[list(unit)])
        return first - second, sum(self.given("theta", each, u, v)[1] for each in unit)

    def correlation(self, pair):
        (first, first_sd), (second, second_sd) = (self.moments("theta", unit) for unit in pair)
        means = [self.given("theta", unit, self.u, self.v)[0] for unit in pair]
        return (self.share * (means[0] - first) * (means[1] - second)).sum() / (first_sd * second_sd)

    @functools.cached_property
    def few_nodes(self):
        """At each spread, a Gauss rule for mu's distribution there. A difference changes slowly with mu."""
        rows = []
        for u, share in zip(self.u[:, 0], self.share, strict=True):
            if (mass := share.sum()) > 3e-7:
                live = share > 1e-9 * mass
                centre = self.v[0, np.argmax(share / np.exp(self.axes[1].log_weights))]
                x, weights = _gauss_rule(np.arcsinh(self.v[0, live] - centre), share[live], 12 if mass > 1e-3 else 5)
                rows.append([u + 0 * x, centre + np.sinh(x), weights])
        u, v, weights = np.hstack(rows)
        return [each[weights > 1e-7] for each in (u, v, weights)]

    def difference_cdf(self, pair, gap):
        u, v, weights = self.few_nodes
        mean, variance = self.given("difference", pair, u, v)
        below = special.ndtr((gap - mean) / np.sqrt(variance))
        shapes = np.array([self.shapes("theta", unit, u, v) for unit in pair])
        skewed = shapes.min(axis=(0, 1)) < 1e8
        below[skewed] = _beta_difference_cdf(*shapes[..., skewed, None], gap)
        return weights @ below / weights.sum()

    def cdf(self, name, unit, values):
        if name == "spread":
            return np.array([self.linear_cdf(1, 0, log(x)) if x > 0 else 0 for x in values])
        if name == "difference":
            return np.array([self.difference_cdf(unit, x) if abs(x) < 1 else float(x > 0) for x in values])
        logits = special.logit(np.clip(values, 0, 1))
        if name == "mu":
            return np.array([self.linear_cdf(0, 1, x) for x in logits])
        if name == "b":
            return np.array([self.linear_cdf(-2, 0, x + max(log(self.counts[unit, 1]), -1e9)) for x in logits])
        return np.array([self.beta_cdf(name, unit, x) if 0 < x < 1 else float(x >= 1) for x in values])

    def live_axes(self):
        return [
            axis if axis.known else Axis(axis.edges[live[0] // ORDER : live[-1] // ORDER + 2])
            for axis, side in zip(self.axes, (1, 0), strict=True)
            for live in [np.flatnonzero(self.share.sum(axis=side) > 1e-11)]
        ]

    def beta_cdf(self, name, unit, x):
        """With a small spread theta is nearly mu, so the panels in mu close in on the step at x."""
        first, second = self.live_axes()
        gaps = _width(self.v[0], self.share.sum(axis=0)) * np.geomspace(1e-3, 1, 8)
        second = second.with_edges(special.logit(x) + np.concatenate([-gaps, [0], gaps]))
        share = np.exp(self.log_mass(first, second) - self.log_evidence)
        rows, columns = np.nonzero(share > 1e-11)
        a, b = self.shapes(name, unit, first.nodes[rows], second.nodes[columns])
        sharp = np.minimum(a, b) > 1e6
        below = special.ndtr((special.logit(x) - np.log(a) + np.log(b)) / np.sqrt(1 / a + 1 / b))
        below[~sharp] = special.betainc(a[~sharp], b[~sharp], x)
        return share[rows, columns] @ below
