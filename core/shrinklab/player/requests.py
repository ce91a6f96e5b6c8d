"""What a browser may ask of the frame route, and the checks that it must pass."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat
from typing import Any, Literal, NoReturn, TypeAlias, get_args

import orjson

from shrinklab import charts
from shrinklab.charts.crowd import MOST_BINS, MOST_DOTS, MOST_ROUNDS, Pile
from shrinklab.charts.focusing import MOST_HIGHLIGHTED
from shrinklab.player import tracks
from shrinklab.player.frames import mid_drag
from shrinklab.player.shelves import Shelf, as_drawn, shelf_named
from shrinklab.player.view import Content, Marker
from shrinklab.report.answers import ANSWERS
from shrinklab.scenario import Scenario, catalogue, links
from shrinklab.scenario.dataset import MOST_NAMED
from shrinklab.scenario.focus import Focus
from shrinklab.scenario.sliders import Slider, field_values, sliders, with_fields
from shrinklab.support.errors import InputError

MOST_BYTES = 32_000
MOST_FRAMES = 128
MOST_CHARTS = 6
# The sliders, and three for each unit whose estimate and interval can be dragged.
MOST_VALUES = 32 + 3 * MOST_NAMED
# More than a step's text has room for.
MOST_FIGURES = 1_000
ZOOMS = (1, 1.2, 1.4, 1.5)

# The thumb has stopped here, is passing here, or may soon come here.
Need: TypeAlias = Literal["stop", "passing", "ahead"]


class UnknownDataError(InputError):
    """The server does not hold this table, perhaps because it has restarted."""


def subject(shelf: Shelf, content: Content, scenario: Scenario) -> dict[str, Any]:
    """What the browser repeats in each request, so that the server need remember nothing about it."""
    fields = {
        name: texts for name, texts in links.to_fields(as_drawn(scenario)).items() if name not in ("data", "rows")
    }
    return {"data": shelf.name, "link": fields, "content": content}


def _refuse(name: str, error: InputError) -> NoReturn:
    raise InputError(f"{name}: {error}")


def _list_of(kind: Any, given: object, most: int, name: str) -> list[Any]:
    if not isinstance(given, list) or len(given) > most or not all(map(isinstance, given, repeat(kind))):
        raise InputError(f"{name} must be a list of at most {most}, each of the right kind.")
    return given


def _scenario(shelf: Shelf, link: bytes) -> Scenario:
    fields = orjson.loads(link)
    if not isinstance(fields, dict) or not set(fields) <= set(links.FIELDS) - {"data", "rows"}:
        raise InputError("link must hold a link's priors, pins and settings.")
    return links.from_fields(shelf.dataset, {name: _list_of(str, fields[name], 8, name) for name in fields}, _refuse)


# A drag repeats its link many times. Only built-in data go here, since a user's table must go when they do.
_shared_scenario = lru_cache(maxsize=1024)(_scenario)


def _pile(given: Any) -> Pile:
    # Each end of the axis may have a bin at it and another beyond it.
    positions = _list_of(int | float, given["positions"], MOST_BINS + 5, "positions")
    counts = _list_of(int, given["counts"], len(positions), "counts")
    if not (0 < len(positions) == len(counts) and min(counts) > 0 and sum(counts) <= MOST_DOTS):
        raise InputError(f"A round has from 1 to {MOST_DOTS:,} guesses, each in a bin.")
    return Pile(_list_of(int, [given["round"]], 1, "round")[0], tuple(positions), tuple(counts))


def _marker(given: Any) -> Marker:
    marker = Marker(**given)
    marker = replace(marker, crowd=tuple(map(_pile, _list_of(dict, marker.crowd or [], MOST_ROUNDS, "crowd"))))
    if marker.axis not in ("x", "y") or not isinstance(marker.answer, str) or not isinstance(marker.guessed, bool):
        raise InputError("There is no such marker.")
    return marker


def _content(given: Any) -> Content:
    names = _list_of(str, given["charts"], MOST_CHARTS, "charts")
    if not set(names) <= charts.CHARTS.keys() or given["answer"] not in ("", *ANSWERS) or given["zoom"] not in ZOOMS:
        raise InputError("There is no such chart, answer or zoom.")
    focus = Focus(
        tuple(_list_of(int, given["focus"]["units"], MOST_HIGHLIGHTED, "units")),
        tuple(_list_of(str, given["focus"]["hidden"], 8, "hidden")),
    )
    marker = None if given["marker"] is None else _marker(given["marker"])
    figures = tuple(_list_of(str, given["figures"], MOST_FIGURES, "figures"))
    return Content(tuple(names), given["answer"], given["zoom"], focus, marker, figures, given["editable"] is True)


def _numbers(given: object) -> dict[str, float]:
    if not isinstance(given, dict):
        raise InputError("values must be numbers by name.")
    _list_of(int | float, list(given.values()), MOST_VALUES, "values")
    return given


@dataclass(frozen=True)
class Request:
    """For frames, or else for the curves along some sliders' tracks."""

    shelf: Shelf
    content: Content
    # As the link has it, and with the browser's values in place.
    at_rest: Scenario
    scenario: Scenario
    need: Need
    # One frame for each of these further changes.
    changes: list[dict[str, float]]
    tracks: list[Slider]
    # The names of the layouts that the browser already has.
    known: list[str]

    @classmethod
    def read(cls, body: bytes) -> "Request":
        """Raises `InputError` for anything that the player would not send."""
        try:
            given = orjson.loads(body)
            if not (shelf := shelf_named(given["data"])):
                raise UnknownDataError("The server does not hold these data.")
            read = _shared_scenario if shelf.name in catalogue.KEYS else _scenario
            at_rest, content = read(shelf, orjson.dumps(given["link"])), _content(given["content"])
            resting = field_values(at_rest)
            moved = {name: value for name, value in _numbers(given["values"]).items() if value != resting[name]}
            scenario = with_fields(at_rest, moved)
            changes = [_numbers(each) for each in _list_of(dict, given["changes"], MOST_FRAMES, "changes")]
            keys = _list_of(str, given["tracks"], 8, "tracks")
            offered = sliders(scenario) if keys else {}
            along = [offered[key] for key in keys]
            need, known = given["need"], _list_of(str, given["known"], 256, "known")
        except (orjson.JSONDecodeError, orjson.JSONEncodeError, KeyError, TypeError):
            raise InputError("This is not a request for frames.") from None
        if need not in get_args(Need) or (need != "ahead" and (len(changes) != 1 or along)):
            raise InputError("Only work ahead of the thumb can be asked for in bulk.")
        if not all(map(tracks.has_track, along)):
            raise InputError("Only a prior's slider has a curve.")
        return cls(shelf, content, at_rest, scenario, need, changes, along, known)

    def scenario_with(self, change: dict[str, float]) -> Scenario:
        return mid_drag(self.content, self.at_rest, with_fields(self.scenario, change))
