"""Set aside the top-level statements that Python cannot read, so that the others still run."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.magics import TOKEN, nesting

MAX_BROKEN = 100
LONGEST = 50_000  # characters searched for the end of a statement
PYTHON = "Python {}.{}".format(*sys.version_info)
_AT_MARGIN = re.compile(r"^(?![\s#)\]}]|(else|elif|except|finally)\b).", re.MULTILINE)
# Lines that a later Python may be able to read.
_NEWER = {
    (3, 12): r"""(?i)\b(fr?|rf)["']|^\s*((def|class) \w+\[|type \w+.*=)""",
    (3, 13): r"^\s*(def|class|type) \w+\[[^]]*=",
    (3, 14): r"""(?i)\b(tr?|rt)["']|^\s*except\*? [\w.]+,""",
}


class Broken(NamedTuple):
    text: str  # the whole statement
    line: int  # of the error, from 1
    cause: str


def set_aside(cells: Sequence[str]) -> tuple[str, list[Broken]]:
    r"""The cells joined, with each broken statement blanked; and those statements.

    >>> kept, [broken] = set_aside(["def f(): return (1\ndef g(): return 2\n"])
    >>> kept, broken.cause
    ('\ndef g(): return 2\n', "'(' was never closed")
    """
    kept, lines = [], 0
    broken: list[Broken] = []
    for text, error in (statement for cell in cells for statement in _statements(cell)):
        if error:
            broken.append(Broken(text, lines + (error.lineno or 1), error.msg))
        if len(broken) > MAX_BROKEN:
            raise SyntaxError(broken[0].cause, (None, broken[0].line, 0, ""))
        kept.append("\n" * text.count("\n") if error else text)
        lines += text.count("\n")
    return "".join(kept), broken


def _statements(cell: str) -> Iterator[tuple[str, SyntaxError | None]]:
    if _error(cell) is None:
        yield cell, None
        return
    margins = [match.start() for match in _AT_MARGIN.finditer(cell)]
    starts = {*margins[:1], len(cell), *(b for a, b in pairwise(margins) if cell[a] != "@")}
    start = 0
    while start < len(cell):
        text = cell[start : _end(cell, start, starts)]
        if error := _error(text):
            # An open bracket or quote would swallow the rest, so go by the margin alone.
            text = _above_stray_def(text, error) or cell[start : _next(start, starts)]
        start += len(text)
        yield text, _error(text)


def _error(code: str) -> SyntaxError | None:
    try:
        compile(code, "", "exec")  # Parsing alone would let a stray `return` through.
    except SyntaxError as error:
        return error
    return None


def _next(start: int, starts: set[int]) -> int:
    return min(at for at in starts if at > start)


def _end(source: str, start: int, starts: set[int]) -> int:
    """The next start of a statement that is in no string or bracket."""
    depth, joined = 0, False
    for token in TOKEN.finditer(source, start, start + LONGEST):
        depth += nesting(token[0])
        if depth <= 0 and not joined and token.end() in starts:
            return token.end()
        joined = token[0] == "\\"
    return _next(start, starts)


def _above_stray_def(text: str, error: SyntaxError) -> str:
    """A `def` that has slipped from the margin is no part of the function above it."""
    if not (isinstance(error, IndentationError) and re.match(r"\s+def ", error.text or "")):
        return ""
    above = "".join(f"{line}\n" for line in text.split("\n")[: (error.lineno or 1) - 1])
    return "" if _error(above) else above


def needs_newer(line: str) -> str:
    """A sentence on the Python that might read this line, or nothing."""
    later = [v for v, sign in _NEWER.items() if v > sys.version_info and re.search(sign, line)]
    if not later:
        return ""
    return "If it runs for you, it needs Python {}.{} or later.".format(*max(later))
