"""The R script that runs JAGS through rjags."""

from shrinklab.data import Data, Groups, Proportions, Studies
from shrinklab.export.scripts.families import spell
from shrinklab.export.scripts.literals import INDENT, lines, numbers, r_string, r_vector
from shrinklab.export.scripts.model import (
    CHAINS,
    CONCENTRATION_NOTE,
    SAMPLING_NOTE,
    SEED,
    Model,
    concentration_limit,
)

_DRAWS_PER_CHAIN = 5000


def _normal_units(estimate: str, variance: str) -> str:
    return f"""
for (i in 1:units) {{
    variance[i] <- {variance}
    {estimate}[i] ~ dnorm(mu, 1 / (variance[i] + spread^2))  # mean and precision
    # theta given the rest. The weight on the unit's own data is 0 under complete pooling.
    weight[i] <- spread^2 / (variance[i] + spread^2)
    z[i] ~ dnorm(0, 1)
    theta[i] <- mu + weight[i] * ({estimate}[i] - mu) + sqrt(weight[i] * variance[i]) * z[i]
}}"""


def _within_groups(data: Groups) -> tuple[str, str]:
    """What the scatter within groups says about sigma: the R that prepares it, and the JAGS that uses it."""
    if (data.n == 1).all():
        return "", "# Every group has one value, so there is no scatter within groups to learn sigma from."
    degrees = "data$within_df <- sum(data$n - 1)"
    if data.within_squares == 0:
        return (
            lines(degrees, "data$zero <- 0"),
            "# No value differs from its group's mean, so the likelihood is sigma^-within_df.\n"
            "# A Poisson zero has probability exp(-mean), and adding 1000 keeps that mean positive.\n"
            "zero ~ dpois(within_df * (1000 + log(sigma)))",
        )
    return (
        lines(degrees, "data$within_squares <- sum((data$n - 1) * data$group_sd^2)"),
        "# The sum of squares within groups is sigma^2 times a chi-squared: a gamma, by shape and rate.\n"
        "within_squares ~ dgamma(within_df / 2, 1 / (2 * sigma^2))",
    )


def _proportions(data: Proportions) -> str:
    return f"""
# {CONCENTRATION_NOTE}
k <- 1 / max(spread^2, 1 / {concentration_limit(data)})
for (i in 1:units) {{
    successes[i] ~ dbetabin(mu * k, (1 - mu) * k, trials[i])
    theta[i] ~ dbeta(mu * k + successes[i], (1 - mu) * k + (trials[i] - successes[i]))  # given the rest
}}"""


def _preparation_and_likelihood(data: Data) -> tuple[str, str]:
    if isinstance(data, Studies):
        return "", _normal_units("estimate", "se[i]^2")
    if isinstance(data, Proportions):
        return 'load.module("mix", quiet = TRUE)  # for dbetabin, the beta-binomial', _proportions(data)
    preparation, within = _within_groups(data)
    return (
        lines(preparation, "data$group_sd <- NULL  # JAGS warns of data that the model does not name"),
        lines(within, _normal_units("group_mean", "sigma^2 / n[i]")),
    )


def write(model: Model) -> str:
    spellings = [spell(unknown) for unknown in model.unknowns]
    preparation, likelihood = _preparation_and_likelihood(model.data)
    columns = ",\n".join(
        f"{INDENT}{name} = {r_vector(numbers(column))}" for name, column in model.sampler_columns().items()
    )
    starts = (f"{name} = {start}" for spelling in spellings for name, start in (spelling.jags_starts or {}).items())
    return f"""\
{model.heading("Rscript", "JAGS 4 and the R package rjags")}
#
{SAMPLING_NOTE}

library(rjags)

code <- "
model {{
{lines(*(spelling.jags for spelling in spellings), depth=1)}

{lines(likelihood, depth=1)}
}}
"

data <- list(
{columns}
)
labels <- {r_vector(map(r_string, model.data.labels))}
{lines("data$units <- length(labels)", preparation)}

start <- list({", ".join(starts)})  # where the chains begin
seeded <- function(seed) c(start, .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
inits <- lapply({SEED}:{SEED + CHAINS - 1}, seeded)
model <- jags.model(textConnection(code), data, inits, n.chains = length(inits), n.adapt = 1000, quiet = TRUE)
shared <- {r_vector(map(r_string, model.names))}
chains <- coda.samples(model, c(shared, "theta"), {model.draws_per_chain(_DRAWS_PER_CHAIN)}, progress.bar = "none")

draws <- as.matrix(chains)
colnames(draws)[colnames(draws) == "theta"] <- "theta[1]"  # a single unit comes without its index
draws <- draws[, c(shared, sprintf("theta[%d]", seq_along(labels)))]
describe <- function(x) c(
    mean = mean(x),
    sd = sd(x),
    setNames(quantile(x, c(0.025, 0.5, 0.975)), c("q2.5", "median", "q97.5")),
    prob_positive = mean(x > 0),
    ess = if (isTRUE(sd(x) > 0)) round(effectiveSize(scale(x))[[1]]) else NA
)
figures <- formatC(t(apply(draws, 2, describe)), digits = {model.printed_digits}, format = "g")
options(width = 10000, max.print = 1e7)
print(data.frame(figures, label = c(rep("", length(shared)), labels)))
"""
