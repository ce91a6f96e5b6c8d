"""Birth weight by the mother's smoking habit."""

import streamlit as st

from pages.shared import state
from pages.shared.model_page import model_page


@st.fragment
def page() -> None:
    with state.showing("birthweight", only="birthweight") as scenario:
        assert scenario is not None
        model_page("Smoking and birth weight", scenario)


page()
