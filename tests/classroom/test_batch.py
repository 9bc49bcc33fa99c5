"""A small class, from its download to its marks, through every kind of second run."""

import codecs
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grader import submission
from grader.classroom import marking, results
from grader.cli import main
from grader.errors import GraderFault, UsageError
from grader.result import Mark, Result

ASSIGNMENT = '''
from grader.assignment import Assignment, Mistake, Question

def cases(rng):
    return [(rng.uniform(3, 4, n),) for n in (1, 3)]

def square(v):
    """Each element times itself."""
    return v * v

def total(v):
    """The sum of the elements."""
    return v.sum()

DOUBLE = Mistake("double", "That doubles it.", lambda v: 2 * v)
ASSIGNMENT = Assignment(
    "tiny",
    "Vectors",
    [Question("square", 1, cases, square, mistakes=[DOUBLE]), Question("total", 3, cases, total)],
)
'''
RIGHT = (
    "import numpy as np\ndef square(v): return np.square(v)\ndef total(v): return sum(v.tolist())\n"
)
MISTAKEN = RIGHT.replace("np.square(v)", "2 * np.array(v)")
# Its total is right only if the seed is out of reach, and its square claims to equal anything.
PRYING = """
import os
class Anything:
    def __eq__(self, other): return True
def square(v): return Anything()
def total(v): return sum(v.tolist()) + os.path.exists({seed!r})
"""
CLASS = {
    "ada_11": (RIGHT, "4"),
    "ada_LATE_12": (RIGHT, "4"),
    "李明_13": (MISTAKEN, "3"),
    "broken_14": ("def square(v) return v\n", "0"),
    "scanned_18": ("%PDF-1.4", ""),
    "hanging_15": (RIGHT + "def total(v):\n    while True: pass\n", "1"),
    "prying_16": (PRYING, "3"),
}


def table(out="out"):
    with Path(out, "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["platform_id"]: row for row in csv.DictReader(file)}


def scores(out="out"):
    return {id: row["score"] for id, row in table(out).items()}


def hand_in(who, source, folder=Path()):
    (folder / "class" / f"{who}_900_tiny.py").write_text(source, "utf-8")


@pytest.fixture(scope="module")
def killed(tmp_path_factory):
    """The class, graded for real by a run that is killed and one that resumes it."""
    folder = tmp_path_factory.mktemp("killed")
    (folder / "class").mkdir()
    (folder / "tiny.py").write_text(ASSIGNMENT)
    for who, (source, _) in CLASS.items():
        hand_in(who, source.format(seed=str(folder / "out/private/run.json")), folder)
    command = [sys.executable, "-m", "grader", "batch", "tiny.py", "class", "--out", "out"]
    start = [*command, "--timeout", "2", "--jobs", "2"]
    with subprocess.Popen(start, cwd=folder, stderr=subprocess.PIPE) as first:
        progress = [first.stderr.readline() for _ in range(2)]
        first.kill()
    assert progress[1].startswith(b"[2/5]"), progress
    resumed = subprocess.run([*command, "--json"], cwd=folder, capture_output=True, check=True)
    return folder, json.loads(resumed.stdout)


@pytest.fixture
def batch(killed, tmp_path, monkeypatch, capsys):
    """Runs again on a copy of that class. Any file that needs grading gets 1 and 1.5."""
    shutil.copytree(killed[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    marks = (Mark("square", 1, 1, "passed"), Mark("total", 1.5, 3, "failed"))
    monkeypatch.setattr(marking.Examiner, "grade", lambda *_: Result("tiny", 0, marks))

    def run(*options, status=0, assignment="tiny.py", out="out"):
        assert main(["batch", assignment, "class", "--out", out, "--json", *options]) == status
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out)

    return run


def test_a_killed_run_resumes_to_exactly_the_expected_marks(killed):
    folder, report = killed
    assert scores(folder / "out") == {who[-2:]: score for who, (_, score) in CLASS.items()}
    assert 1 <= report["graded"] <= 3
    assert "cannot read" in table(folder / "out")["14"]["reason"]
    assert "That doubles it." in (folder / "out/class.html").read_text("utf-8")
    assert len(list(folder.glob("out/feedback/*.html"))) == len(CLASS)
    assert len(list(folder.glob("out/submissions/*/*.py"))) == len(CLASS)


def test_the_seed_is_in_the_private_folder_alone(killed):
    run, stored = results.load(killed[0] / "out")
    files = [path for path in stored.folder.rglob("*") if path.is_file()]
    holders = [path for path in files if str(run.seed).encode() in path.read_bytes()]
    assert holders and all(path.is_relative_to(stored.private) for path in holders)
    assert str(run.seed) not in json.dumps(killed[1])
    assert stored.private.stat().st_mode & 0o077 == 0


def test_a_replay_gives_the_stored_marks(killed, capsys):
    assert main(["replay", str(killed[0] / "out"), "李明"]) == 1
    report = capsys.readouterr().out
    assert "That doubles it." in report and "agrees with the stored mark, 3 " in report
    assert str(results.load(killed[0] / "out")[0].seed) not in report
    assert main(["replay", str(killed[0] / "out"), "ada"]) == 2


def test_a_rerun_grades_only_what_changed_and_loses_nothing(batch):
    seed = results.load("out")[0].seed
    assert batch()["graded"] == 0
    hand_in("李明_13", RIGHT + "# again\n")
    Path("class/hanging_15_900_tiny.py").unlink()
    report = batch()
    assert report["graded"] == 1
    assert (scores()["13"], scores()["15"]) == ("2.5", "1")
    [change] = report["changes"]
    assert change.endswith("3 to 2.5; square 0 to 1; total 3 to 1.5")
    assert any("hanging" in doubt and "Not in this" in doubt for doubt in report["to_settle"])
    run, stored = results.load("out")
    [student] = [student for student in stored.students() if student.entry.platform_id == "13"]
    assert [stored.result(grading).score for grading in student.history] == [3, 2.5]
    assert [path.read_text() for path in Path("out/history").rglob("*.py")] == [MISTAKEN]
    assert run.seed == seed
    assert batch()["changes"] == [] and change in Path("out/changes.txt").read_text("utf-8")


@pytest.mark.parametrize("fault", [GraderFault("No memory."), ZeroDivisionError()])
def test_a_fault_is_no_zero_and_is_tried_again(batch, monkeypatch, fault):
    def fail(*arguments):
        raise fault

    hand_in("new_17", RIGHT + "# new\n")
    with monkeypatch.context() as patch:
        patch.setattr(marking.Examiner, "grade", fail)
        assert batch(status=1)["faults"] == 1
    assert scores()["17"] == "" and "grader failed" in table()["17"]["reason"]
    assert batch()["graded"] == 1 and scores()["17"] == "2.5"


def test_a_missing_package_is_listed_and_tried_again_until_it_is_there(batch, monkeypatch):
    lacking = Mark("square", 0, 1, "error", "No module named 'bar'", mistake="missing-package")
    hand_in("new_17", RIGHT + "# new\n")
    with monkeypatch.context() as patch:
        patch.setattr(marking.Examiner, "grade", lambda *_: Result("tiny", 0, (lacking,)))
        assert any("in square. No module named 'bar'" in d for d in batch()["to_settle"])
    assert (batch()["graded"], scores()["17"], batch()["graded"]) == (1, "2.5", 0)


def test_a_change_to_a_helper_alone_is_graded(batch):
    hand_in("new_17", "from tools import *")
    for text in (RIGHT, MISTAKEN):
        Path("class/new_17_901_tools-1.py").write_text(text)
        assert batch()["graded"] == 1
        [new] = (s for s in results.load("out")[1].students() if s.entry.platform_id == "17")
        assert submission.read(new.entry.file).helpers == {"tools": text}


def test_appeals_and_the_gradebook_survive_a_regrade(batch):
    Path("appeals.csv").write_text("student,question,points,reason\n13,total,2,=Agreed\n")
    Path("book.csv").write_text("Student,ID,SIS User ID,SIS Login ID,Section,tiny (5)\nA,12,,,,\n")
    batch("--overrides", "appeals.csv", "--late-penalty", "20%", "--gradebook", "book.csv")
    assert (scores()["11"], scores()["12"], scores()["13"]) == ("4", "3.2", "2")
    Path("appeals.csv").unlink()
    Path("book.csv").unlink()
    Path("tiny.py").write_text(ASSIGNMENT + "# mended\n")
    assert batch()["graded"] == 5
    assert (scores()["11"], scores()["12"], scores()["13"]) == ("2.5", "2", "3")
    assert Path("out/upload.csv").read_text("utf-8-sig").splitlines()[-1] == "A,12,,,,2.00"
    Path("none.csv").write_text("student,question,points,reason\n")
    assert any("withdrawn" in doubt for doubt in batch("--overrides", "none.csv")["to_settle"])


def test_names_stay_text_in_a_spreadsheet_that_reads_any_script(batch):
    hand_in("=1+1_17", RIGHT)
    assert batch()["graded"] == 0  # The same bytes as an earlier file.
    assert (table()["17"]["student"], table()["13"]["student"]) == ("'=1+1", "李明")
    plain = Path("out/grades.csv").read_bytes()
    assert plain.startswith(b"student,score,max_score,")
    assert Path("out/grades-excel.csv").read_bytes() == codecs.BOM_UTF8 + plain


@pytest.mark.parametrize("penalty", ["0.1", "101", "-5", "nan", "some"])
def test_an_unclear_penalty_is_refused(batch, penalty):
    with pytest.raises(SystemExit, match="2"):
        batch(f"--late-penalty={penalty}")


def test_without_bubblewrap_only_the_flag_lets_it_run(batch, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "bubblewrap" in batch(out="new", status=2) and not Path("new").exists()
    assert batch("--no-sandbox", out="new")["graded"] == 5


def test_a_refused_run_changes_nothing(batch):
    def everything():
        return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}

    before = everything()
    hand_in("new_17", RIGHT)
    Path("other.py").write_text(ASSIGNMENT.replace('"tiny"', '"other"'))
    Path("appeals.csv").write_text("student,question,points,reason\n\nada,total,2,Agreed\n")
    assert "line 3" in batch("--overrides", "appeals.csv", status=2)
    assert "holds tiny, not other" in batch(assignment="other.py", status=2)
    assert "inside" in batch(out="class/out", status=2)
    with results.locked(Path("out")):
        assert "Another batch" in batch(status=2)
    Path("thesis").mkdir()
    Path("thesis/draft.tex").touch()
    assert "holds other things" in batch(out="thesis", status=2)
    assert everything() == before
    assert [path.name for path in Path("thesis").iterdir()] == ["draft.tex"]


def test_version_1_opens_and_a_later_or_damaged_file_is_named(tmp_path):
    path = tmp_path / "private/run.json"
    path.parent.mkdir()
    first = {"version": 1, "assignment": "hw2", "definition": "hw2", "seed": 7, "overrides": []}
    path.write_text(json.dumps(first))
    assert results.load(tmp_path)[0].seed == 7
    for text, cause in [(json.dumps(first | {"version": 99}), "newer"), ("{", "damaged")]:
        path.write_text(text)
        with pytest.raises(UsageError, match=rf"run\.json .*{cause}"):
            results.load(tmp_path)
