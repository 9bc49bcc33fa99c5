"""What a person decides on top of the grader's marks: overrides and the late penalty."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from grader.classroom import sheets
from grader.classroom.records import Entry, Person, Row
from grader.errors import UsageError

COLUMNS = ["student", "question", "points", "reason"]
# In brackets, so that neither can be a question's name.
TOTAL = "(total)"  # sets the final score
LATE = "(late)"  # sets one student's penalty, in per cent
_SKIPPED = re.compile(rb'[\xbb\xbf\xef\xfe\xff]*(sep=.|[\s,;"]*)')


@dataclass(frozen=True)
class Override:
    student: str  # an entry's id
    question: str
    points: float
    reason: str
    out_of: float | None = None  # what the question was worth when this was given
    file: str | None = None  # the folder of the file then graded; empty if none, None until then
    lowers: bool = False  # whether it took away marks that the grader gave


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find(name: str, entries: Sequence[Entry]) -> Entry:
    """The one student with this id; or else this name or number in the download or gradebook."""
    wanted = _plain(name)

    def among(*names: str) -> bool:
        return bool(wanted) and wanted in map(_plain, names)

    def is_named(entry: Entry) -> bool:
        listed = _known_as(entry.person) if entry.person else ()
        return among(entry.student, entry.name, entry.platform_id, entry.email, *listed)

    by_id = [entry for entry in entries if among(entry.id)]
    matches = by_id or [
        e for e in entries if is_named(e) or any(among(*_known_as(p)) for p in e.people)
    ]
    if len(matches) > 1:
        ids = ", ".join(entry.id for entry in matches[:10])
        raise UsageError(f"{name!r} could be several students. Give one of the ids {ids}.")
    if not matches:
        near = difflib.get_close_matches(name, [entry.name for entry in entries], n=1)
        advice = f"Did you mean {near[0]!r}?" if near else "Give a name or an id from grades.csv."
        raise UsageError(f"No student is called {name!r}. {advice}")
    if not (by_id or is_named(matches[0])):
        raise UsageError(
            f"{name!r} shares the mark of a group. Give the group, {matches[0].name!r}."
        )
    return matches[0]


def _known_as(person: Person) -> tuple[str, ...]:
    return (*person.names, person.platform_id, *person.accounts)


def read(
    path: Path,
    entries: Sequence[Entry],
    worth: Mapping[str, float],
    earlier: Collection[Override] = (),
) -> tuple[Override, ...]:
    """An overrides file, checked against the class and what each question is `worth`.

    A line that repeats one of the `earlier` is still for the points and the file that it was then.
    """
    limits = {TOTAL: sum(worth.values()), LATE: 100, **worth}
    order: list[str] = []
    overrides: dict[tuple[str, str], Override] = {}
    for line, cells in _lines(path):
        try:
            if not order and (order := _header(cells)):
                continue
            order = order or COLUMNS
            override = _override(cells, order, entries, limits, earlier)
            if overrides.setdefault((override.student, override.question), override) != override:
                raise UsageError("An earlier line has the same student and question. Keep one.")
        except UsageError as error:
            raise UsageError(f"{path}, line {line}: {error}") from None
    return tuple(overrides.values())


def _lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with the number of the line where it starts."""
    rows = sheets.read(path)
    lines = enumerate(path.read_bytes().replace(b"\0", b"").splitlines(), 1)  # UTF-16 too
    filled = (number for number, line in lines if not _SKIPPED.fullmatch(line))
    for cells in rows:
        spanned = [next(filled, 0) for part in ",".join(cells).split("\n") if part.strip(", \r")]
        yield min(spanned, default=0), cells


def _header(cells: Sequence[str]) -> list[str]:
    """The columns' order, or nothing if this line is no header."""
    names = [_plain(cell) for cell in cells]
    if "student" not in names:
        return []
    if missing := [name for name in COLUMNS if name not in names]:
        raise UsageError(f"There is no column {missing[0]}. It needs {', '.join(COLUMNS)}.")
    return names


def _override(
    cells: Sequence[str],
    order: list[str],
    entries: Sequence[Entry],
    limits: Mapping[str, float],
    earlier: Collection[Override],
) -> Override:
    fields = dict.fromkeys(COLUMNS, "") | dict(zip(order, map(str.strip, cells), strict=False))
    if spare := [cell.strip() for cell in cells[len(order) :] if cell.strip()]:
        # An unquoted comma: harmless in a reason, but not in "1,5" or "Lovelace, Ada".
        if order[-1] != "reason" or fields["reason"].isdecimal():
            raise UsageError("There are too many cells. Put quotes round text that has a comma.")
        fields["reason"] = ", ".join([fields["reason"], *spare])
    fields = {name: re.sub(r'^"(.*)"$', r"\1", text) for name, text in fields.items()}  # a, "b"
    student = find(fields["student"], entries)
    question = _question(fields["question"], limits)
    text, limit = fields["points"], limits[question]
    number = text.removesuffix("%").strip() if question == LATE else text
    points = float(number.replace(",", ".")) if re.fullmatch(r"\d*[.,]?\d+", number) else math.inf
    line = (student.id, question, points, fields["reason"])
    if same := next((old for old in earlier if astuple(old)[:4] == line), None):
        return same
    if points > limit:
        raise UsageError(f"The points for {question} must be from 0 to {limit:g}, not {text!r}.")
    if not fields["reason"]:
        raise UsageError("Give a reason. The student will read it.")
    return Override(*line, out_of=limit)


def _question(name: str, limits: Mapping[str, float]) -> str:
    names = {_plain(question).strip("()"): question for question in limits}
    if name not in limits and _plain(name) not in names:
        raise UsageError(f"There is no question {name!r}. There are: {', '.join(names)}.")
    return name if name in limits else names[_plain(name)]


class Review(NamedTuple):
    stored: list[Override]  # each tied to the file that it was given for
    applied: list[Override]  # in today's points
    doubts: list[str]


def review(row: Row, overrides: Sequence[Override], late_penalty: float) -> Review:
    """One student's overrides, now that the points, the file or the grader may have changed.

    An override keeps its share of the points. One that raised a mark never holds it down later.
    """
    done, file = Review([], [], []), row.entry.file.parent.name if row.entry.file else ""
    marks = {m.name: (m.score, m.max_score) for m in row.result.questions} if row.result else {}
    for override in sorted(overrides, key=lambda override: override.question == TOTAL):
        whole = settle(row, done.applied, late_penalty).score, row.max_score
        graded, worth = {**marks, TOTAL: whole}.get(override.question, (None, override.out_of))
        points, out_of = override.points, override.out_of
        about = f"The override of {override.question} ({points:g}: {override.reason})"
        if out_of and worth is not None and worth != out_of:
            points *= worth / out_of
            done.doubts.append(
                f"{about} was out of {out_of:g}, so it is now {points:g} of {worth:g}."
            )
        beaten = graded is not None and graded > points
        if override.file is None and (row.result or not file):
            override = replace(override, file=file, lowers=beaten)
        done.stored.append(override)
        if beaten and not override.lowers:
            done.doubts.append(f"{about} is set aside: the work now earns {graded:g}.")
            continue
        if override.file not in (None, file):
            done.doubts.append(f"{about} was given before this file came in, and still stands.")
        done.applied.append(replace(override, points=points))
    return done


def scores(row: Row, overrides: Sequence[Override]) -> dict[str, float]:
    """Each question's mark, after one student's overrides."""
    given = {override.question: override.points for override in overrides}
    marks = row.result.questions if row.result else ()
    return {mark.name: min(given.get(mark.name, mark.score), mark.max_score) for mark in marks}


def settle(row: Row, overrides: Sequence[Override], late_penalty: float) -> Row:
    """The final score: questions' overrides, then the penalty, unless the total is overridden."""
    given = {override.question: override for override in overrides}
    if total := given.get(TOTAL):
        score = min(total.points, row.max_score)
        return replace(row, score=score, adjustments=(f"Total set to {score:g}: {total.reason}",))
    if row.result is None:
        return row
    marks = scores(row, overrides)
    notes = [f"{q} set to {marks[q]:g}: {given[q].reason}" for q in marks if q in given]
    percent = late_penalty if row.entry.late else 0
    if late := given.get(LATE):
        percent = late.points
        notes.append(f"Late penalty set to {percent:g}%: {late.reason}")
    elif percent:
        notes.append(f"Late: {percent:g}% off")
    score = round(sum(marks.values()) * (1 - percent / 100), 4)
    return replace(row, score=score, adjustments=tuple(notes))
