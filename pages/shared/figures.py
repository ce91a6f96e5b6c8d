"""Charts and tables on the page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared import state, widgets
from shrinklab import charts, progress
from shrinklab.charts.frame import Figure
from shrinklab.charts.prior_map import adopt_cell
from shrinklab.charts.spec import CLICKED_CELL, specification
from shrinklab.errors import InputError
from shrinklab.scenario import Scenario
from shrinklab.text import escape_markdown

_PATIENCE = 0.3


def _take_click(key: str) -> None:
    if points := st.session_state[key]["selection"].get(CLICKED_CELL):
        state.change(lambda scenario: adopt_cell(scenario, int(points[0]["cell"])))


def draw(figure: Figure, zoom: float = 1) -> None:
    clickable: dict[str, Any] = (
        {"key": "map", "on_select": lambda: widgets.act(_take_click, "map")} if figure.frame.legend else {}
    )
    spec = specification(figure.frame, zoom) | {"datasets": figure.datasets}
    st.vega_lite_chart(spec=spec, width="stretch", alt=figure.frame.alt, **clickable)


def show(name: str, scenario: Scenario, zoom: float = 1) -> None:
    """A chart with its sentence, or the reason why there is none."""
    try:
        figure = charts.figure(name, scenario)
    except InputError as error:
        explain(error)
    else:
        draw(figure, zoom)
        st.markdown(f":small[{escape_markdown(figure.sentence)}]")


def explain(error: InputError) -> None:
    st.info(escape_markdown(str(error)))


def text_table(table: pd.DataFrame) -> None:
    """A short table of words, which wrap. As Markdown it costs the server far less than a data frame."""
    header, *rows = (" | ".join(map(escape_markdown, row)) for row in (list(table.columns), *table.to_numpy()))
    st.markdown("\n".join(f"| {line} |" for line in (header, " | ".join("-" * len(table.columns)), *rows)))


@contextmanager
def progress_shown() -> Iterator[None]:
    """Work that turns out long gets a bar."""
    bar: DeltaGenerator | None = None
    due = time.monotonic() + _PATIENCE

    def update(share: float) -> None:
        nonlocal bar, due
        if time.monotonic() > due:
            bar = (bar or st).progress(min(share, 1.0), "Working…")
            due = time.monotonic() + _PATIENCE / 2

    with progress.listening(update):
        yield
    if bar:
        bar.empty()
