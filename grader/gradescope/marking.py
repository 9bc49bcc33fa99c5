"""Mark on the secret cases, explain on public ones, and finish in time.

Students may submit again and again. Shown the secret cases, they could recite the answers.
"""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.assignment import Assignment
from grader.grading import marks, notes
from grader.paper import Paper
from grader.process import Runner, TimedOut
from grader.report import as_text, details
from grader.result import Mark
from grader.submission import Submission

PUBLIC_SEED = 0
FOR_MARKING = 0.85  # of the time. The rest is for examples.
_HIDDEN = "Marks come from hidden cases. Any example comes from others of the same kind."
_UNEXPLAINED = "It is not right on every hidden case."


class _OutOfTime(Exception):
    pass


def results(
    assignment: Assignment, seed: int, handed_in: Submission, runner: Runner, end: float
) -> dict[str, Any]:
    """The content of results.json, by the time `end` of the monotonic clock."""
    now = time.monotonic()
    secret = Paper(assignment, seed)
    given = list(_in_turn(secret, handed_in, runner, now + FOR_MARKING * (end - now)))
    wrong = [q for q, mark in zip(secret.asked, given, strict=True) if _quotes_cases(mark)]
    public = {}
    if wrong:
        paper = Paper(assignment, PUBLIC_SEED, wrong)
        with suppress(_OutOfTime):
            for mark in _in_turn(paper, handed_in, runner, end, give_up=end):
                public[mark.name] = mark
    shown = [_shown(mark, public.get(mark.name)) for mark in given]
    return {
        "score": round(sum(mark.score for mark in given), 4),
        "output": as_text("\n\n".join([_HIDDEN, *notes(handed_in, given)])),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [_test(mark) for mark in shown],
    }


def _in_turn(
    paper: Paper, handed_in: Submission, runner: Runner, end: float, give_up: float = math.inf
) -> Iterator[Mark]:
    """Each question may take an equal share of the time that is left, so a hang starves none."""
    due = end

    def keep_time() -> None:
        if time.monotonic() > give_up:
            raise _OutOfTime
        if time.monotonic() > due:
            raise TimedOut

    runner.while_waiting = keep_time
    given = marks(paper, handed_in, runner)
    for left in range(len(paper.asked), 0, -1):
        now = time.monotonic()
        due = now + (end - now) / left
        yield next(given)


def _quotes_cases(mark: Mark) -> bool:
    return mark.status in ("failed", "error")


def _shown(mark: Mark, public: Mark | None) -> Mark:
    if mark.status == "timeout":  # The usual message names a limit that may not be the one met.
        mark = replace(mark, message="It ran out of time. Is there a loop that never ends?")
    if not _quotes_cases(mark):
        return replace(mark, printed="")
    if public and _quotes_cases(public):
        return replace(public, score=mark.score, diagnosis=mark.diagnosis)
    return replace(mark, message=_UNEXPLAINED, example=None, printed="")


def _test(mark: Mark) -> dict[str, Any]:
    return {
        "name": mark.name,
        "score": round(mark.score, 4),
        "max_score": round(mark.max_score, 4),
        "status": "passed" if mark.status == "passed" else "failed",
        "output": "Not started." if mark.status == "todo" else as_text("\n".join(details(mark))),
        "visibility": "visible",
    }
