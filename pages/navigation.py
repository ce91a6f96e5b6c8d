"""The list of pages. Streamlit runs this first, and then the page that it picks."""

import streamlit as st

PAGES = {
    "lessons": "Lessons",
    "aspirin": "Aspirin",
    "birthweight": "Birthweight",
    "explore": "Explore",
    "sensitivity": "Sensitivity",
    "sampler": "Sampler",
    "simulation": "Simulation",
}

page = st.navigation(
    [
        st.Page("start.py", title="shrinklab", default=True),
        *(st.Page(f"{name}.py", title=PAGES[name]) for name in PAGES),
    ],
    position="top",
)
# An emoji is drawn by the browser; Streamlit would fetch a named icon from Google.
st.set_page_config(
    page_title=f"{page.title} · shrinklab" if page.url_path else "shrinklab", page_icon="🎯", layout="wide"
)
page.run()
