"""Grade one submission, question by question, so that one mistake costs once."""

import ast
import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from grader import jax_mistakes, machine
from grader.assignment import Question
from grader.attempt import attempt
from grader.judge import judge
from grader.paper import Paper
from grader.process import Runner, TimedOut
from grader.repeats import Finding, charged_once, shows_work
from grader.result import Mark, Result
from grader.submission import Submission

Passes = dict[tuple[str, ...], Finding]
# A stand-in takes only the reference's arguments, and JAX cannot differentiate it.
_STAND_IN_FAILED = re.compile(r"arguments that it is not meant for|callbacks do not support")


def grade(
    paper: Paper,
    submission: Submission,
    runner: Runner,
    timeout: float | None = None,
    passes: Passes | None = None,
) -> Result:
    """Mark the paper. `timeout` replaces each question's own limit, in seconds.

    `passes` remembers the code that has passed this paper, which then need not be run again.
    """
    given = tuple(marks(paper, submission, runner, timeout, passes=passes))
    return Result(paper.assignment.name, paper.seed, given, notes(submission, given))


def notes(submission: Submission, given: Sequence[Mark]) -> tuple[str, ...]:
    """The syntax errors that no mark reports."""
    reported = {mark.message for mark in given}
    return tuple(f"Skipped. {error}" for error in submission.skipped if error not in reported)


def marks(
    paper: Paper,
    submission: Submission,
    runner: Runner,
    timeout: float | None = None,
    questions: Sequence[Question] | None = None,
    passes: Passes | None = None,
) -> Iterator[Mark]:
    """Mark these questions, or all, one by one. Each mark is what the whole paper would give it."""
    sitting = _Sitting(paper, submission, runner, timeout, {} if passes is None else passes)

    @cache
    def alone(question: Question) -> Finding:
        earlier = map(alone, paper.bearing_on(question))
        return sitting.mark(question, [other for other in earlier if other.mark.status != "passed"])

    for question in paper.asked if questions is None else questions:
        yield charged_once(alone(question), [*map(alone, paper.bearing_on(question))])


@dataclass
class _Sitting:
    paper: Paper
    submission: Submission
    runner: Runner
    timeout: float | None
    passes: Passes

    def mark(self, question: Question, wrong: Sequence[Finding]) -> Finding:
        """Mark a question on its own: references stand in for the earlier ones that are wrong."""
        given = [other.question.target for other in wrong]
        if problem := self.submission.obstacle(question.target, given):
            mark = Mark(question.name, 0, question.points, "error", problem)
            return Finding(question, replace(mark, mistake=machine.UNREADABLE))
        if problem := self._missing(question.target):
            return Finding(question, Mark(question.name, 0, question.points, "error", problem))
        _, used = self.submission.plan(question.target, given)
        replaced = [other for other in wrong if other.question.target in used]
        found = self._try(question, {other.question.target: other.question for other in replaced})
        return self._allowing_for_stand_ins(found, replaced) if replaced else found

    def _allowing_for_stand_ins(self, found: Finding, replaced: Sequence[Finding]) -> Finding:
        """A stand-in is there to correct values. It should neither hide a fault nor make one."""
        names = " and ".join(dict.fromkeys(other.question.target for other in replaced))
        passed = found.mark.status == "passed"
        if passed:
            found = found.saying(f"Right, given a correct {names}.")
        hangs = any(one.mark.status == "timeout" for one in (found, *replaced))
        if hangs or found.mark.status == "todo" or (passed and not found.traced):
            return found
        own = self._try(found.question, {})
        if passed:  # Code that JAX cannot trace would still fail here once its values were right.
            uncharged = jax_mistakes.HINTS.keys() - {other.mark.mistake for other in replaced}
            return own if own.mark.status == "error" and own.mark.mistake in uncharged else found
        if own.mark.status != "passed":
            return found
        if _STAND_IN_FAILED.search(found.mark.message):
            return own
        return found.saying(f"It works with your {names}, but not with a correct one. Fix both.")

    def _try(self, question: Question, stand_ins: Mapping[str, Question]) -> Finding:
        code = self.submission.code(question.target, stand_ins)
        key = (question.name, *stand_ins, *map(ast.dump, code), *self.submission.helpers.values())
        if key in self.passes:
            return self.passes[key]
        found = self._run(question, stand_ins)
        if found.mark.status == "failed" and found.mark.example:
            found = self._with_numpy(found, stand_ins, found.mark.example.position)
        if found.mark.status == "passed":
            self.passes[key] = found
        if found.mark.example:
            return found._replace(mark=self._with_discarded_update(question, found.mark))
        return found

    def _with_numpy(
        self, found: Finding, stand_ins: Mapping[str, Question], failing: int
    ) -> Finding:
        """NumPy's arrays may do better: `w -= dw` changes those, and only rebinds JAX's."""
        # Most wrong code is as wrong with either kind, so stop at the failing case first.
        for count in sorted({failing + 1, len(self.paper.cases[found.question])}):
            again = self._run(found.question, stand_ins, numpy_only=True, count=count)
            if again.mark.status != "passed" and again.mark.score <= found.mark.score:
                return found
        return again

    def _with_discarded_update(self, question: Question, mark: Mark) -> Mark:
        """Look in the function and its helpers. Other questions' functions have their own marks."""
        others = {other.target for other in self.paper.assignment.questions} - {question.target}
        line = jax_mistakes.discarded_update(self.submission.code(question.target, others))
        if line is None or mark.status != "failed":
            return mark
        message = f"{mark.message}\nThis line has no effect:\n{self.submission.quote(line)}"
        if mark.mistake:
            return replace(mark, message=message)
        name = "discarded-update"
        return replace(mark, message=message, mistake=name, diagnosis=jax_mistakes.HINTS[name])

    def _run(
        self,
        question: Question,
        stand_ins: Mapping[str, Question],
        numpy_only: bool = False,
        count: int | None = None,
    ) -> Finding:
        """Run and judge the first `count` cases, or all."""
        bans, worked = (*self.paper.assignment.bans, *question.bans), False
        cases, seconds = self.paper.cases[question][:count], self.timeout or question.seconds
        run = attempt(
            self.runner,
            self.submission,
            question,
            cases,
            bans=[name for ban in bans for name in ban.names],
            stand_ins=stand_ins,
            seconds=seconds,
            numpy_only=numpy_only,
        )
        if isinstance(run.stopped, TimedOut):
            message = f"Still running after {seconds:g} s. Is there a loop that never ends?"
            mark = Mark(question.name, 0, question.points, "timeout", message)
        elif run.stopped:
            mark = Mark(question.name, 0, question.points, "error", str(run.stopped))
        else:
            answers, known = self.paper.answers(question)[:count], self.paper.predictions[question]
            mark = judge(question, cases, answers, run.outcomes, self.submission, bans, known)
            worked = bool(mark.mistake) and shows_work(cases, answers, run.outcomes)
        return Finding(question, replace(mark, printed=run.printed), worked, run.traced)

    def _missing(self, name: str) -> str | None:
        if self.submission.defines(name):
            return None
        asked = {question.target for question in self.paper.assignment.questions}
        spare = [function for function in self.submission.functions if function not in asked]
        near = difflib.get_close_matches(name, spare, n=1, cutoff=0.5)
        advice = f"If {near[0]} is meant to be it, rename it." if near else "Keep the stub's name."
        return f"The file has no function called {name}. {advice}"
