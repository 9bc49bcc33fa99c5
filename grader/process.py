"""Start, talk to and stop the child. This module is quick to import: it loads no JAX."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from importlib.metadata import distributions
from pathlib import Path
from queue import Full, Queue, SimpleQueue
from typing import IO, Any, Self

from grader.clock import Clock, Monitor
from grader.errors import GraderFault

MAX_REPLY_BYTES = 4_000_000
MAX_UNREAD = 16  # messages to a child
START_SECONDS = 120
EXIT_SECONDS = 5
OUTSIDE_SIGNALS = (1, 2, 9, 15)  # hang up, interrupt, kill, terminate: no crash sends these
POLL_SECONDS = 0.1
COLLECT_EVERY = 100_000  # allocations. Loading JAX makes many objects, and hardly any garbage.
GARBLED = "Your code garbled its reply to the grader."

# Programs are tiny and run once, so compiling them quickly matters more than compiling them well.
JAX_ENVIRONMENT = {
    "JAX_PLATFORMS": "cpu",
    "JAX_ENABLE_X64": "0",
    "JAX_TRACEBACK_IN_LOCATIONS_LIMIT": "0",
    "XLA_FLAGS": "--xla_backend_optimization_level=0",
}
# The newest JAX aborts on meeting this flag.
if any(jaxlib.version.startswith("0.10.") for jaxlib in distributions(name="jaxlib")):
    JAX_ENVIRONMENT["XLA_FLAGS"] += " --xla_cpu_use_fusion_emitters=false"
CHILD_ENVIRONMENT = JAX_ENVIRONMENT | {"MPLBACKEND": "Agg"}

_MODULES = ("__init__", "wire", "channel", "bans", "imports", "traces", "serve")
_BOOTSTRAP = f"""
import gc, json, sys, types
gc.set_threshold({COLLECT_EVERY})
for name, source in json.loads(sys.stdin.buffer.readline()).items():
    module = sys.modules[name] = types.ModuleType(name)
    module.__package__ = "_child"
    exec(compile(source, name, "exec"), vars(module))
module.main()
"""


class Stopped(Exception):
    """The child gave no usable reply. The message says why, to the student."""


class TimedOut(Stopped):
    pass


class Killed(Stopped):
    """By a signal that usually comes from outside, as when the machine runs out of memory."""


def _program() -> dict[str, str]:
    folder = Path(__file__).with_name("child")
    sources = {name: (folder / f"{name}.py").read_text("utf-8") for name in _MODULES}
    return {f"_child.{name}".removesuffix(".__init__"): text for name, text in sources.items()}


class Child:
    """One process. Threads do the reading and writing, so that it can never block the parent."""

    confined = False  # If so it can send no signal, and any that reaches it is from outside.

    def __init__(self, command: Sequence[str]) -> None:
        try:
            with ExitStack() as undo:
                folder = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
                self._log = Path(undo.enter_context(folder), "start.log")
                with self._log.open("wb") as log:
                    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
                    arguments = [*command, "-P", "-c", _BOOTSTRAP]
                    self._process = self._launch(arguments, cwd=folder.name, **pipes)
                self._folder = undo.pop_all()
        except OSError as error:
            raise GraderFault(f"Could not start {command[0]}: {error.strerror}.") from error
        self._ready = self._closed = False
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self._inbox: Queue[bytes] = Queue(maxsize=4)
        threading.Thread(target=self._write, args=(self._process.stdin,), daemon=True).start()
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()
        self.send(_program())

    def _launch(self, command: Sequence[str], **options: Any) -> subprocess.Popen:
        environment = os.environ | CHILD_ENVIRONMENT
        environment.pop("JAX_COMPILATION_CACHE_DIR", None)  # Whoever writes to it can run code.
        return subprocess.Popen(command, env=environment, **options)

    def _kill(self) -> None:
        self._process.kill()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while line := self._outbox.get():
                pipe.write(line)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._closed:
                line = pipe.readline(MAX_REPLY_BYTES)
                while not self._closed:
                    with suppress(Full):
                        self._inbox.put(line, timeout=POLL_SECONDS)
                        break

    def send(self, message: dict[str, Any]) -> None:
        if self._outbox.qsize() >= MAX_UNREAD:
            raise Stopped(GARBLED)
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def clock(self, seconds: float) -> Clock:
        return Clock(seconds, self._monitor.activity)

    def receive(self, clock: Clock, while_waiting: Callable[[], None] = lambda: None) -> Any:
        while not clock.expired():
            if (line := clock.wait(self._inbox, while_waiting)) is None:
                continue
            if line.endswith(b"\n") or len(line) >= MAX_REPLY_BYTES:
                return _parse(line)
            raise self._cause_of_death()
        raise TimedOut

    def _cause_of_death(self) -> Stopped:
        message = "Python crashed or was shut down while running your function."
        with suppress(subprocess.TimeoutExpired):
            status = self._process.wait(EXIT_SECONDS)
            # A wrapper reports its command's signal as 128 more than the signal's number.
            if -status in OUTSIDE_SIGNALS or status - 128 in OUTSIDE_SIGNALS:
                return Killed(message)
        return Stopped(message)

    def wait_until_ready(self) -> None:
        if self._ready:
            return
        try:
            self.receive(Clock(START_SECONDS))
        except Stopped as error:
            cause = self._log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise GraderFault(f"Python with JAX did not start. {cause}".strip()) from error
        self._monitor = Monitor(self._process.pid, excuse_stops=self.confined)
        self._ready = True

    def close(self) -> None:
        self._closed = True
        self._outbox.put(b"")
        with suppress(PermissionError):  # Another user's process leaves when its input closes.
            self._kill()
            self._process.wait()
        self._folder.close()


def _parse(line: bytes) -> Any:
    if len(line) >= MAX_REPLY_BYTES:
        raise Stopped("Your function returned megabytes of data, far more than the answer holds.")
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Stopped(GARBLED) from error


class Runner:
    """Keeps a child ready. Make one early: its JAX then loads while the parent's does.

    `prefix` is put before the interpreter's command line, to run it in a sandbox.
    """

    def __init__(
        self,
        prefix: Sequence[str] = (),
        python: str = sys.executable,
        start: Callable[[Sequence[str]], Child] = Child,
    ) -> None:
        self._start = start
        self._command = [*prefix, python]
        self._child: Child | None = self._start(self._command)
        self.while_waiting: Callable[[], None] = lambda: None  # It may raise, to give up.

    def child(self) -> Child:
        """The running child, or a new one if the last was stopped."""
        if self._child is None:
            self._child = self._start(self._command)
        try:
            self._child.wait_until_ready()
        except GraderFault:
            self.stop()
            raise
        return self._child

    def is_fresh(self) -> bool:
        """Whether the child finds itself as it started. That catches accidents, not cheats."""
        if self._child is None:
            return False
        self.child().send({"inspect": True})
        try:
            return self._child.receive(self._child.clock(1)) == {"fresh": True}
        except Stopped:
            return False

    def restart(self) -> None:
        """Start a new child now, so that it is ready when it is needed."""
        self.stop()
        self._child = self._start(self._command)

    def stop(self) -> None:
        if self._child is not None:
            self._child.close()
            self._child = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
