"""From a class's download to one tidy folder of code for each student."""

import hashlib
import io
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePosixPath

from grader import handout, submission
from grader.classroom import archives, layouts
from grader.classroom.archives import Item
from grader.classroom.choice import Candidate, choose, is_named_exactly, may_hold_code
from grader.classroom.claims import Claim, distinguish, folded, safe_name
from grader.classroom.records import Download, Entry, Person
from grader.errors import UsageError
from grader.unpack import MAX_CODE, MAX_FILE_BYTES, MAX_MEMBERS, Unreadable

MAX_CLASS_BYTES = 20_000_000_000
MAX_STUDENT_BYTES = 150_000_000
MAX_CODE_FILES = 200
MAX_ZIP_DEPTH = 3
_FUNCTION = re.compile(rb"def (\w{1,100})\(")
_SEALED = re.compile(r"\.(tar|t?gz|bz2|xz|rar|7z)$", re.IGNORECASE)


def collect(source: Path, assignment: str, into: Path, users: Sequence[Person] = ()) -> Download:
    """Unpack each student's code to `into/<id>/`, one file in memory at a time."""
    stubs = {_digest(stub.read_bytes()) for stub in handout.stubs().values()}
    entries, spent = [], 0
    with archives.opened(source, into) as items:
        platform, claims, doubts = layouts.recognise(items, assignment, users)
        if not claims:
            raise UsageError(f"{source} holds no submissions.")
        distinguish(claims)
        for claim in sorted(claims, key=lambda claim: folded(claim.entry.id)):
            folder = _Folder(into / claim.entry.id, assignment, stubs)
            entries.append(_entry(claim, folder, assignment))
            if (spent := spent + folder.spent) > MAX_CLASS_BYTES:
                raise UsageError(f"{source} unpacks to over 20 GB. Grade it in parts.")
    if platform == "folder" and len(entries) == 1:
        doubts.append(
            f"Only {entries[0].student} was found. If that is a class, give its own path."
        )
    return Download(platform, tuple(entries), tuple(doubts))


def _entry(claim: Claim, folder: "_Folder", assignment: str) -> Entry:
    folder.path.mkdir(parents=True)
    # What is named for the assignment comes first, so that other files cannot use up the limits.
    items = sorted(claim.items, key=lambda item: not is_named_exactly(item.name, assignment))
    candidates = list(folder.unpack(items))
    if not candidates:
        return replace(claim.entry, problem=_no_code(folder.left), doubts=tuple(claim.doubts))
    best, doubts = choose(candidates, assignment)
    if not is_named_exactly(best.item.name, assignment):
        doubts += [f"{name} was not opened." for name in folder.left if _SEALED.search(name)][:5]
    if best.file and best.file.suffix == ".ipynb":
        folder.add_script(best.file)
    return replace(
        claim.entry, file=best.file, problem=best.problem, doubts=(*claim.doubts, *doubts)
    )


def _no_code(files: Sequence[str]) -> str:
    if not files:
        return "The submission holds no files."
    return f"No .py or .ipynb file was handed in, only {', '.join(files[:5])}."


@dataclass
class _Folder:
    """One student's folder. It is flat, and its files' names are made here."""

    path: Path
    assignment: str
    stubs: Collection[bytes]
    spent: int = 0
    opened: int = 0
    names: set[str] = field(default_factory=set)
    left: list[str] = field(default_factory=list)  # files that are not code

    def unpack(self, items: Sequence[Item], depth: int = 0) -> Iterator[Candidate]:
        has_code = any(map(may_hold_code, items))
        for item in (item for item in items if not item.is_folder):
            worth_a_look = not has_code or self.assignment.lower() in item.name.lower()
            if not (may_hold_code(item) or (worth_a_look and _may_be_misnamed(item))):
                self.left.append(str(item))
                continue
            try:
                yield from self._unpack(item, depth)
            except Unreadable as error:
                yield Candidate(item, problem=str(error))
            if self.opened > MAX_CODE_FILES:
                return

    def add_script(self, notebook: Path) -> None:
        """A notebook's code as a script, since JPlag and MOSS read no notebooks."""
        if source := submission.read(notebook).source:
            self._write(f"{notebook.stem}.py", source.encode(errors="replace"))

    def _unpack(self, item: Item, depth: int) -> Iterator[Candidate]:
        data = self._read(item)
        if item.name.lower().endswith(".zip") or data.startswith(b"PK\x03\x04"):
            yield from self.unpack(_members(item, data, depth), depth + 1)
        elif may_hold_code(item) or _FUNCTION.search(data):
            digest, file = _digest(data), self._write(item.name, data)
            functions = frozenset(match[1] for match in islice(_FUNCTION.finditer(data), 100))
            imports = frozenset(submission.imported(data[:MAX_CODE].decode(errors="replace")))
            untouched = digest in self.stubs or not data.strip()
            yield Candidate(item, file, "", digest, untouched, functions, imports)
        else:
            self.left.append(str(item))

    def _read(self, item: Item) -> bytes:
        self.opened += 1
        if self.opened > MAX_CODE_FILES:
            raise Unreadable(f"There are over {MAX_CODE_FILES} files of code. The rest were left.")
        if self.spent + min(item.size, MAX_FILE_BYTES) > MAX_STUDENT_BYTES:
            raise Unreadable(f"{item} takes the submission over {MAX_STUDENT_BYTES // 10**6} MB.")
        data = item.read()
        self.spent += len(data)
        return data

    def _write(self, wanted: str, data: bytes) -> Path:
        stem = safe_name(PurePosixPath(wanted).stem.removesuffix(".py"))
        suffix = ".ipynb" if wanted.lower().endswith(".ipynb") else ".py"
        name = f"{stem}{suffix}"
        if folded(name) in self.names:
            name = f"{stem}~{len(self.names)}{suffix}"
        self.names.add(folded(name))
        (self.path / name).write_bytes(data)
        return self.path / name


def _may_be_misnamed(item: Item) -> bool:
    """Such as hw2.py.txt. A link is tried too, so that the student's row says why it was not."""
    return bool(item.refusal) or PurePosixPath(item.name).suffix.lower() in ("", ".txt", ".json")


def _members(item: Item, data: bytes, depth: int) -> list[Item]:
    if depth == MAX_ZIP_DEPTH:
        raise Unreadable(f"{item} lies inside {MAX_ZIP_DEPTH} other zips.")
    with suppress(*archives.DAMAGE):
        members = list(archives.members(zipfile.ZipFile(io.BytesIO(data))))
        if len(members) > MAX_MEMBERS:
            raise Unreadable(f"{item} holds over {MAX_MEMBERS:,} files.")
        members.sort(key=lambda member: (len(member.path), member.path))
        return [replace(m, path=item.path + m.path, upload=item.upload) for m in members]
    raise Unreadable(f"{item} is a damaged zip.")


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).digest()
