CROSSTALK = """
def crosstalk(patterns):
    x = np.array(patterns, dtype={dtype})
    k, n = x.shape
    overlaps = x @ x.T
    np.fill_diagonal(overlaps, 0)
    return (-x * (overlaps.astype(float) @ x) + {self_terms}) / n
"""
CAPACITY = """
def perfect_capacity(n, risk):
    return max(k for k in range(1, n // 4) if log_p_error(n, k) < math.log(risk / ({})))
"""
FINAL_OVERLAP = """
def final_overlap(patterns, k, steps):
    x = jnp.array(patterns, dtype=jnp.float32)
    rows, n = x.shape
    stored = {stored}
    w = stored.T @ stored / n
    {clear}
    s = x[0]
    for _ in range(steps):
        s = {update}
    return s @ x[0] / n
"""
SLIDE_LOG = """
def log_p_error(n, k):
    return math.log(2) - n / (2 * k) - math.log(math.pi) / 2 - math.log(n / (2 * k)) / 2
"""
LOOPED = """
def capacity_sweep(patterns, counts, steps):
    return jnp.array([jax.vmap(lambda x: final_overlap(x, k, steps))(patterns) for k in counts])
"""
SWAPPED = """
def capacity_sweep(patterns, counts, steps):
    return jax.vmap(lambda x: jax.vmap(lambda k: final_overlap(x, k, steps))(counts))(patterns)
"""
PATTERNS = "def random_patterns(key, k, n): return {}"


def final_overlap(
    stored="jnp.where(jnp.arange(rows)[:, None] < k, x, 0)",
    clear="w = w * (1 - jnp.eye(n))",
    update="jnp.where((w @ s) * s < 0, -s, s)",
):
    return FINAL_OVERLAP.format(stored=stored, clear=clear, update=update)


# (question, the mistake's name, code that is appended to the loops solution)
SLIPS = [
    ("random_patterns", "zero-one", PATTERNS.format("jax.random.bernoulli(key, 0.5, (k, n))")),
    (
        "random_patterns",
        "key-twice",
        PATTERNS.format("[jax.random.rademacher(key, (n,)) for _ in range(k)]"),
    ),
    ("random_patterns", "unrepeatable", PATTERNS.format("np.random.choice([-1, 1], (k, n))")),
    ("crosstalk", "diagonal", CROSSTALK.format(dtype="float", self_terms=0)),
    ("crosstalk", "int8", CROSSTALK.format(dtype="patterns.dtype", self_terms="k - 1")),
    (
        "unstable_fraction",
        "tie",
        "def unstable_fraction(x): return np.mean(crosstalk(x) >= 1 - 1 / x.shape[1])",
    ),
    (
        "p_error",
        "slide-erf",
        "def p_error(n, k): return math.erfc(1 / (math.sqrt(2 * math.pi) * (k / n) ** 0.5)) / 2",
    ),
    (
        "unstable_fraction",
        "slide-one",
        "def unstable_fraction(x): return np.mean(crosstalk(x) > 1)",
    ),
    ("p_error", "variance", "def p_error(n, k): return math.erfc(n / k / 2**0.5) / 2"),
    ("erf_tail", "slide-tail", "def erf_tail(x): return np.exp(-x**2) / np.sqrt(np.pi * x)"),
    ("log_p_error", "slide-two", SLIDE_LOG),
    (
        "log_p_error",
        "underflow",
        "def log_p_error(n, k): return np.log(erf_tail(math.sqrt(n / 2 / k)) / 2)",
    ),
    ("perfect_capacity", "slide-nm", CAPACITY.format("n * n")),
    ("k_max", "slide-k-max", "def k_max(n): return n * math.log(n) / 4"),
    ("final_overlap", "sign-zero", final_overlap(update="jnp.sign(w @ s)")),
    ("final_overlap", "diagonal", final_overlap(clear="w.at[jnp.diag_indices(n)].set(0)")),
    ("final_overlap_jit", "value-dependent-shape", final_overlap(stored="x[:k]")),
    ("final_overlap_jit", "numpy-on-tracer", final_overlap(stored="np.array(x)[:k]")),
    ("capacity_sweep", "axes", SWAPPED),
    ("capacity_sweep_vectorised", "python-loop", LOOPED),
]

SIGN = "dividing by -1 or +1 is multiplying by it"
BISECTION = "the bisection finds the same load, within the tolerance"
SCALE = "only the sign of a field matters"
EQUAL = "the two logarithms are never equal"
ENDS = "the answer lies far from both ends of the range"
HARMLESS = {
    "perfect_capacity: k = jnp.arange(0, n + 1)": ENDS,
    "perfect_capacity: k = jnp.arange(1, n - 1)": ENDS,
    "perfect_capacity: k = jnp.arange(1, n + 0)": ENDS,
    "perfect_capacity: return k[log_p_error(n, k) <= jnp.log(risk / (n * k))].max()": EQUAL,
    "final_overlap: return jnp.mean(s / patterns[0])": SIGN,
    "crosstalk: c[v] -= x[v] / x[u] * (x[u] @ x[v] - x[u] * x[v])": SIGN,
    "crosstalk: c[v] -= x[v] * x[u] * (x[u] @ x[v] - x[u] / x[v])": SIGN,
    "final_overlap: s = jnp.where(w @ s / s < 0, -s, s)": SIGN,
    "max_load: while high - low >= 1e-08:": BISECTION,
    "max_load: low, high = (0.0, 11.0)": BISECTION,
    "max_load: if p_error(1, middle) <= p:": BISECTION,
    "perfect_capacity: while log_p_error(n, k) > math.log(risk / (n * k)):": EQUAL,
    "final_overlap: w = stored.T @ stored * (1 - jnp.eye(n)) * n": SCALE,
}
