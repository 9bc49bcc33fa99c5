def hebb(body):
    start = "def hebb_weights(patterns):\n    x = np.array(patterns, float)\n    k, n = x.shape\n"
    return start + body


OVERWRITTEN = """
    for row in x:
        w = np.outer(row, row) / n
    np.fill_diagonal(w, 0)
    return w
"""
SET_AND_THROWN_AWAY = """
def async_sweep(w, s):
    for i in range(len(s)):
        if s[i] * (w[i] @ s) < 0:
            s.at[i].set(-s[i])
    return s
"""
SIGN_IN_TURN = """
def sweep(w, s, order):
    w, s = np.array(w), np.array(s)
    for i in order:
        s[i] = np.sign(w[i] @ s)
    return s
"""
IN_PLACE = """
def sync_step(w, s):
    w, s = np.array(w), np.array(s)
    new = s
    for i in range(len(s)):
        if unstable(w, s, i):
            new[i] = -s[i]
    return new
"""
ALIASED = """
def recall(w, cue, max_sweeps):
    s = np.array(cue)
    for _ in range(max_sweeps):
        old = s
        s[:] = async_sweep(w, s)
        if (old == s).all():
            return s, True
    return s, False
"""
UNTIL_NO_CHANGE = """
def recall(w, s, max_sweeps):
    for _ in range(max_sweeps):
        s, old = async_sweep(w, s), s
        if np.array_equal(old, s):
            return s, True
    return s, {}
"""
RANDOM_SWEEP = "def random_sweep(key, w, s): return sweep(w, s, np.array({}))"
STEP = "def probabilistic_step(key, w, s, p): return np.where({}, sync_step(w, s), s)"
CORRUPT = """
def corrupt(key, patterns, flips):
    x = np.array(patterns)
    for row, subkey in zip(x, jax.random.split(key, len(x))):
        row[np.array({})[:flips]] *= -1
    return x
"""

# (question, the mistake's name, code that is appended to the loops solution)
SLIPS = [
    ("to_pattern", "zero-one", "def to_pattern(image): return image.reshape(-1)"),
    ("to_pattern", "uint8", "def to_pattern(image): return image.flatten() * 2 - 1"),
    ("hebb_weights", "overwritten", hebb(OVERWRITTEN)),
    ("hebb_weights", "diagonal", hebb("    return x.T @ x / n")),
    ("hebb_weights", "over-k", hebb("    return x.T @ x / k - np.eye(n)")),
    (
        "hebb_weights",
        "zero-one",
        hebb("    return (x.T + 1) @ (x + 1) / 4 / n * (1 - np.eye(n))"),
    ),
    ("hebb_weights", "int8", hebb("    return patterns.T @ patterns / n * (1 - np.eye(n))")),
    ("overlap", "int8", "def overlap(patterns, s): return np.dot(patterns, s) / s.size"),
    ("energy", "no-half", "def energy(w, s): return -np.sum(w * np.outer(s, s))"),
    ("energy", "sign", "def energy(w, s): return 0.5 * np.sum(w * np.outer(s, s))"),
    ("sync_step", "sign-zero", "def sync_step(w, s): return np.sign(np.dot(w, s))"),
    ("sync_step", "tie", "def sync_step(w, s): return np.where(np.dot(w, s) < 0, -1, 1)"),
    (
        "sync_step",
        "sign-zero",
        f"def sync_step(w, s): return np.sign(np.dot(w, s))\n{SIGN_IN_TURN}",
    ),
    ("sync_step", "sequential", IN_PLACE),
    ("async_sweep", "synchronous", "def async_sweep(w, s): return sync_step(w, s)"),
    ("async_sweep", "sign-zero", SIGN_IN_TURN),
    ("async_sweep", "discarded", SET_AND_THROWN_AWAY),
    ("random_sweep", "missed", RANDOM_SWEEP.format("jax.random.randint(key, s.shape, 0, len(s))")),
    ("random_sweep", "key-ignored", RANDOM_SWEEP.format("range(len(s))")),
    ("random_sweep", "all-at-once", "def random_sweep(key, w, s): return sync_step(w, s)"),
    ("probabilistic_step", "key-twice", STEP.format("[jax.random.uniform(key) < p for _ in s]")),
    ("probabilistic_step", "backwards", STEP.format("jax.random.uniform(key, s.shape) > p")),
    ("corrupt", "key-twice", CORRUPT.format("jax.random.permutation(key, len(row))")),
    ("corrupt", "too-few", CORRUPT.format("jax.random.randint(subkey, row.shape, 0, len(row))")),
    ("recall", "one-sweep", ALIASED),
    ("recall", "unconfirmed", UNTIL_NO_CHANGE.format(False)),
    ("recall", "always-converged", UNTIL_NO_CHANGE.format(True)),
]

SIGN = "dividing by -1 or +1 is multiplying by it"
ORDER = "the order of these arguments does not matter"
HARMLESS = {
    "overlap: m[v] += patterns[v, i] / s[i]": SIGN,
    "energy: total += w[i, j] * s[i] / s[j]": SIGN,
    "energy: total += w[i, j] / s[i] * s[j]": SIGN,
    "unstable: return np.dot(w[i], s) / s[i] < 0": SIGN,
    "overlap: return jnp.mean(patterns / s, axis=1)": SIGN,
    "energy: return -0.5 / s @ w @ s": SIGN,
    "unstable: return np.dot(s, w[i]) * s[i] < 0": ORDER,
    "recall: if np.array_equal(s, sync_step(w, s)):": ORDER,
    "recall: if jnp.array_equal(s, sync_step(w, s)):": ORDER,
    "probabilistic_step: if draws[i] <= p:": "a uniform draw all but never equals p",
}
