"""Failures that may be the grading machine's and not the student's. A class's run lists them."""

import re
from collections.abc import Sequence

from grader.assignment import Mistake
from grader.attempt import Raised

UNREADABLE = "syntax-error"  # A later Python may read it.
MISSING = "missing-package"
REFUSED = "not-permitted"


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
