"""CSV files that a spreadsheet opens with accents intact and without running a label as a formula."""

import pandas as pd

from shrinklab.report.tables import summary
from shrinklab.scenario import Scenario

_DRAWS = 10_000
_MOST_VALUES = 1_000_000
_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"


def to_csv(table: pd.DataFrame) -> bytes:
    """A leading apostrophe is how spreadsheets mark a cell as text."""
    words = {name: table[name].str.replace(_FORMULA, "'", regex=True) for name in table.columns[table.dtypes == "str"]}
    return table.assign(**words).to_csv(index=False).encode("utf-8-sig")


def summary_csv(scenario: Scenario) -> bytes:
    return to_csv(summary(scenario.shown, scenario.priors).reset_index())


def draws_in_csv(scenario: Scenario) -> int:
    """Fewer for data with many units, to keep the file a sane size."""
    return min(_DRAWS, max(100, _MOST_VALUES // (2 * len(scenario.dataset.data) + 8) // 100 * 100))


def draws_csv(scenario: Scenario) -> bytes:
    return to_csv(scenario.posterior.sample(draws_in_csv(scenario), seed=1))
