"""The course: predict, reveal, and try it yourself."""

from functools import partial

import streamlit as st

from pages.controls import figures, widgets
from pages.course.builder import builder, file_opener
from pages.course.course import Course, course
from pages.course.homework import homework
from pages.course.my_answers import my_answers
from pages.course.presenter import present
from pages.course.step_view import draw_step, glossary_popover
from pages.session import state
from pages.streamlit_internals import scroll_to_top
from shrinklab import charts
from shrinklab.charts.tabs import topic_showing
from shrinklab.lessons.lesson import Lesson, Step
from shrinklab.scenario import links
from shrinklab.support.errors import InputError
from shrinklab.support.text import escape_markdown


def lesson_choice(now: Course, offered: dict[str, Lesson | InputError]) -> None:
    names: dict[str, str] = {}
    for key, lesson in offered.items():
        name = (lesson.name or lesson.title if isinstance(lesson, Lesson) else key)[:60]
        names[key] = f"{name} ({len(names) + 1})" if name in names.values() else name
    shown = None if now.building or now.marking or now.key not in names else now.key
    look = {"label_visibility": "collapsed", "placeholder": "Choose a lesson", "width": 390, "filter_mode": None}
    widgets.select("Lesson", "lesson", names, shown, now.open, **look)


def tools(now: Course, lesson: Lesson) -> None:
    step = lesson.steps[now.number - 1]
    st.markdown(f"Step {now.number} of {len(lesson.steps)}", width="content")
    # Far from Next, so that a second tap on that button skips nothing.
    if now.number < len(lesson.steps) and not now.is_revealed(step):
        widgets.button("Skip", partial(now.go_to, now.number + 1), type="tertiary", key="once_skip")
    st.space("stretch")
    glossary_popover(step)
    with st.container(key="teachers_tools", horizontal=True, width="content"):
        widgets.button("Present", partial(now.present, True), type="tertiary", icon=":material/slideshow:")
        build = partial(setattr, now, "building", True)
        widgets.button("Build or open", build, type="tertiary", icon=":material/edit:")
        mark = partial(setattr, now, "marking", True)
        widgets.button("Mark homework", mark, type="tertiary", icon=":material/checklist:")


def full_page_link(now: Course, step: Step) -> None:
    chart, scenario = step.revealed.chart, now.live_scenario(step)
    scenario = scenario.with_settings(tab=topic_showing(chart, scenario.dataset))
    page, label = f"{charts.page_of(chart, scenario.dataset)}.py", "Open this on the full page"
    if links.travels(scenario.dataset):
        st.page_link(page, label=label, query_params=links.to_query(scenario), icon=":material/arrow_forward:")
    elif st.button(label):
        state.show_aside(scenario)
        st.switch_page(page)


def way_on(now: Course, lesson: Lesson, following: str | None) -> None:
    """Last on the page, so that on a phone nobody moves on without passing the chart."""
    step, is_last = lesson.steps[now.number - 1], now.number == len(lesson.steps)
    with st.container(horizontal=True, vertical_alignment="center"):
        if now.number > 1:
            widgets.button("Back", partial(now.go_to, now.number - 1), key="once_back")
        my_answers(now, lesson)
        st.space("stretch")
        if not now.is_revealed(step):
            return
        if not is_last:
            widgets.button("Next", partial(now.go_to, now.number + 1), type="primary", key="once_next")
            return
        with st.container(width="content"):
            widgets.live(partial(full_page_link, now, step))
        if following:
            widgets.button("Next lesson", partial(now.open, following), type="primary", key="once_next_lesson")


def study(now: Course, lesson: Lesson, following: str | None) -> None:
    with draw_step(now, lesson.steps[now.number - 1]):
        way_on(now, lesson, following)
        if lesson.own_tables:
            st.caption("This walkthrough carries its author's own data.")
        scroll_to_top(f"{now.key} {now.number}")


def page() -> None:
    now = course()
    state.take_link("lessons", now.follow)
    offered = now.offered()
    keys = list(offered)
    in_tool = now.building or now.marking
    lesson = offered.get(now.key)
    if not (now.presenting and isinstance(lesson, Lesson)):
        with st.container(key="lesson_bar", horizontal=True, vertical_alignment="center"):
            lesson_choice(now, offered)
            if isinstance(lesson, Lesson) and not in_tool:
                tools(now, lesson)
    if now.building:
        builder(now)
    elif now.marking:
        homework(now)
    elif isinstance(lesson, InputError):
        st.error(escape_markdown(str(lesson)))
    elif lesson is None:
        st.info("This link is to a walkthrough from a file, and links never carry files. Open that file here.")
        file_opener(now)
        return
    else:
        try:
            if now.presenting:
                present(now, lesson)
            else:
                study(now, lesson, next(iter(keys[keys.index(now.key) + 1 :]), None))
        except InputError as error:
            figures.explain(InputError(f"Step {now.number}, {error}"))
    if in_tool or isinstance(lesson, InputError):
        state.write_link(now.link(None))


page()
