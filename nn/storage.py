"""Models in .npz files, with a format version and no pickle. docs/networks.md gives the format."""

import json
import os
import secrets
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..autograd.engine.errors import InputError
from .errors import StorageError
from .layers import MLP, Layer, Neuron
from .module import Module

FORMAT, VERSION = "gradtrace.nn", 1

_WAY_ROUND = (
    "Keep its numbers with np.savez(path, **model.state_dict()), build the model again in code, "
    "and call model.load_state_dict(np.load(path))."
)


def _describe(model: Any) -> dict[str, Any]:
    if type(model) not in (MLP, Layer, Neuron):
        hint = _WAY_ROUND if isinstance(model, Module) else "For a Perceptron, save its .neuron."
        raise StorageError(
            f"A file can restore an MLP, a Layer or a Neuron, but not a {type(model).__name__}. "
            f"{hint}"
        )
    layers = model.layers if isinstance(model, MLP) else [model]
    neurons = [getattr(layer, "neurons", [layer]) for layer in layers]
    if not all(isinstance(neuron.activation, str) for units in neurons for neuron in units):
        raise StorageError(f"A file cannot hold a custom activation. {_WAY_ROUND}")
    if any(
        type(part) not in (Layer, Neuron)
        for part in (*layers, *(n for units in neurons for n in units))
    ):
        raise StorageError(f"A file cannot hold a subclass of Layer or Neuron. {_WAY_ROUND}")
    if any(neuron.activation != units[0].activation for units in neurons for neuron in units):
        raise StorageError(f"A file holds one activation for each layer. {_WAY_ROUND}")
    return {
        "kind": type(model).__name__,
        "activations": [layer.activation for layer in layers],
        "biases": [units[0].bias is not None for units in neurons],
        "expand": bool(neurons[0][0].expand),
        "number": getattr(layers[0], "number", 1),
    }


def _build(architecture: dict[str, Any], state: dict[str, Any]) -> Module:
    kind, biased, expand = (architecture[key] for key in ("kind", "biases", "expand"))
    *hidden, output = architecture["activations"]
    model: Module
    if kind == "MLP":
        places = range(0, 2 * len(hidden) + 1, 2)
        weights = [state[f"{i}.weight"] for i in places]
        biases = [
            state[f"{i}.bias"] if has else None for i, has in zip(places, biased, strict=True)
        ]
        model = MLP.from_weights(weights, biases, hidden, output, expand=expand)
    else:
        n_out, n_in = state["weight"].shape
        options = {"activation": output, "bias": biased[0], "expand": expand, "seed": 0}
        model = (
            Layer(n_in, n_out, number=int(architecture["number"]), **options)
            if kind == "Layer"
            else {"Neuron": Neuron}[kind](n_in, **options)
        )
    model.load_state_dict(state)
    return model


def save(model: Module, path: str | os.PathLike[str]) -> None:
    """Write an MLP, Layer or Neuron to exactly `path`. A failed save leaves an older file whole."""
    architecture, state = _describe(model), model.state_dict()
    try:
        whole = len(_build(architecture, state).parameters()) == len(model.parameters())
    except (KeyError, InputError):
        whole = False
    if not whole:
        raise StorageError(f"A file cannot hold shared or added parameters. {_WAY_ROUND}")
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"Cannot save {str(path)!r}: the folder {str(target.parent)!r} does not exist."
        )
    if target.is_dir():
        raise IsADirectoryError(f"Cannot save {str(path)!r}: it is a folder. Name a file.")
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            entries: dict[str, Any] = {
                "format": FORMAT,
                "version": VERSION,
                "architecture": json.dumps(architecture),
                **state,
            }
            np.savez(file, **entries)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Module:
    """Return the model that `save` wrote to `path`."""
    name = repr(str(path))
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                entries = {key: archive[key] for key in archive.files}
        except (
            OSError,
            ValueError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise StorageError(f"{name} is damaged, or is not a model file: {error}") from None
    if str(entries.pop("format", "")) != FORMAT:
        raise StorageError(f"{name} is an archive, but not one that gradtrace.nn.save wrote.")
    try:
        if (version := int(entries.pop("version"))) <= VERSION:
            return _build(json.loads(str(entries.pop("architecture"))), entries)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise StorageError(f"{name} is damaged: {type(error).__name__}: {error}") from None
    raise StorageError(
        f"{name} has format version {version}, and this gradtrace reads up to {VERSION}. "
        "Upgrade gradtrace."
    )
