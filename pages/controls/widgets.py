"""Widgets that mirror a value held elsewhere, so that links, presets and other pages can all set it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.session import state
from pages.session.inputs import Input
from pages.session.run_queue import TURNS
from shrinklab.scenario import Scenario
from shrinklab.scenario.settings import CONTROLS
from shrinklab.support import progress
from shrinklab.support.errors import InputError
from shrinklab.support.text import escape_markdown

Value = TypeVar("Value")
_LIVE, _PRESET = "live", "preset_box"


@st.fragment(key=_LIVE)
def _fragment(draw: Callable[[], object]) -> None:
    with progress.listening(TURNS.step_aside):
        draw()


def live(draw: Callable[[], object]) -> None:
    """A part of the page that follows the sliders. A slider's release redraws these parts and nothing else."""
    state.session().live_parts += 1
    _fragment(draw)


@st.fragment(key=_PRESET)
def preset_part(draw: Callable[[], object]) -> None:
    """A part of the page that a slider's release redraws only if it leaves or reaches a preset."""
    state.session().has_preset_part = True
    draw()


def act(action: Callable[..., None], *arguments: Any, only_live: bool = False) -> None:
    """The callback of every control. Whatever has been typed counts first, and a refusal is shown as a notice.

    It returns only if the caller's own fragment is all that needs redrawing. Otherwise it starts another run.
    """
    user = state.session()

    def notices() -> object:
        return user.work.announcements, len(user.work.notices)

    def preset() -> str | None:
        scenario = user.scenario_for(user.active) if only_live and user.has_preset_part else None
        return scenario.preset if scenario else None

    notices_before, preset_before = notices(), preset()
    # A notice stays until the user's next move.
    if user.announced == user.work.announcements:
        user.work.notices.clear()
    user.inputs.take_all()
    try:
        action(*arguments)
    except InputError as error:
        user.work.tell(str(error))
    if not only_live or notices() != notices_before:
        st.rerun("app")
    if preset() != preset_before:
        st.rerun([_LIVE, _PRESET, state.KEEPER])
    if user.live_parts > 1:
        st.rerun([_LIVE, state.KEEPER])


def take_inputs() -> None:
    """The callback of a widget that is among the session's inputs."""
    act(lambda: None)


def _mirrored(key: str, value: Any, choose: Callable[[Any], None]) -> Input:
    user = state.session()
    # Streamlit starts a widget afresh on each page, though its key's old value still shows.
    name = f"{key}_{user.page}"
    held = user.inputs.showing(name)
    if held is None or held.seen != value:
        return user.inputs.renew(name, value, choose)
    held.take = choose
    return held


def mirror(key: str, value: Any, choose: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that tie a widget to `value`, and call `choose` with a new one.

    The caller also gives `value` as the widget's default. A value pushed through the session state is sent only once,
    so a browser that is still loading can miss it, and then report the default as the user's choice.
    """
    return {"key": _mirrored(key, value, choose).key, "on_change": take_inputs}


def tabs(labels: Sequence[str], opened: str, choose: Callable[[str], None]) -> DeltaGenerator:
    """Returns the open tab. The others are left empty, so that only one is computed."""
    held = _mirrored(f"tab_{hash(tuple(labels))}", opened, choose)
    # Tabs are rebuilt, and lose the keyboard's focus, if their default changes.
    return st.tabs(labels, default=held.first, key=held.key, on_change=take_inputs)[labels.index(opened)]


def pills(label: str, options: Mapping[str, str], value: str, choose: Callable[[str], None]) -> None:
    """A row of choices, of which one is always taken. `options` gives each value's words."""
    arguments = mirror(f"pills_{hash(tuple(options.items()))}", value, choose)
    st.pills(
        label,
        list(options),
        default=value,
        required=True,
        format_func=lambda each: escape_markdown(options[each]),
        label_visibility="collapsed",
        **arguments,
    )


def button(label: str, action: Callable[[], None], **options: Any) -> None:
    st.button(label, on_click=act, args=(action,), **options)


def scenario_button(label: str, update: Callable[[Scenario], Scenario], **options: Any) -> None:
    button(label, lambda: state.change(update), **options)


def select(
    label: str,
    key: str,
    options: Mapping[Value, str],
    value: Value | None,
    choose: Callable[[Value], None],
    **rest: Any,
) -> None:
    """`options` gives each value's words. Users' labels may repeat, so they must come numbered."""
    by_words = {words: each for each, words in options.items()}
    shown = options.get(value) if value is not None else None
    arguments = mirror(key, shown, lambda words: choose(by_words[words]) if words in by_words else None)
    st.selectbox(
        label, list(by_words), index=None if shown is None else list(by_words).index(shown), **arguments, **rest
    )


def setter(name: str, **also: Any) -> Callable[[Any], None]:
    return lambda value: state.change(lambda scenario: scenario.with_settings(**{name: value}, **also))


def unit_select(scenario: Scenario, name: str, value: int) -> None:
    labels = {number: f"{number}. {label[:60]}" for number, label in enumerate(scenario.dataset.data.labels, 1)}
    select(CONTROLS[name].label, f"setting_{name}", labels, value, setter(name), width=230)
