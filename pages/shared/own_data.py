"""From the user's table to the scenario that every page then shows."""

import streamlit as st

from pages.shared import state
from pages.shared.upload import own_data_panel
from shrinklab import links
from shrinklab.dataset import OWN, Dataset
from shrinklab.tables import Reading
from shrinklab.tables.layouts import ROLES


def _dataset(reading: Reading) -> Dataset:
    parts = "; ".join(f"{ROLES[role]}: “{column[:30]}”" for role, column in reading.columns.items())
    remarks = " See “Your table” for remarks." if reading.left_out or reading.notes else ""
    return Dataset.of(reading.data, quantity=reading.quantity[:60], ratio=reading.ratio, story=f"Read as {parts}.{remarks}")


def _replace_data(reading: Reading | None) -> None:
    """Chosen priors outlast a fault or a correction in the table, but not a table on another scale."""
    user = state.session()
    if (before := user.scenarios.pop(OWN, None)) and not before.is_untouched:
        user.awaiting_table = links.to_query(before)
        st.session_state["own_scale"] = (type(before.dataset.data), before.dataset.scale)
    if reading:
        dataset = _dataset(reading)
        scale = (type(dataset.data), dataset.scale)
        kept = user.awaiting_table if st.session_state.pop("own_scale", scale) == scale else {}
        user.scenarios[OWN], user.awaiting_table = state.from_link(dataset, kept).with_settings(tab=""), {}


def own_table() -> None:
    user = state.session()
    if "spread" in user.awaiting_table and "own_scale" not in st.session_state:
        st.info("This link was made from a user's own table, and links never carry data. Give that file, and the link's priors will be applied to it.")
    reading = own_data_panel()
    if reading is not st.session_state.get("own_reading"):
        st.session_state["own_reading"] = reading
        _replace_data(reading)
        user.touched = True
        st.rerun()
