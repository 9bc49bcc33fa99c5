"""An assignment's cases for one seed, with the right answers. One paper serves a whole class."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np

from grader.assignment import Assignment, Case, Question
from grader.child.wire import decode, encode, realise
from grader.errors import GraderFault

Predictions = dict[int, dict[int, Any]]  # what each known mistake gives on each case, by position


def evaluate(question: Question, function: Callable, case: Case, array: Callable) -> Any:
    """Call a function as the child calls the student's, and return plain data as it does."""
    if question.through:
        function = realise(question.through)(function)
    with np.errstate(all="ignore"):
        return decode(encode(function(*realise(case, array))))


def _narrow(leaf: Any) -> Any:
    """JAX will make float64 into float32. Do it first, so that all see the same numbers."""
    if isinstance(leaf, np.ndarray | np.generic):
        return np.asarray(leaf, jax.dtypes.canonicalize_dtype(leaf.dtype))
    return leaf


def _linked(one: Question, other: Question) -> bool:
    return one.name in other.needs or other.name in one.needs or one.target == other.target


class Paper:
    """The answers are worked out once, in the background, while the child works on the cases.

    With `asked`, the paper holds only those questions and those that bear on them.
    """

    def __init__(self, assignment: Assignment, seed: int, asked: Sequence[Question] = ()) -> None:
        self.assignment = assignment
        self.seed = seed
        self.asked = asked or assignment.questions
        held = [q for last in self.asked for q in (*self.bearing_on(last), last)]
        self.cases = {question: self._draw(question) for question in dict.fromkeys(held)}
        self.predictions: dict[Question, Predictions] = {question: {} for question in self.cases}
        pool = ThreadPoolExecutor(1)
        self._answers = {question: pool.submit(self._solve, question) for question in self.cases}
        pool.shutdown(wait=False)

    def bearing_on(self, question: Question) -> list[Question]:
        """The earlier questions that are linked to this one, at any remove and either way round.

        A link is a need or a shared function. Linked questions form a group, within which one
        mistake costs once, whichever of them is mended first.
        """
        questions = list(self.assignment.questions)
        group = [question]
        for member in group:
            group += [other for other in questions if other not in group and _linked(member, other)]
        return [other for other in questions[: questions.index(question)] if other in group]

    def _draw(self, question: Question) -> list[Case]:
        # Seeded by name, so that adding a question changes no other question's cases.
        rng = np.random.default_rng([self.seed, *question.name.encode()])
        return [jax.tree.map(_narrow, tuple(case)) for case in question.cases(rng)]

    def _solve(self, question: Question) -> list[Any]:
        cases = self.cases[question]
        return [evaluate(question, question.reference, case, jax.device_put) for case in cases]

    def answers(self, question: Question) -> list[Any]:
        try:
            return self._answers[question].result()
        except Exception as error:
            raise GraderFault(f"The reference for {question.name} failed: {error}") from error
