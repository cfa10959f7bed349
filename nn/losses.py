"""Losses for one sample: `loss(outputs, target)`. Outputs and targets never broadcast."""

from collections.abc import Iterable
from typing import Any

from ..autograd.engine import table
from ..autograd.engine.errors import InputError
from ..autograd.engine.functions import dot
from ..autograd.engine.graph import as_float
from ..autograd.engine.recording import require
from ..autograd.engine.value import Value


def entries(x: Any) -> list[Any]:
    """Return one entry or several as a list of Values and floats."""
    x = x.tolist() if hasattr(x, "tolist") else x
    return [
        e if isinstance(e, Value) else as_float(e)
        for e in (x if isinstance(x, Iterable) and not isinstance(x, str) else [x])
    ]


def paired(outputs: Any, target: Any) -> list[tuple[Any, Any]]:
    """Return each output with its target."""
    outputs, target = entries(outputs), entries(target)
    if len(outputs) != len(target) or not outputs:
        raise InputError(
            f"There are {len(outputs)} output(s) and {len(target)} target(s); "
            "each output needs its own."
        )
    return list(zip(outputs, target, strict=True))


def summed(terms: list[Any]) -> Value:
    """Return the sum as a Value, with no node for a sum of one."""
    alone = len(terms) == 1 and isinstance(terms[0], Value)
    result: Value = terms[0] if alone else Value.apply(table.total, terms or [0.0])
    return result


def mean(terms: list[Any]) -> Value:
    """Return the mean as a Value."""
    return summed(terms) / len(terms) if len(terms) > 1 else summed(terms)


def sse(outputs: Any, target: Any) -> Value:
    """The sum of squared errors, with no factor of a half."""
    return summed([(a - y) ** 2 for a, y in paired(outputs, target)])


def mse(outputs: Any, target: Any) -> Value:
    """The mean of the squared errors over the outputs."""
    return mean([(a - y) ** 2 for a, y in paired(outputs, target)])


def mae(outputs: Any, target: Any) -> Value:
    """The mean of the absolute errors over the outputs."""
    return mean([abs(a - y) for a, y in paired(outputs, target)])


def _margins(outputs: Any, target: Any) -> list[Any]:
    pairs = paired(outputs, target)
    for _, t in pairs:
        require(
            [t],
            lambda t: abs(t) == 1,
            "The label must be -1 or +1, got {}. For 0/1 labels, use 2*y - 1.",
        )
    return [t * z for z, t in pairs]


def hinge(outputs: Any, target: Any) -> Value:
    """max(0, 1 - t z) for a label t of -1 or +1; the mean over the outputs."""
    return mean([table.relu(1 - margin) for margin in _margins(outputs, target)])


def perceptron_loss(outputs: Any, target: Any) -> Value:
    """max(0, -t z) for a label t of -1 or +1; the mean over the outputs."""
    return mean([table.relu(-margin) for margin in _margins(outputs, target)])


def l2_penalty(parameters: Iterable[Value], strength: float = 1.0) -> Value:
    """`strength` times the sum of the squared parameters: what `fit(l2=strength)` adds."""
    parameters = list(parameters)
    return summed([strength * dot(parameters, parameters)])
