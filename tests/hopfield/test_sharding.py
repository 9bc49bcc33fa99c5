import json
import os
import socket
import subprocess
import sys

import jax
import numpy as np
import pytest

from fnann import hopfield
from fnann.errors import InputError
from fnann.files.sweeps import load_sweep
from fnann.hopfield import sharding

# Two processes of two devices each. Only the leader can see the folder.
HOST = """
import json, sys, jax, numpy as np
from fnann.errors import InputError
from fnann.files.sweeps import saved_sweep
from fnann.hopfield import capacity_sweep, sharding

me = int(sys.argv[2])
sharding.join_hosts(sys.argv[1], 2, me)
settings, update = (jax.random.key(0), [64], [0.05, 0.15, 0.25]), "synchronous"
devices, report = [], {"leader": sharding.is_leader(), "refusals": []}

def rule(x):
    devices.append(x.device.id)
    return np.asarray(x).T @ np.asarray(x) - len(x) * np.eye(64)

def stop(fraction):
    if me == 1:
        raise InputError("pre-empted")

for attempt in (
    lambda: saved_sweep(f"run{me}", *settings, 2, 4, 0.1, update, progress=stop),
    lambda: saved_sweep(f"run{me}", *settings, 2, 4, 0.2, update),
    lambda: capacity_sweep(*settings, 2 + me),
):
    try:
        attempt()
    except InputError as error:
        report["refusals"].append(str(error))
report["resumed"] = np.array(saved_sweep(f"run{me}", *settings, 5, 4, 0.1, update).tallies).tolist()
report["own"] = capacity_sweep(*settings, 5, 4, 0.1, update, rule=rule).overlap.tolist()
print(json.dumps(report | {"devices": devices}))
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    env = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
    env |= {
        "JAX_COORDINATOR_BIND_ADDRESS": address,
        "JAX_PLATFORMS": "cpu",
        "JAX_NUM_CPU_DEVICES": "2",
        "JAX_DISABLE_MOST_OPTIMIZATIONS": "1",
    }
    hosts = [
        subprocess.Popen(
            [sys.executable, "-c", HOST, address, me], cwd=folder, env=env, stdout=subprocess.PIPE
        )
        for me in "01"
    ]
    try:  # Each prints one JSON value, which any line from Gloo would spoil.
        return folder, [json.loads(host.communicate(timeout=120)[0]) for host in hosts]
    finally:
        for host in hosts:
            with host:
                host.kill()


def test_two_hosts_of_two_devices_give_one_devices_numbers(job):
    folder, reports = job
    alone = hopfield.capacity_sweep(
        jax.random.key(0), [64], [0.05, 0.15, 0.25], 5, 4, 0.1, "synchronous"
    )
    for report in reports:
        np.testing.assert_array_equal(report["resumed"], alone.tallies)
        np.testing.assert_array_equal(report["own"], alone.overlap)
    np.testing.assert_equal(load_sweep(folder / "run0"), alone)


def test_each_trial_runs_once_and_every_device_has_a_share(job):
    devices = [device for report in job[1] for device in report["devices"]]
    assert (len(devices), len(set(devices))) == (15, 4)


def test_only_the_leader_writes(job):
    folder, reports = job
    assert [report["leader"] for report in reports] == [True, False]
    assert [path.name for path in folder.iterdir()] == ["run0"]


def test_a_failure_on_one_host_stops_them_all(job):
    for report in job[1]:
        causes = "pre-empted", "noise 0.1, not 0.2", "different settings"
        assert all(cause in text for cause, text in zip(causes, report["refusals"], strict=True))


@pytest.fixture
def joined(monkeypatch):
    calls = []
    monkeypatch.setattr(jax.distributed, "initialize", lambda *_, **options: calls.append(options))
    return calls


def test_no_cluster_is_looked_for_unless_asked(joined):
    sharding.join_hosts()
    assert not joined and sharding.is_leader()
    sharding.join_hosts("127.0.0.1:7777", 2, 0)
    sharding.join_hosts(detect=True)
    assert [call["cluster_detection_method"] for call in joined] == ["deactivate", None]
    assert "coordinator_bind_address" not in joined[0]  # a host may have several interfaces


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (("127.0.0.1:7777", 2), "all three"),
        (("127.0.0.1", 2, 0), "HOST:PORT"),
        (("127.0.0.1:7777", 2, 2), "from 0 to 1"),
        (("127.0.0.1:7777", 0, 0), "number of processes"),
    ],
)
def test_a_bad_place_in_a_job_is_refused(joined, place, message):
    with pytest.raises(InputError, match=message):
        sharding.join_hosts(*place)
    assert not joined
