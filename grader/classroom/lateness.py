"""Who was late? Canvas's download and Moodle's worksheet say so, and Gradescope gives the time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from grader.classroom.records import Entry
from grader.errors import UsageError

_BY_OVERRIDE = (
    "Give Moodle's English worksheet as --gradebook; or for each late student, add a line such as "
    "`NAME,late,10,REASON` to --overrides."
)


def check(everyone: Sequence[Entry], penalty: float | None, due: datetime | None) -> None:
    """Refuse a penalty or a due time that could have no effect."""
    timed = any(entry.submitted for entry in everyone)
    if due and not timed:
        raise UsageError("--due needs times of submission, which only a Gradescope export gives.")
    if not penalty or any(entry.late or _is_known(entry, due) for entry in everyone):
        return
    remedy = "Add --due, as in --due 2027-03-01T23:59:59-08:00." if timed else _BY_OVERRIDE
    raise UsageError(f"This download does not say who was late, as --late-penalty needs. {remedy}")


def judged(entry: Entry, due: datetime | None) -> Entry:
    if due and entry.submitted:
        return replace(entry, late=entry.submitted > due)
    return entry


def unknown(entries: Iterable[Entry], penalty: float, due: datetime | None) -> Iterator[str]:
    """A doubt for each student whom the penalty cannot reach."""
    for entry in entries:
        if penalty and not _is_known(entry, due):
            yield f"{entry.name} ({entry.id}): The download does not say if this was late."


def _is_known(entry: Entry, due: datetime | None) -> bool:
    in_worksheet = any(person.late is not None for person in entry.people)
    return entry.platform == "canvas" or in_worksheet or bool(due and entry.submitted)
