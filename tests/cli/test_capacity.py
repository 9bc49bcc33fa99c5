import csv
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from fnann.cli import capacity_reports
from fnann.hopfield import capacity

SMALL = ["capacity", "--sizes", "100", "--loads", "0.03,0.4", "--trials", "3", "--cues", "3"]
MINE = """
import os
import numpy as np
print("loading")

def hebb(x):
    print("storing")
    os.write(1, b"from compiled code")
    x = np.asarray(x)
    return (x.T @ x - len(x) * np.eye(x.shape[1])) / x.shape[1]

def identity(x):
    return np.eye(x.shape[1])

def broken(x):
    return 1 / 0

def leaves(x):
    raise SystemExit(0)

def forgets(x):
    pass

def alike(key, count, size):
    return np.ones((count, size))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("mine.py").write_text(MINE)


def column(outcome, name):
    return [point[name] for point in json.loads(outcome.out)["points"]]


def test_json_csv_and_a_reloaded_folder_hold_the_same_points(fnann, tmp_path, monkeypatch):
    status, out, _ = fnann(*SMALL, "--json", "--out", tmp_path / "run")
    points = json.loads(out)["points"]
    assert status == 0
    assert [(p["patterns"], p["retrieved"]) for p in points] == [(3, 1), (40, 0)]
    with (tmp_path / "run/points.csv").open() as file:
        assert [float(row["overlap"]) for row in csv.DictReader(file)] == [
            p["overlap"] for p in points
        ]
    (tmp_path / "run/capacity.png").unlink()
    monkeypatch.delattr(capacity, "run_trials")
    assert fnann("capacity", "--from", "run", "--json").out == out
    assert (tmp_path / "run/capacity.png").read_bytes().startswith(b"\x89PNG")


def test_a_read_only_sweep_is_reported_and_can_be_plotted_elsewhere(fnann, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/sweep", "run")
    before = set(Path("run").iterdir())
    access = os.access  # root may write anywhere, so the refusal is simulated
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and access(path, mode))
    monkeypatch.setattr(capacity_reports, "_figures", lambda sweeps: [])
    done = fnann("capacity", "--from", "run", "--json")
    assert "run is read-only" in done.err
    assert fnann("capacity", "--from", "run", "--json", "--out", "plots").out == done.out
    assert Path("plots/points.csv").exists()
    assert set(Path("run").iterdir()) == before
    shutil.copytree("run", "other")
    assert "holds another sweep" in fnann("capacity", "--from", "run", "--out", "other").err


def test_the_table_shows_theory_beside_measurement(fnann):
    out = fnann(*SMALL).out
    assert "0.05692" in out  # P_error at a load of 0.4
    assert "0.138" in out


def test_several_sizes_give_a_critical_load_only_if_the_loads_bracket_it(fnann):
    grid = "--sizes", "800,200", "--loads", "0.14,0.16,0.18,0.2,0.24", "--cues", 32, "--trials", 8
    (found,) = json.loads(fnann("capacity", *grid, "--json").out)["critical_loads"]
    assert {"noise", "rule", "systematic"} <= set(found)
    assert abs(found["value"] - 0.1412) < 2 * found["error"] < 0.03
    assert [half["size"] for half in found["half_loads"]] == [200, 800]
    short = json.loads(fnann(*SMALL, "--loads", "0.4", "--json").out)
    assert short["critical_loads"] == []
    assert "add lower loads" in short["notes"][0]["note"]


def test_lists_give_every_combination_and_basins(fnann):
    done = fnann(*SMALL, "--noise", "0,0.5", "--temperature", "0,2", "--max-steps", "9", "--json")
    assert column(done, "retrieved") == [1] + [0] * 7
    assert column(done, "steps")[-1] == 9
    assert [basin["radius"] for basin in json.loads(done.out)["basins"]] == [0.25, 0, 0, 0]


def test_a_users_rule_matches_the_built_in_one_and_its_prints_go_aside(python):
    done = python("-m", "fnann", *SMALL, "--rule", "hebb,mine.py:hebb", "--json")
    assert column(done, "rule") == ["hebb"] * 2 + ["mine.py:hebb"] * 2
    assert column(done, "overlap")[:2] == column(done, "overlap")[2:]
    assert "storing" in done.err


def test_the_identity_is_called_self_held_and_gets_no_theory(fnann):
    out = fnann(*SMALL, "--rule", "mine.py:identity").out
    assert "merely self-held" in out
    assert "theory" not in out
    assert "P_error" not in out


def test_a_rules_name_stays_text_in_the_csv_and_an_edited_rule_cannot_resume(fnann):
    Path("=1+1.py").write_text(MINE)
    command = [*SMALL, "--rule", "=1+1.py:identity", "--out", "run"]
    assert fnann(*command).status == 0
    assert ",'=1+1.py:identity," in Path("run/points.csv").read_text()
    Path("=1+1.py").write_text(MINE.replace("return np.eye", "return -np.eye"))
    assert "rule has changed" in fnann(*command).err


def test_an_ensemble_is_a_name_with_a_value_a_function_or_an_array(fnann):
    np.save("alike.npy", np.ones((40, 10, 10)))
    for ensemble in ("correlated:1", "biased:bias=-1", "mine.py:alike", "alike.npy"):
        assert column(fnann(*SMALL, "--ensemble", ensemble, "--json"), "overlap") == [1, 1]
    unsized = fnann("capacity", *SMALL[3:], "--ensemble", "alike.npy", "--json")
    assert column(unsized, "size") == [100, 100]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--sizes 1e3", "--sizes takes a list"),
        ("--loads 0", "stores no pattern"),
        ("--update x", "update must be one of"),
        ("--noise 0,15", "noise must be a number from 0 to 1"),
        ("--rule heb", "--rule must be one of hebb"),
        ("--rule storkey:3", "takes no parameter"),
        ("--rule dense:power=3", "takes order"),
        ("--rule absent.py:f", "absent.py: No such file"),
        ("--rule mine.py:absent", "no function called 'absent'"),
        ("--rule mine.py:broken", "mine.py:broken failed at line 16: ZeroDivisionError"),
        ("--rule mine.py:leaves", "SystemExit"),
        ("--rule mine.py:forgets", "returned None"),
        ("--rule mine.py:hebb,./mine.py:hebb", "same file name"),
        ("--rule typo.py:f", "typo.py could not be loaded: SyntaxError"),
        ("--ensemble sparse:few", "activity of sparse must be a number"),
        ("--ensemble mine.py:hebb", "TypeError"),
        ("--ensemble binary.npy", "must be -1 or +1"),
        ("--ensemble empty.npy", "empty.npy is not an array of patterns"),
        ("--from run", "takes no --sizes"),
        ("--processes 2", "all three"),
    ],
)
def test_bad_input_exits_with_one_message(fnann, option, message):
    Path("typo.py").write_text("def f(x:\n")
    Path("empty.npy").touch()
    np.save("binary.npy", np.eye(100))
    status, out, err = fnann(*SMALL, *option.split())
    assert (status, out) == (2, "")
    assert message in err.partition("Error: ")[2]


def test_ctrl_c_says_how_to_resume_and_waits_for_no_trial():
    Path("slow.py").write_text("import time\ndef f(x):\n print('begun')\n time.sleep(600)\n")
    start = "import signal; signal.signal(2, signal.default_int_handler); import fnann.__main__"
    command = [sys.executable, "-c", start, *SMALL, "--rule", "slow.py:f", "--out", "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            next(line for line in child.stderr if "begun" in line)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 130
        finally:
            child.kill()
        message = child.stderr.read()
    assert "run the same command to resume" in message
    assert "Traceback" not in message


def test_of_two_hosts_only_the_leader_prints_and_it_prints_what_one_host_would(
    fnann, python, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    monkeypatch.setenv("JAX_COORDINATOR_BIND_ADDRESS", address)
    job = ["--coordinator", address, "--processes", 2]

    def host(index):
        return python("-m", "fnann", *SMALL, "--json", *job, "--process-id", index, timeout=120)

    with ThreadPoolExecutor(2) as pool:
        leader, follower = pool.map(host, [0, 1])
    assert leader.out == fnann(*SMALL, "--json").out
    assert (follower.status, follower.out) == (0, "")


def test_help_does_not_load_jax(python):
    done = python("-X", "importtime", "-m", "fnann", "--help")
    assert "capacity" in done.out
    assert "jax" not in done.err
