"""Finished frames, kept by data set, and the secret by which a browser reaches those of its user's own table."""

import secrets
import threading
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias
from weakref import WeakValueDictionary

from cachetools import LRUCache
from isal import isal_zlib

from shrinklab.player.frames import Frame, frame
from shrinklab.player.view import Content
from shrinklab.scenario import Scenario, catalogue
from shrinklab.scenario.dataset import Dataset

# For all the built-in data sets together, and for each user's own table.
_SHARED_BYTES = 40 * 2**20
_PRIVATE_BYTES = 2 * 2**20
# About what a scenario and its place in the cache take.
_KEY_BYTES = 2_000

_private: WeakValueDictionary[str, "Shelf"] = WeakValueDictionary()


@dataclass(frozen=True, slots=True)
class _Packed:
    """A frame at about a third of its size. Unpacking takes a hundredth of the time of computing it."""

    content: bytes
    layouts: dict[str, bytes]

    @classmethod
    def of(cls, whole: Frame) -> "_Packed":
        return cls(isal_zlib.compress(whole.json, 1), whole.layouts)

    def size(self) -> int:
        return len(self.content) + _KEY_BYTES

    def unpacked(self) -> Frame:
        return Frame(isal_zlib.decompress(self.content), self.layouts)


_Frames: TypeAlias = LRUCache[tuple[Content, Scenario], _Packed]


def room(most_bytes: int) -> _Frames:
    return LRUCache(most_bytes, _Packed.size)


_shared_frames = room(_SHARED_BYTES)
_lock = threading.Lock()


class Shelf:
    """One data set's latest frames. Any thread may use it."""

    def __init__(self, name: str, dataset: Dataset, frames: _Frames) -> None:
        self.name, self.dataset, self._frames = name, dataset, frames

    def ready(self, content: Content, scenario: Scenario) -> Frame | None:
        """The frame, if it takes no computing."""
        with _lock:
            packed = self._frames.get((content, scenario))
        return packed.unpacked() if packed else None

    def frame(self, content: Content, scenario: Scenario) -> Frame:
        if not (found := self.ready(content, scenario)):
            found = frame(content, scenario)
            # Data in mid-drag are one user's and soon gone. Their frames would push out those that others need.
            if not scenario.dataset.before_drag and (packed := _Packed.of(found)).size() <= self._frames.maxsize:
                with _lock:
                    self._frames[content, scenario] = packed
        return found


@cache
def _shared(key: str) -> Shelf:
    return Shelf(key, catalogue.load(key), _shared_frames)


def shelf_for(dataset: Dataset) -> Shelf:
    """Built-in data have one shelf for the whole class. Other data get a new one, whose name nobody can guess.

    The route finds a private shelf only for as long as the caller keeps hold of it.
    """
    if dataset.key in catalogue.KEYS and dataset is catalogue.load(dataset.key):
        return _shared(dataset.key)
    shelf = Shelf(secrets.token_urlsafe(24), dataset, room(_PRIVATE_BYTES))
    _private[shelf.name] = shelf
    return shelf


def shelf_named(name: str) -> Shelf | None:
    return _shared(name) if name in catalogue.KEYS else _private.get(name)


def as_drawn(scenario: Scenario) -> Scenario:
    """Without what no frame depends on, so that more users share each frame."""
    return replace(scenario, settings=scenario.settings.with_values(tab=""))
