import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.classroom import appeals
from grader.classroom.appeals import LATE, TOTAL, Override
from grader.classroom.records import Entry, Row
from grader.errors import UsageError
from grader.result import Mark, Result

CLASS = [
    Entry("1", "José Ruiz", None, late=True),
    Entry("2", "Sam Lee", None, email="sam@example.edu"),
    Entry("3", "Sam Lee", None),
]
WORTH = {"loss": 2, "backward": 8}
HEADER = "student,question,points,reason\n"
MARKS = (Mark("loss", 0, 2, "failed"), Mark("backward", 8, 8, "passed"))
ROW = Row(CLASS[0], Result("hw", 0, MARKS), 8, 10)


def read(tmp_path, content):
    (tmp_path / "appeals.csv").write_bytes(content)
    return appeals.read(tmp_path / "appeals.csv", CLASS, WORTH)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEADER + 'José Ruiz,loss,1.5,"Near, enough"\n', "utf-8-sig"),
        ("Student;Question;Points;Reason\r\n;;;\r\nJosé Ruiz;loss;1,5;Near, enough\r\n", "cp1252"),
        ("reason\tpoints\tquestion\tstudent\nNear, enough\t1.5\tloss\t1\n", "utf-16"),
        ('"1", "loss", "1.5", "Near, enough"\n', "utf-8"),
        (" jose\u0301  ruiz , Loss , 1.5 , Near, enough\n", "utf-8"),
    ],
)
def test_an_untidy_file_reads_as_the_tidy_one(tmp_path, text, encoding):
    assert read(tmp_path, text.encode(encoding)) == (Override("1", "loss", 1.5, "Near, enough", 2),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Sam Lee,loss,1,Why", "ids 2, 3"),
        ("Jose Ruis,loss,1,Why", "Did you mean 'José Ruiz'"),
        (",loss,1,Why", "No student"),
        ("1,los,1,Why", "no question 'los'"),
        ("1,loss,3,Why", "from 0 to 2"),
        ("1,loss,nan,Why", "from 0 to 2"),
        ("1,loss,1,5,Why", "too many cells"),
        ("1,loss,1", "Give a reason"),
        ("2,loss,2,Why", "earlier line"),
    ],
)
def test_a_doubtful_line_is_refused_by_number(tmp_path, line, cause):
    with pytest.raises(UsageError, match=f"line 3: .*{cause}"):
        read(tmp_path, f"{HEADER}SAM@example.edu,loss,1,Why\n{line}\n".encode())


def test_blank_lines_and_long_reasons_count_towards_a_line_number(tmp_path):
    text = f'sep=,\n{HEADER},,,\n1,loss,1,"One,\n\ntwo"\n\nNobody,loss,1,Why\n'
    with pytest.raises(UsageError, match="line 8: No student"):
        read(tmp_path, text.replace("\n", "\r\n").encode("utf-16"))


@pytest.mark.parametrize(
    ("question", "points", "score"), [("loss", 2, 7.5), (LATE, 0, 8), (TOTAL, 9, 9)]
)
def test_the_penalty_follows_a_question_and_yields_to_a_total(question, points, score):
    assert appeals.settle(ROW, [Override("1", question, points, "Why")], 25).score == score


@given(st.floats(0, 50), st.floats(0, 100), st.sampled_from(["loss", "gone", TOTAL, LATE]))
def test_a_score_stays_in_range_even_if_the_points_have_since_changed(points, penalty, question):
    assert 0 <= appeals.settle(ROW, [Override("1", question, points, "Why")], penalty).score <= 10
