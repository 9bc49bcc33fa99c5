import io
import json
import os
import tempfile
import tracemalloc
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import handout
from grader.classroom import archives, intake
from grader.errors import UsageError
from tests.classroom import downloads

CLASS = {name: f"def f(): return {name!r}" for name in ("Ada Lovelace", "李雷", "अनु", "O'Neil")}


@pytest.fixture
def collect(tmp_path):
    def collect(contents):
        source = contents
        if isinstance(contents, dict):
            source = downloads.zipped(contents, tmp_path / "class.zip")
        return intake.collect(source, "hw2", tmp_path / "out")

    return collect


def code(download):
    """Each student's chosen file's text, or why there is none."""
    return {e.id: e.file.read_text("utf-8") if e.file else e.problem for e in download.entries}


def zip_of(contents):
    return downloads.zipped(contents, io.BytesIO()).getvalue()


@pytest.mark.parametrize("platform", downloads.PLATFORMS)
@pytest.mark.parametrize("pack", [downloads.zipped, downloads.unpacked])
@pytest.mark.parametrize("wrapper", ["", "Downloads/week 2/"])
def test_everybody_gets_their_own_file(platform, pack, wrapper, collect, tmp_path):
    files = {wrapper + name: text for name, text in downloads.files(platform, CLASS).items()}
    litter = {"__MACOSX/._hw2.py": "", f"{wrapper}.DS_Store": ""}
    download = collect(pack(files | litter, tmp_path / "class"))
    assert (download.platform, download.doubts) == (platform, ())
    got = {e.student: (e.file.read_text("utf-8"), e.doubts) for e in download.entries}
    assert got == {downloads.shown(platform, name): (text, ()) for name, text in CLASS.items()}
    assert all(e.file == tmp_path / "out" / e.id / "hw2.py" for e in download.entries)


def test_canvas_resubmissions_late_marks_and_namesakes(collect):
    download = collect(
        {
            "leeann_7_99_hw2.py": "old",
            "leeann_LATE_7_100_hw2-1-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.py": "new",
            "leeann_LATE_7_101_test_hw2.py": "tests",
            "leeann_8_50_my_2_3_answers.py": "other",
            "poe_9_text.html": "<p>sorry</p>",
            "LATE_anon_aB3xZ_60_hw2.py": "first",
            "anon_Ab3xz_61_hw2.py": "second",
            "emailed.py": "by hand",
            "notes.pdf": "",
        }
    )
    got = {e.file.read_text() if e.file else None: e for e in download.entries}
    assert {text: (e.platform_id, e.late) for text, e in got.items()} == {
        "new": ("7", True),
        "other": ("8", False),
        None: ("9", False),
        "first": ("", True),
        "second": ("", False),
        "by hand": ("", False),
    }
    assert "Took the newer" in got["new"].doubts[1]
    assert "same name as leeann-7" in got["other"].doubts[0]
    assert got["first"].id.lower() != got["second"].id.lower()
    assert got["by hand"].doubts and "notes.pdf" in download.doubts[0]


def test_moodle_in_each_of_its_forms(collect):
    download = collect(
        {
            "Ann Lee_1_assignsubmission_file_/src/hw2.py": "a",
            "Ann Lee_1_assignsubmission_onlinetext/onlinetext.html": "hello",
            "Participant_2_assignsubmission_file_hw2.py": "b",
            "Participant_3_assignsubmission_file/": "",
            "Default group_assignsubmission_file/hw2.py": "c",
        }
    )
    assert code(download) == {
        "Ann-Lee-1": "a",
        "Participant-2": "b",
        "Participant-3": "The submission holds no files.",
        "Default-group": "c",
    }
    assert not any(entry.doubts for entry in download.entries)


METADATA = """---
submission_1:
  :submitters:
  - :name: Ann
    :sid: '007'
    :email: ann@example.edu
  - :name: No
    :sid:
    :email: no@example.edu
  :created_at: 2026-03-01 12:00:00.123456789 -08:00
  :results:
    output: !ruby/object:Anything "unparsed
submission_2:
  :submitters:
  - :name: Ann
    :email: Ann@example.edu
  :created_at: 2026-03-01 13:00:00.000000000 Z
submission_3:
  :submitters:
  - :name: Cy
    :sid: 3
"""


def test_gradescope_groups_repeats_and_gaps(collect):
    files = {f"submission_{n}/hw2.py": str(n) for n in (1, 2, 4)}
    download = collect(files | {"submission_metadata.yml": METADATA})
    assert code(download) == {
        "Ann-007": "1",
        "No-no-example.edu": "1",
        "Cy-3": "The submission holds no files.",
        "submission_4": "4",
    }
    assert download.entries[0].submitted == datetime(2026, 3, 1, 20, 0, 0, 123456, UTC)
    assert [e.student for e in download.entries if e.doubts] == ["Ann", "submission_4"]


NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": "x = 1"}]})


@pytest.mark.parametrize(
    ("files", "chosen", "doubted"),
    [
        ({"answers.py": "yes", "report.pdf": ""}, "yes", False),
        ({"hw2.py": "yes", "helpers.py": "no", "hw1.py": "no"}, "yes", False),
        ({"hw2.py": "yes", "copy/hw2.py": "yes"}, "yes", False),
        ({"hw2.py": "yes", "hw2 (1).py": "no"}, "yes", True),
        ({"hw2.py": handout.stubs()["hw2"].read_bytes(), "mine.py": "yes"}, "yes", False),
        ({"hw2.py.txt": "def f(): 1", "helpers.py": "no"}, "def f(): 1", False),
        ({"hw2.py": "\n", "mine.py": "yes"}, "yes", False),
        ({"hw2.py": "def f(): 1", "final.py": "def f(): 2"}, "def f(): 1", True),
        ({"mine.py": "import tools", "tools.py": "a longer helper"}, "import tools", False),
        ({"hw1.py": "yes"}, "yes", True),
        ({"a.py": "yes", "hw2.rar": ""}, "yes", True),
        ({"Untitled.ipynb": NOTEBOOK}, NOTEBOOK, False),
        ({"a.zip": zip_of({"b.zip": zip_of({"c\\hw2.py": "yes"})})}, "yes", False),
        ({"hw2.py": "yes", "old.zip": "broken"}, "yes", True),
        ({"hw2.zip": "broken", "x.py": "no"}, "hw2.zip is a damaged zip.", False),
        ({"hw2.pdf": ""}, "No .py or .ipynb file was handed in, only hw2.pdf.", False),
    ],
)
def test_the_meant_file_is_chosen(files, chosen, doubted, collect):
    download = collect({f"ann/{name}": text for name, text in files.items()} | {"bob.py": "b"})
    assert code(download) == {"ann": chosen, "bob": "b"}
    assert bool(download.entries[0].doubts) == doubted


def test_a_notebook_has_a_script_beside_it_for_detectors_of_copying(collect, tmp_path):
    collect({"ann.ipynb": NOTEBOOK, "bob.py": ""})
    assert (tmp_path / "out/ann/ann.py").read_text().strip() == "x = 1"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["ann/hw2.py", "ann/a.py", "ann/b.py"], ["ann"]),
        (["all/ann/hw2.py"], ["ann"]),
        (["all/ann.py", "all/bob.py", "notes.txt", "marks.csv"], ["ann", "bob"]),
        (["all/ann/hw2.py", "all/bob/hw2.py", "all/hw2.py"], ["ann", "bob", "hw2"]),
        (["ann/a.py", "bob.pdf"], ["ann", "bob"]),
        (["ann/a.py", "bob/"], ["ann", "bob"]),
        (["j.doe.py", "j.roe.tar.gz"], ["j.doe", "j.roe"]),
    ],
)
def test_a_wrapper_is_told_from_a_student(files, students, collect):
    assert list(code(collect(dict.fromkeys(files, "")))) == students


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sets(st.text("aAéÉe\u0301 -李?*\u202e", min_size=1, max_size=2), min_size=2))
def test_names_however_alike_get_folders_of_their_own(names):
    with tempfile.TemporaryDirectory() as folder:
        source = downloads.download("folder", {name: name for name in names}, Path(folder))
        entries = intake.collect(source, "hw2", Path(folder, "out")).entries
        assert {e.student: e.file.read_text("utf-8") for e in entries} == {n: n for n in names}
        assert len({e.id.casefold() for e in entries}) == len(names)


PIECES = [
    "/",
    "\\",
    "..",
    ".",
    "_",
    "a",
    "7",
    "LATE_",
    "anon_",
    "hw2",
    ".py",
    ".zip",
    ".ipynb",
    " ",
]
PIECES += ["_7_8_", "_assignsubmission_file", "submission_1", "CON", "C:", "\n", "٣", "é" * 200]


@settings(max_examples=80)
@given(st.sets(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), min_size=1, max_size=4))
def test_any_names_in_a_zip_are_taken_in_or_refused(names):
    with tempfile.TemporaryDirectory() as folder:
        source = downloads.zipped(dict.fromkeys(names, "def f(): pass"), Path(folder, "class.zip"))
        out = Path(folder, "deep", "out")
        try:
            entries = intake.collect(source, "hw2", out).entries
        except UsageError as error:
            assert "no submissions" in str(error)
        else:
            written = {path for path in Path(folder).rglob("*") if path.is_file()} - {source}
            assert {path.parent for path in written} <= {out / entry.id for entry in entries}
            assert {entry.file for entry in entries} <= {None, *written}


def test_names_are_utf8_even_without_the_flag(collect, tmp_path):
    data = zip_of({"XXXXXX/hw2.py": "a", "bob/hw2.py": "b"}).replace(b"XXXXXX", "李雷".encode())
    (tmp_path / "class.zip").write_bytes(data)
    assert code(collect(tmp_path / "class.zip")) == {"李雷": "a", "bob": "b"}


def test_nothing_is_written_outside_a_students_folder(collect, tmp_path):
    inner = zip_of({"../../../hw2.py": "a"})
    download = collect({"../up.py": "", "/ann/x.zip": inner, "bob/../../hw2.py": "b"})
    written = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*.py")}
    assert written == {"out/ann/hw2.py", "out/bob/hw2.py"}
    assert "../up.py" in download.doubts[0]


def test_links_are_not_followed_and_the_results_are_no_student(tmp_path):
    private = downloads.unpacked({"hw2.py": "private"}, tmp_path / "private")
    folder = downloads.unpacked({"ann/": "", "dee/": "", "results/new/": ""}, tmp_path / "class")
    (folder / "ann/hw2.py").symlink_to(private / "hw2.py")
    (folder / "bob").symlink_to(private)
    os.mkfifo(folder / "dee/hw2.py")
    problems = code(intake.collect(folder, "hw2", folder / "results/new"))
    assert list(problems) == ["ann", "bob", "dee"]
    assert all("not followed" in problem for problem in problems.values())


def test_one_students_bad_file_does_not_stop_the_class(collect, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 2_000)
    monkeypatch.setattr(intake, "MAX_MEMBERS", 3)
    deep = b""
    for _ in range(4):
        deep = zip_of({"hw2.zip": deep})
    link = zipfile.ZipInfo("link/hw2.py")
    link.external_attr = 0o120777 << 16
    files = {
        "big.zip": zip_of({"hw2.py": " " * 2_001}),
        "deep.zip": deep,
        "many.zip": zip_of({f"{n}.py": "" for n in range(4)}),
        link: "elsewhere",
        zipfile.ZipInfo("rotten.py"): "stored as it is",
        "well.py": "fine",
    }
    (tmp_path / "class.zip").write_bytes(zip_of(files).replace(b"as it is", b"AS IT IS"))
    got = code(collect(tmp_path / "class.zip"))
    causes = ["is over", "other zips", "not followed", "over 3 files", "damaged", "fine"]
    assert all(cause in text for cause, text in zip(causes, got.values(), strict=True))


@pytest.mark.parametrize(("limit", "value"), [("MAX_STUDENT_BYTES", 9), ("MAX_CODE_FILES", 2)])
def test_a_student_is_unpacked_only_up_to_the_limits(limit, value, collect, tmp_path, monkeypatch):
    monkeypatch.setattr(intake, limit, value)
    download = collect({f"ann/{name}.py": "four" for name in ("a", "b", "c", "hw2")})
    assert sorted(path.name for path in tmp_path.glob("out/ann/*")) == ["a.py", "hw2.py"]
    assert "over" in download.entries[0].doubts[0]


@pytest.mark.parametrize(
    ("module", "limit"), [(archives, "MAX_CLASS_FILES"), (intake, "MAX_CLASS_BYTES")]
)
def test_a_class_past_the_limits_is_refused(module, limit, collect, monkeypatch):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(UsageError, match="in parts"):
        collect({"ann.py": "a", "bob.py": "b"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zip_of({"ann.py": ""})[:-9], "not a whole"),
        (zip_of({}), "no submissions"),
        (zip_of({"submission_metadata.yml": "[1"}), "damaged"),
    ],
)
def test_a_bad_download_is_refused_with_its_cause(data, cause, collect, tmp_path):
    (tmp_path / "class.zip").write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        collect(tmp_path / "class.zip")


def test_the_class_is_never_in_memory_at_once(collect, tmp_path):
    source = downloads.zipped({f"s{n}.py": "#" * 200_000 for n in range(50)}, tmp_path / "c.zip")
    tracemalloc.start()
    try:
        collect(source)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
