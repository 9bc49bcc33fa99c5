"""Turn what the student's function returned into a mark and an explanation."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader import jax_mistakes, machine
from grader.assignment import Ban, Case, Part, Question
from grader.attempt import Raised
from grader.child.wire import Code, Key, Opaque, realise
from grader.compare import difference
from grader.diagnose import Trial, diagnose
from grader.errors import GraderFault
from grader.paper import Predictions
from grader.result import Example, Mark
from grader.submission import Submission

MAX_SHOWN = 600
_PLAIN_WORDS = {
    "SystemExit": "Your code called exit(). Return a value instead.",
    "EOFError": "Your code called input(), but nobody is there to type. Use the arguments.",
}


def judge(
    question: Question,
    cases: Sequence[Case],
    answers: Sequence[Any],
    outcomes: Sequence[Any],
    submission: Submission,
    bans: Sequence[Ban],
    predictions: Predictions | None = None,
) -> Mark:
    zero = Mark(question.name, 0, question.points, "failed")
    raised = [outcome for outcome in outcomes if isinstance(outcome, Raised)]
    for ban in bans:
        if used := next((e for e in raised if e.kind == "Banned" and e.text in ban.names), None):
            message = f"You used {used.text}. {ban.reason}\n{submission.quote(used.line)}"
            return replace(zero, message=message.strip())
        if _betrays(ban, outcomes, answers):
            return replace(zero, message=ban.reason)
    if sum(error.kind == "NotImplementedError" for error in raised) == len(cases):
        return replace(zero, status="todo", message="not started")

    trials = [
        Trial(case, expected, got, _complaint(question, case, expected, got, submission))
        for case, expected, got in zip(cases, answers, outcomes, strict=True)
    ]
    position = next((i for i, trial in enumerate(trials) if trial.complaint), None)
    if position is None:
        return replace(zero, score=question.points, status="passed")
    smallest = trials[position]
    known = {} if predictions is None else predictions
    mistake = machine.behind(raised) or diagnose(question, trials, known)
    mistake = mistake or jax_mistakes.behind(smallest.got)
    earned = _earned_parts(question, trials)
    credit = "".join(f"\nYou have {part.points:g} for {part.label}." for part in earned)
    return replace(
        zero,
        score=sum(part.points for part in earned),
        status="error" if isinstance(smallest.got, Raised) else "failed",
        message=f"{smallest.complaint}{credit}",
        diagnosis=mistake.hint if mistake else None,
        mistake=mistake.name if mistake else None,
        example=_example(question, smallest, position),
    )


def _betrays(ban: Ban, outcomes: Sequence[Any], answers: Sequence[Any]) -> bool:
    try:
        return ban.sign is not None and bool(ban.sign(outcomes, answers))
    except Exception:  # The answers are not of the form that the sign looks at.
        return False


def _complaint(
    question: Question, case: Case, expected: Any, got: Any, submission: Submission
) -> str | None:
    if isinstance(got, Raised):
        # A line that ends in a colon says nothing without the next.
        first_line = re.sub(r":\s*\n\s*", ": ", got.text.strip()).partition("\n")[0][:300]
        if jax_mistakes.behind(got):  # JAX's own words would only bury the diagnosis.
            first_line = "JAX stopped here."
        what = _PLAIN_WORDS.get(got.kind, f"{got.kind}: {first_line}".removesuffix(": "))
        # Never empty, even for an exception with no name: that would read as a right answer.
        return f"{what}\n{submission.quote(got.line)}".strip() or "Your code raised an exception."
    if question.check is None:
        return difference(got, expected, question.tolerance, question.place)
    complaint = _check(question.check, got, case)
    if not isinstance(complaint, str | None):  # True for "right" would turn every mark over.
        raise GraderFault(
            f"The check of {question.name} returned {complaint!r}. It must return None for a "
            "right answer, and a sentence for a wrong one."
        )
    return complaint


def _check(check: Callable[..., str | None], got: Any, case: Case) -> str | None:
    try:
        return check(got, *realise(case, np.array))
    except Exception:
        return "Your answer does not have the form that the docstring describes."


def _earned_parts(question: Question, trials: Sequence[Trial]) -> list[Part]:
    earned = [
        part
        for part in question.parts
        if all(_has_part(question, part, trial) for trial in trials if part.covers(*trial.case))
    ]
    # Something is wrong, even if it lies outside every part: that is never full marks.
    return earned[:-1] if sum(part.points for part in earned) >= question.points else earned


def _has_part(question: Question, part: Part, trial: Trial) -> bool:
    if trial.complaint is None:
        return True
    if question.check or isinstance(trial.got, Raised):
        return False
    try:
        return not difference(part.view(trial.got), part.view(trial.expected), question.tolerance)
    except Exception:  # The answer is not of the form that the view expects.
        return False


def _example(question: Question, trial: Trial, position: int) -> Example:
    names = list(inspect.signature(question.reference).parameters)
    if len(names) < len(trial.case) or (question.through and len(names) > len(trial.case)):
        names = [f"argument {index + 1}" for index in range(len(trial.case))]
    return Example(
        arguments={name: show(value) for name, value in zip(names, trial.case, strict=False)},
        expected=None if question.check else show(trial.expected),
        got=None if isinstance(trial.got, Raised) else show(trial.got),
        position=position,
    )


def show(value: Any) -> str:
    """A value on one line, as a student would type it, cut short if it is long.

    >>> show([(np.array([[0.1, 2.0]], "float32"), Key(3))])
    '[([[0.1, 2]], jax.random.key(3))]'
    """
    match value:
        case np.ndarray() | np.generic() if value.ndim == 0:
            return show(value.item())
        case list() | tuple() | np.ndarray():
            text = ""
            for item in value:
                text += f", {show(item)}" if text else show(item)
                if len(text) > MAX_SHOWN:
                    break
            text = f"({text})" if isinstance(value, tuple) else f"[{text}]"
        case dict():
            text = "{" + ", ".join(f"{name!r}: {show(item)}" for name, item in value.items()) + "}"
        case float():
            text = f"{value:z.5g}"
        case Key(seed):
            text = f"jax.random.key({seed})"
        case Code(source):
            text = source
        case Opaque(kind):
            text = f"<{kind}>"
        case _:
            text = repr(value)
    return text if len(text) <= MAX_SHOWN else text[:MAX_SHOWN] + "..."
