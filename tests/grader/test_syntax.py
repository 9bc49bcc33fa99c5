import sys

import pytest

from grader.grading import grade
from grader.report import render
from grader.submission import parse
from tests.grader.small import RIGHT

AROUND = """\
'''
def ends(v): return 0
'''
def square(v):
    return (v *
v)
{}
def total(v):
    \"""A sum.\"""
    return square(v).sum()
def ends(v): return v[0], v[-1]
"""


@pytest.mark.parametrize(
    "slope",
    [
        "def slope(v)\n    return 2 * v",
        "def slope(v):\n    return (2 * v",
        "def slope(v):\n    return 2 * v)",
        'def slope(v):\n    """Twice.\n    return 2 * v',
        "def slope(v):\n    # to do",
        "def slope(v):\n    w = v\n      return 2 * w",
        "@staticmethod\ndef slope(v):\n    return 2 v",
        "  def slope(v):\n    return 2 * v",
        "dfe slope(v):\n    return 2 * v",
        "TWO = 2 +\ndef slope(v): return TWO * v",
        "from numpy import add,\ndef slope(v): return add(v, v)",
        "def twice(v): return 2 ** * v\ndef slope(v): return twice(v)",
    ],
)
def test_a_syntax_error_spoils_only_the_function_that_holds_or_needs_it(lost, slope):
    [mark] = lost(AROUND.format(slope)).values()
    assert (mark.name, mark.mistake) == ("slope", "syntax-error")


def test_a_syntax_error_that_costs_nothing_is_still_reported(paper, runner):
    result = grade(paper, parse(f"{RIGHT}print 'done'"), runner)
    assert result.passed and "line 6: print 'done'" in render(result, "small.py")


def test_a_file_of_nothing_but_errors_is_refused_whole():
    assert "line 1: (" in parse("(\n" * 1_000).problem


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="This Python reads it.")
def test_syntax_that_is_too_new_names_both_versions(lost):
    message = lost(RIGHT + 'def slope(v): return t"{v}"')["slope"].message
    assert f"Python 3.{sys.version_info.minor} cannot read" in message and "Python 3.14" in message
