"""The backward pass: dynamic programming over the graph, last node first.

    dy/dy = 1        dy/du = sum over the nodes k that use u of  dy/dk * dk/du

One term of that sum is one edge. `edges` yields the terms one by one, and is what every view
shows. `gradients` adds up the same terms without stopping to describe them.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .errors import DomainError, StaleGraphError
from .graph import next_serial, partner, topological_order
from .op import MATH_ERRORS
from .recording import current_recording

if TYPE_CHECKING:
    from .value import Value


class _Clock:
    """The time of the last edit. A node is out of date if a parent's stamp is later than its own.

    It keeps ahead of the serial numbers, so a node with a larger one was made after every edit.
    """

    __slots__ = ("now",)

    def __init__(self) -> None:
        self.now = 0

    def tick(self) -> int:
        self.now = max(self.now + 1, next_serial())
        return self.now


clock = _Clock()


class Edge(NamedTuple):
    """One term of the chain rule: upstream * local = contribution, added to the parent's total."""

    node: Value
    position: int  # of the parent among the node's operands
    parent: Value
    upstream: float
    local: float
    contribution: float
    total: float
    kink: bool  # the slope here is a convention
    off: bool  # the edge passes nothing, whatever its numbers


def numbers(operands: Sequence[Any]) -> list[float]:
    """Return the numbers that a node's operands hold."""
    return [x if type(x) is float else x._data for x in operands]


def fresh_order(outputs: Sequence[Value]) -> list[Value]:
    """Return the graph in forward order, or raise StaleGraphError if it is out of date."""
    order = topological_order(outputs)
    for node in order:
        if node.serial > clock.now:
            break
        if node.operands:
            for parent in node.parents:
                if parent._stamp > node._stamp:
                    raise _stale(parent)
    return order


def edges(order: Sequence[Value], output: Value) -> Iterator[Edge]:
    """Yield every edge behind `output`, in the order of the backward pass."""
    totals, live = {output: 1.0}, {output}
    for node in reversed(order):
        op, operands = node.operation, node.operands
        if op is None or node not in totals:
            continue
        upstream, xs = totals[node], numbers(operands)
        positions = [i for i, x in enumerate(operands) if type(x) is not float]
        kinked = op.kinked(operands, xs, node._data) if node in live else ()
        for i, local in zip(positions, _local_slopes(node, xs, positions), strict=True):
            parent = operands[i]
            off = node not in live or (local == 0.0 and i not in kinked and _is_gate(node, i))
            if not off:
                live.add(parent)
            contribution = 0.0 if off else upstream * local
            total = totals[parent] = totals.get(parent, 0.0) + contribution
            yield Edge(node, i, parent, upstream, local, contribution, total, i in kinked, off)


def gradients(output: Value, wanted: Collection[Value] | None = None) -> dict[Value, Any]:
    """Return the gradient at every node behind `output`, or None where it is not finite.

    Raises DomainError if that befalls a `wanted` node; by default the leaves are wanted.
    """
    if recording := current_recording():  # plain numbers leave the graph, as .data does
        recording.read_data = True
    order = fresh_order([output])
    try:
        grads = _sum_edges(order)
        if math.isfinite(sum(grads.values())):
            return grads
    except MATH_ERRORS:
        pass
    totals = finite_totals(list(edges(order, output)), wanted) | {output: 1.0}
    return {node: total if math.isfinite(total) else None for node, total in totals.items()}


def finite_totals(
    records: Sequence[Edge], wanted: Collection[Value] | None = None
) -> dict[Value, float]:
    """Return each parent's final total, or raise DomainError if a wanted one is not finite."""
    totals = {edge.parent: edge.total for edge in records}
    if not math.isfinite(sum(totals.values())):
        for node in [n for n in totals if not n.operation] if wanted is None else wanted:
            if not math.isfinite(totals.get(node, 0.0)):
                raise _no_slope(records, node)
    return totals


def _sum_edges(order: Sequence[Value]) -> dict[Value, float]:
    """Run the pass for finite numbers. Nodes of one or two operands, the usual, are spelled out."""
    grads = dict.fromkeys(order, 0.0)
    grads[order[-1]] = 1.0
    for node in reversed(order):
        op = node.operation
        if op is None:
            continue
        upstream, operands, rules = grads[node], node.operands, op.rules
        if len(rules) == 2:
            a, b = operands
            x2 = b if type(b) is float else b._data
            if type(x1 := a) is not float:
                x1 = a._data
                grads[a] += upstream * rules[0](x1, x2, node._data)
            if b is not x2:
                grads[b] += upstream * rules[1](x1, x2, node._data)
        elif len(rules) == len(operands) == 1 and type(a := operands[0]) is not float:
            grads[a] += upstream * rules[0](a._data, node._data)
        elif upstream or not op.builtin:
            slopes = op.slopes(numbers(operands), node._data, range(len(operands)))
            for parent, local in zip(operands, slopes, strict=True):
                if type(parent) is not float:
                    grads[parent] += upstream * local
    return grads


def _local_slopes(node: Value, xs: list[float], positions: list[int]) -> Sequence[float]:
    assert node.operation
    try:
        return node.operation.slopes(xs, node._data, positions)
    except MATH_ERRORS:  # NumPy gives the inf or NaN that Python refuses to
        *arrays, y = np.array([*xs, node._data])[:, None]
        with np.errstate(all="ignore"):
            return [np.asarray(s).item() for s in node.operation.slopes(arrays, y, positions)]


def _is_gate(node: Value, position: int) -> bool:
    """Tell whether a slope of 0 on this edge stays 0 nearby: a gate, or a constant factor."""
    assert node.operation
    return node.operation.gate or type(partner(node, position)) is float


def _stale(edited: Value) -> StaleGraphError:
    leaves = [node for node in topological_order([edited]) if node.operation is None]
    leaf = max(leaves, key=lambda node: node._stamp)
    return StaleGraphError(
        f"The .data of {_describe(leaf)} was edited after a node used it. "
        "Call .forward() on the output to recompute the graph, or build it again."
    )


def _no_slope(records: Sequence[Edge], target: Value) -> DomainError:
    """Follow the non-finite gradient back from `target` to the edge where it began."""
    first = {e.parent: e for e in reversed(records) if not math.isfinite(e.total)}
    edge = first[target]
    while not math.isfinite(edge.upstream):
        edge = first[edge.node]
    assert edge.node.operation
    cause = "overflows" if math.isfinite(edge.local) else "has no finite slope"
    operation = edge.node.operation.describe(numbers(edge.node.operands))
    error = DomainError(
        f"The gradient at {_describe(target)} is not finite: the edge {_describe(edge.parent)} -> "
        f"{_describe(edge.node)} {cause} at {operation}."
    )
    error.node = edge.node
    return error


def _describe(node: Value) -> str:
    return node.label or node.op or f"Value({node._data:g})"
