import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader import handout, notebook, unpack
from grader.magics import without_magics
from grader.submission import load
from tests.grader.small import RIGHT

ACCENTED = f"# Zoë\u2019s work\n{RIGHT}"
MAGICS = """\
!pip install "x # it's
%matplotlib inline
files = !ls
pip install jax
np.sum?
for i in range(2):
    %timeit square(i)
%time TWO = (5
% 3)
def slope(v): return TWO * v
"""
EXPERIMENTS = "import matplotlib.pyplot as plt\nx = input()\nplt.show()\nwhile True: total = 1\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def ipynb(*cells):
    return notebook.as_json([("markdown", "It's prose."), *(("code", c) for c in cells)], {})


FILES = {
    "bom-crlf.py": ACCENTED.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.py": ACCENTED.replace("\n", "\r\n").encode("utf-16"),
    "utf16-unmarked.py": ACCENTED.encode("utf-16-be"),
    "cp1252.py": ACCENTED.encode("cp1252"),
    "magics.py": (RIGHT + MAGICS).encode(),
    "experiments.py": (RIGHT + EXPERIMENTS).encode(),
    "mac.zip": zipped(
        {"me/hw2 (1).py": RIGHT, "me/hw1.py": "", "__MACOSX/me/._hw2 (1).py": b"\0\5\26\7"}
    ),
    "stub-and-notebook.zip": zipped(
        {"hw2.py": handout.stubs()["hw2"].read_bytes(), "hw2.ipynb": ipynb(RIGHT)}
    ),
    "untidy.ipynb": ipynb("%%bash\nls (", f"%%time\n{RIGHT}", MAGICS, "oops(", EXPERIMENTS),
    "download.ipynb.txt": ipynb(RIGHT),
    "pictures.ipynb": ipynb(RIGHT).replace(b'"outputs": []', b'"outputs": ["%5000000d"]' % 0),
    "redefined.ipynb": ipynb(
        "import fnann, nmupy\ndef slope(v): return fnann",
        "def ends(v:",
        "@typo\ndef total(): 0",
        RIGHT,
    ),
    "retyped.ipynb": ipynb(RIGHT, "TWO = tow", "TWO = 2", "def slope(v): return TWO * v"),
    "leading-space.ipynb": ipynb(" ONE = 1\nTWO = 2", RIGHT, "  def slope(v):\n    return TWO * v"),
    "prompts.ipynb": ipynb(RIGHT, ">>> def slope(v):\n...     return TWO * v", "In [3]: TWO = 2"),
    "wrapped-then-redefined.ipynb": ipynb(
        RIGHT, "def f(v): return 2 * v", "slope = f", "def f(v): return 0"
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_an_untidy_file_gets_its_marks(lost, name):
    assert lost(load(name, FILES[name], "hw2")) == {}


REFUSED = {
    "line 2: def f(:": ("hw2.py", b"\ndef f(:"),
    "a PDF": ("hw2.py", b"%PDF-1.7"),
    "rich text": ("hw2.py", b"{\\rtf1"),
    "not text": ("hw2.py", b"\x89PNG\0\0"),
    "over 1 MB": ("hw2.py", b"#" * 1_000_001),
    "whole Jupyter notebook": ("hw2.ipynb", ipynb(RIGHT)[:-9]),
    "damaged": ("hw2.zip", zipped({"hw2.py": RIGHT})[:-9]),
    "no .py": ("hw2.zip", zipped({"hw2.pdf": ""})),
    "a/hw2.py, b/hw2.py": ("hw2.zip", zipped({"a/hw2.py": "1", "b/hw2.py": "2"})),
    "unusual compression": ("hw2.zip", zipped({"hw2.py": RIGHT}, zipfile.ZIP_BZIP2)),
    "over 5,000 files": ("hw2.zip", zipped(dict.fromkeys(map(str, range(5_001)), ""))),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_file_that_cannot_be_graded_gets_the_cause(lost, words):
    assert words in lost(load(*REFUSED[words], "hw2"))["square"].message


def test_a_zip_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(unpack, "MAX_FILE_BYTES", 1_000)
    assert "The file is over" in load("a.zip", zipped({"a.py": "#" * 1_001})).problem


@given(st.sampled_from(["mac.zip", "untidy.ipynb", "utf16.py"]), st.randoms(use_true_random=True))
def test_a_damaged_file_never_raises(name, random):
    for _ in range(10):
        data = bytearray(FILES[name])
        data[random.randrange(len(data))] = random.randrange(256)
        handed_in = load(name, bytes(data), "hw2")
        assert handed_in.problem or handed_in.source


@pytest.mark.parametrize(
    "python", ['"""\n%d\n!x\n"""', "a = 7 \\\n% 2", "a = (1 # )\n!= 2)", "a = [')',\n1\n% 2]"]
)
def test_python_that_looks_like_a_magic_is_kept(python):
    assert without_magics(python) == python


@pytest.mark.parametrize("line", ["return 1 / 0", "return 1 +"])
def test_a_notebooks_last_definition_counts_and_its_line_is_given_by_cell(lost, line):
    [mark] = lost(load("a.ipynb", ipynb(RIGHT, f"%time 1\ndef slope(v):\n    {line}"))).values()
    assert f"cell 3, line 3: {line}" in mark.message


def test_a_renamed_function_is_pointed_out(lost):
    assert "If my_slope is meant" in lost(RIGHT.replace("slope", "my_slope"))["slope"].message
