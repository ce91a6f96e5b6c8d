"""Six trials of aspirin after a heart attack."""

import streamlit as st

from pages.shared import state
from pages.shared.model_page import model_page


@st.fragment
def page() -> None:
    with state.showing("aspirin", only="aspirin") as scenario:
        assert scenario is not None
        model_page("Does aspirin save lives?", scenario)


page()
