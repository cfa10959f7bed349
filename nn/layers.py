"""Neurons, layers and multilayer perceptrons, made of Values.

Layers count from 1 and units from 0: w2_0_1 is layer 2's weight into unit 0 from input 1, and
b2_0, z2_0 and a2_0 are that unit's bias, weighted sum and activation.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..autograd.engine import table
from ..autograd.engine.errors import InputError, OperandError
from ..autograd.engine.functions import softmax
from ..autograd.engine.graph import as_float
from ..autograd.engine.groups import Group, computed_from
from ..autograd.engine.value import Value
from .activations import Activation, activation_name, canonical, spread
from .data import as_table
from .errors import whole_number
from .module import Module

Seed = int | np.random.Generator | None


def _row(xs: Any, n_in: int) -> tuple[Any, ...]:
    """Return one sample's inputs as Values and floats."""
    if isinstance(xs, (str, Mapping)):
        raise OperandError(
            f"The inputs must be numbers or Values in order, got {type(xs).__name__}."
        )
    row = tuple(xs) if isinstance(xs, Iterable) else (xs,)
    if row and isinstance(row[0], (list, tuple, np.ndarray)):
        raise InputError("A model takes one sample at a time. For many rows, use .predict(X).")
    if len(row) != n_in:
        raise InputError(f"Expected {n_in} input(s), got {len(row)}.")
    return tuple([x if isinstance(x, Value) else as_float(x) for x in row])


def _place(nodes: Iterable[Value], inputs: Iterable[Any], groups: tuple[Group, ...]) -> None:
    """Put the operations that lead from `inputs` to `nodes` in these groups."""
    for node in computed_from(nodes, inputs):
        if node.operation and not hasattr(node, "groups"):
            node.groups = groups


class Neuron(Module):
    """activation(w . x + b), as a Value. `weights` and `bias` are its parameters.

    The weighted sum is one `dot` node; with `expand` it is a product for each input and their sum.
    `init` is "he" or "glorot", by default whichever suits the activation.
    """

    def __init__(
        self,
        n_in: int,
        activation: Activation = "linear",
        *,
        bias: bool = True,
        expand: bool = False,
        init: str | None = None,
        seed: Seed = None,
        within: "tuple[Layer, int] | None" = None,
    ) -> None:
        self.n_in, self.expand = whole_number("n_in", n_in), expand
        self.activation = canonical(activation)
        layer, unit = within or (None, 0)
        index = f"{layer.number if layer else 1}_{unit}"
        self.group = Group(f"neuron {index}", "neuron")
        self._groups = (layer.group, self.group) if layer else (self.group,)
        self._labels = f"z{index}", f"a{index}"
        deviation = spread(self.activation, n_in, layer.n_out if layer else 1, init)
        start = np.random.default_rng(seed).normal(0.0, deviation, n_in).tolist()
        self.weights = [Value(w, f"w{index}_{k}") for k, w in enumerate(start)]
        self.bias = Value(0.0, f"b{index}") if bias else None
        for parameter in self.weights if self.bias is None else [*self.weights, self.bias]:
            parameter.groups = self._groups

    def forward(self, xs: Any) -> Value:
        """Return the activation for one sample."""
        return self.fire(_row(xs, self.n_in))

    def fire(self, row: tuple[Any, ...]) -> Value:
        """Return the activation for inputs that are checked already."""
        bias = () if self.bias is None else (self.bias,)
        if self.expand:
            z: Value = table.total([*map(table.mul, self.weights, row), *bias])
            _place([z], row, self._groups)
        else:
            z = Value.apply(table.weighted_sum, (*self.weights, *row, *bias))
        z.groups, z._label = self._groups, self._labels[0]
        if self.activation == "linear":
            return z
        if isinstance(self.activation, str):
            a: Value = getattr(z, self.activation)()
            a.groups, a._label = self._groups, self._labels[1]
        elif (a := self.activation(z)) is not z:
            if not isinstance(a, Value) or a.serial < z.serial:  # not ours to label
                a = Value.apply(table.identity, [a])
            _place([a.named(self._labels[1])], [z], self._groups)
        return a

    def named_parts(self) -> Iterator[tuple[str, Any]]:
        """Yield the parameters in the shapes of a PyTorch layer with one output."""
        return _linear_parts(self, [self])

    def __repr__(self) -> str:
        return (
            f"Neuron({self.n_in} -> 1, {activation_name(self.activation)}, "
            f"{len(self.parameters()):,} parameters)"
        )


class Layer(Module):
    """`n_out` `neurons` over the same inputs. It returns a list.

    The activation may also be "softmax". `number` is the layer's index in its nodes' labels.
    The other options are those of `Neuron`.
    """

    def __init__(
        self,
        n_in: int,
        n_out: int,
        activation: Activation = "linear",
        *,
        bias: bool = True,
        expand: bool = False,
        init: str | None = None,
        seed: Seed = None,
        number: int = 1,
    ) -> None:
        self.n_in, self.n_out = whole_number("n_in", n_in), whole_number("A layer's size", n_out)
        self.number, self.group = number, Group(f"layer {number}", "layer")
        self._softmax = (
            Group("softmax", "function")
            if canonical(activation, softmax=True) == "softmax"
            else None
        )
        own, rng = "linear" if self._softmax else activation, np.random.default_rng(seed)
        self.neurons = [
            Neuron(n_in, own, bias=bias, expand=expand, init=init, seed=rng, within=(self, unit))
            for unit in range(n_out)
        ]

    @property
    def activation(self) -> Activation:
        """The activation's name, or the user's function."""
        return "softmax" if self._softmax else self.neurons[0].activation

    def forward(self, xs: Any) -> list[Value]:
        """Return the activations for one sample."""
        row = _row(xs, self.n_in)
        outputs = [neuron.fire(row) for neuron in self.neurons]
        if not self._softmax:
            return outputs
        shares = [p.named(f"a{self.number}_{unit}") for unit, p in enumerate(softmax(outputs))]
        _place(shares, outputs, (self.group, self._softmax))
        return shares

    def named_parts(self) -> Iterator[tuple[str, Any]]:
        """Yield the parameters in the shapes of a PyTorch layer."""
        return _linear_parts(self, self.neurons)

    def __repr__(self) -> str:
        return (
            f"Layer({self.n_in} -> {self.n_out}, {activation_name(self.activation)}, "
            f"{len(self.parameters()):,} parameters)"
        )


def _linear_parts(module: Module, neurons: Sequence[Neuron]) -> Iterator[tuple[str, Any]]:
    def array(values: list[Any]) -> Any:
        return np.fromiter(values, dtype=object, count=len(values))

    yield (
        "weight",
        array([w for neuron in neurons for w in neuron.weights]).reshape(len(neurons), -1),
    )
    if biases := [neuron.bias for neuron in neurons if neuron.bias is not None]:
        yield "bias", array(biases)
    yield "activation", neurons[0].activation  # it may be a Module with parameters of its own
    yield from (
        (name, x)
        for name, x in vars(module).items()
        if name not in ("weights", "bias", "neurons", "activation")
    )


class MLP(Module):
    """Fully connected `layers` of the given `sizes`, the last of which is the output.

    `activation` is for the hidden layers: one for all, or a list with one for each. `output` is
    for the last layer, and may be "softmax". The other options are those of `Neuron`.
    """

    def __init__(
        self,
        n_in: int,
        sizes: Iterable[int],
        activation: Activation | Sequence[Activation] = "relu",
        output: Activation = "linear",
        seed: Seed = None,
        *,
        bias: bool | Sequence[bool] = True,
        expand: bool = False,
        init: str | None = None,
    ) -> None:
        if not isinstance(sizes, Iterable) or not (sizes := list(sizes)):
            raise InputError(
                f"sizes must list each layer's width, as in [16, 16, 1]; got {sizes!r}."
            )
        hidden = _each("activation", activation, len(sizes) - 1, "hidden layer")
        if not hidden and isinstance(activation, str):
            canonical(activation)
        settings = zip(
            [n_in, *sizes],
            sizes,
            [*hidden, output],
            _each("bias", bias, len(sizes), "layer"),
            strict=False,
        )
        rng = np.random.default_rng(seed)
        self.n_in = n_in
        self.layers = [
            Layer(
                before,
                after,
                function,
                bias=biased,
                expand=expand,
                init=init,
                seed=rng,
                number=number,
            )
            for number, (before, after, function, biased) in enumerate(settings, 1)
        ]

    @classmethod
    def from_weights(
        cls,
        weights: Sequence[Any],
        biases: Sequence[Any] | None = None,
        activation: Activation | Sequence[Activation] = "relu",
        output: Activation = "linear",
        *,
        expand: bool = False,
    ) -> Self:
        """Build a network from printed numbers.

        `weights` has a matrix for each layer, with a row for each unit. `biases` has, for each
        layer, a number for each unit, one number for all of them, or None for no biases.
        """
        matrices = [as_table(w, f"Layer {i}'s weights") for i, w in enumerate(weights, 1)]
        matrices = [m.T if np.ndim(w) == 1 else m for m, w in zip(matrices, weights, strict=True)]
        given = list(biases) if isinstance(biases, Iterable) else biases
        offsets = _each("biases", given, len(matrices), "layer")
        state = {}
        for i, (matrix, offset) in enumerate(zip(matrices, offsets, strict=True)):
            if i and matrix.shape[1] != len(matrices[i - 1]):
                raise InputError(
                    f"Layer {i + 1} has {matrix.shape[1]} weights for each unit, and layer {i} has "
                    f"{len(matrices[i - 1])} units. Each row holds the weights into one unit."
                )
            state[f"{2 * i}.weight"] = matrix
            if offset is not None:
                state[f"{2 * i}.bias"] = (
                    np.full(len(matrix), offset) if np.ndim(offset) == 0 else offset
                )
        n_in, biased = matrices[0].shape[1] if matrices else 1, [b is not None for b in offsets]
        model = cls(
            n_in, [len(m) for m in matrices], activation, output, 0, bias=biased, expand=expand
        )
        model.load_state_dict(state)
        return model

    def forward(self, xs: Any) -> list[Value]:
        """Return the outputs for one sample."""
        outputs: list[Value] = xs
        for layer in self.layers:
            outputs = layer(outputs)
        return outputs

    def named_parts(self) -> Iterator[tuple[str, Any]]:
        """Yield the layers as 0, 2, 4, ...: their places in a PyTorch `Sequential`."""
        yield from ((str(2 * i), layer) for i, layer in enumerate(self.layers))
        yield from ((name, x) for name, x in vars(self).items() if name != "layers")

    def __repr__(self) -> str:
        shape = "-".join(map(str, [self.n_in, *(layer.n_out for layer in self.layers)]))
        return "\n  ".join(
            [f"MLP {shape}, {len(self.parameters()):,} parameters", *map(repr, self.layers)]
        )


def _each(name: str, setting: Any, count: int, noun: str) -> list[Any]:
    """Return a setting for each layer, given one for all or a list."""
    if not isinstance(setting, (list, tuple)):
        return [setting] * count
    if len(setting) != count:
        raise InputError(f"{name} needs an entry for each {noun}: {count}, got {len(setting)}.")
    return list(setting)
