"""Homework 2: backpropagation.

Replace each `raise NotImplementedError`, from the top down. Check with `python -m grader hw2`.
Use JAX or NumPy, matrices or loops. Keep the functions' names, and do not import fnann.

A network, `params`, is a list of one or more layers, from the input to the output. A layer is a
tuple (w, b): w is (fan_in, fan_out) and b is (fan_out,). Every unit is a sigmoid. Examples are
rows: x is (batch, fan_in) and the targets t are (batch, outputs), even when batch or outputs is 1.
Answers need be no more precise than float32 makes them.

Arrays may arrive as NumPy's or as JAX's. To change an element, first make a copy of the kind that
you want: `np.array(w)` allows `w[i] = v`, and `jnp.array(w)` allows `w = w.at[i].set(v)`.

The worked examples use params = [([[1.], [-1.]], [0.])], x = [[2., 2.]] and t = [[1.]], as arrays.
"""

import jax  # noqa: F401
import jax.numpy as jnp  # noqa: F401
import numpy as np


def sigmoid(u):
    """1 / (1 + exp(-u)), for each element of an array of any shape. [1 point]

    It must not give NaN, even at u = -1000 or 1000; an overflow warning does no harm.
    Example: sigmoid(0) = 0.5.
    """
    raise NotImplementedError


def sigmoid_prime(u):
    """The sigmoid's slope at the pre-activation u: sigmoid(u) (1 - sigmoid(u)). [1 point]

    Elementwise, with no NaN. Automatic differentiation and finite differences earn nothing here.
    Example: sigmoid_prime(0) = 0.25.
    """
    raise NotImplementedError


def forward(params, x):
    """The list [x, h1, ..., o]: the input, then every layer's activation. [2 points]

    A layer takes the activation h below it, forms the pre-activation u = h w + b (a matrix
    product), and gives sigmoid(u), of shape (batch, fan_out). Example: [[[2, 2]], [[0.5]]].
    """
    raise NotImplementedError


def loss(params, x, t):
    """E = 1/2 sum (t - o)^2: one number, summed over examples and outputs. [1 point]

    Example: 1/2 (1 - 0.5)^2 = 0.125.
    """
    raise NotImplementedError


def backward(params, x, t):
    """The gradient of E, shaped like params: [(dE/dw, dE/db), ...]. [4 points: 2 for w, 2 for b]

    Derive it yourself: automatic differentiation (jax.grad, vjp and the like) and finite
    differences earn nothing here, though jit and vmap are welcome. Weights, inputs and targets may
    be of any size. Call dE/du, for one unit and one example, that unit's delta. The chain rule
    gives the deltas from the output backwards:

        output unit k:  delta_k = (o_k - t_k) sigmoid'(u_k)
        hidden unit j:  delta_j = (sum over the units k above of w_jk delta_k) sigmoid'(u_j)

    A weight's slope is what flows in times the blame that flows back, summed over the examples:

        dE/dw_jk = sum of h_j delta_k        dE/db_k = sum of delta_k

    Example: delta = (0.5 - 1) 0.25 = -0.125, which gives [([[-0.25], [-0.25]], [-0.125])].
    """
    raise NotImplementedError


def sgd_step(params, x, t, lr):
    """New params, one step downhill: w - lr dE/dw and b - lr dE/db. [1 point]

    Take every slope at the old params. Example, with lr = 1: [([[1.25], [-0.75]], [0.125])].
    """
    raise NotImplementedError


def numerical_gradient(params, x, t, eps):
    """A check on `backward` that needs no calculus, shaped like params. [2 points]

    For each weight or bias p in turn, with all the others at their given values:

        dE/dp is about (E at p + eps  -  E at p - eps) / (2 eps)

    Use `loss`, with no automatic differentiation, and the eps given, even if it is large.
    Example, with eps = 1, to four places: [([[-0.1904], [-0.1904]], [-0.1155])]. With eps = 0.01
    it agrees with backward's example to four places.
    """
    raise NotImplementedError


def train_batch(params, x, t, lr, epochs):
    """Batch learning: return (the last params, errors). [2 points: 1 for params]

    Each epoch is one sgd_step on all the examples together. errors is a list or array of
    `epochs` numbers (1 or more): the loss on all the examples after each epoch.

    Example, with lr = 1 and epochs = 1: (sgd_step's example, [0.0300]), to four places.
    """
    raise NotImplementedError


def train_online(params, x, t, lr, epochs):
    """Online learning: return (the last params, errors). [2 points: 1 for params]

    Each epoch takes one sgd_step for each example, first to last, with no shuffling. Every step
    starts from the weights that the last one left, and sees a batch of one row. errors is as
    in train_batch: the loss on all the examples, after each whole epoch.

    Example: on a single example, it gives what train_batch gives.
    """
    raise NotImplementedError


if __name__ == "__main__":
    # When you have finished, `python hw2.py` learns XOR with your code. The grader skips this.
    import matplotlib.pyplot as plt

    x = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    t = np.array([[0.0], [1.0], [1.0], [0.0]])

    def start():
        rng = np.random.default_rng(0)
        return [(rng.normal(size=(m, n)), np.zeros(n)) for m, n in [(2, 4), (4, 1)]]

    derived, measured = backward(start(), x, t), numerical_gradient(start(), x, t, 0.01)
    print("The first layer's dE/dw, by backward:", np.asarray(derived[0][0]).round(4), sep="\n")
    print("and by finite differences:", np.asarray(measured[0][0]).round(4), sep="\n")
    for name, learn in [("batch", train_batch), ("online", train_online)]:
        params, errors = learn(start(), x, t, 2.0, 800)
        print(f"XOR of 00, 01, 10 and 11, {name}:", np.ravel(forward(params, x)[-1]).round(2))
        plt.semilogy(np.arange(1, 801), errors, label=name)
    plt.gca().set(title="Learning XOR", xlabel="epoch", ylabel="E")
    plt.legend()
    plt.show()
