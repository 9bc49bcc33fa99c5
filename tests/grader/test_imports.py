"""An import costs marks only where it is used, and then the report names it."""

import pytest

from grader.submission import load, read
from tests.grader.small import RIGHT
from tests.grader.test_submission import zipped


@pytest.mark.parametrize(
    "code",
    [
        "import absent, jax\ndef slope(v): return jax.numpy.add(v, v)",
        "from numpy import add, absent\ndef slope(v): return add(v, v)",
        "from absent import *",
        "def slope(v):\n    import absent.more as a, fnann\n    return 2 * v if len(v) else a",
        "try: import absent\nexcept ImportError: absent = 2\ndef slope(v): return absent * v",
    ],
)
def test_an_import_that_is_never_used_costs_nothing(lost, code):
    assert lost(RIGHT + code) == {}


@pytest.mark.parametrize(
    "code",
    [
        "from absent import bar\ndef slope(v): return bar(2 * v)",
        "from absent import *\ndef slope(v): return bar(2 * v)",
        "import absent\n@absent.jit\ndef slope(v): return 2 * v",
        "def slope(v):\n    import absent\n    return absent.bar(v)",
    ],
)
def test_a_package_that_is_used_and_missing_is_named(lost, code):
    [mark] = lost(RIGHT + code).values()
    assert (mark.name, mark.mistake) == ("slope", "missing-package")
    assert "absent" in mark.diagnosis and "import" in mark.message


def test_helpers_are_found_in_a_zip_beside_the_file(lost):
    files = {
        "me/hw2.py": f"{RIGHT}from tools import twice\ndef slope(v): return twice(v)",
        "me/tools-1.py": "import absent, constants\ndef twice(v): return constants.TWO * v",
        "me/constants.py": "TWO = 2",
        "constants.py": "TWO = 3",
    }
    assert lost(load("a.zip", zipped(files), "hw2")) == {}


def test_a_helper_is_found_on_disk_and_obeys_the_bans(lost, tmp_path):
    (tmp_path / "hw2.py").write_text(f"{RIGHT}from tools import slope")
    (tmp_path / "tools.py").write_text("def slope(v): return 2 * v")
    assert lost(read(tmp_path / "hw2.py")) == {}
    (tmp_path / "tools.py").write_text("import fnann\ndef slope(v): return fnann.mlp")
    assert "You used fnann" in lost(read(tmp_path / "hw2.py"))["slope"].message
