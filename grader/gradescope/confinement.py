"""Run students' code as `nobody`. Gradescope's container gives root, but no namespaces."""

import ctypes
import os
import pwd
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from grader.classroom import sandbox
from grader.clock import Clock
from grader.errors import GraderFault
from grader.process import CHILD_ENVIRONMENT, Child, Runner

RENEW_ABOVE = 180 * sandbox.MEGABYTE
MAX_THREADS = 512  # The kernel counts those of nobody in the host's other containers too.
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def runner(private: Path) -> Iterator[Runner]:
    """A runner whose children cannot enter `private`, and whose every process ends with it."""
    if os.geteuid() != 0:
        raise GraderFault("The autograder must start as root, to run students' code as nobody.")
    private.chmod(0o700)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children.
    nobody = pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="scratch-", ignore_cleanup_errors=True) as scratch:
        os.chown(scratch, nobody.pw_uid, nobody.pw_gid)
        with _Renewing(_prefix(nobody, scratch), start=_Supervised) as confined:
            yield confined


def _prefix(user: pwd.struct_passwd, scratch: str) -> list[str]:
    environment = CHILD_ENVIRONMENT | sandbox.SMALL_POOLS | {"HOME": scratch, "TMPDIR": scratch}
    return [
        *("choom", "-n", "1000", "--"),  # If memory runs out, the child goes and not the grader.
        *sandbox.limits(MAX_THREADS),
        *("setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"),
        *("--no-new-privs", "env", "--ignore-environment", f"--chdir={scratch}"),
        *(f"{name}={value}" for name, value in environment.items()),
    ]


class _Renewing(Runner):
    def child(self) -> Child:
        """JAX keeps all that it compiles. Start afresh before that fills the container."""
        with suppress(psutil.NoSuchProcess):
            uses = [process.memory_info() for process in psutil.Process().children(recursive=True)]
            if sum(use.rss - use.shared for use in uses) > RENEW_ABOVE:
                self.stop()
        return super().child()


class _Supervised(Child):
    def receive(self, clock: Clock, while_waiting: Callable[[], None] = lambda: None) -> Any:
        while_waiting()  # A child that never falls silent must meet the deadline too.
        return super().receive(clock, while_waiting)

    def close(self) -> None:
        super().close()
        _end_descendants()  # They would take time and memory from the next question.


def _end_descendants() -> None:
    """Each one killed hands its own children to us, until the kernel says that there are none."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
