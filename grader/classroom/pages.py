"""A feedback page for each student, and a page about the class. Neither shows the seed."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from grader.classroom.markup import Markup, bullets, page, table, tag
from grader.classroom.records import Entry, Row
from grader.result import Example, Mark

BANDS = 10
MAX_MISTAKES = 15
MAX_PRINTED = 4_000
_VERDICTS = {"failed": "not right", "timeout": "too slow", "todo": "not started"}


def feedback(row: Row, title: str) -> str:
    """For the student. It leaves out doubts, which may name other students."""
    score = f"No score. {row.reason}" if row.score is None else f"Score: {_score(row)}"
    body = [
        tag("h1", title),
        tag("p", tag("bdi", row.entry.name), f" ({ids})" if (ids := _ids(row.entry)) else ""),
        tag("p", score, class_="lead"),
    ]
    if row.adjustments:
        body += [tag("p", "After these changes to the marks below:"), bullets(row.adjustments)]
    if row.result and row.entry.file:
        body.append(tag("p", "Graded: ", tag("code", row.entry.file.name)))
    body += map(_question, _marks(row))
    body += (tag("pre", note) for note in (row.result.notes if row.result else ()))
    return page(f"{title}: {row.entry.name}", body)


def _question(mark: Mark) -> Markup:
    verdict = f"{mark.score:g}/{mark.max_score:g}, {_VERDICTS.get(mark.status, mark.status)}"
    parts = [tag("h2", tag("code", mark.name), " ", tag("span", verdict))]
    if mark.diagnosis:
        parts.append(tag("p", tag("strong", "Likely mistake: "), mark.diagnosis))
    if mark.message and mark.status != "todo":
        parts.append(tag("p", mark.message))
    if mark.example:
        parts += [tag("p", "Smallest failing case:"), tag("pre", _example(mark.example))]
    if mark.printed:
        shown = mark.printed[:MAX_PRINTED] + "\n..." * (len(mark.printed) > MAX_PRINTED)
        parts.append(tag("details", tag("summary", "Your code printed"), tag("pre", shown)))
    return tag("section", *parts, class_=mark.status)


def _example(example: Example) -> str:
    lines = [f"{name} = {value}" for name, value in example.arguments.items()]
    answers = {"expected": example.expected, "you gave": example.got}
    return "\n".join(
        lines + [f"{who}: {text}" for who, text in answers.items() if text is not None]
    )


def overview(
    rows: Sequence[Row], title: str, doubts: Sequence[str] = (), changes: Sequence[str] = ()
) -> str:
    """For the instructor. `doubts` are all that there are, the entries' included."""
    unscored = [(_link(row), row.reason) for row in rows if row.score is None]
    mistakes, questions = list(_mistakes(rows)), list(_pass_rates(rows))
    shares = [row.score / row.max_score for row in rows if row.score is not None and row.max_score]
    students = [
        (_link(row), _ids(row.entry) or row.entry.id, _score(row), _notes(row)) for row in rows
    ]
    sections = [
        ("Scores", shares, _histogram(shares)),
        ("Commonest mistakes", mistakes, table(("Students", "In", "Mistake"), mistakes)),
        ("Questions", questions, table(("Question", "Passed", "Rate", "The rest"), questions)),
        (f"No score ({len(unscored)})", unscored, table(("Student", "Reason"), unscored)),
        (f"To settle ({len(doubts)})", doubts, bullets(doubts)),
        (f"Changed marks ({len(changes)})", changes, bullets(changes)),
        ("Students", students, table(("Feedback", "Id", "Score", "Notes"), students)),
    ]
    body = [tag("h1", title), tag("p", _summary(rows, len(doubts)), class_="lead")]
    for heading, content, markup in sections:
        body += [tag("h2", heading), markup] if content else []
    return page(title, body)


def _summary(rows: Sequence[Row], doubts: int) -> str:
    scores = [row.score for row in rows if row.score is not None]
    text = f"Scored {len(scores)} of {len(rows)}, with {doubts or 'nothing'} to settle."
    if not scores:
        return text
    mean, median = statistics.fmean(scores), statistics.median(scores)
    return f"{text} Mean {mean:.1f} and median {median:.1f}, out of {rows[0].max_score:g}."


def _histogram(shares: Sequence[float]) -> Markup:
    counts = Counter(max(0, min(int(round(share * BANDS, 9)), BANDS - 1)) for share in shares)
    tallest, shapes, spoken = max(counts.values(), default=1), [], []
    for band in range(BANDS):
        low, height, x = band * 100 // BANDS, round(140 * counts[band] / tallest), 80 * band
        label = f"{low}\N{EN DASH}{100 if band == BANDS - 1 else low + 100 // BANDS - 1}%"
        spoken.append(f"{label}: {counts[band]}")
        shapes += [
            tag("rect", x=x + 4, y=160 - height, width=72, height=height),
            tag("text", str(counts[band]), x=x + 40, y=154 - height),
            tag("text", label, x=x + 40, y=180),
        ]
    description = f"Students by score. {', '.join(spoken)}"
    return tag("svg", *shapes, viewBox=f"0 0 {80 * BANDS} 190", role="img", aria_label=description)


def _mistakes(rows: Sequence[Row]) -> Iterator[tuple[str, str, str]]:
    """A student counts once for a mistake, in however many questions it was made."""
    students: dict[str, set[str]] = defaultdict(set)
    questions: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for mark in _marks(row):
            if mark.diagnosis:
                students[mark.diagnosis].add(row.entry.id)
                questions[mark.diagnosis][mark.name] = None
    for hint in sorted(students, key=lambda hint: -len(students[hint]))[:MAX_MISTAKES]:
        yield str(len(students[hint])), tag("code", ", ".join(questions[hint])), hint


def _pass_rates(rows: Sequence[Row]) -> Iterator[tuple[str, str, str, str]]:
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for mark in _marks(row):
            statuses[mark.name][mark.status] += 1
    for name, counts in statuses.items():
        total = counts.total()
        passed = counts.pop("passed", 0)
        rest = ", ".join(f"{_VERDICTS.get(kind, kind)}: {n}" for kind, n in counts.most_common())
        bar = tag("meter", value=passed, max=total)
        yield tag("code", name), f"{passed} of {total} ({passed / total:.0%})", bar, rest


def _marks(row: Row) -> Sequence[Mark]:
    return row.result.questions if row.result else ()


def _score(row: Row) -> str:
    return "none" if row.score is None else f"{round(row.score, 2):g}/{row.max_score:g}"


def _ids(entry: Entry) -> str:
    """What the gradebook knows a student by; for a group, its members."""
    if entry.person:
        return ", ".join(dict.fromkeys((entry.person.platform_id, *entry.person.accounts)))
    return "; ".join(map(str, entry.people))


def _notes(row: Row) -> str:
    return " ".join(("Late.",) * row.entry.late + row.adjustments)


def _link(row: Row) -> Markup:
    return tag("a", tag("bdi", row.entry.name), href=f"feedback/{quote(row.entry.id)}.html")
