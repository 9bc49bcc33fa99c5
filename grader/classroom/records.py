"""What passes between the stages of class grading: download, entries, rows."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from grader.result import Result

Platform = Literal["canvas", "moodle", "gradescope", "folder"]


@dataclass(frozen=True)
class Person:
    """One line of a gradebook."""

    line: int
    name: str  # empty under anonymous marking
    platform_id: str
    accounts: tuple[str, ...]  # student numbers, logins, e-mail addresses
    group: str = ""
    alias: str = ""  # what Moodle's anonymous marking calls everybody
    status: str = ""  # of the submission, in Moodle's words
    late: bool | None = None  # None where the gradebook does not say

    @property
    def names(self) -> tuple[str, str]:
        """The name as listed, and with the first name first: Canvas lists "Lovelace, Ada"."""
        last, _, first = self.name.partition(",")
        return self.name, f"{first} {last}".strip()

    @property
    def email(self) -> str:
        return next((account for account in self.accounts if "@" in account), "")

    def __str__(self) -> str:
        return f"{self.name or self.alias} ({self.platform_id})"


@dataclass(frozen=True)
class Entry:
    """One student's submission."""

    id: str  # unique in the class, the same in every download, and safe as a file's name anywhere
    student: str  # as the download has it
    file: Path | None  # what is to be graded, or None if `problem` says why there is nothing
    problem: str = ""
    platform_id: str = ""  # Canvas's user id, Moodle's participant id, Gradescope's student id
    email: str = ""
    late: bool = False
    submitted: datetime | None = None
    doubts: tuple[str, ...] = ()  # for a person to settle
    platform: str = ""  # whose download it came in; empty in results of version 1
    people: tuple[Person, ...] = ()  # who gets the mark. Found afresh from the gradebook each run.

    @property
    def person(self) -> Person | None:
        """The gradebook's line for this student, unless the work is a group's."""
        return next((person for person in self.people if not person.group), None)

    @property
    def name(self) -> str:
        """The gradebook's name for the student or the group; failing that, the download's."""
        return next((person.group or person.name for person in self.people), "") or self.student


@dataclass(frozen=True)
class Download:
    platform: Platform
    entries: tuple[Entry, ...]
    doubts: tuple[str, ...] = ()  # about files that belong to nobody


@dataclass(frozen=True)
class Row:
    """One student's outcome. With no `score`, `reason` says why: that is never a zero."""

    entry: Entry
    result: Result | None  # as graded, before overrides and penalties
    score: float | None  # final
    max_score: float
    reason: str = ""
    adjustments: tuple[str, ...] = ()  # overrides and penalties, in words for the student
