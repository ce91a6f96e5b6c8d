"""The player paints marks without Vega's dataflow. Downloads and notebooks use all of Vega, and must look the same."""

import json

import pytest
from playwright.sync_api import expect

from shrinklab import charts
from shrinklab.player import assets
from shrinklab.player.frames import frame
from shrinklab.player.view import Content
from shrinklab.scenario import Scenario, catalogue
from tests.charts.inspection import rows_sent
from tests.scenarios import with_value

# Between them they have every kind of mark, dashes, and triangles at the edges.
CHARTS = ("shrinkage", "prior_joint", "spread", "map")
LOOK = {"inks": ["gray", "orange", "blue", "violet", "green", "red", "gold"], "paper": "white", "font": "serif"}
DRAW = """async ([drawn, layout, look]) => {
    const embed = vegaEmbed, chart = new shrinklab.Chart(() => {})
    window.vegaEmbed = (place, ...given) => embed(place, ...(window.given = given))
    document.body.replaceChildren(chart.root)
    await chart.draw(drawn, layout, {...look, text: "black", grid: "silver"}, false)
    window.vegaEmbed = embed
}"""
PIXELS_THAT_DIFFER = """async rows => {
    const place = document.createElement("div")
    await vegaEmbed(place, {...given[0], datasets: JSON.parse(rows)}, given[1])
    const [ours, theirs] = [document, place].map(root => root.querySelector("canvas"))
        .map(canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data)
    const onWhite = (data, at) => (255 - data[at]) * data[at | 3] / 255
    return theirs.filter((_, at) => at % 4 < 3 && !(Math.abs(onWhite(ours, at) - onWhite(theirs, at)) < 8)).length
}"""


@pytest.fixture
def draw(visit):
    page = visit("about:blank")
    page.add_style_tag(content=assets.text("player.css") + ".picture { --own: 400px; width: 600px }")
    for script in (assets.vega(), assets.joined(assets.FOLDER / "chart.js")):
        page.add_script_tag(content=assets.classic(script))

    def one(name, scenario, zoom=1):
        whole = frame(Content((name,), zoom=zoom), scenario)
        page.evaluate(DRAW, [json.loads(whole.json)["charts"][0], json.loads(*whole.layouts.values()), LOOK])
        return page

    return one


def test_the_player_paints_what_vega_would_and_names_what_is_pointed_at(draw):
    aspirin = with_value(Scenario.default(catalogue.load("aspirin")).pinned(), "spread", "rate", 100)
    for name, zoom in zip(CHARTS, (1, 1.4, 1.5, 1), strict=True):
        sent = json.loads(frame(Content((name,)), aspirin).json)["charts"][0]["marks"]
        rows = json.dumps({layer: rows_sent(marks) for layer, marks in sent.items()})
        assert draw(name, aspirin, zoom).evaluate(PIXELS_THAT_DIFFER, rows) == 0, name

    for name, layer in (("shrinkage", "points"), ("map", "cells")):
        page, figure = draw(name, aspirin), charts.figure(name, aspirin)
        mark = figure.marks[layer].to_pylist()[2]
        pad, box = page.evaluate("given[0].padding"), page.locator("canvas").bounding_box()
        across, up = (
            ((mark[end] + mark.get(f"{end}2", mark[end])) / 2 - axis.low) / (axis.high - axis.low)
            for end, axis in (("x", figure.layout.x), ("y", figure.layout.y))
        )
        x = box["x"] + pad["left"] + across * (box["width"] - pad["left"] - pad["right"])
        y = box["y"] + pad["top"] + (1 - up) * (box["height"] - pad["top"] - pad["bottom"])
        page.mouse.move(x, y)
        expect(page.locator(".tip")).to_have_text(mark["tip"])
        page.mouse.move(box["x"] + 1, box["y"] + 1)
        expect(page.locator(".tip")).to_be_hidden()
