"""An override across later runs, in which the points, the file or the class has changed."""

from pathlib import Path

import pytest

from tests.classroom import downloads

SHEET = """Student,ID,SIS User ID,SIS Login ID,Section,hw2 (5)
    Points Possible,,,,,16
"Lee, Ann",11,0071,alee,A,
"Fox, Cy",12,0072,cfox,A,
"""


@pytest.fixture
def batch(declared):
    """(the scores, what there is to settle), when Ann's file declares these marks."""

    def run(marks, line=None, points=None, name="leeann"):
        options = ["--gradebook", "sheet.csv"]
        Path("sheet.csv").write_text(SHEET)
        for option, text in {"overrides": line, "points": points}.items():
            if text:
                Path(option).write_text(text)
                options += [f"--{option}", option]
        report = declared(downloads.zipped({f"{name}_11_5_hw2.py": marks}, Path("a.zip")), *options)
        if isinstance(report, str):
            return report
        doubts = [doubt for doubt in report["to_settle"] if "no submission" not in doubt]
        return [student["score"] for student in report["students"]], " ".join(doubts)

    return run


@pytest.mark.parametrize("given_again", [False, True])
@pytest.mark.parametrize(
    ("line", "points", "score"),
    [
        ("11,loss,1,Why", "loss = 5", 20),
        ("11,loss,1,Why", "loss = 0.5", 15.5),
        ("11,total,8,Why", "loss = 5", 10),
    ],
)
def test_an_override_keeps_its_share_of_new_points(batch, given_again, line, points, score):
    assert batch("1 0", line)[1] == ""
    scores, doubts = batch("1 0", line * given_again, points)
    assert scores == [score] and "was out of" in doubts


@pytest.mark.parametrize(
    ("first", "line", "second", "score", "listed"),
    [
        ("0 1", "11,sigmoid,0.5,Why", "1 1", 16, "set aside"),
        ("0 0", "11,total,15,Why", "1 1", 16, "set aside"),
        ("0 0", "11,sigmoid,0.5,Why", "0 1", 15.5, "still stands"),
        ("1 0", "11,sigmoid,0,Copied", "1 1", 15, "still stands"),
    ],
)
def test_an_appeal_never_holds_down_a_new_file(batch, first, line, second, score, listed):
    batch(first, line)
    for again in (None, line):
        scores, doubts = batch(second, again)
        assert scores == [score] and listed in doubts
    assert batch(second, f"{line} (confirmed)")[1] == ""


@pytest.mark.parametrize("who", ['"Lee, Ann"', "Ann Lee", "0071", "alee", "11", "leeann"])
def test_the_gradebooks_names_and_ids_serve_in_overrides_and_on_pages(batch, who):
    assert batch("0 1", f"{who},sigmoid,1,Why") == ([16], "")
    for page in ("class.html", "feedback/leeann-11.html"):
        text = Path("out", page).read_text("utf-8")
        assert "Lee, Ann" in text and "0071" in text


def test_a_student_who_is_only_in_the_gradebook_can_be_given_a_total(batch):
    assert batch("1 1", "cfox,total,12,On paper") == ([16, 12], "")
    assert batch("1 1") == ([16, 12], "")
    assert Path("out/upload.csv").read_text().endswith("cfox,A,12.00\n")


def test_one_members_name_does_not_override_a_group(batch):
    assert "Give the group, 'blue'" in batch("1 1", "Ann Lee,total,0,Absent", name="blue")
