"""The layouts that a table can have, and the parts that columns play in them."""

from dataclasses import dataclass

ROLES = {
    "label": "Label",
    "estimate": "Estimate",
    "se": "Standard error",
    "variance": "Variance of the estimate",
    "lower": "Lower 95% limit",
    "upper": "Upper 95% limit",
    "treated_events": "Treated: events",
    "treated_non_events": "Treated: non-events",
    "treated_n": "Treated: size",
    "treated_mean": "Treated: mean",
    "treated_sd": "Treated: SD",
    "control_events": "Control: events",
    "control_non_events": "Control: non-events",
    "control_n": "Control: size",
    "control_mean": "Control: mean",
    "control_sd": "Control: SD",
    "value": "Measurement",
    "n": "Group size",
    "mean": "Group mean",
    "sd": "SD of individuals",
    "successes": "Successes",
    "failures": "Failures",
    "trials": "Trials",
}

MEASURES = {
    "odds_ratio": "Odds ratio",
    "risk_ratio": "Risk ratio",
    "risk_difference": "Risk difference",
    "mean_difference": "Mean difference",
    "hedges_g": "Hedges' g",
}
_COUNT_MEASURES = ("odds_ratio", "risk_ratio", "risk_difference")


@dataclass(frozen=True)
class Layout:
    """`roles` are the number columns. The first of the `measures` is the default."""

    title: str
    roles: tuple[str, ...]
    measures: tuple[str, ...] = ()


def _both_arms(*roles: str) -> tuple[str, ...]:
    return tuple(f"{arm}_{role}" for arm in ("treated", "control") for role in roles)


# Where a table fits several layouts equally well, the earlier one is taken.
LAYOUTS = {
    "estimate_se": Layout("Estimates with standard errors", ("estimate", "se")),
    "estimate_variance": Layout("Estimates with variances", ("estimate", "variance")),
    "estimate_interval": Layout("Estimates with 95% intervals", ("estimate", "lower", "upper")),
    "arm_events": Layout("Two arms: events and sizes", _both_arms("events", "n"), _COUNT_MEASURES),
    "arm_cases": Layout("Two arms: events and non-events", _both_arms("events", "non_events"), _COUNT_MEASURES),
    "arm_means": Layout(
        "Two arms: means, SDs and sizes", _both_arms("mean", "sd", "n"), ("mean_difference", "hedges_g")
    ),
    "group_summaries": Layout("Each group's n, mean and SD", ("n", "mean", "sd")),
    "successes_trials": Layout("Successes and trials", ("successes", "trials")),
    "successes_failures": Layout("Successes and failures", ("successes", "failures")),
    "observations": Layout("One row per observation", ("value",)),
}
