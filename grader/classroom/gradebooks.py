"""Put marks into Canvas's gradebook or Moodle's grading worksheet, ready for its import."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from grader.classroom import sheets, worksheets
from grader.classroom.claims import folded, safe_name
from grader.classroom.records import Entry, Person, Row
from grader.classroom.roster import Roster, as_canvas_writes, as_moodle_writes
from grader.classroom.sheets import as_cell
from grader.errors import UsageError

_CANVAS_NAMES = ("Student", "LastName", "FirstName")
_CANVAS_ACCOUNTS = ("SIS User ID", "SIS Login ID")
_CANVAS_OTHERS = ("ID", "Integration ID", "Root Account", "Section")  # that say who a line is for
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \(\d+\)", re.DOTALL)


@dataclass(frozen=True)
class Gradebook:
    path: Path
    platform: Literal["canvas", "moodle"]
    header: list[str]
    lines: list[list[str]]

    def cell(self, line: int, *titles: str) -> str:
        """The text under the first of these titles that the gradebook has."""
        places = (self.header.index(title) for title in titles if title in self.header)
        return next((self.lines[line][place].strip() for place in places), "")


def read(path: Path) -> Gradebook:
    header, *lines = sheets.read(path)
    header = [title.strip() for title in header]
    if header[0] in _CANVAS_NAMES and "ID" in header[1:3]:
        return Gradebook(path, "canvas", header, lines)
    # Moodle translates its titles, but every language has "<Participant> <number>" first.
    numbered = lines and all(worksheets.PARTICIPANT.fullmatch(line[0].strip()) for line in lines)
    if header[0] == "Identifier" or (numbered and len(header) > 4):
        return Gradebook(path, "moodle", header, lines)
    raise UsageError(
        f"{path} is neither Canvas's gradebook (which starts Student,ID) nor Moodle's grading "
        f"worksheet (Identifier). It starts {','.join(header[:3])[:80]!r}."
    )


def mark_column(book: Gradebook, assignment: str, column: str | None = None) -> int:
    """Where the marks go. Call it before grading, to refuse a gradebook that cannot be filled."""
    titles = dict(enumerate(book.header))
    if book.platform == "canvas":
        titles = {n: title for n, title in titles.items() if _CANVAS_ASSIGNMENT.fullmatch(title)}
    wanted = column or ("Grade" if book.platform == "moodle" else assignment)
    bare = {n: re.sub(r" \(\d+\)$", "", title) for n, title in titles.items()}
    found = [n for n in titles if folded(wanted) in (folded(titles[n]), folded(bare[n]))]
    if not found and not column and book.platform == "canvas":
        found = [n for n in titles if _mentions(bare[n], assignment)]
        if not found and len(titles) == 1 and not re.search(r"\d", "".join(bare.values())):
            found = list(titles)
    if len(found) != 1:
        choices = ", ".join(repr(titles[n]) for n in found or titles) or "it has no assignment"
        problem = "several columns" if found else "no column"
        raise UsageError(f"{book.path} has {problem} for {wanted}. Give --column ({choices}).")
    if book.platform == "moodle" and book.lines and not _maximum(book, found[0]):
        raise UsageError(f"{book.path} has no maximum grade. Grade by points, not by a scale.")
    return found[0]


def _mentions(title: str, assignment: str) -> bool:
    """Does a title such as "Homework 02: backprop" mean hw2?"""

    def plain(text: str) -> str:
        text = re.sub(r"home ?work", "hw", folded(text))
        return re.sub(r"(?<=[a-z])[\W_]*0*(?=\d)", "", text)

    return bool(re.search(rf"(?<![^\W_]){re.escape(plain(assignment))}(?![^\W_])", plain(title)))


def people(book: Gradebook, place: int, entries: Sequence[Entry]) -> list[Person]:
    if book.platform == "moodle":
        return worksheets.people(book.header, book.lines, place, entries)
    return list(canvas_users(book))


def canvas_users(book: Gradebook) -> Iterator[Person]:
    for n in range(len(book.lines)):
        name = ", ".join(filter(None, (book.cell(n, title) for title in _CANVAS_NAMES)))
        accounts = tuple(filter(None, (book.cell(n, title) for title in _CANVAS_ACCOUNTS)))
        if book.platform == "canvas" and book.cell(n, "ID"):
            yield Person(n, name, book.cell(n, "ID"), accounts)


def identified(book: Gradebook, place: int, entries: Sequence[Entry]) -> list[Entry]:
    """Each entry with the people who get its mark; then an empty one for everybody else."""
    everybody = people(book, place, entries)
    # A worksheet's grades are in its third column only when it is anonymous and has no groups.
    roster = Roster(everybody, book.platform, ids_suffice=place == 2)
    found = [roster.find(entry) for entry in entries]
    claimed = [person for owners, _ in found for person in owners]
    unusual = worksheets.unusual_statuses(claimed)
    known = []
    for entry, (owners, doubt) in zip(entries, found, strict=True):
        statuses = sorted(unusual.intersection(person.status for person in owners))
        doubts = [doubt, *(f"Was graded, though the worksheet says: {s}" for s in statuses)]
        late = entry.late or (bool(owners) and all(person.late for person in owners))
        doubts = [*entry.doubts, *filter(None, doubts)]
        known.append(replace(entry, people=tuple(owners), late=late, doubts=tuple(doubts)))
    lines, ids = {person.line for person in claimed}, {entry.id for entry in entries}
    others = (_nothing_from(person, book) for person in everybody if person.line not in lines)
    return known + [entry for entry in others if entry.id not in ids]


def _nothing_from(person: Person, book: Gradebook) -> Entry:
    """It has the id that a download would give, so an override follows any later submission."""
    write = as_canvas_writes if book.platform == "canvas" else as_moodle_writes
    name = write(person.name or person.alias)
    entry = Entry(safe_name(f"{name}-{person.platform_id}"), name, None, "Nothing was handed in.")
    return replace(entry, platform_id=person.platform_id, people=(replace(person, group=""),))


def filled(book: Gradebook, place: int, rows: Sequence[Row]) -> tuple[bytes, list[str]]:
    """The file to import, given rows whose entries are `identified`; and doubts."""
    maximum, claimed = _maximum(book, place), defaultdict(list)
    for row in rows:
        for person in row.entry.people:
            claimed[person.line].append(row)
    doubts = []
    if not maximum:
        doubts.append("The gradebook gives no points possible, so the marks were not scaled.")
    absent = "matches no submission."
    if book.platform == "canvas" and any(p.group for row in rows for p in row.entry.people):
        absent += " If they are in a group, Canvas will give them its mark."
    marks = {}
    for person in people(book, place, [row.entry for row in rows]):
        mark, notes = _mark(book, person, claimed[person.line], place, maximum)
        if mark is not None:
            marks[person.line] = mark
        doubts += [f"{person} {note}" for note in (notes if claimed[person.line] else [absent])]
    upload = _canvas_upload if book.platform == "canvas" else _moodle_upload
    return sheets.written(upload(book, place, marks)), doubts


def _canvas_upload(book: Gradebook, place: int, marks: dict[int, str]) -> Iterator[list[str]]:
    """Canvas imports every cell, a blank too, over whatever is newer. So send only new marks."""
    who = (*_CANVAS_NAMES, *_CANVAS_ACCOUNTS, *_CANVAS_OTHERS)
    kept = [n for n, title in enumerate(book.header) if title in who]
    yield [book.header[n] for n in (*kept, place)]
    for number, line in enumerate(book.lines):
        if number in marks or line[0].strip() == "Points Possible":
            yield [*(as_cell(line[n]) for n in kept), marks.get(number, line[place])]


def _moodle_upload(book: Gradebook, place: int, marks: dict[int, str]) -> Iterator[list[str]]:
    """Disarm what students can write. Moodle imports the grade and the last cell, the comments."""
    yield book.header
    last = len(book.header) - 1
    for number, line in enumerate(book.lines):
        cells = [*map(as_cell, line[:last]), *line[last:]]
        cells[place] = marks.get(number, line[place])
        yield cells


def _mark(
    book: Gradebook, person: Person, rows: Sequence[Row], place: int, maximum: float | None
) -> tuple[str | None, list[str]]:
    """The person's new mark, if there is one, and what an instructor should know about it."""
    old = book.lines[person.line][place]
    if len(rows) != 1:
        names = " and ".join(row.entry.id for row in rows[:5])
        return None, [f"matches {names}, so no mark was entered."]
    (row,) = rows
    if row.score is None:
        return None, []
    if old.strip().upper() in ("EX", "N/A"):
        return None, [f"is marked {old.strip()}, and was left so."]
    score = row.score * maximum / row.max_score if maximum and row.max_score else row.score
    mark, notes = f"{score:.2f}", []
    if old.strip() and sheets.number(old) != float(mark):
        notes.append(f"had {old.strip()}, which {mark} replaces.")
    if book.platform == "moodle" and maximum and float(mark) > maximum:
        mark = f"{maximum:.2f}"
        notes.append("scored over the maximum, which Moodle would ignore, so got the maximum.")
    if book.cell(person.line, "Grade can be changed") == "No":
        notes.append("has a locked grade, which Moodle will not change.")
    return mark, notes


def _maximum(book: Gradebook, place: int) -> float | None:
    if book.platform == "canvas":
        cells = [line[place] for line in book.lines if line[0].strip() == "Points Possible"]
    else:  # In any language, it follows the grade.
        titled = "Maximum Grade" in book.header
        after = book.header.index("Maximum Grade") if titled else place + 1
        cells = [cell for line in book.lines for cell in line[after : after + 1]]
    return next(filter(None, map(sheets.number, cells)), None)
