"""Answers are kept by their step's number. They also say which step that was, in case the lesson is edited later."""

import re
from collections.abc import Sequence

from shrinklab.lessons.fingerprints import question_code
from shrinklab.lessons.lesson import Step
from shrinklab.work.records import Record
from shrinklab.work.store import Work


def label(step: Step) -> Record:
    """The fields by which a record names its step."""
    return {"title": step.title, "question": question_code(step)}


def _likeness(record: Record, of_step: Record) -> int:
    """A step that has only been reworded, or only renamed, is still the same step."""
    return sum(record.get(field) == value for field, value in of_step.items())


def follow_steps(work: Work, key: str, steps: Sequence[Step]) -> bool:
    """Give each of a lesson's records the number that its step has now. Returns whether any had to move.

    Those of steps that are gone are kept after the last step, in case they come back.
    """
    prefix = f"step/{key}/"
    numbers = (re.fullmatch(r"[1-9]\d{0,5}", name.removeprefix(prefix)) for name in work.names(prefix))
    before = {int(number[0]): work[prefix + number[0]] for number in numbers if number}
    labels = dict(enumerate(map(label, steps), 1)) if before else {}
    after = {at: record for at, record in before.items() if "question" not in record}
    left = {at: record for at, record in before.items() if at not in after}
    pairs = [(_likeness(left[old], labels[new]), old == new, old, new) for old in left for new in labels]
    for likeness, _, old, new in sorted(pairs, reverse=True):
        if likeness and old in left and new not in after:
            after[new] = left.pop(old)
    for old, record in sorted(left.items(), reverse=True):
        after[old if old > len(steps) and old not in after else max(len(steps), *before, *after) + 1] = record
    for at in before.keys() | after.keys():
        work[f"{prefix}{at}"] = after.get(at, {})
    return after != before
