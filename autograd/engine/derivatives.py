"""Derivatives on request, as numbers or as graphs. Nothing here writes `.grad`."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, overload

from . import table
from .errors import OperandError
from .graph import between
from .passes import edges, finite_totals, fresh_order, gradients
from .value import Value


def as_value(node: object, role: str) -> Value:
    """Return `node`, or explain that `role` has to be one Value."""
    if isinstance(node, Value):
        return node
    hint = " Pick one entry, such as outputs[0]." if isinstance(node, (list, tuple)) else ""
    raise OperandError(f"{role} must be a Value, got {type(node).__name__}.{hint}")


def as_values(nodes: Value | Iterable[Value], role: str) -> list[Value]:
    """Return one Value or several as a list."""
    return [as_value(node, role) for node in (nodes if isinstance(nodes, Iterable) else [nodes])]


@overload
def grad(
    y: Value, xs: Value | Iterable[Value], create_graph: Literal[False] = ...
) -> list[float]: ...
@overload
def grad(y: Value, xs: Value | Iterable[Value], create_graph: Literal[True]) -> list[Value]: ...
def grad(y: Value, xs: Value | Iterable[Value], create_graph: bool = False) -> list[Any]:
    """Return dy/dx for each of `xs`, and 0 for one that y does not depend on.

    With `create_graph` the results are Values, which can be differentiated again.
    """
    y, xs = as_value(y, "The output"), as_values(xs, "Each node to differentiate by")
    if create_graph:
        return _gradient_graph(y, xs)
    grads = gradients(y, xs)
    return [grads.get(x, 0.0) for x in xs]


def _gradient_graph(y: Value, xs: Sequence[Value]) -> list[Value]:
    """Run the backward pass with Values in place of floats."""
    order = fresh_order([y])
    records = list(edges(order, y))
    totals, needed = finite_totals(records, xs), between(xs, order)
    positions: dict[Value, list[int]] = {}
    pins = []
    for edge in records:
        if edge.parent in needed and math.isfinite(edge.upstream * edge.local):
            positions.setdefault(edge.node, []).append(edge.position)
        elif edge.parent in needed and math.isfinite(totals.get(edge.node, 1.0)):
            # An infinite slope that a gate switches off cannot be a node. Leaving it out is right
            # only here, so the result refuses to be recomputed anywhere else.
            pins.append(table.pinned(edge.parent, edge.parent._data))

    grads: dict[Value, Any] = {y: 1.0}
    for node, wanted in positions.items():
        assert node.operation
        if node in grads:
            for i, local in zip(
                wanted, node.operation.slopes(node.operands, node, wanted), strict=True
            ):
                if type(local) is not float or local != 0.0:
                    parent, term = node.operands[i], _times(grads[node], local)
                    grads[parent] = grads[parent] + term if parent in grads else term
    # Each result is a node of its own, so that naming it never renames part of y's graph.
    results = [sum(pins, grads.get(x, 0.0)) for x in xs]
    return [
        g if isinstance(g, Value) and g.serial > y.serial else Value.apply(table.identity, [g])
        for g in results
    ]


def _times(a: Any, b: Any) -> Any:
    if type(a) is float and a == 1.0:
        return b
    return a if type(b) is float and b == 1.0 else a * b
