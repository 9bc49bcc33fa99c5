"""Which line of a gradebook is whose? A mark goes only where the platform's own rule sends it."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.classroom.claims import folded
from grader.classroom.records import Entry, Person

Key = tuple[str, str]  # a kind of name, and the name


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


def group_keys(group: str) -> set[Key]:
    """How a group of Moodle's worksheet may be named: in Moodle's download, or in a folder."""
    # The download has the name as HTML, and the worksheet may have it either way.
    written = map(as_moodle_writes, (group, html.escape(group, quote=False)))
    keys = {("folder", _words(group)), *(("moodle", name) for name in written)}
    return {(kind, name) for kind, name in keys if name}


def group_key(entry: Entry) -> Key:
    if entry.platform in ("moodle", ""):
        return "moodle", as_moodle_writes(entry.student)
    return "folder", _words(entry.student)


def bears_name(entry: Entry, name: str) -> bool:
    """Sites add to a name in a download, and Excel turns letters that it lacks into "?"."""
    whole = [word for word in name.split() if not re.search(r"[?\ufffd]", word)]
    return bool(name) and all(word in _letters(entry.student) for word in map(_letters, whole))


class Roster:
    """`ids_suffice` says that the gradebook has neither names nor groups to check an id against."""

    def __init__(self, people: Sequence[Person], platform: str, ids_suffice: bool = False) -> None:
        self._platform, self._ids_suffice = platform, ids_suffice
        self._index: dict[Key, list[Person]] = defaultdict(list)
        for person in people:
            logins = {folded(account) for account in person.accounts}
            logins |= {login.partition("@")[0] for login in logins}
            keys = {("id", person.platform_id), *(("account", login) for login in logins)}
            keys |= {("name", _words(name)) for name in person.names}
            for key in keys | group_keys(person.group):
                self._index[key].append(person)

    def find(self, entry: Entry) -> tuple[list[Person], str]:
        """Those who get this entry's mark, and any doubt about that."""
        members = self._all(*group_key(entry))
        if len(groups := dict.fromkeys(person.group for person in members)) > 1:
            return [], f"Could be the group {' or '.join(groups)}, so no mark was entered."
        if members:
            return members, ""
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
