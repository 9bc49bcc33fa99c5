"""From a download and its gradebook to the upload: a mark reaches its owners, or is listed."""

import csv
from pathlib import Path

import pytest

from tests.classroom import downloads

FULL, LESS = "1 1", "0 1"  # 100.00 and 93.75
ENGLISH = "Identifier,Full name,Status,{}Grade,Maximum grade,Feedback comments\n"
FRENCH = "Identifiant,Nom complet,Statut,{}Note,Note maximale,Commentaires\n"
FRENCH_BLIND = FRENCH.replace("Nom complet,", "")
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Notes,hw1 (4),hw2 (5),Override Score\n"
CANVAS += "    Points Possible,,,,,,10,100,\n"


@pytest.fixture
def upload(declared):
    """(the uploaded marks by id, what there is to settle)"""

    def run(files, sheet, *options):
        Path("sheet.csv").write_text(sheet, "utf-8")
        column = ["--column", "Note"] * sheet.startswith("Identifiant")
        source = downloads.zipped(files, Path("class.zip"))
        report = declared(source, "--gradebook", "sheet.csv", *column, *options)
        header, *lines = csv.reader(Path("out/upload.csv").read_text("utf-8").splitlines())
        place = next(n for n, title in enumerate(header) if title in ("Grade", "Note", "hw2 (5)"))
        ids = [line[1] if "ID" in header else line[0].split()[-1] for line in lines]
        marks = {id: line[place] for id, line in zip(ids, lines, strict=True) if id and line[place]}
        return marks, "\n".join(report["to_settle"])

    return run


def moodle(folders):
    return {f"{folder}_assignsubmission_file/hw2.py": text for folder, text in folders.items()}


def worksheet(header, *people, extra=""):
    lines = (f"Participant {n},{person},,100,\n" for n, person in enumerate(people, 1))
    return header.format(extra) + "".join(lines)


@pytest.mark.parametrize(("header", "title"), [(ENGLISH, "Group,"), (FRENCH, "Groupe,")])
@pytest.mark.parametrize(
    ("label", "group", "other"),
    [
        ("Row 3 Seat 4", "Row 3 Seat 4", "Row 4 Seat 3"),
        ("Bos 1030 lab", "Bo's 10:30 lab", "Bo"),
        ("Ramp;D", "R&D", "RD2"),
        ("team a", "team_a", "Team A"),
        ("Ann Lee fans", "Ann Lee fans", "Blue"),
    ],
)
def test_a_moodle_group_is_known_by_its_name_and_never_by_its_id(
    upload, header, title, label, group, other
):
    people = [f"Ann Lee,Submitted,{group}", f"Cy Fox,None,{other}", f"Di Wu,Submitted,{group}"]
    marks, _ = upload(moodle({f"{label}_2": FULL}), worksheet(header, *people, extra=title))
    assert marks == {"1": "100.00", "3": "100.00"}
    assert "Ann Lee (1); Di Wu (3)" in next(Path("out/feedback").iterdir()).read_text("utf-8")


@pytest.mark.parametrize(
    ("sheet", "listed"),
    [
        (
            worksheet(ENGLISH, "Ann,S,A/B", "Bo,S,AB", extra="Group,"),
            "Could be the group A/B or AB",
        ),
        (worksheet(ENGLISH, "Ann,S,BA", "Bo,S,B", extra="Group,"), "not the name, of Bo (2)"),
        (worksheet(FRENCH_BLIND, "S,X", "S,Y", extra="Groupe,"), "not the name"),
    ],
)
def test_a_moodle_group_that_is_not_certain_is_listed(upload, sheet, listed):
    marks, doubts = upload(moodle({"AB_2": FULL}), sheet)
    assert marks == {} and listed in doubts


@pytest.mark.parametrize(
    ("names", "sheet"),
    [
        (("Anonyme", "Anonyme"), worksheet(FRENCH_BLIND, "Remis", "Remis")),
        (("Participant",) * 2, worksheet(FRENCH_BLIND, "Remis,Bo", "Remis,Bo", extra="Par,")),
        (("Participant",) * 2, worksheet(ENGLISH, "Ann,Submitted", "Bo,Submitted")),
        ((". Ann", ".Bo"), worksheet(ENGLISH, ". Ann,Submitted", ".Bo,Submitted")),
        (
            ("Ann ONeil", "Bo"),
            worksheet(FRENCH, "Ann O'Neil,Remis,Bo", "Bo,Remis,Bo", extra="Par,"),
        ),
    ],
)
def test_a_moodle_participant_is_matched_by_id(upload, names, sheet):
    marks, doubts = upload(moodle({f"{names[0]}_1": FULL, f"{names[1]}_2": LESS}), sheet)
    assert (marks, doubts) == ({"1": "100.00", "2": "93.75"}, "")


@pytest.mark.parametrize(
    ("header", "usual", "odd"),
    [
        (ENGLISH, "Submitted for grading - Graded", "Draft (not submitted)"),
        (ENGLISH, "Submitted for grading", "Reopened"),
        (FRENCH, "Remis", "Brouillon"),
        (FRENCH, "Remis", "Remis - 2 jours en retard"),
    ],
)
def test_work_that_was_not_plainly_submitted_is_listed(upload, header, usual, odd):
    files = moodle({"Ann_1": FULL, "Bo_2": FULL, "Cy_3": FULL})
    _, doubts = upload(files, worksheet(header, f"Ann,{usual}", f"Bo,{odd}", f"Cy,{usual}"))
    assert doubts == f"Bo (Bo-2): Was graded, though the worksheet says: {odd}"


def test_moodles_worksheet_says_who_is_late(upload):
    sheet = worksheet(ENGLISH, "Ann,Submitted", "Bo,Submitted - 2 days late")
    files = moodle({"Ann_1": FULL, "Bo_2": FULL})
    assert upload(files, sheet, "--late-penalty=10%") == ({"1": "100.00", "2": "90.00"}, "")


def canvas(**people):
    return CANVAS + "".join(f"{name},{id},,,A,note,9,,\n" for name, id in people.items())


@pytest.mark.parametrize(
    ("file", "people", "marks"),
    [
        ("lab_12_700_9001_answers.py", {"Ann": 700}, {"700": "100.00"}),
        ("lab_12_LATE_700_9001_hw2.py", {"Ann": 700, "Bo": 12}, {"700": "100.00"}),
        ("always_late_700_9001_hw2.py", {"Ann": 700}, {"700": "100.00"}),
        ("ann_12_700_9001_hw2.py", {"Ann": 12, "Bo": 700}, {"12": "100.00"}),
        ("lab_12_700_9001_hw2.py", {"Ann": 12, "Bo": 700}, {}),
    ],
)
def test_a_number_in_a_canvas_name_is_not_taken_for_an_id(upload, file, people, marks):
    penalty = ["--late-penalty=50%"] * ("LATE" not in file)
    got, doubts = upload({file: FULL}, canvas(**people), *penalty)
    assert got == marks and bool(marks) != ("user 12 or user 700" in doubts)


def test_without_a_gradebook_a_numbered_canvas_name_is_listed(declared):
    report = declared(downloads.zipped({"lab_12_700_9001_hw2.py": FULL}, Path("class.zip")))
    assert report["students"][0]["id"] == "lab_12-700"
    assert "user 12 or user 700" in report["to_settle"][0]


def test_a_canvas_upload_holds_only_the_new_marks(upload):
    upload({"ann_1_50_hw2.py": FULL}, canvas(Ann=1, Bo=2))
    assert Path("out/upload.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,hw2 (5)",
        "    Points Possible,,,,,100",
        "Ann,1,,,A,100.00",
    ]


@pytest.mark.parametrize(
    ("files", "sheet"),
    [
        (moodle({"Cy Fox_1": FULL}), canvas(Ann=1)),
        ({"Wei Li/hw2.py": FULL}, worksheet(ENGLISH, "Li Wei,Submitted")),
    ],
)
def test_another_platforms_id_or_a_name_in_another_order_matches_nobody(upload, files, sheet):
    marks, doubts = upload(files, sheet)
    assert marks == {} and "Matches nobody" in doubts
