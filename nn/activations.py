"""Activations by name, and the initial weights that suit each."""

import math
from collections.abc import Callable
from typing import Any

from ..autograd.engine import table
from ..autograd.engine.errors import InputError

Activation = str | Callable[[Any], Any]

ACTIVATIONS = {
    "linear": table.identity,
    **{op.name: op for op in (table.relu, table.leaky_relu, table.softplus)},
    **{op.name: op for op in (table.sigmoid, table.tanh, table.step, table.sin)},
}
_RECTIFIERS = ("relu", "leaky_relu", "softplus")


def canonical(activation: Activation, softmax: bool = False) -> Activation:
    """Return an activation's name if it has one, and else the user's function."""
    if callable(activation):
        return next((name for name, op in ACTIVATIONS.items() if op is activation), activation)
    names = [*ACTIVATIONS, *["softmax"] * softmax]
    typed = str(activation).lower().replace(" ", "").replace("-", "").replace("_", "")
    for name in names:
        if typed == name.replace("_", ""):
            return name
    raise InputError(
        f"Unknown activation {activation!r}. Give a function of a Value, or one of: "
        f"{', '.join(names)}."
    )


def spread(activation: Activation, n_in: int, n_out: int, init: str | None) -> float:
    """Return the standard deviation of initial weights: He's for rectifiers, else Glorot's."""
    init = ("he" if activation in _RECTIFIERS else "glorot") if init is None else str(init).lower()
    if init not in ("he", "glorot"):
        raise InputError(f'init must be "he" or "glorot", got {init!r}.')
    return math.sqrt(2 / (n_in if init == "he" else n_in + n_out))


def activation_name(activation: Activation) -> str:
    """Return a name to show."""
    return activation if isinstance(activation, str) else getattr(activation, "__name__", "custom")
