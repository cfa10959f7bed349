"""Rosenblatt's perceptron and its learning rule."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np

from ..autograd.engine.errors import InputError
from ..autograd.engine.value import Value
from ..autograd.notation.numbers import brief, counted
from ..autograd.notation.tables import Displayed, Table, abridged, listed
from .data import Array, as_samples
from .errors import bounded, whole_number
from .layers import Neuron


class Update(NamedTuple):
    """One correction: the `row` that was wrong in `epoch`, and the weights and bias after it."""

    epoch: int
    row: int
    weights: tuple[float, ...]
    bias: float


class Perceptron(Displayed):
    """A threshold unit that starts from zero weights. Its sum w . x + b is the Values of `neuron`.

    After `fit`, `updates` lists every correction, and `converged` tells whether an epoch passed
    without one.
    """

    def __init__(self, n_in: int, lr: float = 1.0) -> None:
        self.neuron, self.lr = Neuron(n_in, seed=0), bounded("lr", lr)
        self._set(np.zeros(n_in + 1))
        self.updates: list[Update] = []
        self.converged, self.epochs = False, 0
        self._outcome, self._negative = "not trained", -1

    def _set(self, vector: Array) -> None:
        self.neuron.load_state_dict({"weight": vector[None, :-1], "bias": vector[-1:]})

    @property
    def weights(self) -> Array:
        """The normal of the hyperplane."""
        return np.array([w.data for w in self.neuron.weights])

    @property
    def bias(self) -> float:
        """The offset of the hyperplane."""
        return float(self.neuron.state_dict()["bias"][0])

    def __call__(self, xs: Any) -> Value:
        """Return w . x + b for one sample, as a Value."""
        return self.neuron.forward(xs)

    def fit(self, X: Any, y: Any, epochs: int = 1000, quiet: bool = False) -> Self:
        """Visit the rows in order, and add lr * t * x for each with t z <= 0, until none is left.

        Labels are -1 and +1, or 0 and 1. Unless `quiet`, it warns if it did not converge.
        """
        rows, seen = self._signed_rows(*as_samples(X, y)), set()
        vector = np.append(self.weights, self.bias)
        self.converged, self._outcome = False, f"did not converge in {counted(epochs, 'epoch')}"
        for _ in range(whole_number("epochs", epochs)):
            seen.add(vector.tobytes())
            before = len(self.updates)
            for i, row in enumerate(rows):
                if row.dot(vector) <= 0:  # with < 0, the zero vector would pass on any data
                    vector += self.lr * row
                    self.updates.append(
                        Update(self.epochs, i, tuple(vector[:-1].tolist()), float(vector[-1]))
                    )
            self.epochs += 1
            if len(self.updates) == before:
                self.converged, self._outcome = True, f"converged after {counted(before, 'update')}"
                break
            if self.lr and vector.tobytes() in seen:
                self._outcome = (
                    "did not converge: the weights repeat, so no hyperplane separates these classes"
                )
                break
        self._set(vector)
        if not self.converged and not quiet:
            warnings.warn(f"The perceptron {self._outcome}.", stacklevel=2)
        return self

    def _signed_rows(self, X: Array, y: Array) -> Array:
        if X.shape[1] != self.neuron.n_in or y.shape[1] != 1:
            raise InputError(
                f"Expected {self.neuron.n_in} input(s) and 1 label a row, got {X.shape[1]} and "
                f"{y.shape[1]}."
            )
        negative = -1 if (y == -1).any() else 0
        for row in np.flatnonzero((y != 1) & (y != negative))[:1]:
            raise InputError(
                f"row {row}: labels must be -1 and +1, or else 0 and 1; got {y[row, 0]:g}."
            )
        self._negative = negative
        rows = np.hstack([X, np.ones_like(y)])
        return np.where(y == 1, rows, -rows)

    def predict(self, X: Any) -> Array:
        """Return a label for each row, of the kind that `fit` was given."""
        return np.where(self.neuron.predict(X)[:, 0] > 0, 1.0, self._negative)

    def distance(self, X: Any) -> Array:
        """Return each row's signed distance to the hyperplane, positive where the normal points."""
        if not self.weights.any():
            raise InputError("All the weights are 0, so there is no hyperplane to measure from.")
        return np.asarray(self.neuron.predict(X)[:, 0] / np.linalg.norm(self.weights))

    def _table(self) -> Table:
        def vector(weights: Any) -> str:
            return f"({listed([brief(w) for w in weights[:7]], 6)})"

        def row(update: Update) -> list[str]:
            return [str(update.epoch), str(update.row), vector(update.weights), brief(update.bias)]

        title = (
            f"Perceptron with w = {vector(self.weights)}, b = {brief(self.bias)}: {self._outcome}"
        )
        return Table(
            title,
            ["epoch", "wrong row", "w after", "b after"],
            "rrrr",
            abridged(self.updates, 20, row, "updates"),
        )

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()
