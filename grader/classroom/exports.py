"""Gradescope's export: numbered folders, and a YAML file that says whose each one is."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import yaml

from grader.classroom.archives import DAMAGE, Item
from grader.classroom.claims import Claim
from grader.classroom.records import Entry
from grader.errors import UsageError

METADATA = "submission_metadata.yml"
FOLDER = re.compile(r"submission_\d+")
MAX_METADATA_BYTES = 1_000_000_000  # It holds the output of every attempt.
MAX_KEPT_CHARACTERS = 20_000_000
_NEVER = datetime.min.replace(tzinfo=UTC)


def claims(items: Sequence[Item]) -> tuple[list[Claim], list[Item]]:
    """A claim for each submitter, on their newest submission; and the items outside any."""
    owners: dict[str, list[Entry]] = {}
    folders: dict[str, list[Item]] = defaultdict(list)
    rest = []
    for item in items:
        if item.path == (METADATA,):
            owners = _owners(item)
        elif FOLDER.fullmatch(item.path[0]):
            folders[item.path[0]] += [item.inside()] if len(item.path) > 1 else []
        else:
            rest.append(item)

    attempts = defaultdict(list)
    for folder in sorted({*folders, *owners}, key=lambda name: (len(name), name)):
        entries = owners.get(folder)
        doubts = [] if entries else [f"{METADATA} does not say whose this is."]
        for entry in entries or [Entry(folder, folder, None, platform="gradescope")]:
            attempts[entry.email.lower() or entry.id].append(
                Claim(entry, folders[folder], doubts[:])
            )
    return [_newest(own) for own in attempts.values()], rest


def _newest(attempts: list[Claim]) -> Claim:
    newest = max(reversed(attempts), key=lambda claim: claim.entry.submitted or _NEVER)
    if len(attempts) > 1:
        newest.doubts.append(f"Is named on {len(attempts)} submissions. The newest was graded.")
    return newest


def _owners(item: Item) -> dict[str, list[Entry]]:
    advice = "Export the submissions again."
    if not item.open or item.size > MAX_METADATA_BYTES:
        raise UsageError(f"{METADATA} {item.refusal or 'is over 1 GB'}. {advice}")
    try:
        with io.TextIOWrapper(item.open(), "utf-8-sig", "replace") as file:
            lines = iter(lambda: file.readline(MAX_KEPT_CHARACTERS), "")
            # This loader builds only text, lists and dicts, and so keeps the zeros of an id.
            records = yaml.load("".join(_without_results(lines)), yaml.BaseLoader)
        return {folder: _submitters(folder, record) for folder, record in (records or {}).items()}
    except (*DAMAGE, yaml.YAMLError, AttributeError, TypeError) as error:
        raise UsageError(f"{METADATA} is damaged. {advice}") from error


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Nearly all of the file is old autograder output, which would be slow and large to parse."""
    wanted, kept = True, 0
    for line in lines:
        if re.match(r"\S|  :", line):
            wanted = not line.startswith(("  :results:", "  :history:"))
        if wanted:
            kept += len(line)
            if kept > MAX_KEPT_CHARACTERS:
                raise UsageError(f"{METADATA} has over 20 MB of names. Grade the class in parts.")
            yield line


def _submitters(folder: str, record: dict[str, Any]) -> list[Entry]:
    submitted = _time(record.get(":created_at"))
    entries = []
    for person in record.get(":submitters") or ():
        name, number, email = (person.get(key, "").strip() for key in (":name", ":sid", ":email"))
        number, email = ("" if text in ("null", "~") else text for text in (number, email))
        label, student = f"{name}-{number or email or folder}", name or email or folder
        entry = Entry(label, student, None, "", number, email, platform="gradescope")
        entries.append(replace(entry, submitted=submitted))
    return entries


def _time(text: Any) -> datetime | None:
    """Ruby writes 2026-03-01 12:00:00.000000000 Z."""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    except (ValueError, TypeError):
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
