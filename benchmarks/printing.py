"""Results as plain tables."""

from collections.abc import Mapping, Sequence

import pandas as pd


def show(title: str, rows: Sequence[Mapping[str, object]]) -> None:
    table = pd.DataFrame(rows).to_string(
        index=False,
        na_rep="",
        float_format=lambda value: f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}",
    )
    print(f"\n{title}\n{table}", flush=True)
