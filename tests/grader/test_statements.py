import pytest

from tests.grader.small import RIGHT


@pytest.mark.parametrize(
    "experiment",
    [
        "P, slope = ends(np.loadtxt('absent'))",
        "slope = total(np.loadtxt('absent'))",
        "slope = []\nslope.append(input())",
        "with open('absent') as file:\n    slope = np.mean(total(file))",
        "try:\n    slope = input()\nfinally:\n    slope += 1",
    ],
)
def test_an_experiment_that_reuses_a_functions_name_is_not_run(lost, experiment):
    assert lost(RIGHT + experiment) == {}


@pytest.mark.parametrize(
    "definition",
    [
        "slope = lambda v: 2 * v",
        "slope = np.vectorize(lambda x: 2 * x)",
        "import functools\nslope = functools.partial(np.multiply, 2)",
        "def times(n):\n    def f(v): return n * v\n    return f\nslope = times(2)",
        "def kept(f): return f\nslope = kept(lambda v: 2 * v)",
        "twice = np.vectorize(lambda x: 2 * x)\nslope = twice",
        "TWO = np.pi\nTWO = 1\nTWO *= 2\ndef slope(v): return TWO * v",
        "if np:\n    def slope(v): return 2 * v",
        "def slope(v): return slope.factor * v\nslope.factor = 2",
    ],
)
def test_a_function_may_be_replaced_by_any_other(lost, definition):
    assert lost(RIGHT.replace("2 * v", "0") + definition) == {}
