"""Check an assignment against itself: its reference, its stub and its known mistakes."""

from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from grader.assignment import Case, Question
from grader.attempt import Raised
from grader.grading import grade
from grader.judge import judge
from grader.own import unsendable
from grader.paper import Paper, evaluate
from grader.process import Runner
from grader.result import Mark
from grader.submission import Submission


def faults(paper: Paper, stub: Submission, runner: Runner) -> Iterator[str]:
    """A sentence for each thing that is wrong with this paper."""
    yield from _failing_references(paper)
    for mark in grade(paper, stub, runner).questions:
        if mark.status != "todo":
            yield f"{mark.name}: the stub should count as not started. {mark.message}"
    yield from uncaught(paper)


def _failing_references(paper: Paper) -> Iterator[str]:
    for question in paper.assignment.questions:
        answers = paper.answers(question)
        if all(answer is None for answer in answers):
            yield f"{question.name}: the reference returns nothing."
        elif kind := next(unsendable(answers), None):
            yield f"{question.name}: the reference returns a {kind}, which cannot be compared."
        elif _mark(paper, question, question.reference, jax.device_put).status != "passed":
            yield (
                f"{question.name}: the reference does not get full marks. "
                "It gives NaN, differs from call to call, or fails the question's check."
            )


def uncaught(paper: Paper) -> Iterator[str]:
    """A sentence for each known mistake that this paper would let pass, or would not name."""
    for question in paper.assignment.questions:
        for mistake in question.mistakes:
            if mistake.function is None:  # Known by a symptom, so there is nothing to run.
                continue
            mark = _mark(paper, question, mistake.function, np.array)
            label = f"{question.name}: the mistake {mistake.name!r}"
            if mark.status == "passed":
                yield f"{label} loses no marks. Add a case that shows it."
            elif mark.mistake != mistake.name:
                yield f"{label} is not named. It raises on every case, or another one looks alike."


def _mark(paper: Paper, question: Question, function: Callable, array: Callable) -> Mark:
    def outcome(case: Case) -> Any:
        try:
            return evaluate(question, function, case, array)
        except Exception as error:
            return Raised(type(error).__name__, str(error), 0)

    cases = paper.cases[question]
    outcomes = [outcome(case) for case in cases]
    return judge(
        question,
        cases,
        paper.answers(question),
        outcomes,
        Submission(),
        (*paper.assignment.bans, *question.bans),
        paper.predictions[question],
    )
