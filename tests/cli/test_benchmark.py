import json

import jax
import jax.numpy as jnp
import pytest

from fnann.hopfield import literal, memories

QUICK = "benchmark", "--sizes", 40, "--trials", 1, "--update", "synchronous"


def test_an_exact_device_is_named_and_timed(fnann):
    status, out, _ = fnann(*QUICK, "--json")
    report = json.loads(out)
    assert (status, report["exact"], report["device"]) == (0, True, jax.devices()[0].device_kind)
    assert [(row["cues"], row["mismatches"]) for row in report["checks"]] == [(16, 0)] * 3
    assert [(row["size"], row["recalls"]) for row in report["timings"]] == [(40, 192)]
    assert report["timings"][0]["warm_seconds"] > 0


def test_a_device_that_rounds_its_products_fails(fnann, monkeypatch):
    def rounded(integers, signs, largest=1):
        factor = jax.lax.reduce_precision(integers.astype(float), 8, 10)  # as TF32 does
        return jnp.dot(factor, signs.astype(float)).astype(jnp.int32)

    fnann(*QUICK)  # The sweeps compile before the fault, so no other test inherits it.
    monkeypatch.setattr(memories, "product", rounded)
    status, out, _ = fnann(*QUICK)
    assert status == 1
    assert "16 of 16 cues DIFFER" in out
    assert "Not exact" in out


def test_a_sweep_that_differs_from_the_loop_fails(fnann, monkeypatch):
    recall = literal.recall
    monkeypatch.setattr(literal, "recall", lambda w, *rest, **more: recall(-w, *rest, **more))
    status, out, _ = fnann(*QUICK, "--json")
    report = json.loads(out)
    assert (status, report["exact"]) == (1, False)
    assert [row["mismatches"] > 0 for row in report["checks"][:2]] == [False, True]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--sizes", "big", "--sizes takes a list"),
        ("--sizes", "100,1000000", "too large"),
        ("--sizes", "1", "at least 2"),
        ("--update", "random,async", "--update must be one of"),
    ],
)
def test_bad_options_are_refused(fnann, option, value, message):
    status, out, err = fnann("benchmark", option, value)
    assert (status, out) == (2, "")
    assert message in err
