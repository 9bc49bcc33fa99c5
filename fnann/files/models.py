"""A trained model as one safetensors file, and its answers in the user's own labels and units."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from fnann.errors import InputError
from fnann.files.atomic import write_atomically
from fnann.files.features import input_names
from fnann.files.schemas import Schema, load_inputs
from fnann.mlp.model import Columns, Model
from fnann.mlp.network import Layer, Network, forward, units_of
from fnann.mlp.scaling import Scaling, restore, standardise

FORMAT = "fnann model"
VERSION = "2"  # 1 is the same, but compresses no column

Tensors = dict[str, Any]  # of NumPy arrays


class SavedModel(NamedTuple):
    model: Model  # takes encoded, unscaled rows, as `mlp.predict` does
    schema: Schema  # the training table's columns, categories and classes


class Predictions(NamedTuple):
    """One answer for each row of a table, in the table's order."""

    values: list[str] | list[float]  # labels, or quantities in the target's units
    probabilities: dict[str, np.ndarray]  # for each class; empty for a quantity
    ids: tuple[str, ...] | None
    lines: np.ndarray
    summary: str
    outside: dict[int, list[str]]  # rows, with their columns that are far from the training range


def save_model(path: str | Path, model: Model, schema: Schema) -> None:
    """Write the weights, the scaling and the table's description, whole or not at all."""
    if model.diverged:
        raise InputError("The model diverged, so it was not saved. Train it at a lower rate.")
    parts = {f"inputs.{name}": part for name, part in model.inputs._asdict().items()}
    if model.target is not None:
        parts |= {f"target.{name}": part for name, part in model.target._asdict().items()}
    for depth, (w, b) in enumerate(model.params):
        parts |= {f"layers.{depth}.w": w, f"layers.{depth}.b": b}
    tensors = {name: np.ascontiguousarray(it) for name, it in parts.items() if it is not None}
    description = json.dumps({"units": units_of(model.params), "schema": schema})
    metadata = {
        "format": FORMAT,
        "version": VERSION,
        "description": description,
        "sha256": _digest(description, tensors),
    }
    write_atomically(Path(path), safetensors.numpy.save(tensors, metadata))


def load_model(path: str | Path) -> SavedModel:
    """Read what `save_model` or `fnann train` wrote. Nothing in the file is ever run."""
    description, tensors = _read(Path(path))
    units, schema = description["units"], description["schema"]
    network = Network(
        Layer((tensors[f"layers.{depth}.w"], tensors[f"layers.{depth}.b"]), unit)
        for depth, unit in enumerate(units)
    )

    def scaling(name: str) -> Scaling:
        return Scaling._make(tensors.get(f"{name}.{field}") for field in Scaling._fields)

    target = scaling("target") if "target.mean" in tensors else None
    columns = Columns(name for feature in schema["features"] for name in input_names(feature))
    diverged: Any = np.False_
    return SavedModel(Model(network, scaling("inputs"), target, diverged, None, columns), schema)


def predict_table(
    saved: SavedModel,
    path: str | Path,
    *,
    id_column: str | int | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Predictions:
    """Answer for each row of a file, whose columns are matched to the model's by name."""
    model, schema = saved
    rows = load_inputs(path, schema, id_column=id_column, sheet=sheet, encoding=encoding)
    with np.errstate(all="ignore"):  # a column that never varied has a deviation of 0
        z = np.asarray(standardise(model.inputs, rows.x))  # type: ignore[arg-type]
    if (far := ~(np.abs(z) < 1e30).all(axis=1)).any():
        raise InputError(
            f"{path}, line {rows.lines[far.argmax()]}: a number is too far from those that the "
            "model was trained on to compute with. Check its units."
        )
    outputs = np.asarray(forward(model.params, z), np.float64)
    source = rows.ids, rows.lines, rows.summary, rows.outside
    if model.target is None:
        labels = [schema["classes"][index] for index in outputs.argmax(axis=1)]
        return Predictions(labels, dict(zip(schema["classes"], outputs.T, strict=True)), *source)
    # Digits below a millionth of the target's spread are single precision's noise.
    decimals = 6 - int(np.ceil(np.log10(model.target.deviation.item() or 1)))
    quantities = restore(model.target, outputs)[:, 0]  # type: ignore[arg-type]
    return Predictions([round(value, decimals) for value in quantities.tolist()], {}, *source)


def _read(path: Path) -> tuple[dict[str, Any], Tensors]:
    path.open("rb").close()  # safetensors does not say which file it could not open, or why
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            _check_format(path, metadata)
            names = file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
    except SafetensorError:
        raise InputError(
            f"{path} is not a model, or has been cut short. Give a file that `fnann train` wrote."
        ) from None
    if metadata.get("sha256") != _digest(metadata.get("description", ""), tensors):
        raise InputError(f"{path} is damaged: its checksum is wrong. Copy or train it again.")
    return json.loads(metadata["description"]), tensors


def _check_format(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise InputError(
            f"{path} holds another program's tensors. Give a file that `fnann train` wrote."
        )
    if (version := metadata.get("version")) not in ("1", VERSION):
        raise InputError(
            f"{path} is a model in format {version}, and this fnann reads up to format {VERSION}. "
            "Upgrade fnann, or train the model again."
        )


def _digest(description: str, tensors: Tensors) -> str:
    """safetensors notices a short file, but not a changed byte."""
    digest = hashlib.sha256(description.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()
