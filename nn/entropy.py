"""Cross-entropy losses.

A probability from `sigmoid` or `softmax` may have rounded to 0 or 1, and its logit has not. So
these losses look behind it and work from the logits, with no clamp and no epsilon.
"""

from typing import Any

from ..autograd.engine import table
from ..autograd.engine.errors import InputError
from ..autograd.engine.functions import dot, softmax_logits, whole_softmax_logits
from ..autograd.engine.groups import groups_of
from ..autograd.engine.recording import require
from ..autograd.engine.value import Value
from .losses import entries, mean, paired, summed

_SUM_TOLERANCE = 0.011  # lets printed figures such as 0.33, 0.33, 0.33 through


def _in_unit_range(x: Any) -> Any:
    return (x >= 0) & (x <= 1)


def _is_distribution(*xs: Any) -> Any:
    holds = abs(sum(xs) - 1) <= _SUM_TOLERANCE
    for x in xs:
        holds = holds & _in_unit_range(x)
    return holds


def _is_sigmoid(p: Any) -> bool:
    return isinstance(p, Value) and p.operation is table.sigmoid


def _logit(p: Any) -> Any | None:
    """Return log(p / (1 - p)), if that can be had from the nodes behind p."""
    if _is_sigmoid(p):
        return p.operands[0]
    if isinstance(p, Value) and p.operation is table.sub and _is_sigmoid(p.operands[1]):
        return (
            -p.operands[1].operands[0] if type(one := p.operands[0]) is float and one == 1 else None
        )
    if (found := softmax_logits(p)) and len(found[0]) > 1:
        logits, i = found
        return logits[i] - table.logsumexp(logits[:i] + logits[i + 1 :])
    return None


def _refuse_logits(outputs: list[Any], loss: str) -> None:
    for p in outputs:
        if (
            isinstance(p, Value)
            and p.op in ("dot", "total")
            and any(g.kind == "neuron" for g in groups_of(p))
        ):
            raise InputError(
                f"{loss} takes probabilities, and {p.label} is a neuron's weighted sum: a logit. "
                f'Use {loss}_with_logits, or give the model output="sigmoid" or "softmax".'
            )


def _refuse_probabilities(outputs: list[Any], loss: str) -> None:
    if any(_is_sigmoid(z) for z in outputs) or softmax_logits(outputs[0]):
        raise InputError(
            f"{loss}_with_logits takes logits, and these come from a sigmoid or softmax already. "
            f"Use {loss}."
        )


def _beside(loss: Value, outputs: list[Any]) -> Value:
    """Let claims about the loss name the probabilities that it went round."""
    loss.aside = tuple(p for p in outputs if isinstance(p, Value))
    return loss


def _binary_target(t: Any) -> Any:
    require([t], _in_unit_range, "The label must be from 0 to 1, got {}.")
    return t


def _from_logit(z: Any, t: Any) -> Any:
    if type(t) is float and t in (0.0, 1.0):
        return table.softplus(-z if t else z)
    return t * table.softplus(-z) + (1 - t) * table.softplus(z)


def _times_log(t: Any, p: Any) -> Any:
    if type(t) is float:
        return 0.0 if t == 0 else table.log(p) if t == 1 else t * table.log(p)
    return table.xlogy(t, p)


def binary_cross_entropy(outputs: Any, target: Any) -> Value:
    """-t log(p) - (1 - t) log(1 - p) for a probability p; the mean over the outputs."""
    pairs, terms = paired(outputs, target), []
    _refuse_logits([p for p, _ in pairs], "binary_cross_entropy")
    for p, t in pairs:
        if (z := _logit(p)) is not None:
            terms.append(_from_logit(z, _binary_target(t)))
            continue
        require(
            [p],
            _in_unit_range,
            "{} is not a probability. For logits, use binary_cross_entropy_with_logits.",
        )
        logs = _times_log(_binary_target(t), p), _times_log(1 - t, 1 - p)
        terms.append(-summed([x for x in logs if isinstance(x, Value) or x]))
    return _beside(mean(terms), [p for p, _ in pairs])


def binary_cross_entropy_with_logits(outputs: Any, target: Any) -> Value:
    """The binary cross-entropy of sigmoid(z), for a logit z."""
    pairs = paired(outputs, target)
    _refuse_probabilities([z for z, _ in pairs], "binary_cross_entropy")
    return mean([_from_logit(z, _binary_target(t)) for z, t in pairs])


def _class_weights(target: Any, n: int) -> list[Any]:
    """Return a class index or a vector as a weight for each class."""
    weights = entries(target)
    if n < 2:
        raise InputError(
            f"Cross-entropy needs an output for each class, got {n}. "
            "For one output, use binary_cross_entropy."
        )
    if len(weights) == 1:
        require(
            weights,
            lambda k: (k >= 0) & (k < n) & (k % 1 == 0),
            f"The label must be a class index from 0 to {n - 1}, got {{}}.",
        )
        return [table.equal(weights[0], float(k)) for k in range(n)]
    paired([0.0] * n, weights)
    require(
        weights, _is_distribution, "A target vector must hold probabilities that sum to 1, got {}."
    )
    return weights


def _from_logits(logits: list[Any], target: Any) -> Value:
    weights = _class_weights(target, len(logits))
    whole = table.logsumexp(logits)
    used = [
        (t, whole - z) for t, z in zip(weights, logits, strict=True) if isinstance(t, Value) or t
    ]
    return summed(
        [used[0][1] if len(used) == 1 and used[0][0] == 1 else dot(*zip(*used, strict=True))]
    )


def cross_entropy(outputs: Any, target: Any) -> Value:
    """-sum of t log(p) for probabilities p. The target is a class index, or a vector of t."""
    ps = entries(outputs)
    _refuse_logits(ps, "cross_entropy")
    if logits := whole_softmax_logits(ps):
        return _beside(_from_logits(logits, target), ps)
    weights = _class_weights(target, len(ps))
    require(
        ps,
        _is_distribution,
        "{} are not probabilities that sum to 1. For logits, use cross_entropy_with_logits.",
    )
    terms = []
    for p, t in zip(ps, weights, strict=True):
        if isinstance(t, Value) or t:
            terms.append(-_times_log(t, p) if (z := _logit(p)) is None else t * table.softplus(-z))
    return _beside(summed(terms), ps)


def cross_entropy_with_logits(outputs: Any, target: Any) -> Value:
    """The cross-entropy of softmax(z), for logits z."""
    logits = entries(outputs)
    _refuse_probabilities(logits or [0.0], "cross_entropy")
    return _from_logits(logits, target)
