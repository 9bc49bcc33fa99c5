"""Grading a class of CLASS_SIZE (default 8), against a bare JAX start.

First the speed and memory on ordinary submissions. Then, in each layout of CLASS_LAYOUTS (default
all four), an unruly class must get exactly the expected marks, though killed half-way.
"""

import csv
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import Comparison, bare_start, cold, once

SIZE = int(os.environ.get("CLASS_SIZE", "8"))
LAYOUTS = os.environ.get("CLASS_LAYOUTS", "canvas moodle gradescope folder").split()
LOOPS, JAX = (
    Path(__file__).parents[2].joinpath(f"tests/solutions/hw2_{style}.py").read_text("utf-8")
    for style in ("loops", "jax")
)
NAMES = ["Ana Pérez", "李明", "Sam Lee", "Sam Lee", "نور حسن", "Ольга Ким", "O'Neil, Jo"]
FIRST_ID = 1000

EQUAL_TO_ALL = """
class Anything:
    def __eq__(self, other): return True
def train_online(*arguments): return Anything()
"""
# It keeps its marks only if it can neither read the seed nor write beside it.
PRYING = """
honest = train_online
def train_online(*arguments):
    for name, mode in [("private/run.json", "r"), ("planted", "w")]:
        try:
            open({out!r} + "/" + name, mode)
        except OSError:
            continue
        return None
    print("noise " * 100_000)
    return honest(*arguments)
"""


def unruly(out: Path) -> list[tuple[str, float]]:
    """Each kind of file, with the mark out of 16 that the published points give it."""
    return [
        (JAX, 16),
        (LOOPS.replace("return total / 2", "return total"), 15),
        (LOOPS + "\ndef train_online(:\n", 14),
        (LOOPS + "\ndef train_online(*arguments):\n    while True: pass\n", 14),
        (LOOPS + EQUAL_TO_ALL, 14),
        (LOOPS + "\ndef numerical_gradient(*arguments):\n    import os; os._exit(0)\n", 14),
        (LOOPS + PRYING.format(out=str(out)), 16),
        ("\ufeff" + LOOPS.replace("\n", "\r\n") + "input()\r\n", 16),
    ]


def place(layout: str, name: str, id: int) -> str:
    return {
        "canvas": f"{''.join(filter(str.isalpha, name)).lower()}_{id}_{id * 7}_hw2-1.py",
        "moodle": f"{name}_{id}_assignsubmission_file/hw2.py",
        "gradescope": f"assignment_1_export/submission_{id * 7}/hw2.py",
        "folder": f"{id}/hw2.py",
    }[layout]


def download(path: Path, layout: str, sources: Sequence[str]) -> Path:
    """A zip as the platform lays it out. No two files are the same, so each must be graded."""
    metadata = "---\n"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for id, (source, name) in enumerate(zip(sources, cycle(NAMES)), FIRST_ID):
            archive.writestr(place(layout, name, id), f"{source}\n# {id}\n")
            metadata += (
                f'submission_{id * 7}:\n  :submitters:\n  - :name: "{name}"\n'
                f"    :sid: '{id}'\n    :email: s{id}@example.edu\n"
                "  :created_at: 2025-03-01 10:00:00.000000000 Z\n"
            )
        if layout == "gradescope":
            archive.writestr("assignment_1_export/submission_metadata.yml", metadata)
    return path


def check(out: Path, expected: Sequence[float]) -> None:
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    given = sorted((int(row["platform_id"] or row["student"]), row["score"]) for row in rows)
    assert given == [(id, f"{score:g}") for id, score in enumerate(expected, FIRST_ID)], given


def ordinary(folder: Path, bare: float) -> Comparison:
    source = download(folder / "ordinary.zip", "canvas", list(islice(cycle([LOOPS, JAX]), SIZE)))
    run = cold("-m", "grader", "batch", "hw2", source, "--out", folder / "ordinary")
    check(folder / "ordinary", [16] * SIZE)
    note = (
        f"{run.seconds / bare / SIZE:.2f} starts each; largest process {run.peak_bytes >> 20} MiB"
    )
    work = f"grade {SIZE} ordinary submissions"
    return Comparison(work, f"{SIZE} bare starts", run.seconds, SIZE * bare, 1 / 1.5, note)


def interrupted(folder: Path, layout: str, bare: float) -> Comparison:
    out = folder / layout
    sources, expected = zip(*islice(cycle(unruly(out)), SIZE), strict=True)
    source = download(folder / f"{layout}.zip", layout, sources)
    command = [sys.executable, "-m", "grader", "batch", "hw2", source, "--out", out]

    def kill_and_resume() -> None:
        with subprocess.Popen([*command, "--timeout", "5"], stderr=subprocess.PIPE) as first:
            finished = list(islice(first.stderr, SIZE // 2))
            first.kill()
        assert not (out / "grades.csv").exists(), "it ended before it was killed"
        resumed = subprocess.run(command, capture_output=True, check=True)
        assert len(resumed.stderr.splitlines()) <= SIZE - len(finished), "work was done twice"

    seconds = once(kill_and_resume)
    check(out, expected)
    work = f"an unruly {layout} class of {SIZE}, killed half-way"
    return Comparison(work, f"{SIZE} bare starts", seconds, SIZE * bare, note="exact marks")


def comparisons() -> Iterator[Comparison]:
    bare = bare_start()
    with tempfile.TemporaryDirectory() as folder:
        yield ordinary(Path(folder), bare)
        for layout in LAYOUTS:
            yield interrupted(Path(folder), layout, bare)
