"""Read Moodle's grading worksheet in any language. Its titles change, but their order does not:

identifier, [full name, other fields of the user], status, [group], [marker], grade, maximum
"""

import re
from collections import Counter
from collections.abc import Sequence

from grader.classroom.records import Entry, Person
from grader.classroom.roster import bears_name, group_key, group_keys

PARTICIPANT = re.compile(r"(\D+)(\d+)")
_ACCOUNTS = ("Email address", "ID number", "Username")


def people(
    header: list[str], lines: list[list[str]], grade: int, entries: Sequence[Entry]
) -> list[Person]:
    """Everyone in the worksheet, whose marks are in the column `grade`."""
    group = header.index("Group") if "Group" in header else _group_column(lines, grade, entries)
    status = header.index("Status") if "Status" in header else (group or grade) - 1
    english = header[0] == "Identifier"
    named = "Full name" in header if english else status > 1
    found = []
    for number, line in enumerate(lines):
        cells = [cell.strip() for cell in line]
        if match := PARTICIPANT.fullmatch(cells[0]):
            fields = zip(header[2:status], cells[2:status], strict=True)
            accounts = (cell for title, cell in fields if title in _ACCOUNTS or "@" in cell)
            knows_late = english and "Status" in header
            person = Person(
                line=number,
                name=cells[1] if named else "",
                platform_id=match[2],
                accounts=tuple(filter(None, accounts)),
                group=cells[group] if group else "",
                alias=match[1].strip(),
                status=cells[status] if knows_late or not english else "",
                late=bool(re.search(r"\blate\b", cells[status])) if knows_late else None,
            )
            found.append(person)
    return found


def _group_column(lines: list[list[str]], grade: int, entries: Sequence[Entry]) -> int | None:
    """The one that names more of the submissions than the participants' own names do."""
    names = {match[2]: line[1] for line in lines if (match := PARTICIPANT.fullmatch(line[0]))}
    own = sum(bears_name(entry, names.get(entry.platform_id, "")) for entry in entries)
    for column in range(max(2, grade - 2), grade):
        keys = {key for line in lines for key in group_keys(line[column].strip())}
        if sum(group_key(entry) in keys for entry in entries) > own:
            return column
    return None


def unusual_statuses(handed_in: Sequence[Person]) -> set[str]:
    """Among those with files in the download, the statuses that may not mean "submitted in time".

    A status is a state, such as "Draft (not submitted)", and then remarks, such as "2 days late".
    In another language, a state is doubted if it is not the usual one or has brackets, and a
    remark if it has a number.
    """
    states = {person: person.status.partition(" - ")[0] for person in handed_in if person.status}
    usual = [state for state, _ in Counter(states.values()).most_common(1)]

    def is_unusual(person: Person, state: str) -> bool:
        if person.late is not None:
            return not state.startswith("Submitted")
        return state not in usual or bool(re.search(r"[(\d]", person.status))

    return {person.status for person, state in states.items() if is_unusual(person, state)}
