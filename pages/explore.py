"""Any data set: the classics, or the user's own."""

import streamlit as st

from pages.shared import layout, state
from pages.shared.layout import Tab
from pages.shared.model_page import model_page
from pages.shared.own_data import own_table
from pages.shared.prior_controls import dataset_select, prior_controls
from shrinklab.dataset import OWN
from shrinklab.scenario import Scenario
from shrinklab.text import escape_markdown

TITLE = "Explore any data"


def controls(scenario: Scenario) -> None:
    dataset_select()
    st.caption(escape_markdown(scenario.dataset.story_and_source))
    prior_controls(scenario)


def usual_dataset() -> str:
    """Work in progress follows the user here. Otherwise the page is as they left it."""
    user = state.session()
    followed = user.scenarios.get(user.current)
    return user.current if user.current == OWN or (followed and not followed.is_untouched) else user.explored


user = state.session()
scenario = state.open_page("explore", usual=user.explored if user.page == "explore" else usual_dataset())
if scenario is None:
    left, right = layout.split()
    with left, st.container(gap="xsmall"):
        st.title(TITLE, anchor=False)
        dataset_select()
    with right:
        own_table()
elif scenario.dataset.key == OWN:
    model_page(TITLE, scenario, controls, table=Tab("Your table", [["shrinkage"]], above=lambda _: own_table()))
else:
    model_page(TITLE, scenario, controls)
