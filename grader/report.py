"""The report in a terminal."""

import textwrap
from collections.abc import Iterator

from grader.result import Example, Mark, Result

MAX_PRINTED_LINES = 10
_VERDICTS = {"failed": "not right yet", "timeout": "too slow", "todo": "not started"}


def as_text(text: str) -> str:
    """Escape whatever a terminal would obey. Much of a report was written by a student's code."""
    shown = (
        c if c == "\n" or c.isprintable() else c.encode("unicode_escape").decode() for c in text
    )
    return "".join(shown)


def render(result: Result, path: str) -> str:
    lines = [f"Grading {path} as {result.assignment} (seed {result.seed})", ""]
    width = max(len(mark.name) for mark in result.questions)
    previous = None
    for mark in result.questions:
        score = f"{mark.score:g}/{mark.max_score:g}"
        lines.append(f"{mark.name:<{width}}  {score:>6}  {_VERDICTS.get(mark.status, mark.status)}")
        text = "\n".join(details(mark))
        if text and text == previous:
            lines[-1] += " (as above)"
        elif text:
            lines += [textwrap.indent(text, "    ", lambda line: True), ""]
        previous = text
    score = f"Score: {result.score:g}/{result.max_score:g}"
    body = "\n\n".join(["\n".join(lines).rstrip(), *result.notes])
    return as_text(f"{body}\n\n{score}. {_next_step(result)}")


def details(mark: Mark) -> Iterator[str]:
    if mark.diagnosis:
        yield textwrap.fill(f"Likely mistake: {mark.diagnosis}", 90)
    if mark.message and mark.status != "todo":
        yield mark.message
    if mark.example:
        yield from _example(mark.example)
    if mark.printed:
        lines = mark.printed.splitlines()
        yield "Your code printed:"
        yield from (f"  | {line[:200]}" for line in lines[:MAX_PRINTED_LINES])
        if len(lines) > MAX_PRINTED_LINES:
            yield "  | ..."


def _example(example: Example) -> Iterator[str]:
    yield "Smallest failing case:"
    yield from (f"  {name} = {value}" for name, value in example.arguments.items())
    if example.expected is not None:
        yield f"  expected: {example.expected}"
    if example.got is not None:
        yield f"  you gave: {example.got}"


def _next_step(result: Result) -> str:
    unfinished = [mark.name for mark in result.questions if mark.status != "passed"]
    if unfinished:
        return f"Work on {unfinished[0]} next."
    return "Everything passes. Well done!" if len(result.questions) > 1 else "It passes."
