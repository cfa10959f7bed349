"""The paths from one node to another: counted and ranked without being listed."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from ..engine.graph import between
from ..engine.passes import Edge, edges, finite_totals, fresh_order
from ..engine.value import Value
from ..notation.numbers import brief


@dataclass(frozen=True)
class Path:
    """One route from x to y. Its `product` of local derivatives is its share of dy/dx."""

    nodes: tuple[Value, ...]
    edges: tuple[Edge, ...]

    @property
    def product(self) -> float:
        """The product of the local derivatives along the path."""
        if any(edge.off for edge in self.edges):
            return 0.0
        return math.prod(edge.local for edge in reversed(self.edges)) + 0.0

    def routes_to_mark(self) -> tuple[list[tuple[Value, ...]], str]:
        """Return what `draw(highlight=...)` lights up, and a note for the caption."""
        return [self.nodes], f"The marked path contributes {brief(self.product)}."

    def __repr__(self) -> str:
        stops = " -> ".join(node.label or node.op or "input" for node in self.nodes)
        return f"<Path {stops}: {brief(self.product)}>"


class Routes:
    """The part of y's graph that lies between x and y.

    `users` maps each such node, y first, to the edges that lead on from it.
    """

    def __init__(self, y: Value, x: Value, order: list[Value] | None = None) -> None:
        self.y, self.x = y, x
        self.order = order or fresh_order([y])
        self.all_edges = list(edges(self.order, y))
        self.gradients = finite_totals(self.all_edges, [x]) | {y: 1.0}
        self.total = self.gradients.get(x, 0.0)
        reached = between([x], self.order)
        self.users: dict[Value, list[Edge]] = {
            node: [] for node in reversed(self.order) if node in reached and node in self.gradients
        }
        self.edges = [edge for edge in self.all_edges if edge.parent in reached]
        for edge in self.edges:
            self.users[edge.parent].append(edge)

    def count(self) -> int:
        """Return the number of paths, by the backward pass with every slope set to 1."""
        paths = {self.y: 1}
        for edge in self.edges:
            paths[edge.parent] = paths.get(edge.parent, 0) + paths[edge.node]
        return paths.get(self.x, 0)

    @cached_property
    def joins(self) -> dict[Value, Value]:
        """For each node but y, the first node that all its paths to y run through."""
        joins: dict[Value, Value] = {}
        for node, users in self.users.items():
            if users:
                waiting = {edge.node for edge in users}
                heap = [(user.serial, user) for user in waiting]
                heapq.heapify(heap)
                while len(heap) > 1:  # move the hindmost forward until all have met
                    ahead = joins[heapq.heappop(heap)[1]]
                    if ahead not in waiting:
                        waiting.add(ahead)
                        heapq.heappush(heap, (ahead.serial, ahead))
                joins[node] = heap[0][1]
        return joins

    def largest_first(self) -> Iterator[Path]:
        """Yield the paths by falling size. Each costs about its length, however many there are."""
        if self.x not in self.users:
            return
        best = {self.y: 0.0}  # the log of the largest product from a node to y
        for edge in self.edges:
            best[edge.parent] = max(best.get(edge.parent, -math.inf), _log(edge) + best[edge.node])
        ties = count()
        heap: list[tuple[float, int, float, Value, Any]] = [(0.0, 0, 0.0, self.x, None)]
        while heap:
            _, _, size, node, trail = heapq.heappop(heap)
            while node is not self.y:  # follow the best way on, and leave the others for later
                ways = self.users[node][::-1]  # in forward order, which settles ties
                first, *others = sorted(ways, key=lambda e: -_log(e) - best[e.node])
                for edge in others:
                    further = size + _log(edge)
                    heapq.heappush(
                        heap,
                        (-further - best[edge.node], next(ties), further, edge.node, (edge, trail)),
                    )
                size, node, trail = size + _log(first), first.node, (first, trail)
            route = []
            while trail:
                edge, trail = trail
                route.append(edge)
            route.reverse()
            yield Path((self.x, *(edge.node for edge in route)), tuple(route))


def stops(route: Sequence[Value], unlabelled: int | None = None) -> list[Value]:
    """Return a route's ends and the labelled nodes between, or else that many `unlabelled` ones."""
    inner = route[1:-1]
    return [route[0], *([n for n in inner if n.label] or inner[:unlabelled]), *route[1:][-1:]]


def _log(edge: Edge) -> float:
    """Return the log of a slope's size. A zero counts as a large step down, so few rank first."""
    return -1e6 if edge.off or not 0 < abs(edge.local) < math.inf else math.log(abs(edge.local))
