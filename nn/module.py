"""`Module`: anything with parameters that maps a row of inputs to Values."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ..autograd.engine.errors import InputError
from ..autograd.engine.value import Value
from ..autograd.replay.program import Program, watching
from ..autograd.replay.recorded import Recorded, naming_row
from .data import Array, as_table


class Module:
    """The base of models. Keep leaf Values and other Modules in attributes, and define `forward`.

    Attributes may also be lists, tuples, dicts or object arrays of those.
    """

    def forward(self, xs: Any) -> Any:
        """Return a Value, or a list of them, for one row of inputs."""
        raise NotImplementedError(f"{type(self).__name__} needs a forward(self, xs) method.")

    def __call__(self, xs: Any) -> Any:
        """Run `forward`."""
        return self.forward(xs)

    def named_parts(self) -> Iterator[tuple[str, Any]]:
        """Yield what may hold parameters, by name: by default, every attribute."""
        yield from vars(self).items()

    def _entries(self) -> Iterator[tuple[str, Any]]:
        """Yield the name of each parameter, or of each object array of them."""
        stack: list[tuple[str, Any]] = [("", self)]
        seen: dict[int, Any] = {}  # holds each part, so that no other can get its id
        while stack:
            name, part = stack.pop()
            if _is_leaf(part) or (_is_object_array(part) and all(map(_is_leaf, part.flat))):
                yield name[1:], np.asarray(part, dtype=object)
            elif id(part) not in seen:
                seen[id(part)] = part
                stack += reversed([(f"{name}.{key}", entry) for key, entry in _inner_parts(part)])

    def parameters(self) -> list[Value]:
        """Return the leaf Values to train, each once."""
        return list(dict.fromkeys(p for _, array in self._entries() for p in array.flat))

    def zero_grad(self) -> None:
        """Clear the gradient of every parameter."""
        for parameter in self.parameters():
            parameter.grad = None

    def state_dict(self) -> dict[str, Array]:
        """Return copies of the parameters by name. A `weight` is outputs x inputs."""
        return {
            name: np.array([p.data for p in array.flat]).reshape(array.shape)
            for name, array in self._entries()
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Set the parameters from a `state_dict`. If any entry does not fit, nothing is changed."""
        entries = dict(self._entries())
        if set(state) != set(entries):
            raise InputError(
                f"The state has the entries {sorted(state)}, and the model needs {sorted(entries)}."
            )
        arrays = {name: np.asarray(state[name], dtype=float) for name in entries}
        for name, array in arrays.items():
            if array.shape != entries[name].shape:
                raise InputError(
                    f"{name} has shape {array.shape}, and the model needs {entries[name].shape}."
                )
            if not np.isfinite(array).all():
                raise InputError(f"{name} holds a number that is not finite.")
        for name, array in arrays.items():
            for parameter, number in zip(entries[name].flat, array.ravel().tolist(), strict=True):
                parameter.data = number

    def predict(self, X: Any) -> Array:
        """Return the outputs for many rows at once, as an array of rows x outputs."""
        inputs = as_table(X, "X")
        if np.ndim(X) == 1 and getattr(self, "n_in", 1) == len(inputs):  # a single row
            inputs = inputs.T
        with naming_row(0):
            first = inputs[0].tolist() if len(inputs) else [0.5] * inputs.shape[1]
            program = Program(Recorded(lambda *xs: self(list(xs)), first))
        with watching():
            outputs, _ = program.run(inputs.T)
        program.audit(inputs.T, outputs)
        return np.array(outputs.T, order="C")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.parameters()):,} parameters)"


def _inner_parts(part: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(part, Module):
        return part.named_parts()
    if isinstance(part, Mapping):
        return part.items()
    if _is_object_array(part):
        return enumerate(part.flat)
    return enumerate(part) if isinstance(part, (list, tuple)) else ()


def _is_object_array(part: object) -> bool:
    return isinstance(part, np.ndarray) and part.dtype == object


def _is_leaf(part: object) -> bool:
    return isinstance(part, Value) and part.operation is None
