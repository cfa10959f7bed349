"""Users' data as arrays of floats, or an error that names the row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..autograd.engine.errors import InputError

Array = NDArray[np.float64]


def as_table(data: Any, name: str) -> Array:
    """Return lists, an array or a DataFrame as rows of finite floats. A flat list is one column."""
    data = list(data) if isinstance(data, Iterator) else data
    try:
        table = np.asarray(data)
        if table.dtype.kind not in "biufO":
            raise TypeError
        table = table.astype(float, copy=False)
    except (TypeError, ValueError):
        raise InputError(_fault(data, name)) from None
    if table.ndim not in (1, 2):
        raise InputError(
            f"{name} must have a row for each sample, but its shape is {table.shape}. "
            f"Try .reshape(len({name}), -1)."
        )
    table = table[:, None] if table.ndim == 1 else table
    with np.errstate(all="ignore"):
        suspect = not np.isfinite(table.sum())
    for row, column in np.argwhere(~np.isfinite(table))[:1] if suspect else ():
        raise InputError(
            f"{name} has {table[row, column]} in row {row}, column {column}. "
            "Remove or fill in that row."
        )
    return table


def _fault(data: Any, name: str) -> str:
    width = None
    for row, entries in enumerate(np.atleast_1d(np.array(data, dtype=object))):
        entries = np.array(entries, dtype=object).ravel()
        width = len(entries) if width is None else width
        if len(entries) != width:
            return f"{name} has {len(entries)} entries in row {row}, and {width} in row 0."
        for entry in entries:
            if not isinstance(entry, (int, float, np.integer, np.floating, np.bool_)):
                return f"{name} has {entry!r:.40} in row {row}, which is not a real number."
    return f"{name} must hold real numbers."


def as_samples(X: Any, y: Any, prefix: str = "") -> tuple[Array, Array]:
    """Return inputs and targets as tables with the same rows, at least one."""
    X, y = as_table(X, f"{prefix}X"), as_table(y, f"{prefix}y")
    if len(X) != len(y):
        raise InputError(
            f"{prefix}X has {len(X)} rows and {prefix}y has {len(y)}: "
            f"row {min(len(X), len(y))} is in only one of them."
        )
    if not len(X):
        raise InputError(f"{prefix}X has no rows.")
    return X, y
