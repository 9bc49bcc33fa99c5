"""Known ways to get backpropagation wrong, written out in NumPy."""

from functools import partial

import numpy as np

from grader.assignment import Mistake
from grader.course.authoring import slips
from grader.course.hw2_loops import Array, Layers, Socket, descend, differences, learn


def squash(u: Array) -> Array:
    return 1 / (1 + np.exp(-u))


def slope(h: Array) -> Array:
    return h * (1 - h)


def layers(params: Layers, x: Array, net: Socket = lambda h, w, b: h @ w + b) -> list[Array]:
    hs = [x]
    for w, b in params:
        hs.append(squash(net(hs[-1], w, b)))
    return hs


def errors(total: Socket) -> Socket:
    return lambda params, x, t: total(t, layers(params, x)[-1])


def slopes(
    params: Layers,
    x: Array,
    t: Array,
    error: Socket = lambda t, o: o - t,
    top: Socket = slope,
    hidden: Socket = slope,
    back: Socket = lambda delta, w, dw: delta @ w.T,
    outer: Socket = lambda h, delta: h.T @ delta,
    bias: Socket = lambda delta: delta.sum(0),
) -> Layers:
    """Backpropagation with a socket for each slip."""
    *hs, o = layers(params, x)
    delta = error(t, o) * top(o)
    found: Layers = []
    for depth in reversed(range(len(params))):
        found.insert(0, (outer(hs[depth], delta), bias(delta)))
        # Even at the first layer, as many students do: where theirs raises, this must too.
        delta = back(delta, params[depth][0], found[0][0]) * hidden(hs[depth])
    return found


def twice(h: Array) -> Array:
    return slope(squash(h))


def stepping(mistake: Mistake) -> Mistake:
    def step(params: Layers, x: Array, t: Array, lr: float) -> Layers:
        assert mistake.function
        return descend(params, mistake.function(params, x, t), lr)

    return mistake._replace(function=step)


def stale(params: Layers, x: Array, t: Array, lr: float) -> Layers:
    found = slopes(params, x, t, back=lambda delta, w, dw: delta @ (w - lr * dw).T)
    return descend(params, found, lr)


def frozen_biases(params: Layers, x: Array, t: Array, lr: float) -> Layers:
    return descend(params, slopes(params, x, t, bias=lambda delta: 0), lr)


ACTIVATION = "You applied sigmoid_prime to the activation; it takes the pre-activation."
MEAN = "You took a mean where E is a sum over examples and outputs."
HALF = "You dropped the 1/2 in E. It is there to cancel the 2 that differentiating brings down."
STAR = "You used * (element by element) where a matrix product, @, is needed."
COLUMN = "Shapes (n,) and (n, 1) got mixed up: together they broadcast to (n, n). Print them."
UNCHANGED = "The weights come back unchanged. With JAX arrays, -= and .at make new ones: keep them."
NAN = Mistake(
    "overflow",
    "Large inputs give NaN: exp overflows, and infinity over infinity is not a number.",
    symptom=lambda got, u: np.isnan(got).any() and abs(u[np.isnan(got)]).min() > 80,
)

SIGMOID = [NAN, Mistake("mirror", "The sign in the exponent is wrong.", lambda u: squash(-u))]
SIGMOID_PRIME = [
    NAN,
    Mistake("activation", "You treated u as the activation; it is the pre-activation.", slope),
]
FORWARD = [
    Mistake("star", STAR, partial(layers, net=lambda h, w, b: h * w + b)),
    Mistake("no-bias", "The bias is left out.", partial(layers, net=lambda h, w, b: h @ w)),
    Mistake("column", COLUMN, partial(layers, net=lambda h, w, b: h @ w + b[:, None])),
    Mistake("no-input", "The list must start with the input.", lambda *case: layers(*case)[1:]),
]
LOSS = [
    Mistake("no-half", HALF, errors(lambda t, o: ((t - o) ** 2).sum())),
    Mistake("mean", MEAN, errors(lambda t, o: ((t - o) ** 2).mean() / 2)),
    Mistake("mean", MEAN, errors(lambda t, o: ((t - o) ** 2).sum(1).mean() / 2)),
    Mistake("column", COLUMN, errors(lambda t, o: ((t - o.squeeze()) ** 2).sum() / 2)),
    Mistake("column", COLUMN, errors(lambda t, o: ((t.ravel() - o) ** 2).sum() / 2)),
    Mistake("column", COLUMN, errors(lambda t, o: ((t - o.ravel()) ** 2).sum() / 2)),
    Mistake("column", COLUMN, errors(lambda t, o: ((t - o.squeeze(1)) ** 2).sum() / 2)),
]
backward_slips = partial(slips, slopes)
BACKWARD = [
    *backward_slips(
        "activation", ACTIVATION, {"top": twice, "hidden": twice}, {"top": twice}, {"hidden": twice}
    ),
    *backward_slips(
        "no-top", "The output's delta is missing the sigmoid's derivative.", {"top": np.sign}
    ),
    *backward_slips(
        "no-hidden", "Hidden deltas are missing the sigmoid's derivative.", {"hidden": np.sign}
    ),
    *backward_slips(
        "sign",
        "The sign is flipped. The gradient points uphill, and a step goes against it.",
        {"error": lambda t, o: t - o},
    ),
    *backward_slips("no-half", HALF, {"error": lambda t, o: 2 * (o - t)}),
    *backward_slips(
        "mean",
        MEAN,
        {"error": lambda t, o: (o - t) / len(t)},
        {"error": lambda t, o: (o - t) / t.size},
        {"bias": lambda delta: delta.mean(0)},
        {"outer": lambda h, delta: h.T @ delta / len(h)},
    ),
    *backward_slips(
        "mean-twice",
        "You averaged over the batch twice, and E is a sum: it needs no mean at all.",
        {"error": lambda t, o: (o - t) / len(t) ** 2},
    ),
    *backward_slips(
        "star", STAR, {"back": lambda d, w, dw: d * w.T}, {"outer": lambda h, d: h.T * d}
    ),
    *backward_slips(
        "transpose",
        "A transpose is missing or misplaced. Square layers hide that: check each product's shape.",
        {"back": lambda d, w, dw: d @ w},
        {"outer": lambda h, d: h @ d},
        {"outer": lambda h, d: d.T @ h},
    ),
    *backward_slips(
        "bias-sum",
        "The bias gradient is not summed over the examples, which all share one bias.",
        {"bias": lambda delta: delta},
        {"bias": lambda delta: delta[0]},
    ),
    *backward_slips(
        "bias-axis",
        "The bias gradient has an extra axis: its shape must be (n,), not (n, 1) or (1, n).",
        {"bias": lambda delta: delta.sum(0)[None]},
        {"bias": lambda delta: delta.sum(0)[:, None]},
    ),
    Mistake(
        "reversed",
        "The layers are in reverse order. You find the last one first, but params starts at x.",
        lambda *case: slopes(*case)[::-1],
    ),
]
SGD_STEP = [
    *map(stepping, BACKWARD),
    Mistake("stale", "You sent the error back through weights that were already updated.", stale),
    Mistake("frozen-bias", "The biases are never updated.", frozen_biases),
    Mistake("unchanged", UNCHANGED, lambda params, *_: params),
]


def loss(params: Layers, x: Array, t: Array) -> float:
    return ((t - layers(params, x)[-1]) ** 2).sum() / 2


def step(params: Layers, x: Array, t: Array, lr: float) -> Layers:
    return descend(params, slopes(params, x, t), lr)


def quotient(name: str, hint: str, formula: Socket) -> Mistake:
    return Mistake(name, hint, partial(differences, loss, quotient=formula))


def unrestored(at: Socket, eps: float) -> float:
    return (at(eps) - at(-eps, keep=True)) / (2 * eps)


ONE_SIDED = "You moved the weight to one side only. The formula looks at both sides."
WIDTH = "You divided by the wrong amount. How far apart are the two points?"
NUMERICAL_GRADIENT = [
    quotient("one-sided", ONE_SIDED, lambda at, eps: (at(eps) - at(0)) / eps),
    quotient("one-sided", ONE_SIDED, lambda at, eps: (at(eps) - at(0)) / (2 * eps)),
    quotient("width", WIDTH, lambda at, eps: (at(eps) - at(-eps)) / eps),
    quotient("width", WIDTH, lambda at, eps: (at(eps) - at(-eps)) / 2 * eps),
    quotient("unrestored", "Each weight must be put back before the next is moved.", unrestored),
    quotient(
        "unmoved",
        "Every slope is 0, so both losses saw the same weights. Are two names sharing one array, "
        "or is the new array that .at returns thrown away?",
        lambda at, eps: 0,
    ),
    Mistake(
        "exact",
        "That is the exact gradient. A check must not rely on backward, and must use this eps.",
        lambda params, x, t, eps: slopes(params, x, t),
    ),
]


def training(online: bool) -> list[Mistake]:
    run = partial(learn, step=step, loss=loss, online=online)

    def shifted(params: Layers, x: Array, t: Array, lr: float, epochs: int) -> tuple:
        last, after = run(params, x, t, lr, epochs)
        return last, [loss(params, x, t), *after[:-1]]

    def forgetful(params: Layers, x: Array, t: Array, lr: float, epochs: int) -> tuple:
        last, after = run(params, x, t, lr, 1)
        return last, after * epochs

    return [
        Mistake("before", "Each error is measured before its epoch, not after.", shifted),
        Mistake("forgetful", "Every epoch starts again from the first weights.", forgetful),
        Mistake(
            "unkept",
            "The weights never change. sgd_step returns new params, and leaves the old alone.",
            partial(run, step=lambda params, *_: params),
        ),
        Mistake(
            "schedule",
            "Batch learning takes one step an epoch; online learning takes one for each example.",
            partial(run, online=not online),
        ),
        Mistake("mean", MEAN, partial(run, loss=lambda p, x, t: loss(p, x, t) / len(x))),
    ]


TRAIN_BATCH = [
    *training(online=False),
    Mistake(
        "mean",
        MEAN,
        lambda p, x, t, lr, n: learn(p, x, t, lr / len(x), n, step=step, loss=loss, online=False),
    ),
]
TRAIN_ONLINE = [
    *training(online=True),
    Mistake(
        "last-row",
        "Each error is the loss on the last example alone. It should be on all of them.",
        partial(learn, step=step, loss=lambda p, x, t: loss(p, x[-1:], t[-1:]), online=True),
    ),
]
