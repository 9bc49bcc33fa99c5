"""Failures that may be the grading machine's and not the student's. A class's run lists them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.assignment import Mistake
from grader.attempt import Raised
from grader.result import Mark

UNREADABLE = "syntax-error"  # A later Python may read it.
MISSING = "missing-package"
REFUSED = "not-permitted"
_REMEDIES = {
    UNREADABLE: "",
    MISSING: "(If you trust that package, install it and run this again.)",
    REFUSED: "(The sandbox refuses this, though it may work at home.)",
}


def behind(raised: Sequence[Raised]) -> Mistake | None:
    for error in raised:
        if error.kind == "ModuleNotFoundError":
            name = "".join(re.findall(r"'([\w.]+)'", error.text)[:1]) or "a package"
            hint = (
                f"Your code uses {name}, which is not installed here and is not among your files."
            )
            return Mistake(MISSING, hint)
        if error.kind == "PermissionError":
            hint = (
                "Your code asked for a process, a connection or a file that it may not have here."
            )
            return Mistake(REFUSED, hint)
    return None


def losses(marks: Sequence[Mark]) -> Iterator[str]:
    """For the instructor: a sentence for each such failure, with the questions that it spoilt."""
    spoilt = defaultdict(list)
    for mark in marks:
        if mark.mistake in _REMEDIES:
            cause = " ".join(mark.message.split("\n")[: 3 if mark.mistake == UNREADABLE else 1])
            spoilt[f"{cause} {_REMEDIES[mark.mistake]}"].append(mark.name)
    for cause, names in spoilt.items():
        yield f"Lost marks in {', '.join(names)}. {cause}".strip()
