"""Charts as pictures, drawn on the server with the light theme's colours."""

import json
import tomllib
from functools import cache

import vl_convert

from shrinklab.charts.sketch import Figure
from shrinklab.charts.spec import THEME_COLOURS, specification
from shrinklab.paths import APP

WIDTH = 720


@cache
def _colours() -> tuple[str, ...]:
    theme = tomllib.loads((APP / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]["light"]
    return tuple(theme[f"{name}Color"] for name in THEME_COLOURS)


def _standalone(figure: Figure) -> str:
    spec = specification(figure.frame, 1, _colours())
    axis = spec["config"]["axis"] | {"gridColor": "#eceef1", "titleFontWeight": 400, "ticks": False}
    # JSON has no NaN, and pandas writes it as null.
    marks = {
        name: json.loads(table.to_pandas().to_json(orient="records", double_precision=15))
        for name, table in figure.marks.items()
    }
    config = spec["config"] | {"axis": axis}
    return json.dumps(
        spec | {"width": WIDTH, "background": "white", "config": config, "datasets": marks | {"figures": []}}
    )


def svg(figure: Figure) -> str:
    return vl_convert.vegalite_to_svg(_standalone(figure), allowed_base_urls=[])


def png(figure: Figure) -> bytes:
    return vl_convert.vegalite_to_png(_standalone(figure), scale=2, allowed_base_urls=[])
