"""A frame: the marks and sentence of each chart in a view, and its answer, as JSON for the browser."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
import orjson

from shrinklab import charts
from shrinklab.charts import crowd, guess
from shrinklab.charts.drawing.figure import Figure, Layout
from shrinklab.charts.drawing.spec import specification
from shrinklab.charts.model import data_grips
from shrinklab.player.facts import Fact, look_up
from shrinklab.player.view import Content, Marker
from shrinklab.report.answers import answer_or_reason
from shrinklab.scenario import Scenario
from shrinklab.scenario.dataset import Dataset, remembered
from shrinklab.support import progress
from shrinklab.support.errors import InputError


@dataclass(frozen=True)
class Frame:
    """Its charts name their layouts, which change seldom and so are sent apart."""

    json: bytes
    # As JSON, by name.
    layouts: dict[str, bytes]


def to_json(value: object) -> bytes:
    """NumPy's arrays become lists, and NaN becomes null."""
    # The encoder reads an array by itself only if that is in one piece.
    return orjson.dumps(value, np.ndarray.tolist, option=orjson.OPT_SERIALIZE_NUMPY)


def name_of(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


@lru_cache(maxsize=512)
def _layout(layout: Layout, zoom: float) -> tuple[str, bytes]:
    described = {"title": layout.title, "alt": layout.alt, "handles": layout.handles}
    content = to_json(described | {"spec": specification(layout, zoom)})
    return name_of(content), content


@remembered(64)
def _known_fact(_: Dataset, name: str, scenario: Scenario) -> Fact:
    """A guess's marker moves over a chart whose figures stay the same."""
    return look_up(name, scenario, scenario)()


def _fact(name: str, scenario: Scenario) -> Fact:
    """A slider can reach settings under which a figure does not exist. The chart's sentence then says why."""
    try:
        return _known_fact(scenario.dataset, name, scenario)
    except InputError:
        return Fact("undefined")


def _marked(figure: Figure, marker: Marker, position: float, scenario: Scenario) -> Figure:
    if marker.crowd:
        figure = crowd.over(figure, marker.axis, marker.crowd)
    if not marker.answer:
        return figure if marker.crowd else guess.asking(figure, marker.axis, position)
    with progress.time_limit(charts.MOST_SECONDS):
        answer = _fact(marker.answer, scenario)
    if not math.isfinite(answer.value):
        return figure
    at = float(getattr(figure.layout, marker.axis).place(answer.value))
    return guess.answered(figure, marker.axis, position if marker.guessed else None, at, answer.text)


def mid_drag(content: Content, at_rest: Scenario, moved: Scenario) -> Scenario:
    """The moved scenario as it is drawn until the thumb is released: on the axes of the one at rest."""
    if moved.dataset is not at_rest.dataset:
        moved = moved.with_dataset(replace(moved.dataset, before_drag=at_rest.dataset))
    if charts.refit_on_release(content.charts) and moved != at_rest:
        return replace(moved, before_drag=at_rest)
    return moved


def frame(content: Content, scenario: Scenario, movable: Collection[str] | None = None) -> Frame:
    """Compute a frame. A chart or answer that makes no sense for the scenario gives its reason instead.

    Args:
        content: Which charts and answer.
        scenario: What to show in them.
        movable: If given, the only fields of the data that can be dragged.

    >>> from shrinklab.scenario import catalogue
    >>> aspirin = Scenario.default(catalogue.load("aspirin"))
    >>> orjson.loads(frame(Content(("spread",), "estimate"), aspirin).json)["answer"]["finding"][:29]
    'The common mean is about 1.37'
    """
    answer, drawn, layouts = None, list[dict[str, Any]](), {}
    # A request may name any units, and the charts take only those that exist.
    units = tuple(unit for unit in content.focus.units if 1 <= unit <= len(scenario.fitted_dataset.data))
    # The guess is drawn over the chart, which therefore need not be drawn again as it moves.
    position, scenario = scenario.guess, replace(scenario, guess=0.0, focus=replace(content.focus, units=units))
    if content.answer:
        with progress.time_limit(charts.MOST_SECONDS):
            answer = answer_or_reason(content.answer, scenario)
    for chart in content.charts:
        try:
            figure = charts.figure(chart, scenario)
        except InputError as error:
            drawn.append({"sentence": str(error)})
            continue
        if content.editable and chart == data_grips.CHART:
            figure = data_grips.with_grips(figure, scenario.fitted_dataset, movable)
        if content.marker and not drawn:
            figure = _marked(figure, content.marker, position, scenario)
        name, layout = _layout(figure.layout, content.zoom)
        layouts[name] = layout
        drawn.append({"layout": name, "marks": figure.sent, "sentence": figure.sentence})
        drawn[-1] |= {name: part for name, part in (("grips", figure.grips), ("glide", figure.glide)) if part}
    whole: dict[str, Any] = {"answer": answer, "charts": drawn}
    if content.figures:
        with progress.time_limit(charts.MOST_SECONDS):
            whole["figures"] = [_fact(name, scenario).text for name in content.figures]
    # The copy drops the spare room that the encoder leaves, which a cache would otherwise hold uncounted.
    return Frame(bytes(memoryview(to_json(whole))), layouts)
