"""Whose is each file? The layouts of Canvas, Moodle, Gradescope and a plain folder."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from grader.classroom import exports
from grader.classroom.archives import Item, readable
from grader.classroom.choice import is_named_exactly, may_hold_code
from grader.classroom.claims import Claim
from grader.classroom.records import Entry, Person, Platform
from grader.classroom.roster import as_canvas_writes

Reader = Callable[[Item], Claim | None]

_LAYOUT = (
    r"(?:(?P<early>LATE_)?(?P<anonymous>anon_(?!LATE_)[A-Za-z0-9]+)"
    r"|(?P<name>NAME)_(?P<late>LATE_)?(?P<id>\d+))"
    r"_(?:(?P<upload>\d{1,20})_(?P<file>.+)|text\.html|link\.html)"
)
_CANVAS = re.compile(_LAYOUT.replace("NAME", r"[^ ]*?"), re.DOTALL)
# Canvas takes `_1_` out of a name, but leaves the `_1` at the end of team_1.
_CANVAS_NUMBERED = re.compile(_LAYOUT.replace("NAME", r"[^ A-Z]*?_\d+"), re.DOTALL)
_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.DOTALL)
_PAPERWORK = re.compile(r"readme(\..*)?|.*\.(csv|xlsx?|ods|md|ya?ml|toml|log)", re.IGNORECASE)
_SUFFIXES = re.compile(r"(?<=.)(\.py|\.tar)?\.\w{1,5}$")


def recognise(
    items: Sequence[Item], assignment: str, users: Sequence[Person]
) -> tuple[Platform, list[Claim], list[str]]:
    """The platform, each student's files, and doubts about the files that are nobody's.

    `users` are those in Canvas's gradebook, if there is one.
    """
    strays = [item for item in items if item.path[0] == ".."]
    items = [item for item in items if item.path[0] != ".."]
    while (platform := _platform(items)) == "folder" and _is_wrapped(items, assignment):
        strays += [item for item in items if len(item.path) == 1]
        items = [item.inside() for item in items if len(item.path) > 1]

    if platform == "gradescope":
        claims, rest = exports.claims(items)
    else:
        canvas = partial(_canvas, {user.platform_id: user.name for user in users})
        readers: dict[str, Reader] = {"canvas": canvas, "moodle": _moodle, "folder": _plain}
        claims, rest = _gather(items, readers[platform])
    if platform != "folder":  # Work that came by e-mail is often dropped in beside the rest.
        added = {item.path[0] for item in rest if may_hold_code(item)}
        strays += [item for item in rest if item.path[0] not in added]
        extra, rest = _gather([item for item in rest if item.path[0] in added], _plain)
        for claim in extra:
            claim.doubts.append(f"The files are not named as {platform.title()} names them.")
        claims += extra
    nobodys = [item for item in strays + rest if not item.is_folder]
    return platform, claims, [f"{item} belongs to no student, and was left." for item in nobodys]


def _platform(items: Sequence[Item]) -> Platform:
    names = {item.path[0] for item in items if not _is_paperwork(item)}
    if any(item.path == (exports.METADATA,) for item in items):
        return "gradescope"
    if any(map(_MOODLE.fullmatch, names)):
        return "moodle"
    if names and 2 * sum(bool(exports.FOLDER.fullmatch(name)) for name in names) > len(names):
        return "gradescope"
    files = {item.name for item in items if len(item.path) == 1 and not item.is_folder} & names
    matches = sum(bool(_CANVAS.fullmatch(name)) for name in files)
    return "canvas" if matches and 2 * matches >= len(names) else "folder"


def _is_paperwork(item: Item) -> bool:
    return len(item.path) == 1 and not item.is_folder and bool(_PAPERWORK.fullmatch(item.name))


def _is_wrapped(items: Sequence[Item], assignment: str) -> bool:
    """Is there one folder, which holds the class and not just one student's work?"""
    loose = [item for item in items if len(item.path) == 1 and not item.is_folder]
    inner = [item for item in items if len(item.path) > 1]
    folders = {item.path[0] for item in items if len(item.path) > 1 or item.is_folder}
    if not inner or len(folders) > 1 or any(map(may_hold_code, loose)):
        return False
    code = list(filter(may_hold_code, inner))
    named = [item for item in code if is_named_exactly(item.name, assignment)]
    if any(len(item.path) == 2 for item in named):  # a student's work, or the class's stub
        return len({item.path[1] for item in named if len(item.path) > 2}) > 1
    return all(map(_is_paperwork, loose)) or len({item.path[1] for item in code}) > 1


def _gather(items: Iterable[Item], reader: Reader) -> tuple[list[Claim], list[Item]]:
    """Merge each student's claims. Also gives the items that `reader` finds no owner for."""
    claims: dict[str, Claim] = {}
    rest = []
    for item in items:
        if not (claim := reader(item)):
            rest.append(item)
        elif (known := claims.setdefault(claim.entry.id, claim)) is not claim:
            known.items += claim.items
            known.entry = replace(known.entry, late=known.entry.late or claim.entry.late)
    return list(claims.values()), rest


def _canvas(users: Mapping[str, str], item: Item) -> Claim | None:
    """<name>_[LATE_]<user id>_<attachment id>_<file>, or [LATE_]anon_<id>_<attachment id>_<file>"""
    if not (match := _CANVAS.fullmatch(item.path[0])):
        return None
    doubts = []
    other = _CANVAS_NUMBERED.fullmatch(item.path[0])
    if other and other["name"] == f"{match['name']}_{match['id']}":
        fitting = [reading for reading in (match, other) if reading["id"] in users]
        named = [r for r in fitting if as_canvas_writes(users[r["id"]]) == r["name"]]
        either = f"{item} could be from user {match['id']} or user {other['id']}."
        if len(named or fitting) == 2:
            unnumbered = _entry("canvas", f"{other['name']}_{other['id']}")
            return Claim(unnumbered, [replace(item, path=(match["file"],))], [either])
        if not fitting and len(match["id"]) < 5:  # A longer number is no team's.
            doubts = [f"{either} Give --gradebook to tell which."]
        is_team = len(match["id"]) < 3 and int(other["upload"] or other["id"]) >= int(other["id"])
        match = (named or fitting or [other if is_team else match])[0]
    name, late = match["anonymous"] or match["name"], bool(match["early"] or match["late"])
    path = (match["file"] or item.path[0], *item.path[1:])
    item = replace(item, path=path, upload=int(match["upload"] or 0))
    return Claim(_entry("canvas", name, match["id"] or "", late), [item], doubts)


def _moodle(item: Item) -> Claim | None:
    """<name>_<participant or group id>_assignsubmission_<kind>, then /<file> or _<file>"""
    if not (match := _MOODLE.fullmatch(item.path[0])):
        return None
    name, number, file = match.groups("")
    path = (file, *item.path[1:]) if file else item.path[1:] or item.path
    return Claim(_entry("moodle", name, number), [replace(item, path=path)])


def _plain(item: Item) -> Claim | None:
    """<name>/<file> or <name>.<suffix>"""
    if len(item.path) > 1:
        return Claim(_entry("folder", item.path[0]), [item.inside()])
    if _is_paperwork(item):
        return None
    is_file = item.open or PurePosixPath(item.name).suffix.lower() in (".py", ".ipynb", ".zip")
    return Claim(_entry("folder", _SUFFIXES.sub("", item.name) if is_file else item.name), [item])


def _entry(platform: Platform, name: str, number: str = "", late: bool = False) -> Entry:
    label = "-".join(filter(None, (name, number)))
    return Entry(
        label, readable(name or number), None, platform_id=number, late=late, platform=platform
    )
