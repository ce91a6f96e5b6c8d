"""The baseline: four Altair charts and a table, rebuilt on each slider move, with default settings and free maths."""

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

k = st.slider("spread", 1, 100, 10) / 20
rng = np.random.default_rng(0)
x = np.linspace(-5, 5, 200)
rows = pd.DataFrame({"study": list("ABCDEF"), "raw": rng.normal(size=6)}).assign(
    fit=lambda d: d.raw * k / (1 + k), lo=lambda d: d.fit - 1, hi=lambda d: d.fit + 1
)
base = alt.Chart(rows).encode(y="study")


def curve(sd: float) -> alt.Chart:
    return alt.Chart(pd.DataFrame({"x": x, "p": np.exp(-((x / sd) ** 2))})).encode(x="x", y="p")


left, right = st.columns(2)
left.altair_chart(
    base.mark_rule().encode(x="lo", x2="hi") + base.mark_point().encode(x="raw") + base.mark_circle().encode(x="fit")
)
right.altair_chart(curve(k).mark_area() + curve(2 * k).mark_line())
left.altair_chart(curve(1 + k).mark_area() + curve(3 * k).mark_line())
cloud = pd.DataFrame(k * rng.normal(size=(2000, 2)), columns=["a", "b"])
right.altair_chart(alt.Chart(cloud).mark_circle().encode(x="a", y="b") + curve(k).mark_line())
st.dataframe(rows)
