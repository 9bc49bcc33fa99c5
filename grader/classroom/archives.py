"""A zip or a folder, seen as a list of items that are read within limits.

An item's path is only ever a label: nothing is written to it, and no link is followed.
"""

import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from grader.errors import UsageError
from grader.unpack import MAX_FILE_BYTES, Unreadable

MAX_CLASS_FILES = 200_000
# What zipfile raises on damaged data, besides its own error.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)
_LITTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini"}
# Someone with one name often has a full stop for the other. "._" is a Mac's litter.
_NOT_HIDDEN = re.compile(r"\.\.$|\.+ |\.(?!_).*_assignsubmission_")
_LINK = "is a link or a special file, and was not followed"
_ENCRYPTED, _UTF8 = 0x1, 0x800


@dataclass(frozen=True, slots=True)
class Item:
    """A file, or a folder if there is nothing to `open` and no `refusal`."""

    path: tuple[str, ...]
    open: Callable[[], IO[bytes]] | None = None
    size: int = 0
    refusal: str = ""  # why it cannot be read
    upload: int = 0  # greater for a later upload, where the platform tells

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_folder(self) -> bool:
        return not (self.open or self.refusal)

    def __str__(self) -> str:
        return readable("/".join(self.path))[-200:]

    def inside(self) -> "Item":
        """The same item, as seen from within its top folder."""
        return replace(self, path=self.path[1:])

    def read(self) -> bytes:
        if not self.open:
            raise Unreadable(f"{self} {self.refusal}.")
        if self.size > MAX_FILE_BYTES:
            raise Unreadable(f"{self} is over {MAX_FILE_BYTES // 10**6} MB.")
        try:
            with self.open() as file:
                return file.read(self.size + 1)
        except DAMAGE as error:
            raise Unreadable(f"{self} is damaged or cannot be read.") from error


def readable(name: str) -> str:
    """A file's name, without the bytes that are not text."""
    return name.encode(errors="replace").decode()


@contextmanager
def opened(source: Path, output: Path) -> Iterator[list[Item]]:
    """Everything in a download, but for litter and the folder that `output` lies in."""
    if source.is_dir():
        yield _counted(_walk(source, output.resolve()), source)
        return
    if not source.is_file():
        raise UsageError(f"There is no zip or folder at {source}.")
    try:
        archive = zipfile.ZipFile(source)
    except DAMAGE as error:
        advice = "Download it again, or unpack it and give the folder."
        raise UsageError(f"{source} is not a whole, readable zip. {advice}") from error
    with archive:
        yield _counted(members(archive), source)


def members(archive: zipfile.ZipFile) -> Iterator[Item]:
    for member in archive.infolist():
        name = _decoded_name(member).replace("\\", "/")
        path = tuple(part for part in name.split("/") if part not in ("", "."))
        if not path or any(map(_is_litter, path)):
            continue
        if name.endswith("/"):
            yield Item(path)
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield Item(path, refusal=_LINK)
        elif member.flag_bits & _ENCRYPTED:
            yield Item(path, refusal="has a password")
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield Item(path, refusal="has unusual compression")  # which is not read piecemeal
        else:
            yield Item(path, partial(archive.open, member), member.file_size)


def _decoded_name(member: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 without saying so, and zipfile then takes it for code page 437."""
    if not member.flag_bits & _UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _is_litter(name: str) -> bool:
    return name.lower() in _LITTER or (name.startswith(".") and not _NOT_HIDDEN.match(name))


def _walk(root: Path, output: Path) -> Iterator[Item]:
    root = root.resolve()
    waiting = [root]
    while waiting:
        place = waiting.pop()
        path = place.relative_to(root).parts
        try:
            status = place.lstat()
            if stat.S_ISREG(status.st_mode):
                yield Item(path, partial(_open, str(place)), status.st_size)
            elif not stat.S_ISDIR(status.st_mode):
                yield Item(path, refusal=_LINK)
            elif not path or not output.is_relative_to(place):
                waiting += [child for child in place.iterdir() if not _is_litter(child.name)]
                yield from [Item(path)] if path else []
        except OSError as error:
            if not path:
                raise UsageError(f"Cannot read {root}: {error.strerror}.") from error
            yield Item(path, refusal=f"cannot be read ({error.strerror})")


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _counted(items: Iterable[Item], source: Path) -> list[Item]:
    found = list(islice(items, MAX_CLASS_FILES + 1))
    if len(found) > MAX_CLASS_FILES:
        raise UsageError(f"{source} holds over {MAX_CLASS_FILES:,} files. Grade it in parts.")
    return sorted(found, key=lambda item: item.path)
