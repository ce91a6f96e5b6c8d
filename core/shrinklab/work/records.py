"""The kinds of record: what each holds, where the browser keeps it, and how it is checked on the way back."""

import json
from typing import Any, Literal, NamedTuple, TypeAlias

from shrinklab.support.errors import InputError

# It starts every key, so that one release can never overwrite what a later one stored.
VERSION = 1
# No browser's storage holds a longer text.
LONGEST_RECORD = 10_000_000

Record: TypeAlias = dict[str, Any]
Home: TypeAlias = Literal["tab", "browser"]

_TEXT_OR_NONE = (str, type(None))
_TAB: tuple[Home, ...] = ("tab",)
# Each tab has its own, and a new tab starts from the latest.
_BOTH: tuple[Home, ...] = ("tab", "browser")
# All open tabs share one.
_BROWSER: tuple[Home, ...] = ("browser",)


class Kind(NamedTuple):
    """`shape` gives each field's type. `[type]` is a list of such, and the key `str` stands for any field."""

    homes: tuple[Home, ...]
    shape: dict[Any, Any]


KINDS = {
    "place": Kind(_TAB, {"current": str, "explored": str, "linked": bool, "lesson": str}),
    "view": Kind(_BOTH, {str: [str]}),
    "pins": Kind(_BOTH, {"pin": [str]}),
    "rows": Kind(_BOTH, {"rows": [list], "typed": [[str]]}),
    "data": Kind(_TAB, {"key": str, "file": str}),
    "table": Kind(_TAB, {"name": str, "id": str, "content": str, "pasted": bool}),
    "reading": Kind(_TAB, {"choices": dict, "edits": [[(*_TEXT_OR_NONE, int)]]}),
    "lesson": Kind(_BOTH, {"step": int}),
    "step": Kind(
        _BROWSER,
        {
            "title": str,
            "question": str,
            "choice": int,
            "chosen": str,
            "guess": (float, int),
            "revealed": bool,
            "written": str,
            "view": {str: [str]},
        },
    ),
    "walkthrough": Kind(_BROWSER, {"title": str, "file": str, "places": [int]}),
    "opened": Kind(_TAB, {"file": str}),
    "room": Kind(_BROWSER, {"secret": str, "opened": int, "ended": bool, "address": str, "screen": str, "quick": str}),
    "tally": Kind(
        _BROWSER,
        {
            "room": str,
            "asked": (float, int),
            "title": str,
            "question": dict,
            "rounds": [{"state": str, "replies": [list], "aliases": [str]}],
            "shown": bool,
            "view": {str: [str]},
        },
    ),
    "typed": Kind(_TAB, {str: (str, float, int, list)}),
}


def homes(name: str) -> tuple[Home, ...]:
    """Where a record is kept. Whatever may tell of a user's own data stays with its tab, since computers are shared.

    >>> homes("view/aspirin"), homes("view/own")
    (('tab', 'browser'), ('tab',))
    """
    kind, *subject = name.split("/")
    # A lesson that is no file on the server has a key that starts with a slash.
    return _TAB if subject[:1] in (["own"], ["aside"], [""]) else KINDS[kind].homes


def _fits(value: object, shape: Any) -> bool:
    if isinstance(shape, dict):
        # A field that is not listed is let through, so that later releases can add some.
        return isinstance(value, dict) and all(
            _fits(each, shape.get(field, shape.get(str, object))) for field, each in value.items()
        )
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(each, shape[0]) for each in value)
    return isinstance(value, shape)


def read_record(name: str, text: object) -> Record:
    """The record that the browser kept as `text`. Raises InputError unless it has the shape of its kind.

    >>> read_record("lesson/robust", '{"step": 2}')
    {'step': 2}
    """
    try:
        record: Record = json.loads(text if isinstance(text, str) and len(text) <= LONGEST_RECORD else "")
    except (ValueError, RecursionError):
        raise InputError(f"{name} is not JSON.") from None
    if not _fits(record, KINDS[name.partition("/")[0]].shape):
        raise InputError(f"{name} has the wrong shape.")
    return record
