import json
import os
import re
from contextlib import nullcontext

import pytest

from grader import cli, course, handout, watch
from tests.grader.small import RIGHT, SMALL

# Run at the start of both processes. The standard library may look for these, and does without.
AS_ON_WINDOWS = """
import os, signal, subprocess, sys
import filelock, psutil  # These choose their own code for each platform.
for name in "fcntl grp pty pwd resource termios tty".split():
    sys.modules[name] = None
for name in "fork forkpty getuid killpg mkfifo sched_getaffinity setsid wait4".split():
    vars(os).pop(name, None)
for name in "SIGALRM SIGCHLD SIGUSR1 alarm pause setitimer".split():
    vars(signal).pop(name, None)
"""


@pytest.fixture
def grader(tmp_path, monkeypatch, capsys, runner):
    """The command, in an empty folder, with the small assignment as hw2 and a shared child."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(course, "load", lambda name: SMALL)
    monkeypatch.setattr("grader.commands.homework.Runner", lambda: nullcontext(runner))
    monkeypatch.setattr(runner, "while_waiting", runner.while_waiting)
    return lambda *arguments: (cli.main(arguments), "".join(capsys.readouterr()))


def test_list_gives_each_assignments_points_without_loading_jax(python):
    done = python("-X", "importtime", "-m", "grader", "list")
    listed = re.findall(r"^(\w+) +([\d.]+) points  \w", done.out, re.M)
    assert listed == [(name, f"{course.load(name).max_score:g}") for name in handout.stubs()]
    assert "numpy" not in done.err


def test_the_printed_seed_reproduces_the_report(grader, tmp_path):
    (tmp_path / "hw2.py").write_text(RIGHT.replace("2 * v", "np.random.rand() * v"))
    status, report = grader("hw2")
    seed = int(re.search(r"seed (\d+)", report)[1])
    assert grader("hw2", "--seed", str(seed)) == (status, report)
    assert grader("hw2", "--seed", str(seed + 1))[1].split("\n")[1:] != report.split("\n")[1:]


def test_one_question_alone_gets_the_mark_that_it_would_with_the_rest(grader, tmp_path):
    (tmp_path / "hw2.py").write_text(RIGHT.replace("v * v", "v + v"))
    status, report = grader("hw2", "--question", "total", "--json")
    assert (status, json.loads(report)["score"], json.loads(report)["max_score"]) == (0, 1, 1)
    assert grader("hw2", "-q", "totl") == (
        2,
        "Error: small has no question totl. It has: square, total, slope, ends.\n",
    )


def test_a_downloaded_copy_is_found_but_two_are_not_chosen_between(grader, tmp_path):
    (tmp_path / "hw2 (1).py").write_text(RIGHT)
    assert "Grading hw2 (1).py" in grader("hw2")[1]
    (tmp_path / "hw2 (2).py").write_text(RIGHT)
    assert "Several files could be meant: hw2 (1).py, hw2 (2).py" in grader("hw2")[1]


def test_init_never_overwrites(grader, tmp_path):
    (tmp_path / "hw2.py").write_text(RIGHT)
    assert "Kept hw2.py" in grader("init", ".")[1]
    assert (tmp_path / "hw2.py").read_text() == RIGHT


def test_ctrl_c_ends_a_watch_quietly(grader, tmp_path, monkeypatch):
    def first_save_only(path, last):
        if last:
            raise KeyboardInterrupt
        return watch._stamp(path)

    (tmp_path / "hw2.py").write_text(RIGHT)
    monkeypatch.setattr(watch, "_next_save", first_save_only)
    status, report = grader("hw2", "--watch")
    assert (status, report.count("Score: 5/5")) == (130, 1)


def test_a_jax_that_fails_to_import_is_explained(python, tmp_path):
    (tmp_path / "jax").mkdir()
    (tmp_path / "jax/__init__.py").write_text("raise ImportError('DLL load failed')")
    (tmp_path / "hw2.py").touch()
    done = python("-m", "grader", "hw2")
    assert (done.status, done.out) == (2, "")
    assert "Visual C++" in done.err and "Traceback" not in done.err


def test_output_in_a_narrow_encoding_gives_no_traceback(python, tmp_path):
    (tmp_path / "żółć 李.py").write_text("def sigmoid(u): print('żółć 李')", "utf-8")
    narrow = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    done = python("-m", "grader", "hw2", "żółć 李.py", "-q", "sigmoid", **narrow)
    assert (done.status, done.err) == (1, "")
    assert r"| \u017có\u0142\u0107 \u674e" in done.out


def test_grading_a_hang_needs_no_fork_alarm_or_unix_module(python, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_WINDOWS)
    (tmp_path / "hw2.py").write_text(
        "import os\ndef sigmoid(u):\n    while not hasattr(os, 'fork'): pass"
    )
    arguments = ("-m", "grader", "hw2", "-q", "sigmoid", "--timeout", "0.5")
    done = python(*arguments, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.status, done.err) == (1, "")
    assert "too slow" in done.out
