"""Have the child run one question's cases, and take nothing that it replies on trust."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grader.assignment import Case, Question
from grader.child.channel import MAX_PRINTED
from grader.child.wire import decode, encode
from grader.errors import GraderFault
from grader.process import GARBLED, Child, Killed, Runner, Stopped
from grader.stand_in import StandIns
from grader.submission import Submission

TRIES = 3  # for a child that is killed
_EXHAUSTED = re.compile(r"MemoryError|Out of memory|RESOURCE_EXHAUSTED|Errno (12|24|28)|new thread")


@dataclass(frozen=True)
class Raised:
    """The outcome of a case that ended in an exception."""

    kind: str
    text: str
    line: int  # in the student's file; 0 if the exception did not pass through it


@dataclass
class Attempt:
    outcomes: Sequence[Any] = ()  # a value or a Raised for each case, unless stopped
    printed: str = ""
    stopped: Stopped | None = None
    traced: bool = False  # whether a stand-in was called under jit, vmap or the like


def attempt(
    runner: Runner,
    submission: Submission,
    question: Question,
    cases: Sequence[Case],
    *,
    bans: Sequence[str],
    stand_ins: Mapping[str, Question],
    seconds: float,
    numpy_only: bool,
) -> Attempt:
    """Run the cases, with the references of `stand_ins` answering for those functions."""
    planned = submission.plan(question.target, stand_ins)[0]
    request = {
        "source": submission.source,
        "helpers": submission.helpers,
        "statements": [(i, sorted(submission.statements[i].sets)) for i in planned],
        "function": question.target,
        "through": encode(question.through),
        "cases": [encode(case) for case in cases],
        "bans": list(bans),
        "stand_ins": list(stand_ins),
        "numpy_only": numpy_only,
    }
    for _ in range(TRIES):
        child = runner.child()
        run = _converse(child, request, StandIns(stand_ins, cases), seconds, runner.while_waiting)
        if run.stopped or any(map(_ran_out, run.outcomes)):
            runner.stop()
        if not isinstance(run.stopped, Killed):
            return run
    if child.confined:
        raise GraderFault(
            f"The process for {question.name} was killed from outside {TRIES} times. "
            "Is the machine short of memory?"
        )
    return run  # Unconfined code can kill itself or fill the memory, and this does so every time.


def _converse(
    child: Child,
    request: dict[str, Any],
    stand_ins: StandIns,
    seconds: float,
    while_waiting: Callable[[], None],
) -> Attempt:
    clock, printed, traced = child.clock(seconds), "", False
    try:
        child.send(request)
        while True:
            match child.receive(clock, while_waiting):
                case {"printed": str(text)}:
                    printed = (printed + text)[:MAX_PRINTED]
                case {"traced": True}:
                    traced = True
                case {"ask": str(name), "arguments": arguments} if name in request["stand_ins"]:
                    child.send(stand_ins.answer(name, arguments, clock.expired))
                case {"outcomes": list(outcomes)} if len(outcomes) == len(request["cases"]):
                    return Attempt([_outcome(data) for data in outcomes], printed, None, traced)
                case _:
                    raise Stopped(GARBLED)
    except Stopped as stopped:
        return Attempt(printed=printed, stopped=stopped)


def _ran_out(outcome: Any) -> bool:
    """Of memory, disk, files or threads. The next question should not inherit the shortage."""
    return isinstance(outcome, Raised) and bool(_EXHAUSTED.search(outcome.kind + outcome.text))


def _outcome(data: Any) -> Any:
    match data:
        case {"raised": [str(kind), str(text), int(line)]}:
            return Raised(kind[:60], text[:1_000], line)
        case {"value": value}:
            try:
                return decode(value)
            except (ValueError, TypeError, OverflowError) as error:
                raise Stopped(GARBLED) from error
    raise Stopped(GARBLED)
