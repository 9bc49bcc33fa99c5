import copy
import pickle

import jax
import numpy as np
import pytest

from fnann import mlp
from fnann.errors import InputError

NET = mlp.init(jax.random.key(0), (3, 4, 4, 2), hidden="relu", output="linear")
X = np.random.default_rng(0).normal(size=(5, 3))


def by_hand(x, layers):
    for w, b in jax.device_get(list(layers)):
        u = x @ w + b
        x = np.maximum(u, 0)
    return u


@pytest.mark.parametrize(
    "again",
    [
        list,
        tuple,
        mlp.Network,
        copy.copy,
        copy.deepcopy,
        lambda net: net.copy(),
        lambda net: net[:],
        lambda net: net[:1] + net[1:],
        lambda net: pickle.loads(pickle.dumps(net)),
        lambda net: jax.tree.map(np.asarray, list(net)),
    ],
)
def test_a_copy_keeps_its_units(again):
    np.testing.assert_allclose(mlp.forward(again(NET), X), by_hand(X, NET), atol=1e-6)


def test_the_first_layers_alone_give_the_hidden_units():
    expected = np.maximum(by_hand(X, NET[:2]), 0)
    np.testing.assert_allclose(mlp.forward(NET[:2], X), expected, atol=1e-6)


def test_new_weights_for_one_layer_never_turn_it_into_sigmoids():
    net, bare = mlp.Network(NET), list(NET)
    net[1] = bare[1] = (np.eye(4), np.zeros(4))
    np.testing.assert_allclose(mlp.forward(net, X), by_hand(X, bare), atol=1e-6)
    with pytest.raises(InputError, match=r"Layer 1 is a bare \(w, b\)"):
        mlp.forward(bare, X)
