"""`python -m grader batch`."""

import argparse
import dataclasses
import json
import os
import sys
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.commands import Commands
from grader.commands.options import add_assignment, seconds
from grader.installation import require_jax
from grader.report import as_text

if TYPE_CHECKING:
    from grader.classroom.batch import Outcome

MAX_LISTED = 20


def percent(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 <= value <= 100:
        raise argparse.ArgumentTypeError("give a percentage from 0 to 100")
    if 0 < value <= 1 and not text.endswith("%"):
        raise argparse.ArgumentTypeError(
            f"write {value * 100:g}% or {value:g}%, whichever you mean"
        )
    return value


def moment(text: str) -> datetime:
    """The zone is required: the machine that grades is often not in the class's."""
    with suppress(ValueError):
        if (when := datetime.fromisoformat(text)).tzinfo:
            return when
    raise argparse.ArgumentTypeError("give a date, time and zone, as in 2027-03-01T23:59:59-08:00")


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def add_no_sandbox(parser: argparse.ArgumentParser) -> None:
    warning = "run students' code with all your rights, so only on a machine you can throw away"
    parser.add_argument("--no-sandbox", dest="sandboxed", action="store_false", help=warning)


def register(commands: Commands) -> None:
    epilog = "Later runs into DIR remember all but --jobs, --no-sandbox and --json."
    parser = commands.add_parser("batch", help="grade a whole class", epilog=epilog)
    add_assignment(parser)
    add = parser.add_argument
    add("source", type=Path, metavar="ZIP_OR_DIR", help="a platform's download, or a folder")
    add("--out", type=Path, required=True, metavar="DIR", help="new, or an earlier run's")
    add("--gradebook", type=Path, metavar="CSV", help="the platform's, to fill in as upload.csv")
    add("--column", metavar="TITLE", help="the gradebook's column for this assignment")
    add("--overrides", type=Path, metavar="CSV", help="student, question, points, reason")
    add("--late-penalty", type=percent, metavar="PERCENT", help="of a late student's score")
    add(
        "--due", type=moment, metavar="TIME", help="after which work in a Gradescope export is late"
    )
    add("--timeout", type=seconds, metavar="SECONDS", help="for each question")
    add("--jobs", type=count, metavar="N", help="files at once (default: cores)")
    add_no_sandbox(parser)
    add("--json", action="store_true", help="print the marks as JSON")
    parser.set_defaults(run=run)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run(options: argparse.Namespace) -> int:
    require_jax()
    from grader.classroom.batch import Request, grade_class

    options.jobs = options.jobs or _cores()
    request = Request(**{f.name: getattr(options, f.name) for f in dataclasses.fields(Request)})
    outcome = grade_class(request, partial(_progress, time.monotonic()))
    if options.json:
        print(json.dumps(_as_json(outcome), allow_nan=False, indent=2))
    else:
        print(as_text(_summary(outcome, options.out)))
    return 1 if outcome.faults else 0


def _progress(start: float, done: int, total: int, student: str) -> None:
    left = round((time.monotonic() - start) * (total - done) / done)
    line = f"[{done:>{len(str(total))}}/{total}] {left // 60}:{left % 60:02} left  {student}"
    print(as_text(line), file=sys.stderr, flush=True)


def _as_json(outcome: "Outcome") -> dict[str, Any]:
    rows, scores, doubts, changes = outcome.published
    students = [
        {
            "student": row.entry.name,
            "id": row.entry.id,
            "score": row.score,
            "max_score": row.max_score,
            "late": row.entry.late,
            "questions": {
                mark.name: scores[row.entry.id][mark.name]
                for mark in (row.result.questions if row.result else ())
            },
            "adjustments": row.adjustments,
            "reason": row.reason,
        }
        for row in rows
    ]
    counts = {"graded": outcome.graded, "faults": outcome.faults}
    return {"version": 1, **counts, "students": students, "changes": changes, "to_settle": doubts}


def _summary(outcome: "Outcome", out: Path) -> str:
    rows, _, doubts, changes = outcome.published
    scores = [row.score for row in rows if row.score is not None]
    mean = f", mean {sum(scores) / len(scores):.1f}/{rows[0].max_score:g}" if scores else ""
    lines = [f"Students: {len(rows)}, of whom {len(scores)} with a score{mean}."]
    lines.append(f"Files graded in this run: {outcome.graded}.")
    if outcome.faults:
        lines.append(f"Files on which the grader failed: {outcome.faults}. Run this again.")
    lists = [("Changed marks", changes, "changes.txt"), ("To settle", doubts, "to-settle.txt")]
    for heading, items, file in lists:
        if items:
            lines += ["", f"{heading} ({len(items)}, in {out / file}):"]
            lines += [f"  {item}" for item in items[:MAX_LISTED]]
    names = [name for name in ("grades.csv", "upload.csv", "class.html") if (out / name).exists()]
    return "\n".join([*lines, "", f"In {out}: {', '.join(names)}, feedback/, submissions/"])
