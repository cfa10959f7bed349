"""Functions of whole lists of Values."""

from collections.abc import Iterable
from typing import Any

from . import table
from .errors import InputError
from .op import Op
from .value import Value


def dot(ws: Iterable[Any], xs: Iterable[Any], bias: Any = None) -> Any:
    """Return w1*x1 + w2*x2 + ... + bias as one node, with an edge for every Value in it."""
    ws, xs = tuple(ws), tuple(xs)
    if len(ws) != len(xs):
        raise InputError(f"dot needs as many weights as inputs, got {len(ws)} and {len(xs)}.")
    operands = ws + xs if bias is None else (*ws, *xs, bias)
    return table.weighted_sum(operands or (0.0,))


def softmax(xs: Iterable[Any]) -> list[Any]:
    """Return exp(x) / (the sum of them all) for each x.

    The largest x is subtracted first. That changes no result, and keeps exp from overflowing.
    """
    xs = list(xs)
    top = table.stop_gradient(table.maximum(xs))
    powers = [table.exp(x - top) for x in xs]
    whole = table.total(powers)
    return [power / whole for power in powers]


def softmax_logits(p: Any) -> tuple[list[Any], int] | None:
    """Return the inputs of the `softmax` that made `p` and p's place among them, or None."""
    if not _is(p, table.div) or not _is(whole := p.operands[1], table.total):
        return None
    powers = whole.operands
    if not all(_is(e, table.exp) and _is(e.operands[0], table.sub) for e in powers):
        return None
    logits, tops = zip(*[e.operands[0].operands for e in powers], strict=True)
    places = [i for i, e in enumerate(powers) if e is p.operands[0]]
    return (list(logits), places[0]) if places and all(t is tops[0] for t in tops) else None


def whole_softmax_logits(ps: list[Any]) -> list[Any] | None:
    """Return the inputs of a `softmax`, if `ps` is just the list that it returned."""
    if not ps or not (found := softmax_logits(ps[0])):
        return None
    whole = ps[0].operands[1]
    given = [tuple(map(id, p.operands)) if _is(p, table.div) else None for p in ps]
    return found[0] if given == [(id(power), id(whole)) for power in whole.operands] else None


def _is(node: Any, op: Op) -> bool:
    return isinstance(node, Value) and node.operation is op
