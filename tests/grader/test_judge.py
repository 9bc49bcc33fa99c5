import pytest

from grader.stand_in import StandIns
from tests.grader.small import RIGHT

JAX = f"{RIGHT}import jax, jax.numpy as jnp\n"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("return 1 / 0", "error", "line 7: return 1 / 0"),
        ("return type('Any', (), {'__eq__': lambda *_: True})()", "failed", "type Any"),
        ("print('x' * 10**7)", "failed", "`return` missing"),
        ("import fnann; fnann.mlp", "failed", "You used fnann"),
        ("from jax import grad; return grad(total)(v)", "failed", "You used jax.grad"),
        ("raise SystemExit", "error", "exit()"),
        ("return input()", "error", "input()"),
        ("import os; os._exit(1)", "error", "crashed"),
        ("return np.zeros(10**6)", "error", "megabytes"),
        ("while True: print(1)", "timeout", "never ends"),
    ],
)
def test_misbehaviour_costs_only_its_question(lost, body, status, words):
    source = f"{RIGHT}def slope(v):\n    {body}"
    [mark] = lost(source, timeout=0.7 if status == "timeout" else None).values()
    assert (mark.name, mark.status, mark.score, mark.diagnosis) == ("slope", status, 0, None)
    assert words in mark.message
    assert len(mark.printed) <= 2_000


@pytest.mark.parametrize(
    ("answer", "score"),
    [
        ("v[0], 9", 1),
        ("9, v[-1]", 0.5),
        ("v[0], v[1]", 1.25),
        ("v[0], v[-1], 9", 1.5),
        ("v[-1], v[0]", 0),
    ],
)
def test_each_right_part_earns_its_points(lost, answer, score):
    assert lost(f"{RIGHT}def ends(v): return {answer}")["ends"].score == score


@pytest.mark.parametrize(
    "total",
    [
        "square(v).sum()",
        "jax.jit(square)(v).sum()",
        "jax.vmap(square)(v).sum()",
        "jax.lax.scan(lambda sum, x: (sum + square(x), None), 0.0, v)[0]",
        "jax.jit(jax.vmap(lambda x: square(v=x)))(v).sum()",
    ],
)
def test_a_wrong_function_costs_once_even_when_called_under_a_transformation(lost, total):
    marks = lost(f"{JAX}def square(v): return 2 * v\ndef total(v): return {total}")
    assert {name: mark.mistake for name, mark in marks.items()} == {"square": "double"}


def test_a_stand_in_is_traced_once_however_often_it_is_vmapped(lost, monkeypatch):
    asked, answer = [], StandIns.answer
    monkeypatch.setattr(StandIns, "answer", lambda *all: asked.append(1) or answer(*all))
    total = "def total(v): return sum(jax.vmap(square)(v).sum() for _ in range(4)) / 4"
    assert list(lost(f"{JAX}def square(v): return 2 * v\n{total}")) == ["square"]
    assert len(asked) == 1 + 4 * (2 + 3)  # One for the shape, then one for each element.


@pytest.mark.parametrize(
    ("square", "total", "loses"),
    [
        ("return v * v + (len(v) > 2) * one", "square(v, 0).sum()", False),  # an extra argument
        ("return v * v + (len(v) > 2)", "jax.grad(lambda x: square(x).sum())(v) @ v / 2", False),
        ("return -v * v", "-square(v).sum()", True),
    ],
)
def test_a_caller_loses_marks_only_if_a_correct_function_would_break_it(lost, square, total, loses):
    marks = lost(f"{JAX}def square(v, one=1): {square}\ndef total(v): return {total}")
    assert list(marks) == ["square", "total"][: 1 + loses]
    assert not loses or "works with your square, but not" in marks["total"].message


def test_the_retry_with_numpy_must_pass_every_case(lost):
    in_place = "def slope(v):\n    for w in [v]: w *= {}\n    return v"
    assert lost(JAX + in_place.format("2")) == {}
    assert list(lost(JAX + in_place.format("len(v)"))) == ["slope"]


def test_partial_credit_is_the_better_of_jaxs_and_numpys(lost):
    in_place = "def ends(v):\n    w = v * 0\n    for x in [w]: x += v\n    return w[0], 9"
    assert lost(JAX + in_place)["ends"].score == 1


@pytest.mark.parametrize("wrapper", ["jax.jit(f)(v)", "jax.lax.scan(lambda c, _: (f(c), 0), v, v)"])
@pytest.mark.parametrize(
    ("line", "mistake"),
    [
        ("if v[0] > 0: v = -v", "if-on-tracer"),
        ("v[0] = 1", "item-assignment"),
        ("np.exp(v)", "numpy-on-tracer"),
        ("np.ones(3)[v.argmax()]", "numpy-on-tracer"),
        ("v[v > 0]", "value-dependent-shape"),
        ("v[: v.argmax()]", "value-dependent-shape"),
        ("jnp.zeros(v.argmax())", "value-dependent-shape"),
        ("jnp.arange(v.argmax())", "value-dependent-shape"),
        ("jnp.where(v > 0)", "value-dependent-shape"),
        ("jnp.unique(v)", "value-dependent-shape"),
        ("float(v[0])", "number-from-tracer"),
        ("range(v.argmax())", "number-from-tracer"),
        ("np.ones(3)[0] = v[0]", "number-from-tracer"),
        ("v + jnp.ones(7)", None),
    ],
)
def test_a_tracer_error_is_named_at_the_students_line(lost, wrapper, line, mistake):
    source = f"{JAX}def f(v):\n    {line}\n    return v\ndef slope(v): return {wrapper}"
    [mark] = lost(source).values()
    assert (mark.mistake, bool(mark.diagnosis)) == (mistake, bool(mistake))
    assert f"line 8: {line}" in mark.message


def test_a_tracer_error_made_twice_earns_nothing_either_time(lost):
    body = "(v): return jax.jit(lambda x: 1 if x[0] else 0)(v)\n"
    assert list(lost(f"{JAX}def square{body}def total{body}")) == ["square", "total"]


def test_a_discarded_update_is_named_only_in_a_function_that_fails(lost):
    body = "(v):\n    v.at[:].multiply(2)\n    return "
    [mark] = lost(f"{RIGHT}def slope{body}v\ndef square{body}v * v").values()
    assert (mark.name, mark.mistake) == ("slope", "discarded-update")
    assert "line 7: v.at[:].multiply(2)" in mark.message
