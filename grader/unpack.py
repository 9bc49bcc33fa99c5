"""From the bytes that were handed in to their code: a script, or a notebook's cells."""

import codecs
import importlib.util
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath

from grader import handout

MAX_FILE_BYTES = 50_000_000  # A notebook carries its pictures.
MAX_CODE = 1_000_000
MAX_MEMBERS = 5_000
HISTORY = "grader_history"  # Marks a notebook that is a kernel's history: one cell for each run.
RUN = "cell ["  # how the labels of those cells begin
_NOT_CODE = {b"%PDF": "a PDF", b"{\\rtf": "rich text", b"<!doctype html": "a web page"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)

Files = Mapping[str, Callable[[], bytes]]  # by name, each read only if it is wanted


class Unreadable(Exception):
    """The file holds no code that can be graded. The message tells the student why."""


def open_upload(name: str, data: bytes, assignment: str) -> tuple[str, bytes, Files]:
    """The file itself; or for a zip, the file in it to grade, and the files beside that one."""
    _check_size(len(data))
    if not (data.startswith((b"PK\x03\x04", b"PK\x05\x06")) or name.lower().endswith(".zip")):
        return name, data, {}
    with _unless_damaged():
        archive = zipfile.ZipFile(io.BytesIO(data))
    members = {PurePosixPath(one.filename.replace("\\", "/")): one for one in archive.infolist()}
    best = _choose(members, assignment)
    beside = [path for path in members if path.parent == best.parent]
    files = {path.name: partial(_extract, archive, members[path]) for path in beside}
    return best.name, files.pop(best.name)(), dict(files)


def unpack(name: str, data: bytes) -> str | dict[str, str]:
    """A script's text, or each code cell's by its label. Nothing is written to disk."""
    _check_size(len(data))
    text = _decode(data)
    is_notebook = name.lower().endswith(".ipynb") or re.match(r'\s*{\s*"(cells|nbformat)"', text)
    code = _cells(text) if is_notebook else text
    if (len(code) if isinstance(code, str) else sum(map(len, code.values()))) > MAX_CODE:
        raise Unreadable("The code is over 1 MB. Hand in only your code, without data.")
    return code


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable("The file is over 50 MB. Leave out data, and clear a notebook's outputs.")


@contextmanager
def _unless_damaged() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise Unreadable("The zip is damaged. Make it again, or hand in the file alone.") from error


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _check_size(member.file_size)
    # Only these two can be unpacked a bounded piece at a time.
    plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not plain:
        raise Unreadable("The zip has a password or unusual compression. Make a plain one.")
    with _unless_damaged(), archive.open(member) as file:
        return file.read(MAX_FILE_BYTES)


def _choose(members: Mapping[PurePosixPath, zipfile.ZipInfo], assignment: str) -> PurePosixPath:
    if len(members) > MAX_MEMBERS:
        raise Unreadable(f"The zip holds over {MAX_MEMBERS:,} files. Hand in only your code.")
    code = {path: member for path, member in members.items() if _is_code(path)}
    untouched = {zlib.crc32(stub.read_bytes()) for stub in handout.stubs().values()}
    worked = [path for path in code if code[path].CRC not in untouched]
    chosen = handout.likeliest(worked, assignment) or handout.likeliest(code, assignment)
    if not chosen:  # Any name will do, except another assignment's.
        others = handout.stubs() if assignment else ()
        chosen = [path for path in worked if path.stem not in others]
    if not chosen:
        raise Unreadable("The zip holds no .py or .ipynb file with your work.")
    if len(chosen) > 1:
        names = ", ".join(str(path)[-80:] for path in chosen[:5])
        raise Unreadable(f"The zip holds several files that could be meant ({names}). Keep one.")
    return chosen[0]


def _is_code(path: PurePosixPath) -> bool:
    hidden = any(part == "__MACOSX" or part.startswith(".") for part in path.parts)
    return path.suffix.lower() in (".py", ".ipynb") and not hidden


def _decode(data: bytes) -> str:
    for start, kind in _NOT_CODE.items():
        if data[:20].lstrip().lower().startswith(start.lower()):
            raise Unreadable(f"The file is {kind}, not code. Hand in the .py or .ipynb file.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes
        text = data.decode("utf-16", "replace")
    elif b"\0" in data[:2]:
        text = data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    else:
        try:
            text = importlib.util.decode_source(data)
        except (SyntaxError, UnicodeError, LookupError):
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
    if "\0" in text:
        raise Unreadable("The file is not text. Hand in the .py or .ipynb file.")
    return _unix_lines(text)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _cells(text: str) -> dict[str, str]:
    try:
        notebook = json.loads(text)
        label = RUN + "{}]" if HISTORY in notebook.get("metadata", ()) else "cell {}"
        return {
            label.format(number): _unix_lines("".join(cell["source"]))
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable(
            "The file is not a whole Jupyter notebook. Save or download it again, as .ipynb."
        ) from error
