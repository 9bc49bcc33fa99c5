"""The folder of a saved sweep: its lock, its manifest, and its files of finished trials."""

import hashlib
import json
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import jax
import safetensors.numpy

from fnann.errors import InputError
from fnann.files.atomic import write_atomically
from fnann.hopfield.capacity import Batch
from fnann.hopfield.trial import Trial

FORMAT, VERSION = "fnann sweep", 2
MANIFEST, TRIALS, LOCK = "sweep.json", "trials", ".sweep.lock"

Manifest = dict[str, Any]


@contextmanager
def held(folder: Path) -> Iterator[None]:
    """Be the folder's only writer. The system drops the lock when the process ends, however."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the sweep.")
    folder.mkdir(parents=True, exist_ok=True)
    others = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if MANIFEST in others:
        read_manifest(folder)  # another program's folder should not gain even a lock
    elif others:
        raise InputError(
            f"{folder} holds {others[0]} but no {MANIFEST}, so it is not a saved sweep. "
            "Give a new or empty folder."
        )
    lock = filelock.FileLock(folder / LOCK, blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(
            f"Another sweep is writing to {folder}. Wait for it to end, or use another folder."
        ) from None
    try:
        for drafts in (f".{MANIFEST}.*.part", f"{TRIALS}/.*.safetensors.*.part"):
            for draft in folder.glob(drafts):  # left by a process that was killed
                draft.unlink()
        yield
    finally:
        lock.release()


def write_manifest(folder: Path, manifest: Manifest) -> None:
    content = {"format": FORMAT, "version": VERSION, **manifest, "sha256": digest(manifest)}
    write_atomically(folder / MANIFEST, json.dumps(content, indent=2).encode() + b"\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a saved sweep: it has no {MANIFEST}.")
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError:
        manifest = None
    remedy = "Restore it from a copy, or use another folder."
    if not isinstance(manifest, dict) or manifest.pop("format", None) != FORMAT:
        raise InputError(f"{path} is damaged, or is another program's file. {remedy}")
    if (found := manifest.pop("version", None)) not in (1, VERSION):
        raise InputError(
            f"{path} is a sweep in format {found}, and this fnann reads up to format {VERSION}. "
            "Upgrade fnann, or use another folder."
        )
    if manifest.pop("sha256", None) != digest(manifest):
        raise InputError(f"{path} is damaged, or was edited. {remedy}")
    if found == 1:  # Its labels were worked out from the settings, hashes of source included.
        for settings in manifest["experiments"]:
            settings["label"] = digest(settings)[:12]
            del settings["rule_sha256"], settings["ensemble_sha256"]
    return manifest


def write_batches(folder: Path, experiment: str, batches: Sequence[Batch]) -> None:
    """One file, named for its content: it replaces no other, and its name is its checksum."""
    joined = Batch.joined(batches)
    tensors = {"networks": joined.networks, **joined.tallies._asdict()}
    metadata = {"format": FORMAT, "version": str(VERSION), **versions()}
    content = safetensors.numpy.save(tensors, metadata)
    (folder / TRIALS).mkdir(exist_ok=True)
    write_atomically(folder / TRIALS / _file_name(experiment, content), content)


def read_batches(folder: Path, experiment: str) -> Iterator[Batch]:
    for path in sorted(folder.glob(f"{TRIALS}/{experiment}-{'?' * 16}.safetensors")):
        content = path.read_bytes()
        if path.name != _file_name(experiment, content):
            raise InputError(
                f"{path} is damaged. Delete it and run the sweep again, to redo just its trials."
            )
        tensors = safetensors.numpy.load(content)
        yield Batch(tensors.pop("networks"), Trial(**tensors))


@cache
def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("fnann", "jax", "jaxlib", "numpy")}
    return packages | {"python": platform.python_version(), "device": jax.default_backend()}


def digest(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()


def _file_name(experiment: str, content: bytes) -> str:
    return f"{experiment}-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"
