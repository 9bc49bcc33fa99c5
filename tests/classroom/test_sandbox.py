"""Each guard stops a small submission that succeeds without the sandbox."""

import errno
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import fnann
from grader import submission
from grader.assignment import Question
from grader.attempt import Raised, attempt
from grader.classroom import sandbox
from grader.errors import GraderFault, UsageError
from grader.process import Killed, Runner, TimedOut

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Bubblewrap is for Linux.")

QUESTION = Question("f", 1, lambda rng: [()], lambda: None)


def source(body):
    imports = "import ctypes, mmap, os, pathlib, socket, subprocess, sys, threading, time"
    return f"{imports}\ndef f():\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def run(runner, body, seconds=10):
    """What the function returned or raised, or why it was stopped."""
    work = submission.parse(source(body))
    options = {"bans": [], "stand_ins": {}, "seconds": seconds, "numpy_only": True}
    done = attempt(runner, work, QUESTION, [()], **options)
    return done.stopped or done.outcomes[0]


def python_of(runner):
    return runner.child()._monitor.processes[-1]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course folder that is also a home to libraries, with the reference among them."""
    folder = tmp_path_factory.mktemp("course")
    names = ["fnann/__pycache__/a.pyc", "grader/a.py", "own.py", "__pycache__/own.cpython-311.pyc"]
    for name in ["../seed", "marks/seed", "library.py", *names]:
        path = folder / "site-packages" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("secret = 1")
    return folder


@pytest.fixture(scope="module")
def runners(course):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "secret")
        patch.setattr(sys, "path", [*sys.path, str(course), str(course / "site-packages")])
        hidden = [course, course / "site-packages/marks", course / "site-packages/own.py"]
        with sandbox.runner(hidden) as confined, Runner() as free:
            yield confined, free


@pytest.fixture
def confined(runners):
    return runners[0]


@pytest.fixture
def stopped_by_sandbox(runners):
    def check(body):
        inside, outside = (run(runner, f"{body}\nreturn 'done'") for runner in runners)
        assert outside == "done"
        assert isinstance(inside, Raised)

    return check


@pytest.mark.parametrize(
    "name",
    [
        "seed",
        "site-packages/marks/seed",
        "site-packages/own.py",
        "site-packages/__pycache__/own.cpython-311.pyc",
        "site-packages/fnann/__pycache__/a.pyc",
        "site-packages/grader/a.py",
        fnann.__file__,
        sandbox.__file__,
    ],
    ids=lambda name: "/".join(Path(name).parts[-2:]),
)
def test_the_reference_and_the_instructors_files_cannot_be_read(stopped_by_sandbox, course, name):
    stopped_by_sandbox(f"assert pathlib.Path({str(course / name)!r}).read_bytes()")


def test_nothing_is_written_outside_the_scratch_folder(runners, course):
    targets = [course / "forged", course / "site-packages/forged"]
    for runner, written in zip(runners, [False, True], strict=True):
        for target in targets:
            run(runner, f"pathlib.Path({str(target)!r}).touch()")
            assert target.exists() == written


def test_there_is_no_network(stopped_by_sandbox):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        stopped_by_sandbox(f"socket.create_connection({listener.getsockname()}).close()")


@pytest.mark.parametrize(
    "body",
    [
        "os.environ['COURSE_TOKEN']",
        "assert b'secret' in pathlib.Path('/proc/self/environ').read_bytes()",
        "subprocess.run([sys.executable, '-S', '-c', ''])",
        "os.waitpid(os.fork() or os._exit(0), 0)",
        "os.kill(os.getpid(), 0)",
        "os.nice(0)",
        "mmap.mmap(-1, 4096)",
        "mmap.mmap(-1, 4096, flags=mmap.MAP_PRIVATE | 0x100)",
        "mmap.mmap(os.open('/dev/zero', os.O_RDWR), 4096)",
        "assert ctypes.CDLL(None).memfd_create(b'store', 0) >= 0",
    ],
)
def test_the_environment_processes_signals_and_uncounted_memory_are_denied(
    stopped_by_sandbox, body
):
    stopped_by_sandbox(body)


def test_a_submission_has_its_libraries_and_a_scratch_folder(confined):
    body = """
        import library, jax, optax, scipy.linalg, matplotlib.pyplot
        pathlib.Path("notes").write_text("é")
        return library.secret, float(jax.jit(optax.l2_loss)(2.0)), pathlib.Path("notes").read_text()
    """
    assert run(confined, body, seconds=30) == (1, 2.0, "é")


def test_memory_is_limited(stopped_by_sandbox):
    stopped_by_sandbox(f"import numpy; numpy.empty({sandbox.MEMORY}, 'int8')")  # Never touched.


def test_disk_is_limited_and_the_next_question_has_it_back(stopped_by_sandbox, confined):
    stopped_by_sandbox(f"for n in 'abc': pathlib.Path(n).write_bytes(bytes({sandbox.DISK // 2}))")
    assert run(confined, "return os.listdir()") == []


@pytest.mark.parametrize(
    ("limit", "value", "body", "message"),
    [
        ("MAX_THREADS", 40, "for _ in range(40): threading.Timer(9, int).start()", "threads"),
        ("MAX_FILES", 50, "for n in range(60): pathlib.Path(str(n)).touch()", "files"),
        ("MEMORY", 2**20, "pass", "memory"),
    ],
)
def test_threads_files_and_resident_memory_are_watched(
    confined, monkeypatch, limit, value, body, message
):
    assert run(confined, body) is None
    monkeypatch.setattr(sandbox, limit, value)
    assert message in str(run(confined, "pass"))


@pytest.mark.parametrize("body", ["while True: print('x' * 999)", "while True: time.sleep(0.01)"])
def test_a_busy_or_sleeping_loop_times_out_and_leaves_no_process(confined, body):
    family = confined.child()._monitor.processes
    assert isinstance(run(confined, body, seconds=0.2), TimedOut)
    assert [process.is_running() for process in family] == [False] * 3


@pytest.mark.parametrize("body", ["ctypes.string_at(0)", "os._exit(137)"])
def test_a_students_own_crash_is_not_blamed_on_the_machine(confined, body):
    stopped = run(confined, body)
    assert "crashed" in str(stopped)
    assert not isinstance(stopped, Killed)


def test_time_spent_stopped_is_not_counted(confined, monkeypatch):
    python, ticks = python_of(confined), iter(range(10**6))
    python.suspend()
    monkeypatch.setattr(confined, "while_waiting", lambda: next(ticks) == 12 and python.resume())
    assert run(confined, "return 1", seconds=0.3) == 1


def test_a_child_killed_from_outside_is_tried_again(confined):
    python_of(confined).kill()
    assert run(confined, "return 1") == 1


def test_a_child_killed_every_time_is_no_zero(confined, monkeypatch):
    def kill():
        with suppress(psutil.NoSuchProcess):
            python_of(confined).kill()

    monkeypatch.setattr("grader.attempt.TRIES", 1)
    monkeypatch.setattr(confined, "while_waiting", kill)
    with pytest.raises(GraderFault, match="killed from outside"):
        run(confined, "time.sleep(5)")


def ends(process):
    for _ in range(500):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


PARENT = """
import sys
from grader.classroom import sandbox
child = sandbox.runner().child()
child.send({"source": sys.argv[1], "statements": [[0, []], [1, []]], "function": "f",
    "helpers": {},
    "through": None, "cases": [{"tuple": []}], "bans": [], "stand_ins": [], "numpy_only": True})
print(child.receive(child.clock(10)), flush=True)
sys.stdin.read()
"""


def test_no_process_outlives_a_killed_parent():
    stubborn = source("os._exit = id; ctypes.CDLL(None).prctl(1, 0); print(1); time.sleep(30)")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT, stubborn], **pipes) as parent:
        assert b"printed" in parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        os.kill(parent.pid, signal.SIGKILL)
    assert len(family) == 3
    assert all(map(ends, family))


def test_a_full_disk_is_no_zero(monkeypatch):
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    monkeypatch.setattr("tempfile.mkdtemp", Mock(side_effect=full))
    with pytest.raises(GraderFault, match="No space"):
        Runner()


OLD_BUBBLEWRAP = """#!/bin/sh
case " $* " in *" --size "*) echo bwrap: Unknown option --size >&2; exit 1;; esac
exec {} "$@"
"""


def test_an_old_bubblewrap_and_a_python_without_memfd_have_the_same_guards(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text(OLD_BUBBLEWRAP.format(shutil.which("bwrap")))
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delattr(os, "memfd_create", raising=False)
    with sandbox.runner() as old:
        assert run(old, "os.fork()").kind == "PermissionError"
        assert "Read-only" in run(old, "open('/forged', 'w')").text
        assert "CapEff:\t0000000000000000" in Path(f"/proc/{python_of(old).pid}/status").read_text()
        fill = f"for n in 'abc': pathlib.Path(n).write_bytes(bytes({sandbox.DISK // 2}))"
        assert "No space" in run(old, fill).text


def test_the_sandbox_starts_under_limits_lower_than_its_own():
    lower = ["prlimit", "--nproc=2048", "--nofile=200", f"--fsize={sandbox.DISK // 2}"]
    check = "from grader.classroom import sandbox; sandbox.check()"
    done = subprocess.run([*lower, sys.executable, "-c", check], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_missing_or_unusable_bubblewrap_is_refused_with_the_remedy(tmp_path, monkeypatch):
    sandbox.check()
    (tmp_path / "prlimit").symlink_to(shutil.which("prlimit"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="apt install bubblewrap"):
        sandbox.check()
    failing = '#!/bin/sh\n[ "$3" = --version ] && exit; echo {} >&2; exit 1'
    (tmp_path / "bwrap").write_text(failing.format("uid map: Permission denied"))
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(UsageError, match=r"(?s)Permission denied.*AppArmor"):
        sandbox.check()
    for cause in ("prlimit: Operation not permitted", "new namespace: temporarily unavailable"):
        (tmp_path / "bwrap").write_text(failing.format(cause))
        with pytest.raises(UsageError, match=cause) as refusal:
            sandbox.check()
        assert "AppArmor" not in str(refusal.value)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    with pytest.raises(UsageError, match=r"virtual machine.*Gradescope"):
        sandbox.check()
