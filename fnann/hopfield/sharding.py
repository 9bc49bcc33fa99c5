"""Several hosts working as one, through `jax.distributed`. On one host nothing here does anything.

Every host runs the same program. Each takes an equal share of the trials, and all get the results.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from fnann import checks
from fnann.errors import InputError

Tree = TypeVar("Tree")
MESSAGE_BYTES = 1024


def join_hosts(
    coordinator: str | None = None,
    processes: int | None = None,
    process_id: int | None = None,
    *,
    detect: bool = False,
) -> None:
    """Join this process to the others of one job. Call it before any other use of JAX.

    `join_hosts("node0:7777", processes=4, process_id=2)` names the job outright. Process 0 listens
    on that port, on every interface unless JAX_COORDINATOR_BIND_ADDRESS names one.
    `join_hosts(detect=True)` lets JAX ask Slurm, Open MPI or the Cloud TPU service for whatever is
    not given. `join_hosts()` does nothing.
    """
    given = [value is not None for value in (coordinator, processes, process_id)]
    if not detect and not any(given):
        return
    if not detect and not all(given):
        raise InputError(
            "To join several hosts, give the coordinator, the number of processes and this "
            "process's id, all three; or ask for the cluster to be detected."
        )
    _check_place(coordinator, processes, process_id)
    # That service swallows SIGTERM. A pre-empted sweep should stop, and resume from its folder.
    jax.config.update("jax_enable_preemption_service", False)
    try:
        jax.distributed.initialize(
            coordinator,
            processes,
            process_id,
            cluster_detection_method=None if detect else "deactivate",
        )
    except (RuntimeError, ValueError) as error:
        raise InputError(f"Could not join the other hosts: {error}") from None
    if jax.process_count() > 1:
        _keep_output_for_python()


def is_leader() -> bool:
    """Whether this is the process that prints and writes. A lone process is."""
    return jax.process_index() == 0


def from_each_host(tree: Tree) -> Tree:
    """Every host's arrays, stacked along a new first axis. Their shapes must agree."""
    stacked = jax.tree.map(lambda array: np.asarray(array)[None], tree)
    if jax.process_count() == 1:
        return stacked
    return multihost_utils.process_allgather(stacked, tiled=True)


def from_leader(tree: Tree) -> Tree:
    """The leader's arrays, on every host. Their shapes must agree."""
    if jax.process_count() == 1:
        return tree
    return jax.tree.map(np.array, multihost_utils.broadcast_one_to_all(tree))


def check_same(settings: str) -> None:
    """Refuse to go on unless every host has the same settings."""
    if len(set(_text_from_each_host(hashlib.sha256(settings.encode()).hexdigest()))) > 1:
        raise InputError("The hosts were given different settings. Run the same command on each.")


@contextmanager
def failing_together() -> Iterator[None]:
    """If the block fails on one host, raise on all, so that none is left waiting for it."""
    if jax.process_count() == 1:
        yield
        return
    try:
        yield
    except BaseException as error:
        _text_from_each_host(str(error).strip() or type(error).__name__)
        raise
    for host, message in enumerate(_text_from_each_host("")):
        if message:
            raise InputError(f"Process {host} stopped: {message}")


def _text_from_each_host(text: str) -> list[str]:
    """Every host's text, cut to a kilobyte."""
    padded = text.encode(errors="replace")[:MESSAGE_BYTES].ljust(MESSAGE_BYTES)
    rows = from_each_host(np.frombuffer(padded, np.uint8))
    return [row.tobytes().decode(errors="ignore").rstrip() for row in rows]


def _check_place(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    if coordinator is not None:
        host, _, port = coordinator.rpartition(":")
        if not host or not port.isdecimal() or not 0 < int(port) < 2**16:
            raise InputError(f"The coordinator must be HOST:PORT, not {coordinator!r}.")
    if processes is not None:
        checks.count("The number of processes", processes)
        if process_id is not None:
            checks.between("The process id", process_id, 0, processes - 1)


def _keep_output_for_python() -> None:
    """Gloo, which links CPU hosts, prints from its own threads at any time. Send that aside."""
    sys.stdout.flush()
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)
    os.dup2(2, 1)
