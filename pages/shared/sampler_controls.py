"""The controls of a sampler's run."""

import streamlit as st

from pages.shared import widgets
from shrinklab import lab
from shrinklab.priors import HalfNormal, Normal
from shrinklab.ranges import slider_values
from shrinklab.scenario import Scenario
from shrinklab.settings import CONTROLS


def run_controls(scenario: Scenario) -> None:
    dataset = scenario.dataset
    nodes = {
        name: f"{dataset.symbol(name) if name != 'spread' else name}: {dataset.meaning(name)}"
        for name in lab.nodes_of(dataset)
    }
    widgets.select(CONTROLS["node"].label, "setting_node", nodes, lab.node_of(scenario), widgets.setter("node"))
    widgets.setting_control(scenario, "form")
    widgets.setting_control(scenario, "length")
    with st.container(horizontal=True, wrap=False):
        widgets.setting_control(scenario, "chains")
        widgets.setting_control(scenario, "burn_in")
    mean, spread = lab.start_of(scenario)
    with st.container(horizontal=True, wrap=False):
        widgets.setting_control(scenario, "start_mean", slider_values(dataset.unedited, "mean", Normal, "mean"), mean)
        widgets.setting_control(
            scenario, "start_spread", slider_values(dataset.unedited, "spread", HalfNormal, "scale"), spread
        )
    widgets.setting_control(scenario, "seed")
