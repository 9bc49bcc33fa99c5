"""However a table was saved, the reader gives the clean result or names the cause."""

import csv
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnann.errors import InputError
from fnann.files import cells
from fnann.files.datasets import load_dataset
from fnann.files.tables import read_table

HEADER = ["town", "mass", "depth", "kind"]
ROWS = [
    [
        ["Málaga", "New York", "Köln"][i % 3],
        f"{1000.5 + 37 * i}",
        f"{i * i % 7 - 2.25}",
        "ab"[i % 2],
    ]
    for i in range(12)
]
X = [[r[0] == "Köln", r[0] == "Málaga", r[0] == "New York", *map(float, r[1:3])] for r in ROWS]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


CLEAN = written([HEADER, *ROWS])
HEAD, BODY = CLEAN.split("\n", 1)
UNTIDY = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": written([HEADER, *ROWS], delimiter=" ").replace(" -", "   -"),
    "space after comma": CLEAN.replace(",", ", "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": written([[c.replace(".", ",") for c in r] for r in [HEADER, *ROWS]]),
    "thousands": written([HEADER, *([r[0], f"{float(r[1]):,}", *r[2:]] for r in ROWS)]),
    "all quoted": written([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "title": "Survey of towns, 2024\n\n" + CLEAN,
    "padded title": "Survey of towns,,,\n,,,\n" + CLEAN,
    "export details": "Exported by,Lab 3\nRows,12\n" + CLEAN,
    "comments": "# one, two\n# three\n" + CLEAN + "# end\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "group names": "Place,Size,Size,Answer\n" + CLEAN,
    "units": f"{HEAD}\n,g,mm,\n{BODY}",
    "totals": CLEAN + "Total,14448,-4,\n",
    "footer": CLEAN + "\nSource: a survey\n",
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "header again": CLEAN.replace("Köln,1185", HEAD + "\nKöln,1185"),
    "letter case": CLEAN.replace("New York", "NEW  YORK", 1).replace("kind", " Kind "),
    "separate accents": CLEAN.replace("á", "a\u0301", 1),
    "minus signs": CLEAN.replace("-", "\u2212"),
}


def load(tmp_path, content, target="kind", **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_dataset(path, target, **options)


def assert_clean(data):
    np.testing.assert_array_equal(data.x, X)
    assert [data.classes[i] for i in data.y] == [row[3] for row in ROWS]
    assert data.feature_names == ("town=Köln", "town=Málaga", "town=New York", "mass", "depth")


@pytest.mark.parametrize("target", ["kind", "last"])
@pytest.mark.parametrize("variant", UNTIDY)
def test_an_untidy_file_gives_the_clean_result(tmp_path, variant, target):
    assert_clean(load(tmp_path, UNTIDY[variant], target))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_settles_the_encoding(tmp_path, encoding):
    assert_clean(load(tmp_path, CLEAN.encode(encoding)))


def test_a_windows_encoding_is_asked_for_and_not_guessed(tmp_path):
    with pytest.raises(InputError, match=r"line 2: not utf-8 text.*--encoding"):
        load(tmp_path, CLEAN.encode("cp1252"))
    assert_clean(load(tmp_path, CLEAN.encode("cp1252"), encoding="cp1252"))


@pytest.mark.parametrize("title", ["", "Survey of towns\n\n"])
def test_without_a_header_no_row_is_lost(tmp_path, title):
    data = load(tmp_path, title + BODY, 4)
    np.testing.assert_array_equal(data.x, X)
    assert "no header" in data.summary


@pytest.mark.parametrize(
    "content",
    [
        "2019,2020,2021,kind\n" + "1,7,3,a\n4,2,6,b\n" * 4,
        "0,1,2\n" + "1.5,7.5,3.5\n4.5,2.5,6.5\n" * 4,
        "a,b,c\n" + "1,7,3\n4,2,6\n" * 4 + "20,36,36\n",
    ],
)
def test_numbers_that_are_names_or_sums_are_no_data(tmp_path, content):
    assert len(load(tmp_path, content, "last").y) == 8


def test_a_table_of_words_has_a_header_only_if_its_first_row_never_recurs(tmp_path):
    body = "red,yes\nblue,no\n" * 4
    assert len(load(tmp_path, body, 2).y) == len(load(tmp_path, "hue,ripe\n" + body, 2).y) == 8


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        ("", 1, "is empty"),
        (HEAD, "kind", "no rows of data"),
        (CLEAN, "kinds", "no column 'kinds'. Did you mean 'kind'"),
        (CLEAN, 5, "run from 1 to 4"),
        (BODY, "kind", "no header, so give a position"),
        (CLEAN.replace("1000.5", "heavy"), "kind", "line 2, column 'mass': 'heavy'"),
        ("Title\n\n" + CLEAN.replace("1074.5", "inf"), "kind", "line 6, column 'mass': 'inf'"),
        (
            "mass,kind\n2e38,a\n3e38,b\n1e39,a\n",
            "kind",
            "line 4, column 'mass': '1e39' is too large",
        ),
        (BODY.replace("1000.5", "heavy"), 4, "line 1, column 2: 'heavy'"),
        ("1.5,a\nlost,b\n" + "2.5,a\n3.5,b\n" * 5, 2, "line 2, column 1: 'lost'"),
        (CLEAN.replace("1074.5", "1074,5"), "kind", "line 4: 5 cells, where the table has 4"),
        (CLEAN.replace("1074.5,", ""), "kind", "line 4: 3 cells"),
        (CLEAN[:-8], "kind", "line 13: 3 cells"),
        (CLEAN.replace("Köln", '"Köln', 1), "kind", "line 4: a quotation mark"),
        (BODY[:1].encode("utf-16-le"), 1, "not utf-8 text"),
        (b"PK\x03\x04 cut short", 1, "not a readable workbook"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, target, message):
    with pytest.raises(InputError, match=message) as error:
        load(tmp_path, content, target)
    assert "table.csv" in str(error.value)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(cells, "MAX_CELLS", 20)
    with pytest.raises(InputError, match="more than 20 cells"):
        load(tmp_path, CLEAN)


def test_a_workbook_gives_the_same_result_and_asks_which_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for row in [["Survey"], [], HEADER, *([r[0], *map(float, r[1:3]), r[3]] for r in ROWS)]:
        book.active.append(row)
    book.save(path)
    assert_clean(load_dataset(path, "kind"))
    assert load_dataset(path, "kind").lines[0] == 4
    book.create_sheet("Notes").append(["Read me"])
    book.save(path)
    assert_clean(load_dataset(path, "kind", sheet="sheet"))
    with pytest.raises(InputError, match="--sheet"):
        load_dataset(path, "kind")


def test_a_cell_merged_downwards_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["site", "v"], ["north", 1.234], [None, 2], ["south", 3]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    data = load_dataset(tmp_path / "book.xlsx", "site")
    assert data.y.tolist() == [0, 0, 1]
    np.testing.assert_allclose(data.x[:, 0], [1.234, 2, 3], rtol=1e-6)


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@settings(max_examples=60)
@given(st.lists(WORDS, min_size=3, max_size=8), st.sampled_from(",;\t"))
def test_any_text_written_by_the_csv_module_comes_back(tmp_path_factory, words, separator):
    rows = [[f"{i}.5", word, str(i)] for i, word in enumerate(words)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(written([["a", "b", "c"], *rows], delimiter=separator).encode())
    assert read_table(path).cells[:].tolist() == rows


def test_reading_does_not_import_jax(python):
    code = "import sys, fnann.files.datasets, fnann.files.series; print('jax' in sys.modules)"
    assert python("-c", code).out.strip() == "False"


def test_a_failed_formula_in_a_workbook_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS, ["Köln", "#DIV/0!", 1, "a"]]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match=r"line 14, column 'mass': '#DIV/0!' is a formula"):
        load_dataset(tmp_path / "book.xlsx", "kind")
    assert len(load_dataset(tmp_path / "book.xlsx", "kind", drop=["mass"]).y) == 13


@pytest.mark.parametrize(
    ("first", "target", "is_header"),
    [
        ([2019, 2020, 2021], "last", True),
        ([1, 2, 3, 4, 5, 6], "last", True),
        ([450, 900, 520], "520", True),
        ([1, 2, 3], "last", False),
        ([450, 900, 520], "last", False),
    ],
)
def test_a_first_row_of_numbers_is_a_header_only_on_evidence(tmp_path, first, target, is_header):
    rows = np.random.default_rng(0).uniform(0, 9, (30, len(first))).round(2).tolist()
    (tmp_path / "table.csv").write_text(written([first, *rows]))
    data = load_dataset(tmp_path / "table.csv", target, keep_odd=True)
    assert (data.schema["has_header"], len(data.y)) == (is_header, 31 - is_header)
