"""A student and their files, before anything is unpacked; and telling students apart."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from grader.classroom.archives import Item
from grader.classroom.records import Entry

MAX_NAME_BYTES = 100
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass
class Claim:
    entry: Entry  # Until `distinguish` has run, its id is any text that is unique in the class.
    items: list[Item]
    doubts: list[str] = field(default_factory=list)


def folded(text: str) -> str:
    """The same for two names that a person, or a Mac's disk, would take for one."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).upper().casefold())


def safe_name(text: str) -> str:
    """A name that any system accepts for a file, in the script that it came in.

    >>> safe_name("../Zoë O'Neil"), safe_name("李雷"), safe_name("NUL")
    ('Zoë-O-Neil', '李雷', '_NUL')
    """
    letters = unicodedata.normalize("NFC", text)
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "._" else " " for c in letters)
    short = "-".join(kept.split()).encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(".-")
    return f"_{short}" if not short or _WINDOWS_DEVICE.fullmatch(short) else short


def distinguish(claims: Sequence[Claim]) -> None:
    """Give each student a safe id of their own, and doubt those that may be one person."""
    ids = [safe_name(claim.entry.id) for claim in claims]
    clashing = {id(claim) for group in _alike(claims, _folded_id) for claim in group}
    for n, claim in enumerate(claims):
        if id(claim) in clashing:
            entry = claim.entry
            text = ascii((entry.id, entry.platform_id, entry.email))
            ids[n] += f"~{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    for claim, name in zip(claims, ids, strict=True):
        claim.entry = replace(claim.entry, id=name)
    _doubt(claims, "name", lambda entry: folded(entry.student))
    _doubt(claims, "platform id", lambda entry: entry.platform_id)


def _folded_id(entry: Entry) -> str:
    return folded(safe_name(entry.id))


def _alike(claims: Sequence[Claim], key: Callable[[Entry], str]) -> Iterator[list[Claim]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[key(claim.entry)].append(claim)
    return (group for shared, group in groups.items() if shared and len(group) > 1)


def _doubt(claims: Sequence[Claim], what: str, key: Callable[[Entry], str]) -> None:
    for group in _alike(claims, key):
        if what == "name" and _is_blind(group, len(claims)):
            continue
        for claim in group:
            others = ", ".join(other.entry.id for other in group[:6] if other is not claim)
            claim.doubts.append(f"Has the same {what} as {others}. Each was graded separately.")


def _is_blind(namesakes: Sequence[Claim], everybody: int) -> bool:
    """Moodle's anonymous marking calls everybody Participant, in the site's language."""
    numbered = all(claim.entry.platform_id for claim in namesakes)
    many = len(namesakes) >= min(6, everybody)
    return numbered and (namesakes[0].entry.student == "Participant" or many)
