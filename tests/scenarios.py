"""Scenarios for tests to compare with, made without the sliders' own code."""


def with_value(scenario, role, name, value):
    """The scenario with one value of one prior changed."""
    return scenario.with_prior(role, scenario.priors.by_role()[role].with_values(**{name: value}))
