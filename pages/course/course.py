"""Where one user is in the lessons, and what they have answered. It is read from their work, and stored in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st

from pages.session import state
from pages.streamlit_internals import went_through_history
from shrinklab.lessons.answers import Answer
from shrinklab.lessons.lesson import Lesson, Step
from shrinklab.lessons.library import lessons
from shrinklab.lessons.reading import LONGEST_TEXT
from shrinklab.lessons.writing import write_lesson
from shrinklab.scenario import Scenario, dragged_rows, links
from shrinklab.support.errors import InputError
from shrinklab.support.text import clean_text, one_line
from shrinklab.work import Work, walkthroughs
from shrinklab.work.records import Record
from shrinklab.work.step_records import follow_steps, label
from shrinklab.work.views import lesson_in

# None of these can be a file's name.
OPENED, BUILT, _PRESENTED = "/opened", "/built", "/presented"
# A link that gives a step or answers, but no lesson, has always meant this one.
_IMPLIED = "pool-or-not"
_GUESS = re.compile(r"(\d+)_(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")


def _fields(step: Step, scenario: Scenario) -> state.Query:
    fixed = ("data",) if dragged_rows.CONTROL in step.controls else ("data", "rows")
    return {name: texts for name, texts in links.to_fields(scenario).items() if name not in fixed}


def _from_fields(step: Step, fields: state.Query) -> Scenario:
    """The inverse of `_fields`. The data are the step's own, unless it lets them be dragged."""
    dataset = step.revealed.scenario.dataset
    if dragged_rows.CONTROL not in step.controls:
        return state.from_link(dataset, {name: fields[name] for name in fields if name != "rows"})
    found = state.from_link(dataset.unedited, fields)
    # Results are cached on the step's own copy.
    return found.with_dataset(dataset) if found.dataset == dataset else found


def _guess_in(record: Record) -> float | None:
    return float(record["guess"]) if "guess" in record and abs(record["guess"]) < 1e300 else None


def _choice_in(record: Record, step: Step) -> int | None:
    """Where the chosen words now stand, since the teacher may have reordered the choices. None if they are gone."""
    at, offered = record.get("choice", -1), [one_line(choice.text) for choice in step.choices]
    if at in range(len(offered)) and record.get("chosen", offered[at]) == offered[at]:
        return int(at)
    return offered.index(record["chosen"]) if record.get("chosen") in offered else None


def _choosing(step: Step, choice: int) -> Record:
    return {"choice": choice, "chosen": one_line(step.choices[choice].text)}


@dataclass
class Course:
    """The lessons as one user sees them. Whether they are presenting, building or marking is in the address alone."""

    work: Work
    presenting: bool = False
    building: bool = False
    marking: bool = False

    @property
    def built(self) -> Lesson:
        """The walkthrough that the user is building."""
        return walkthroughs.read_walkthrough(self.work)

    def offered(self) -> dict[str, Lesson | InputError]:
        """The server's lessons, then the file that the user opened and the walkthrough that they are building."""
        opened = self.work.derived(
            "opened", lambda file: lesson_in(self.work, file.get("file", "")), self.work["opened"]
        )
        own = {key: lesson for key, lesson in ((OPENED, opened), (BUILT, self.built)) if lesson and lesson.steps}
        return {**lessons(), **own}

    @property
    def key(self) -> str:
        """The lesson that is open."""
        return str(self.work["place"].get("lesson", next(iter(lessons()))))

    @property
    def _steps(self) -> tuple[Step, ...]:
        lesson = self.offered().get(self.key)
        return lesson.steps if isinstance(lesson, Lesson) else ()

    @property
    def number(self) -> int:
        """The step that is open. Each lesson remembers its own."""
        return max(1, min(int(self.work[f"lesson/{self.key}"].get("step", 1)), len(self._steps)))

    def _record(self, number: int) -> str:
        # What a presenter reveals is kept apart from their own answers, so that a class always starts afresh.
        return f"step/{_PRESENTED if self.presenting else self.key}/{number}"

    def _keeper(self, number: int) -> Callable[..., None]:
        """What stores fields of a step's answer, even if called after the user has moved on."""
        return partial(self.work.update, self._record(number), **label(self._steps[number - 1]))

    def _records(self, key: str) -> list[str]:
        return [f"lesson/{key}", *self.work.names(f"step/{key}/")]

    def _start_afresh(self, key: str) -> None:
        for name in self._records(key):
            self.work[name] = {}

    def _tried(self, number: int, step: Step) -> Scenario:
        name, start = self._record(number), step.revealed.scenario

        def read(start: Scenario, view: state.Query | None) -> Scenario:
            return _from_fields(step, view) if view else start

        return self.work.derived(name, read, start, self.work[name].get("view"))

    def _answer(self, number: int, step: Step) -> Answer:
        """A choice that the step no longer has does not count, nor does a guess before its reveal."""
        record = self.work[self._record(number)]
        return Answer(
            _choice_in(record, step),
            _guess_in(record) if step.guess and record.get("revealed") else None,
            clean_text(record.get("written", ""), keep_lines=True)[:LONGEST_TEXT],
            self._tried(number, step) if "view" in record else None,
        )

    @property
    def answers(self) -> dict[int, Answer]:
        """In the open lesson, by the step's number."""
        return {number: self._answer(number, step) for number, step in enumerate(self._steps, 1)}

    @property
    def answer(self) -> Answer:
        """In the open step."""
        return self._answer(self.number, self._steps[self.number - 1])

    @property
    def marked(self) -> float | None:
        """Where the open step's marker has been dragged to, revealed or not."""
        return _guess_in(self.work[self._record(self.number)])

    def keeper_of(self, field: Literal["guess", "written"]) -> Callable[[object], None]:
        """What stores that field of the open step's answer."""
        keep = self._keeper(self.number)
        return lambda value: keep(**{field: None if value == "" else value})

    def turn_to(self, key: str) -> None:
        """Make a lesson the open one, at the step where it was left."""
        if key != self.key:
            self._start_afresh(_PRESENTED)
        self.work.update("place", lesson=key)

    def open(self, key: str, *, afresh: bool = False) -> None:
        """Show a lesson, in place of the builder or the homework if one is open."""
        if afresh:
            self._start_afresh(key)
        self.turn_to(key)
        self.building = self.marking = False

    def open_file(self, lesson: Lesson) -> None:
        """Show a lesson from the user's file. Replacing an earlier one, and the answers to it, can be undone."""
        file = write_lesson(lesson).decode()
        if self.work["opened"]:
            self.work.checkpoint("Replaced the file that was open.", "opened", *self._records(OPENED))
        self.work["opened"] = {"file": file}
        self.open(OPENED, afresh=True)

    def go_to(self, number: int) -> None:
        """Open a step of this lesson."""
        self.work.update(f"lesson/{self.key}", step=number)

    def present(self, presenting: bool) -> None:
        """Start or stop presenter mode."""
        self.presenting = presenting
        self._start_afresh(_PRESENTED)

    def reveal(self, choice: int | None) -> None:
        """Show the open step's answer. A guess, or a presenter, reveals it without a choice."""
        fields = {"revealed": True} if choice is None else _choosing(self._steps[self.number - 1], choice)
        self._keeper(self.number)(**fields)

    def is_revealed(self, step: Step) -> bool:
        """Whether the open step shows its answer."""
        record = self.work[self._record(self.number)]
        return not step.asks or record.get("revealed", False) or _choice_in(record, step) is not None

    def rebuild(self, steps: tuple[Step, ...], loss: str = "") -> None:
        """Replace the walkthrough's steps. If `loss` has words for what that deletes or replaces, it can be undone."""
        walkthroughs.keep_steps(self.work, steps, loss)
        self._start_afresh(BUILT)

    def live_scenario(self, step: Step) -> Scenario:
        """The open step's revealed scenario, as its controls have changed it."""
        return self._tried(self.number, step)

    def hand_controls_to(self, step: Step) -> None:
        """Until another page takes them back, the controls change this step's scenario."""
        number, keep = self.number, self._keeper(self.number)
        state.session().redirect = lambda update: keep(view=_fields(step, update(self._tried(number, step))))

    def follow(self, query: state.Query) -> None:
        """Begin a run: take in any link, and move the open lesson's answers with their steps if it has been edited.

        A link adds to the user's answers. Junk leaves the first lesson, or its first step.
        """
        given = {name: values[-1] for name, values in query.items() if values}
        # On the way to another page, the history can gain an entry with that page's query at this page's path.
        is_link = bool(given) and "data" not in given
        if is_link:
            self._go_as_linked(given)
        if self.key not in self.offered() and (self.building or self.marking or self.key not in (OPENED, BUILT)):
            self.turn_to(next(iter(lessons())))
            is_link = False
        if not (steps := self._steps):
            return
        # If the steps have moved, this is the user's own old address, and its answers have the old numbers.
        if not follow_steps(self.work, self.key, steps) and is_link:
            self._answer_as_linked(given, query)

    def _numbers(self) -> dict[str, int]:
        """The open lesson's steps, by how a link writes them."""
        return {str(number): number for number in range(1, len(self._steps) + 1)}

    def _go_as_linked(self, given: dict[str, str]) -> None:
        if given.get("present") == "1" and "step" not in given:
            self._start_afresh(_PRESENTED)
        self.presenting, self.building = given.get("present") == "1", given.get("build") == "1"
        self.marking = given.get("homework") == "1"
        key = given.get("lesson", _IMPLIED if "step" in given or "answers" in given else self.key)
        self.turn_to(key if key in (*lessons(), OPENED, BUILT) else next(iter(lessons())))
        if (numbers := self._numbers()) and ("step" in given or not (self.building or self.marking)):
            self.go_to(numbers.get(given.get("step", ""), 1))

    def _answer_as_linked(self, given: dict[str, str], query: state.Query) -> None:
        steps, numbers = self._steps, self._numbers()
        linked: dict[int, Record] = {}
        for digits, letter in re.findall(r"(\d+)([a-f])", given.get("answers", "")):
            if (number := numbers.get(digits)) and (choice := ord(letter) - ord("a")) < len(steps[number - 1].choices):
                record, step = self.work[self._record(number)], steps[number - 1]
                # The user's own address only repeats their choice, by its place before or after any reordering.
                is_news = choice not in (record.get("choice"), _choice_in(record, step))
                linked[number] = (_choosing(step, choice) if is_news else {}) | {"guess": None}
        for digits, text in _GUESS.findall(given.get("guesses", "")):
            if (number := numbers.get(digits)) and steps[number - 1].guess and abs(float(text)) < 1e300:
                linked[number] = {"guess": float(text), "revealed": True}
        if "spread" in query:
            step = steps[self.number - 1]
            linked.setdefault(self.number, {})["view"] = _fields(step, _from_fields(step, query))
        held = {number: self.work[self._record(number)] for number in linked}
        if not went_through_history() and any(linked[at] | held[at] != held[at] | linked[at] for at in linked):
            self.work.checkpoint("This address replaced some of your answers or settings.", *map(self._record, linked))
        for number, fields in linked.items():
            self._keeper(number)(**fields)

    def link(self, step: Step | None) -> state.Query:
        """The address of the open step, with the predictions so far. Written answers never go into one."""
        query = {"v": [links.VERSION], "lesson": [self.key], "step": [str(self.number)]}
        given = self.answers.items()
        answers = "".join(f"{at}{chr(ord('a') + each.choice)}" for at, each in given if each.choice is not None)
        guesses = "~".join(f"{at}_{each.guess!r}" for at, each in given if each.guess is not None)
        query |= {name: [text] for name, text in (("answers", answers), ("guesses", guesses)) if text}
        modes = {"present": self.presenting, "build": self.building, "homework": self.marking}
        query |= {name: ["1"] for name, is_on in modes.items() if is_on}
        if step and (tried := self.live_scenario(step)) != step.revealed.scenario:
            query |= _fields(step, tried)
        return query


def course() -> Course:
    """This user's course."""
    found: Course = st.session_state.setdefault("course", Course(state.session().work))
    return found
