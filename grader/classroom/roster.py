"""Which line of a gradebook is whose? A mark goes only where the platform's own rule sends it."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.classroom.claims import folded
from grader.classroom.records import Entry, Person


def as_canvas_writes(name: str) -> str:
    """A name as it stands in a Canvas download.

    >>> as_canvas_writes("O'Neil, Zoë")
    'oneilzoë'
    """
    return "".join(c for c in name.lower() if c == "_" or unicodedata.category(c)[0] in "LMN")


def as_moodle_writes(name: str) -> str:
    """A name as it stands in a Moodle download.

    >>> as_moodle_writes("Ada's team_2: Mon/Wed")
    'Adas team 2 MonWed'
    """
    spaced = unicodedata.normalize("NFC", name).replace("_", " ")
    return re.sub(r"""[\x00-\x1f\x7f&<>"`|':\\/]""", "", spaced).strip()


def is_group(entry: Entry, group: str) -> bool:
    """Whether this is the work of the group that has this name in Moodle's worksheet."""
    if entry.platform not in ("moodle", ""):
        return bool(group) and _words(group) == _words(entry.student)
    # The download has a group's name as HTML, and the worksheet may have it either way.
    forms = (group, html.escape(group, quote=False))
    return bool(group) and as_moodle_writes(entry.student) in map(as_moodle_writes, forms)


def bears_name(entry: Entry, name: str) -> bool:
    """Sites add to a name in a download, and Excel turns letters that it lacks into "?"."""
    whole = [word for word in name.split() if not re.search(r"[?\ufffd]", word)]
    return bool(name) and all(word in _letters(entry.student) for word in map(_letters, whole))


class Roster:
    """`ids_suffice` says that the gradebook has neither names nor groups to check an id against."""

    def __init__(self, people: Sequence[Person], platform: str, ids_suffice: bool = False) -> None:
        self._platform, self._ids_suffice = platform, ids_suffice
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            logins = {folded(account) for account in person.accounts}
            logins |= {login.partition("@")[0] for login in logins}
            keys = {("id", person.platform_id), *(("account", login) for login in logins)}
            for key in keys | {("name", _words(name)) for name in person.names}:
                self._index[key].append(person)
            self._groups[person.group].append(person)

    def find(self, entry: Entry) -> tuple[list[Person], str]:
        """Those who get this entry's mark, and any doubt about that."""
        groups = [group for group in self._groups if is_group(entry, group)]
        if len(groups) > 1:
            return [], f"Could be the group {' or '.join(groups)}, so no mark was entered."
        if groups:
            return self._groups[groups[0]], ""
        # Each platform numbers people in its own way, and Gradescope's number is the school's.
        by_id = entry.platform_id and not entry.email and entry.platform in (self._platform, "")
        if by_id:
            found = self._all("id", entry.platform_id)
        else:
            found = self._by_account(entry) or self._all("name", _words(entry.student))
        if len(found) != 1:
            fits = " and ".join(map(str, found[:5])) or "nobody"
            return [], f"Matches {fits} in the gradebook, so no mark was entered."
        person = replace(found[0], group="")
        return self._with_id(entry, person) if by_id else self._without_id(entry, person)

    def _with_id(self, entry: Entry, person: Person) -> tuple[list[Person], str]:
        if bears_name(entry, person.name):
            return [person], ""
        if self._platform == "canvas":  # A group's file has the group's name and one member's id.
            return [replace(person, group=entry.student)], ""
        if self._ids_suffice or as_moodle_writes(entry.student) == as_moodle_writes(person.alias):
            return [replace(person, name="")], ""
        # Moodle numbers groups and participants separately.
        return [], f"Has the id, but not the name, of {person}, so no mark was entered."

    def _without_id(self, entry: Entry, person: Person) -> tuple[list[Person], str]:
        if not (entry.email and person.accounts) or self._by_account(entry):
            return [person], ""
        if person.email:
            return [], f"Has the name, but not the address, of {person}, so no mark was entered."
        return [person], f"Shares only a name with {person}, who got the mark."

    def _by_account(self, entry: Entry) -> list[Person]:
        if entry.platform in ("canvas", "moodle"):
            return []
        exported = bool(entry.email or entry.platform_id)
        keys = (entry.email, entry.platform_id) if exported else (entry.student,)
        found = [person for key in keys for person in self._all("account", folded(key))]
        found += [] if exported else self._all("id", entry.student)
        return list(dict.fromkeys(found))

    def _all(self, kind: str, key: str) -> list[Person]:
        return self._index.get((kind, key), []) if key else []


def _words(name: str) -> str:
    """The same for "Ada Lovelace" and "ada_lovelace". Another order is another name."""
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded(name))
    return " ".join(spaced.split())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", folded(text))))
