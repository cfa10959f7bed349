"""The slopes that can fairly be claimed at a kink."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..engine import table
from ..engine.passes import Edge, numbers
from ..engine.value import Value
from ..tracing.paths import Routes

_NUDGE = 1e-10

Convention = Callable[[list[Edge], list[float]], Sequence[float]]
"""Gives the slopes of a kinked node's edges, knowing how fast each parent moves."""


class Kink(NamedTuple):
    """The kinked nodes, the one-sided slopes, and the slope under each usual convention."""

    nodes: list[Value]
    left: float
    right: float
    usual: list[float]


def find_kink(routes: Routes) -> Kink | None:
    """Return the kink that makes dy/dx a matter of convention here, if there is one."""
    kinked = [edge for edge in routes.edges if edge.kink]
    if not kinked:
        return None

    def uniform(share: float) -> Convention:  # relu'(0) = share; a tie gives that to the first
        def slopes(edges: list[Edge], _: list[float]) -> Sequence[float]:
            first = [float(edge.position == 0) for edge in edges]
            up, down = _beside(edges, first), _beside(edges, [-x for x in first])
            return [share * a + (1 - share) * b for a, b in zip(up, down, strict=True)]

        return slopes

    right = _slope(routes, _beside)
    left = _slope(routes, lambda edges, speeds: _beside(edges, [-s for s in speeds]))
    jumps = any(
        edge.node.operation in (table.step, table.sign) and edge.upstream for edge in kinked
    )
    if not jumps and all(math.isclose(x, routes.total, rel_tol=1e-9) for x in (left, right)):
        return None
    usual = [routes.total, left, right, (left + right) / 2]
    usual += [_slope(routes, uniform(share)) for share in (0.0, 0.5, 1.0)]
    return Kink(list(dict.fromkeys(edge.node for edge in kinked)), left, right, usual)


def _beside(edges: list[Edge], direction: list[float]) -> Sequence[float]:
    """Return the slopes of a node's edges a hair's breadth away, in the given direction."""
    node, longest = edges[0].node, max(map(abs, direction))
    assert node.operation
    xs = numbers(node.operands)
    step = _NUDGE * max(abs(node._data), abs(xs[0]), 1e-100) / (longest or 1.0)
    for edge, speed in zip(edges, direction, strict=True):
        xs[edge.position] += step * speed
    return node.operation.slopes(xs, node.operation.evaluate(xs), [edge.position for edge in edges])


def _slope(routes: Routes, convention: Convention) -> float:
    """Carry d(node)/dx forward from x, asking the convention at each kink."""
    by_node: dict[Value, list[Edge]] = {}
    for edge in reversed(routes.edges):
        by_node.setdefault(edge.node, []).append(edge)
    tangents = {routes.x: 1.0}
    for node, edges in by_node.items():
        speeds = [tangents[edge.parent] for edge in edges]
        slopes = (
            convention(edges, speeds)
            if any(e.kink for e in edges)
            else [0.0 if e.off else e.local for e in edges]
        )
        tangents[node] = sum(s * v for s, v in zip(slopes, speeds, strict=True) if s and v)
    return tangents[routes.y]
