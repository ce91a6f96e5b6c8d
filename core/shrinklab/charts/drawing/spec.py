"""The Vega-Lite specification of a layout. Each kind of mark is built once with Altair and then reused.

It has no colours. Whoever draws it gives the inks' as `config.range.category`, and the page's as the parameter `paper`.
"""

from functools import cache, lru_cache
from typing import Any

import altair as alt

from shrinklab.charts.drawing.axes import Axis
from shrinklab.charts.drawing.figure import INKS, Layout

_PAINT_ORDER = ("cells", "shapes", "dots", "lines", "rules", "heads", "points", "halos", "texts")
# A triangle whose tip stops short of the point that it marks.
_ARROWHEAD = "M0,1.1L0.8,3L-0.8,3Z"


def _from(expression: str) -> Any:
    """player/browser/painter.js evaluates these too, and lists the functions that they may call."""
    return alt.ExprRef(expr=expression)


def _mark(kind: str, zoom: float, font: float) -> Any:
    chart = alt.Chart()
    # Not [1, 0] for a solid line: a canvas would paint that one dash at a time, up to fifty times more slowly.
    stroke = {"strokeWidth": _from(f"datum.width * {zoom**1.5}"), "strokeDash": _from("datum.dash ? [5, 4] : null")}
    faded = {"opacity": _from("datum.opacity"), "clip": True}
    tip = _from("datum.tip || null")
    match kind:
        case "shapes":
            return chart.mark_line(filled=True, order=False, strokeWidth=0, **faded).encode(detail="series:N")
        case "lines":
            return chart.mark_line(order=False, strokeJoin="round", **stroke, **faded).encode(detail="series:N")
        case "rules":
            return chart.mark_rule(**stroke, **faded).encode(x2="x2", y2="y2")
        case "heads":
            across, up = "scale('x', datum.x) - scale('x', datum.x2)", "scale('y', datum.y2) - scale('y', datum.y)"
            angle = _from(f"atan2({across}, {up}) * 180 / PI")
            return chart.mark_point(shape=_ARROWHEAD, filled=True, size=70 * zoom**2, angle=angle, opacity=1, clip=True)
        case "dots":
            return chart.mark_circle(size=15 * zoom**2, opacity=0.45, clip=True)
        case "points":
            return chart.mark_point(
                size=_from(f"datum.size * {zoom**2}"),
                shape=_from("datum.shape"),
                fill=_from("datum.fill ? scale('color', datum.ink) : paper"),
                strokeWidth=_from(f"datum.fill ? 0 : min(2, datum.size / 20) * {zoom}"),
                tooltip=tip,
                # Not clipped: a point beyond the axes has become a triangle on the edge, which must show whole.
                opacity=faded["opacity"],
            )
        case "texts":
            return chart.mark_text(
                align=_from("datum.align"),
                dx=_from(f"datum.dx * {zoom}"),
                dy=_from(f"datum.dy * {zoom}"),
                fontWeight=_from("datum.bold ? 600 : 400"),
                fontSize=font * zoom,
                lineBreak="\n",
            ).encode(text="text:N")
        case "halos":
            # The same words in the page's colour, so that a label stays legible where a line runs under it.
            # Any thinner, and a line would show above a decimal point, which would then read as a colon.
            halo = _mark("texts", zoom, font).transform_filter("datum.bold")
            halo.mark["stroke"], halo.mark["strokeWidth"], halo.mark["strokeJoin"] = _from("paper"), 6 * zoom, "round"
            return halo
    # Cells overlap a little, or hairlines of background would show between them.
    return chart.mark_rect(tooltip=tip, x2Offset=0.7, y2Offset=-0.7, clip=True).encode(x2="x2", y2="y2")


@cache
def _layer(name: str, zoom: float, font: float) -> dict[str, Any]:
    kind = name.rpartition("_")[2]
    # The marks are numbers already. To parse them, Vega would copy every row.
    data = alt.NamedData("texts" if name == "halos" else name, format={"parse": None})
    chart = _mark(kind, zoom, font).properties(data=data)
    if kind != "cells":
        inks = alt.Scale(domain=list(range(len(INKS))), range="category")
        chart = chart.encode(color=alt.Color("ink:N", scale=inks, legend=None))
    return {key: part for key, part in chart.to_dict(validate=False).items() if key not in ("config", "$schema")}


def _position(channel: str, axis: Axis, zoom: float) -> dict[str, Any]:
    guide: dict[str, Any] = {"title": axis.title or None, "labelOverlap": "greedy", "labelSeparation": 6}
    # A title too long for a narrow chart loses its end to an ellipsis, and not both ends to the chart's edges.
    guide["titleLimit"] = {"expr": "width + 2 * min(padding.left, padding.right)" if channel == "x" else "height + 40"}
    if axis.ticks is None:
        guide["tickCount"] = {"expr": f"ceil({'width / 90' if channel == 'x' else 'height / 55'} / {zoom}) + 1"}
        tiny, huge = max(abs(axis.low), abs(axis.high)) < 1e-7, axis.high - axis.low > 1e6
        usual = "'0'" if tiny else "datum.label"
        in_powers = "datum.value != 0" if tiny else f"abs(datum.value) >= 1e7 && {huge:d}"
        guide["labelExpr"] = f"{in_powers} ? format(datum.value, '~e') : {usual}"
    else:
        # A label is looked up by its position, which must therefore come through any JSON reader unchanged.
        positions, labels = [float(f"{at:.14g}") for at, _ in axis.ticks], [label for _, label in axis.ticks]
        guide |= {"values": positions, "labelExpr": f"{labels!r}[indexof({positions!r}, datum.value)]"}
    ends = sorted([axis.low, axis.high])
    scale = {"domain": ends, "reverse": axis.low > axis.high, "nice": False, "zero": False}
    return {"field": channel, "type": "quantitative", "scale": scale, "axis": guide}


def _title(layout: Layout, top: int, zoom: float) -> dict[str, Any]:
    """As a mark, because Vega's own title moves whenever a label does."""
    mark = {"type": "text", "align": "left", "fontSize": 15 * zoom, "fontWeight": 700, "style": "heading"}
    place = {"x": {"value": (2 - layout.left) * zoom}, "y": {"value": (8 - top) * zoom}}
    encoding = place | {"text": {"field": "title"}}
    return {"data": {"values": [{"title": layout.title}]}, "mark": mark, "encoding": encoding}


@lru_cache(maxsize=512)
def specification(layout: Layout, zoom: float = 1, font: float = 13) -> dict[str, Any]:
    """Shared between callers, so copy before changing it. `zoom` enlarges type, marks and height."""
    names = sorted((*layout.layers, "halos"), key=lambda name: _PAINT_ORDER.index(name.split("_")[-1]))
    layers = [_layer(name, zoom, font) for name in names]
    if layout.legend:
        legend: dict[str, Any] = {
            "title": layout.legend.title,
            "format": layout.legend.number_format,
            "titleOrient": "right",
            "offset": 10,
        }
        legend |= {"gradientLength": {"expr": "height - 36"}, "labelFontSize": font * zoom, "titleLimit": 400}
        scale = {"scheme": {"name": "blues", "extent": [-0.1, 0.6]}, "type": "log" if layout.legend.log else "linear"}
        fill = {"field": "value", "type": "quantitative", "scale": scale, "legend": legend}
        layers[0] = layers[0] | {"encoding": layers[0]["encoding"] | {"fill": fill}}
    top = 26 + 18 * layout.key_lines
    padding = {"left": layout.left, "right": layout.right, "top": top + 2, "bottom": 46 if layout.x.title else 26}
    text = {"labelFontSize": font * zoom, "titleFontSize": font * zoom, "labelPadding": 5, "titlePadding": 7}
    return {
        "height": round(layout.height * zoom**0.4),
        # Fixed margins spare the browser a second layout, and keep the axes from shifting as labels change.
        "autosize": {"type": "none", "contains": "padding"},
        "padding": {side: round(pixels * zoom) for side, pixels in padding.items()},
        "params": [{"name": "paper", "value": "white"}],
        "encoding": {"x": _position("x", layout.x, zoom), "y": _position("y", layout.y, zoom)},
        "layer": [*layers, _title(layout, top, zoom)],
        "config": {"aria": False, "axis": text, "axisX": {"grid": True, "domain": True}, "view": {"stroke": None}},
    }
