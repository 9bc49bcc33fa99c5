"""Which of a student's files is the one to grade?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grader import handout, submission
from grader.classroom.archives import Item

EXACT, NAMED, UNNAMED, UNLIKELY = range(4)


@dataclass(frozen=True)
class Candidate:
    item: Item
    file: Path | None = None  # the unpacked copy, or None if `problem` says why there is none
    problem: str = ""
    digest: bytes = b""
    untouched: bool = False  # empty, or a stub just as it was handed out
    functions: frozenset[bytes] = frozenset()
    imports: frozenset[str] = frozenset()


def may_hold_code(item: Item) -> bool:
    return not item.is_folder and item.name.lower().endswith((".py", ".ipynb", ".zip"))


def is_named_exactly(name: str, assignment: str) -> bool:
    """As asked, but for the marks of a copy.

    >>> [is_named_exactly(name, "hw2") for name in ("HW2 (1).py", "hw2-3.ipynb", "test_hw2.py")]
    [True, True, False]
    """
    pattern = rf"{re.escape(assignment)}{handout.COPY}\.(py|ipynb|zip)"
    return bool(re.fullmatch(pattern, name, re.IGNORECASE))


def choose(candidates: Sequence[Candidate], assignment: str) -> tuple[Candidate, list[str]]:
    """The best named file, and of those the newest; with a doubt if another could be meant."""

    def rank(candidate: Candidate) -> tuple[int, int, bool, bool, bool, int, int]:
        item, name = candidate.item, candidate.item.name.lower()
        tier, plain = _tier(candidate, assignment), name == f"{assignment}.py".lower()
        failed, script = not candidate.file, name.endswith(".py")
        return tier, -item.upload, failed, not plain, not script, len(item.path), -item.size

    def is_helper(candidate: Candidate) -> bool:
        name = submission.module_name(candidate.item.name)
        is_used = any(name in other.imports for other in candidates if other is not candidate)
        return is_used and _tier(candidate, assignment) > NAMED

    best, *others = sorted([c for c in candidates if not is_helper(c)] or candidates, key=rank)
    rivals = [other for other in others if _rivals(other, best, assignment)]
    doubts = [other.problem for other in others if other.problem][:5]
    if rivals:
        which = "the newer" if best.item.upload > rivals[0].item.upload else "the likelier"
        names = ", ".join(str(rival.item) for rival in rivals[:5])
        doubts.append(f"Several files could be meant. Took {which}, {best.item}, over {names}.")
    if _tier(best, assignment) == UNLIKELY and not best.untouched:
        doubts.append(f"{best.item} is named for another assignment.")
    return best, doubts


def _rivals(other: Candidate, best: Candidate, assignment: str) -> bool:
    """Is it as well named, or newer, or another go at the same functions?"""
    if not other.file or other.untouched or other.digest == best.digest:
        return False
    return (
        _tier(other, assignment) <= max(_tier(best, assignment), NAMED)
        or other.item.upload > best.item.upload
        or 2 * len(other.functions & best.functions) > len(best.functions)
    )


def _tier(candidate: Candidate, assignment: str) -> int:
    name = candidate.item.name
    if candidate.untouched:
        return UNLIKELY
    if is_named_exactly(name, assignment):
        return EXACT
    if handout.likeliest([Path(name), Path(f"{name}.py")], assignment):  # or hw2.txt
        return NAMED
    return UNLIKELY if re.fullmatch(rf"hw\d+{handout.COPY}\.\w+", name, re.IGNORECASE) else UNNAMED
