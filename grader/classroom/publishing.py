"""From stored results to what people read: grades, the upload, the pages and the lists."""

import codecs
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from grader import machine
from grader.assignment import Assignment
from grader.classroom import appeals, enrolment, gradebooks, lateness, pages, sheets
from grader.classroom.records import Entry, Row
from grader.classroom.results import Grading, Results, Run, Student
from grader.files import write_atomically
from grader.report import as_text

Scores = dict[str, float | None]


class Published(NamedTuple):
    rows: list[Row]  # without the detail that only a feedback page needs
    scores: dict[str, Scores]  # by student: the total, and each question
    doubts: list[str]
    changes: list[str]


def publish(
    results: Results,
    run: Run,
    assignment: Assignment,
    students: Sequence[Student],
    faults: Mapping[str, str],
    doubts: Sequence[str],
) -> Published:
    out, title = results.folder, f"{assignment.name}: {assignment.title}"
    (out / "feedback").mkdir(exist_ok=True)
    done = Published([], {}, list(doubts), [])
    gradings = {student.entry.id: student.history[-1] for student in students}
    waiting, stored = defaultdict(list), []
    for override in run.overrides:
        waiting[override.student].append(override)
    book = enrolment.gradebook(results, run)
    for entry in enrolment.identified(book, [student.entry for student in students]):
        if entry.id not in gradings and entry.id not in waiting:
            continue  # Only in the gradebook.
        entry = lateness.judged(entry, run.due)
        row = _row(results, entry, gradings.get(entry.id), assignment.max_score, faults)
        review = appeals.review(row, waiting.pop(entry.id, []), run.late_penalty)
        row = appeals.settle(row, review.applied, run.late_penalty)
        _update(out / "feedback" / f"{entry.id}.html", _utf8(pages.feedback(row, title)))
        scores: Scores = {appeals.TOTAL: row.score, **appeals.scores(row, review.applied)}
        stored += review.stored
        done.rows.append(_slim(row))
        done.scores[entry.id] = scores
        about = (*_doubts(row, review.applied, assignment), *review.doubts)
        done.doubts.extend(f"{_who(row)}: {doubt}" for doubt in about)
        done.changes.extend(_change(row, run.published.get(entry.id, scores), scores))
    for id, unused in waiting.items():
        stored += unused
        done.doubts.append(f"{id}: Has an override, but is no longer in the class under this id.")

    _replace_grades(out, _table(done, [question.name for question in assignment.questions]))
    if book:
        upload, unmatched = gradebooks.filled(*book, done.rows)
        done.doubts.extend(unmatched)
        _update(out / "upload.csv", upload)
    _update(out / "class.html", _utf8(pages.overview(done.rows, title, done.doubts, done.changes)))
    _update(out / "to-settle.txt", _listed(done.doubts or ["Nothing to settle."]))
    _log(out / "changes.txt", done.changes)
    results.save_run(replace(run, overrides=tuple(stored), published=done.scores))
    return done


def _row(
    results: Results, entry: Entry, grading: Grading | None, most: float, faults: Mapping[str, str]
) -> Row:
    if grading is None or grading.key is None:
        return Row(entry, None, None, most, entry.problem)
    if (result := results.result(grading)) is None:
        reason = f"The grader failed, and will try again on the next run. {faults[grading.key]}"
        return Row(entry, None, None, most, reason)
    # One cause behind every question, such as a syntax error, is worth a place in the table.
    causes = {mark.message.partition("\n")[0] for mark in result.questions}
    causes = causes if len(causes) == 1 else {note.partition("\n")[0] for note in result.notes[:1]}
    reason = causes.pop() if len(causes) == 1 and result.score == 0 else ""
    return Row(entry, result, result.score, most, reason)


def _slim(row: Row) -> Row:
    if row.result is None:
        return row
    marks = (replace(mark, message="", example=None, printed="") for mark in row.result.questions)
    return replace(row, result=replace(row.result, questions=tuple(marks)))


def _who(row: Row) -> str:
    student, id = row.entry.name, row.entry.id
    return student if student == id else f"{student} ({id})"


def _doubts(
    row: Row, overrides: Sequence[appeals.Override], assignment: Assignment
) -> Iterator[str]:
    yield from row.entry.doubts
    if row.score is None:
        yield f"No score. {row.reason}"
    elif row.reason and not overrides:
        yield f"Nothing could earn a mark. {row.reason}"
    questions = [question.name for question in assignment.questions] if row.result else []
    settled = [override.question for override in overrides]
    for question in settled:
        if question not in (*questions, appeals.TOTAL, appeals.LATE):
            yield f"The override of {question} has no mark to replace."
    if row.result and appeals.TOTAL not in settled:
        yield from machine.losses([m for m in row.result.questions if m.name not in settled])


def _change(row: Row, old: Scores, new: Scores) -> Iterator[str]:
    def moved(name: str) -> str:
        return " to ".join(_number(scores.get(name)) or "none" for scores in (old, new))

    if old != new:
        both = [name for name in new if name in old and name != appeals.TOTAL]
        detail = "".join(f"; {name} {moved(name)}" for name in both if old[name] != new[name])
        yield f"{_who(row)}: {moved(appeals.TOTAL)}{detail}"


def _number(score: float | None) -> str:
    return "" if score is None else f"{score:.10g}"


def _table(done: Published, questions: Sequence[str]) -> bytes:
    cell = sheets.as_cell
    first = ["student", "score", "max_score", "id", "platform_id", "email", "late"]
    lines = [[*first, *map(cell, questions), "adjustments", "reason"]]
    for row in done.rows:
        entry, scores = row.entry, done.scores[row.entry.id]
        listed = entry.person or entry
        number, email = entry.platform_id or listed.platform_id, entry.email or listed.email
        lines.append(
            [
                cell(entry.name),
                *map(_number, (row.score, row.max_score)),
                *map(cell, (entry.id, number, email, "late" * entry.late)),
                *(_number(scores.get(question)) for question in questions),
                *map(cell, ("; ".join(row.adjustments), row.reason)),
            ]
        )
    return sheets.written(lines)


def _replace_grades(out: Path, table: bytes) -> None:
    # Without a byte-order mark Excel garbles names; with one, most programs misread the heading.
    for name, content in [("grades", table), ("grades-excel", codecs.BOM_UTF8 + table)]:
        path = out / f"{name}.csv"
        if path.exists() and (old := path.read_bytes()) != content:
            (out / "history").mkdir(exist_ok=True)
            write_atomically(out / "history" / f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}.csv", old)
        _update(path, content)


def _log(path: Path, changes: Sequence[str]) -> None:
    if changes:
        earlier = path.read_bytes() + b"\n" if path.exists() else b""
        write_atomically(path, earlier + _listed([f"{datetime.now():%Y-%m-%d %H:%M}", *changes]))


def _listed(lines: Sequence[str]) -> bytes:
    return _utf8(as_text("".join(f"{line}\n" for line in lines)))


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # A student can print half a surrogate pair.


def _update(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)
