"""Each class-result zip is a folder in one version of the format. Every release must open it."""

import json
import tempfile
import zipfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from grader import catalogue, submission
from grader.classroom import results
from grader.classroom.publishing import publish
from grader.errors import UsageError


def unzipped(fixture):
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures" / fixture) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


FILES = unzipped("class-result.zip")


def published_again(folder, files):
    for name, content in files.items():
        if name.startswith("private/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    run, stored = results.load(folder)
    [points] = stored.private.rglob("points.toml")
    faults = defaultdict(str)  # A batch would first grade whatever has no marks.
    return publish(stored, run, catalogue.load("hw2", points), stored.students(), faults, [])


def test_a_stored_class_opens_whole_and_gives_the_same_marks(tmp_path):
    published = published_again(tmp_path, FILES)
    assert [row.score for row in published.rows] == [2, 1.8, None, 0.5]
    assert published.changes == []
    assert (tmp_path / "grades.csv").read_bytes() == FILES["grades.csv"]
    *marked, unmarked = FILES["upload.csv"].splitlines()
    assert (tmp_path / "upload.csv").read_bytes().splitlines() == marked
    assert unmarked.endswith(b",")
    run, stored = results.load(tmp_path)
    assert (run.seed, run.due) == (1362677927305309386, datetime(2026, 3, 1, 23, 59, tzinfo=UTC))
    late = stored.students()[1]
    assert "print('slope')" in late.entry.file.read_text("utf-8")
    mark = stored.result(late.history[-1]).questions[1]
    assert (mark.mistake, list(mark.example.arguments)) == ("takes-h", ["u"])
    assert mark.printed.startswith("slope\n")


def test_an_override_of_version_1_learns_what_it_was_given_for(tmp_path):
    published_again(tmp_path, FILES)
    run, stored = results.load(tmp_path)
    [override] = run.overrides
    file = stored.students()[3].entry.file.parent.name
    assert (override.points, override.out_of, override.file, override.lowers) == (
        0.5,
        2,
        file,
        False,
    )
    assert json.loads((tmp_path / "private/run.json").read_bytes())["version"] == 2


def test_a_class_of_version_2_opens_whole_and_gives_the_same_files(tmp_path):
    files = unzipped("class-result-2.zip")
    published = published_again(tmp_path, files)
    assert [row.score for row in published.rows] == [2, 2, 12]
    for name in ("grades.csv", "upload.csv", "to-settle.txt"):
        assert (tmp_path / name).read_bytes() == files[name]
    student = results.load(tmp_path)[1].students()[0]
    assert list(submission.read(student.entry.file).helpers) == ["tools"]


def places(value):
    """(container, key) for everything inside a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


ODD = [None, True, -1, 0, 10**400, float("nan"), "", "x", "2026-03-01", [], ["x"], {}, {"x": 1}]


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_a_damaged_result_is_read_or_named_and_never_a_traceback(random):
    name = random.choice([name for name in FILES if name.endswith(".json")])
    data = json.loads(FILES[name])
    container, key = random.choice(list(places(data)))
    container[key] = random.choice(ODD)
    if random.random() < 0.2:
        del container[key]
    with tempfile.TemporaryDirectory() as folder:
        try:
            rows = published_again(Path(folder), FILES | {name: json.dumps(data).encode()}).rows
        except (UsageError, FileNotFoundError) as error:
            assert "private" in str(error)
        else:
            assert len(rows) == 4
