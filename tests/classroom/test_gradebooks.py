import csv
import io
from dataclasses import replace

import pytest

from grader.classroom import gradebooks, intake, sheets
from grader.classroom.records import Entry, Row
from grader.errors import UsageError
from tests.classroom import downloads

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,HW20 (5),Homework 2: nets (6),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,50.00,(read only)
"Lee, Zoë",1,2,zlee,A,9.00,,90
"Lee, Ann",2,1,alee,A,8.00,7.00,80
"Lee, Ann",3,9,alee2,A,,EX,
=1+1,4,8,x,A,,,
Di,5,6,di@example.edu,A,,,
"""
MOODLE = """Identifier,Full name,Status,Group,Grade,Maximum grade,Feedback comments
Participant 1,Ann Lee,Submitted,Red,,10.00,- good
Participant 2,Bo Wu,Submitted - 2 days late,Blue,,10.00,
Participant 3,Cy Fox,Submitted,Blue,,10.00,
"""


def row(student, score, platform_id="", email=""):
    return Row(Entry(student, student, None, "", platform_id, email), None, score, 20)


def table(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def filled(book, rows, column=None):
    place = gradebooks.mark_column(book, "hw2", column)
    entries = gradebooks.identified(book, place, [row.entry for row in rows])
    rows = [replace(row, entry=entry) for row, entry in zip(rows, entries, strict=False)]
    data, doubts = gradebooks.filled(book, place, rows)
    return table(data), "\n".join([*doubts, *(d for entry in entries for d in entry.doubts)])


@pytest.fixture
def fill(tmp_path):
    def fill(text, rows, column=None):
        path = tmp_path / "book.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return filled(gradebooks.read(path), rows, column)

    return fill


@pytest.mark.parametrize("platform", downloads.PLATFORMS)
def test_marks_go_from_each_download_to_their_owners(platform, tmp_path):
    scores = {"Ada Lovelace": 20, "李雷": 5, "अनु": 0, "Zoë O'Neil": None}
    source = downloads.download(platform, {name: name for name in scores}, tmp_path)
    entries = intake.collect(source, "hw2", tmp_path / "out").entries
    rows = [Row(entry, None, scores[entry.file.read_text("utf-8")], 20) for entry in entries]
    book = gradebooks.read(downloads.gradebook(platform, scores, tmp_path))
    lines, doubts = filled(book, rows)
    marks = [line[4] for line in lines[1:]] if platform == "moodle" else [x[5] for x in lines[2:]]
    assert (marks, doubts) == (["100.00", "25.00", "0.00"] + [""] * (platform == "moodle"), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_only_scored_cells_are_uploaded_however_it_was_saved(encoding, delimiter, fill):
    text, expected = io.StringIO(), table(CANVAS.encode())
    csv.writer(text, delimiter=delimiter).writerows([*expected, [""] * 8])
    rows = [row("leezoë", 15, "1"), row("leeann", None, "2"), row("leeann", 20, "3")]
    rows.append(row("11", 20, "4"))
    lines, doubts = fill(text.getvalue().encode(encoding), rows)
    assert lines[2:] == [
        ["Lee, Zoë", "1", "2", "zlee", "A", "37.50"],
        ["'=1+1", "4", "8", "x", "A", "50.00"],
    ]
    assert "(3) is marked EX" in doubts


@pytest.mark.parametrize(
    ("rows", "marks", "doubt"),
    [
        ([row("Z", 20, "2", "z@example.edu")], {"1": "50.00"}, "no submission"),
        ([row("Zoë Lee", 20, "77", "z@example.edu")], {"1": "50.00"}, "only a name"),
        ([row("Di", 20, "77", "z@example.edu")], {}, "not the address, of Di (5)"),
        ([row("ALEE", 20)], {"2": "50.00"}, "had 7.00, which 50.00 replaces"),
        ([row("ann_lee", 20)], {}, "Matches Lee, Ann (2) and Lee, Ann (3)"),
        ([row("zlee", 20), row("Zoë Lee", 1)], {}, "matches zlee and Zoë Lee"),
        ([row("stranger", 20, "99")], {}, "Matches nobody"),
        ([row("team1", 20, "1")], {"1": "50.00"}, "Canvas will give them its mark"),
    ],
)
def test_an_unsure_match_is_a_doubt(rows, marks, doubt, fill):
    lines, doubts = fill(CANVAS, rows)
    assert {line[1]: line[5] for line in lines[2:]} == marks
    assert doubt in doubts


def test_a_moodle_groups_id_is_not_taken_for_a_participants(fill):
    lines, doubts = fill(MOODLE, [row("Blue", 10, "1"), row("Green", 20, "1")])
    assert [line[4] for line in lines[1:]] == ["", "5.00", "5.00"]
    assert "Has the id, but not the name, of Ann Lee (1)" in doubts
    assert lines[1][-1] == "- good"


def test_a_translated_worksheet_is_filled_given_its_column(fill):
    text = "ID;Name;Status;Bewertung;Bestwertung\nTeilnehmer/in7;Bo Wu;x;;12,50\n"
    for name in ("Bo Wu", "Teilnehmer/in"):
        assert fill(text, [row(name, 10, "7")], "Bewertung")[0][1][3] == "6.25"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,mark\n", "neither"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        ('Student,ID\n"Ann,1\n', "line 2"),
        ("Student,ID,Section,HW1 (5)\n", "no column for hw2"),
        ("Student,ID,Section,HW2 a (5),HW2 b (6)\n", "several columns"),
        (MOODLE.replace("10.00", "Poor Good"), "scale"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused(text, cause, fill):
    with pytest.raises(UsageError, match=cause):
        fill(text, [])


@pytest.mark.parametrize("text", ["=A1", "+A1", "-1+A1", "@SUM(1)", "\t=A1", " =A1"])
def test_a_formula_becomes_text(text):
    assert sheets.as_cell(text) == f"'{text}"
