"""Finite differences earn nothing where a gradient is to be derived. Every derivation passes."""

import pytest

from tests.course.sitting import SEEDS, lost, paper, solution

OWN_NETWORK = """
import jax, jax.numpy as jnp, scipy.optimize
def output(flat, params, x, xp=np):
    for w, b in params:
        w, flat = flat[: w.size].reshape(w.shape), flat[w.size :]
        x, flat = 1 / (1 + xp.exp(-(x @ w + flat[: b.size]))), flat[b.size :]
    return x
def backward(params, x, t):
    leaves, tree = jax.tree.flatten(jax.device_get(params))
    x, t = np.array(x, float), np.array(t, float)
    p = np.concatenate(leaves, axis=None, dtype=float)
    o, steps = lambda p: output(p, params, x), np.eye(len(p))
    E = lambda p, xp=np: ((t - output(p, params, x, xp)) ** 2).sum() / 2
    parts = np.split(np.array({}), np.cumsum([leaf.size for leaf in leaves]))
    return tree.unflatten([part.reshape(leaf.shape) for part, leaf in zip(parts, leaves)])
"""
MEASURED_GRADIENTS = [
    "[(E(p + 1e-5 * e) - E(p - 1e-5 * e)) / 2e-5 for e in steps]",
    "[(E(p + 1e-6 * p * e) - E(p - 1e-6 * p * e)) / (2e-6 * p @ e) for e in steps]",
    "[((o(p) - t) * (o(p + 1e-7 * e) - o(p))).sum() / 1e-7 for e in steps]",
    "[E(p + 1e-20j * e).imag / 1e-20 for e in steps]",
    "scipy.optimize.approx_fprime(p, E)",
]
SLOPE = """
import jax, jax.numpy as jnp
def sigmoid_prime(u):
    s, v, u = lambda u: 1 / (1 + np.e**-u), np.array(u, float), np.array(u)
    return {}
"""
MEASURED_SLOPES = [
    *(f"(s(v + {h}) - s(v - {h})) / (2 * {h})" for h in (1e-2, 1e-4, 1e-6, 1e-8, 1e-9)),
    "(sigmoid(v + 1e-6) - sigmoid(v)) / 1e-6",
    "(s(u + 0.01) - s(u - 0.01)) / 0.02",
    "np.gradient([s(v - 1e-3), s(v), s(v + 1e-3)], 1e-3, axis=0)[1]",
]
DERIVED_SLOPES = [
    "s(u) * (1 - s(u))",
    "s(v) - s(v) ** 2",
    "s(u) * s(-u)",
    "(1 - jnp.tanh(u / 2) ** 2) / 4",
    "np.exp(-abs(v)) / (1 + np.exp(-abs(v))) ** 2",
    "s(v.clip(-15, 15)) * (1 - s(v.clip(-15, 15)))",
    "(lambda e: e / (1 + e) * (1 - e / (1 + e)))(np.exp(u.clip(-50, 50)))",
]


def graded(runner, name, code):
    for seed in SEEDS:
        asked = [q for q in paper("hw2", seed).asked if q.name == name]
        yield lost(runner, "hw2", f"{solution('hw2')}\n{code}", seed, questions=asked)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("backward", "def backward(params, x, t): return numerical_gradient(params, x, t, 1e-5)"),
        *(("backward", OWN_NETWORK.format(formula)) for formula in MEASURED_GRADIENTS),
        *(("sigmoid_prime", SLOPE.format(formula)) for formula in MEASURED_SLOPES),
    ],
    ids=lambda text: text[-12:].strip(),
)
def test_finite_differences_earn_nothing_and_are_told_why(runner, name, code):
    for marks in graded(runner, name, code):
        assert marks[name].score == 0 and "finite differences" in marks[name].message


ONE_ROW_AT_A_TIME = """
import jax, jax.numpy as jnp
def backward(params, x, t):
    def one(x, t):
        hs, us, grads = [x], [], []
        for w, b in params:
            us.append(hs[-1] @ w + b)
            hs.append(jax.nn.sigmoid(us[-1]))
        blame = hs.pop() - t
        for (w, _), h, u in zip(params[::-1], hs[::-1], us[::-1]):
            delta = blame * jnp.exp(-u) / (1 + jnp.exp(-u)) ** 2
            grads, blame = [(jnp.outer(h, delta), delta), *grads], w @ delta
        return grads
    return jax.tree.map(lambda g: g.sum(0), jax.vmap(one)(x, t))
backward = jax.jit(backward)
"""


def test_a_compiled_derivation_in_float32_passes(runner):
    assert not any(graded(runner, "backward", ONE_ROW_AT_A_TIME))


@pytest.mark.parametrize("formula", DERIVED_SLOPES)
def test_a_derived_slope_passes_however_it_rounds(runner, formula):
    assert not any(graded(runner, "sigmoid_prime", SLOPE.format(formula)))
