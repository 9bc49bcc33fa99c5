"""Run a student's code under bubblewrap, within limits. docs/sandbox.md lists them."""

import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from grader.classroom import sandbox_calls, sandbox_files
from grader.clock import Clock
from grader.errors import UsageError
from grader.process import CHILD_ENVIRONMENT, EXIT_SECONDS, Child, Runner, Stopped

MEGABYTE = 2**20
MEMORY = 1024 * MEGABYTE
DISK = 64 * MEGABYTE
MAX_THREADS = 128
MAX_FILES = 10_000
SCRATCH = "/tmp/scratch"
_FILTER = "<the filter's file descriptor>"  # Each launch has its own.

# Every thread's stack counts as memory, and these libraries would start threads for every core.
SMALL_POOLS = {
    "NPROC": "2",
    "PJRT_NPROC": "2",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}

_ELSEWHERE = "Grade in a Linux virtual machine (x86-64 or ARM64), or on Gradescope."
_INSTALL = (
    "Install bubblewrap and util-linux: `sudo apt install bubblewrap` on Debian and Ubuntu, "
    "`sudo dnf install bubblewrap` on Fedora and RHEL."
)
# By what bubblewrap or unshare said. The first that fits is shown.
_REMEDIES = {
    "temporarily unavailable": "You have reached your limit on processes (`ulimit -u`).",
    r"namespace|[ug]id.map|setgroups|loopback|unshare failed|slave": (
        "It needs user namespaces, which containers often forbid. Ubuntu 24.04 and later restrict "
        "them with AppArmor: load the profile bwrap-userns-restrict, from the package "
        "apparmor-profiles."
    ),
}


def limits(threads: int) -> list[str]:
    """A prefix that limits each process's memory, files and threads. It needs no bubblewrap."""
    wanted = {
        "data": MEMORY,
        "as": MEMORY + 2048 * MEGABYTE,  # Looser: JAX reserves far more than it uses.
        "stack": 8 * MEGABYTE,
        "fsize": DISK,
        "nofile": 256,
        "core": 0,
        "nproc": threads,
    }
    options = [f"--{name}={_within_own_limit(name, value)}" for name, value in wanted.items()]
    return [_program("prlimit"), *options]


def _within_own_limit(name: str, value: int) -> int:
    """A process may lower the limits that it was started with, but cannot raise them."""
    _, ceiling = psutil.Process().rlimit(getattr(psutil, f"RLIMIT_{name.upper()}"))
    return value if ceiling == psutil.RLIM_INFINITY else min(value, ceiling)


def check(hidden: Sequence[Path] = ()) -> None:
    """Raise UsageError, with the remedy, unless Python starts in the sandbox."""
    pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    try:
        command = [*_prefix(hidden), sys.executable, "-c", ""]
        with _launch(command, text=True, errors="replace", **pipes) as process:
            cause = process.communicate()[1].strip()
        if process.returncode == 0:
            return
    except OSError as error:
        cause = str(error)
    remedies = [text for sign, text in _REMEDIES.items() if re.search(sign, cause)]
    raise UsageError("\n".join([f"Bubblewrap cannot run: {cause}", *remedies[:1], _ELSEWHERE]))


def runner(hidden: Sequence[Path] = ()) -> Runner:
    """A runner for one student. `hidden` stays unreadable even inside Python's own folders."""
    return Runner(_prefix(hidden), start=_Confined)


def _program(name: str) -> str:
    if (path := shutil.which(name)) is None:
        raise UsageError(f"The sandbox needs {name}, which is missing.\n{_INSTALL}\n{_ELSEWHERE}")
    return path


def _prefix(hidden: Sequence[Path]) -> list[str]:
    if platform.system() != "Linux" or platform.machine() not in sandbox_calls.ARCHITECTURES:
        raise UsageError(f"The sandbox, bubblewrap, cannot run on this system. {_ELSEWHERE}")
    bwrap = _program("bwrap")
    limited = limits(threads=4096)  # Only a backstop: old kernels count all the user's threads.
    devices = ("/dev/null", "/dev/random", "/dev/urandom")  # Mapping /dev/zero evades the limit.
    return [
        *_with_small_tmp(bwrap),
        *("--seccomp", _FILTER, "--dir", SCRATCH, "--chdir", SCRATCH),
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *(word for device in devices for word in ("--dev-bind", device, device)),
        *sandbox_files.mounts(hidden, [Path(limited[0])]),
        *("--remount-ro", "/"),
        *limited,
    ]


def _with_small_tmp(bwrap: str) -> list[str]:
    """Bubblewrap, given a private /tmp that the kernel holds to DISK bytes."""
    sized = [bwrap, "--size", str(DISK)]
    if subprocess.run([*sized, "--version"], capture_output=True).returncode == 0:
        return [*sized, "--tmpfs", "/tmp"]
    # An older bubblewrap has no --size, so mount the folder first, where only it will see it.
    # This cannot serve everywhere: newer Ubuntus allow a namespace to bubblewrap alone.
    unshare = [_program("unshare"), "--user", "--map-root-user", "--mount"]
    script = f'"$0" -n -t tmpfs -o size={DISK},mode=755,nosuid,nodev tmpfs /dev/shm && exec "$@"'
    mount = [_program("sh"), "-c", script, _program("mount")]
    return [*unshare, *mount, bwrap, "--bind", "/dev/shm", "/tmp"]


def _launch(command: Sequence[str], **options: Any) -> subprocess.Popen:
    own = {"HOME": SCRATCH, "LANG": "C.UTF-8", "PYTHONPATH": sandbox_files.extra_path()}
    with tempfile.TemporaryFile(buffering=0) as rules:
        rules.write(sandbox_calls.program(platform.machine()))
        rules.seek(0)
        return subprocess.Popen(
            [str(rules.fileno()) if word == _FILTER else word for word in command],
            env=CHILD_ENVIRONMENT | SMALL_POOLS | own,
            pass_fds=[rules.fileno()],
            start_new_session=True,
            **options,
        )


class _Confined(Child):
    confined = True

    def _launch(self, command: Sequence[str], **options: Any) -> subprocess.Popen:
        return _launch(command, **options)

    def _kill(self) -> None:
        if self._ready and len(self._monitor.processes) > 1:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                self._monitor.processes[1].kill()  # The sandbox's init, for bubblewrap to reap.
                self._process.wait(EXIT_SECONDS)
        if self._process.poll() is None:  # The group: a half-built sandbox would wait for ever.
            os.killpg(self._process.pid, signal.SIGKILL)

    def receive(self, clock: Clock, while_waiting: Callable[[], None] = lambda: None) -> Any:
        def watch() -> None:
            self._check_usage()
            while_waiting()

        message = super().receive(clock, watch)
        self._check_usage()
        return message

    def _check_usage(self) -> None:
        """Watch what the kernel cannot be asked to limit, or does not limit for root."""
        if not self._ready or not self._monitor.processes:
            return
        python = self._monitor.processes[-1]
        with suppress(psutil.Error, OSError):  # If it has ended, `receive` finds out why.
            if python.num_threads() > MAX_THREADS:
                raise Stopped(f"Your code started more than {MAX_THREADS} threads.")
            memory = python.memory_info()
            if memory.rss - memory.shared > MEMORY:
                raise Stopped(f"Your code used more than {MEMORY // MEGABYTE} MB of memory.")
            scratch = os.statvfs(f"/proc/{python.pid}/root/tmp")
            if scratch.f_files - scratch.f_ffree > MAX_FILES:
                raise Stopped(f"Your code made more than {MAX_FILES:,} files.")
