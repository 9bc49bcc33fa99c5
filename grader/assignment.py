"""The form in which an assignment is written. A file defines one, as `ASSIGNMENT`.

>>> def cases(rng):
...     return [(rng.normal(size=n),) for n in (1, 5)]
>>> no_root = Mistake("no-root", "That is the square of the length.", lambda v: v @ v)
>>> length = Question("length", 2, cases, lambda v: (v @ v) ** 0.5, mistakes=[no_root])
>>> Assignment("vectors", "Vectors", [length]).max_score
2
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from keyword import iskeyword
from typing import Any, NamedTuple

import numpy as np

from grader.child.wire import Code, Key

__all__ = ["AUTODIFF", "Assignment", "Ban", "Code", "Key", "Mistake", "Part", "Question"]

Case = tuple[Any, ...]


def is_points(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf


def _check_list(name: str, items: object, kind: type) -> None:
    if not isinstance(items, list | tuple) or not all(isinstance(item, kind) for item in items):
        raise TypeError(f"{name} must be a list of {kind.__name__}.")


class Mistake(NamedTuple):
    """A known way to get a question wrong.

    `function` takes the question's arguments, with arrays as NumPy's, and gives the wrong answer.
    It may raise on cases about which it has nothing to say. Where no single answer marks the
    mistake out, give `symptom(answer, *arguments) -> bool` instead; it must hold wherever the
    student is wrong. Variants share a `name`, and so does one slip repeated in two questions.
    """

    name: str
    hint: str
    function: Callable[..., Any] | None = None
    symptom: Callable[..., bool] | None = None


class Part(NamedTuple):
    """Credit for an answer whose `view` is right on every case that the part `covers`."""

    label: str
    points: float
    view: Callable[[Any], Any] = lambda answer: answer
    covers: Callable[..., bool] = lambda *arguments: True


class Ban(NamedTuple):
    """Packages ("scipy") and functions ("jax.grad") that may not do the student's work.

    A method that has no name may leave a sign in its results. `sign(answers, right) -> bool` is
    given the student's answers and the reference's, as two lists with an item for each case.
    """

    names: tuple[str, ...]
    reason: str
    sign: Callable[[Sequence[Any], Sequence[Any]], bool] | None = None


_TRANSFORMS = "grad value_and_grad vjp jvp jacfwd jacrev jacobian hessian linearize"
AUTODIFF = Ban(
    tuple(f"jax.{name}" for name in _TRANSFORMS.split()),
    "The question is to derive this yourself, so automatic differentiation earns no marks.",
)


@dataclass(frozen=True, eq=False)
class Question:
    """One function to write.

    `cases(rng)` gives tuples of arguments, smallest first. An argument is an array, a Python
    scalar or string (static under `jit`), a `Key`, `Code`, or a list, tuple or dict of those.
    Where the reference gives integers the answer must be exact; otherwise it must be within
    `tolerance * (1 + |right answer|)`.
    """

    name: str
    points: float
    cases: Callable[[np.random.Generator], Iterable[Case]]
    reference: Callable[..., Any]
    _: KW_ONLY
    mistakes: Sequence[Mistake] = ()
    # Earlier questions. If one is wrong, its reference stands in for it while this is graded.
    needs: Sequence[str] = ()
    parts: Sequence[Part] = ()
    bans: Sequence[Ban] = ()
    # `check(answer, *arguments)` judges by properties instead: it returns a complaint, or None.
    check: Callable[..., str | None] | None = None
    # Wraps the student's function and the reference alike: Code("jax.jit").
    through: Code | None = None
    # The student's function, where two questions ask about the same one.
    function: str | None = None
    # What to call a piece of the answer, given its indices: (0, 1) -> "the first layer's bias".
    place: Callable[[tuple[Any, ...]], str] | None = None
    tolerance: float = 2e-5
    seconds: float = 10

    def __post_init__(self) -> None:
        if not str(self.target).isidentifier() or iskeyword(self.target):
            raise ValueError(f"{self.target!r} cannot be the name of a function.")
        if not (callable(self.cases) and callable(self.reference)):
            raise TypeError(f"The cases and the reference of {self.name} must be functions.")
        for field, kind in {"mistakes": Mistake, "needs": str, "parts": Part, "bans": Ban}.items():
            _check_list(f"The {field} of {self.name}", getattr(self, field), kind)
        shares = [part.points for part in self.parts]
        if not all(map(is_points, [self.points, *shares])):
            raise ValueError(f"The points of {self.name} must be numbers, 0 or more.")
        if sum(shares) > self.points and not math.isclose(sum(shares), self.points):
            raise ValueError(f"The parts of {self.name} are worth more than the whole.")
        for mistake in self.mistakes:
            if not callable(mistake.function or mistake.symptom):
                raise TypeError(f"The mistake {mistake.name!r} needs a function or a symptom.")

    @property
    def target(self) -> str:
        return self.function or self.name


@dataclass(frozen=True, eq=False)
class Assignment:
    """Questions in the order of grading, and the bans that apply to all of them."""

    name: str
    title: str
    questions: Sequence[Question]
    bans: Sequence[Ban] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]*", self.name):
            raise ValueError(f"{self.name!r} names the students' file: use letters, digits, _, -.")
        _check_list("The questions", self.questions, Question)
        _check_list("The bans", self.bans, Ban)
        if not self.questions:
            raise ValueError(f"{self.name} has no questions.")
        for ban in (*self.bans, *(ban for question in self.questions for ban in question.bans)):
            _check_list("A ban's names", ban.names, str)
        earlier: set[str] = set()
        for question in self.questions:
            if question.name in earlier:
                raise ValueError(f"Two questions are called {question.name}; rename one.")
            if missing := set(question.needs) - earlier:
                raise ValueError(f"{question.name} needs {min(missing)}, which must come first.")
            earlier.add(question.name)

    @property
    def max_score(self) -> float:
        return sum(question.points for question in self.questions)
