"""A graph evaluated at many points at once. Where it has no value there is NaN, and no error."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..engine import table
from ..engine.graph import Node, topological_order
from ..engine.value import Value
from ..notation.symbols import Derivative

JITTER = 1e-12
_EXACT = (table.identity, table.neg, table.absolute)


class Link(NamedTuple):
    """An extra edge with the given slope. Laid beside a real edge, it models a wrong slope."""

    top: Value
    bottom: Value
    slope: Any


class Samples:
    """The values and derivatives of nodes and formulas, with an entry for each point.

    With `noisy`, each result has three rows: the plain one, and two in which every step was
    disturbed by thousands of rounding errors. How far they stray shows how much of a difference
    is rounding. That is what lets a(1 - a) pass at a = 1 while a slip of 0.0001% fails.
    """

    def __init__(self, leaves: Mapping[Value, Any], size: int, noisy: bool = False) -> None:
        self.leaves, self.size = leaves, size
        self.shape = (3, size) if noisy else (size,)
        self._noise = np.random.default_rng(0) if noisy else None
        self._values: dict[Node, Any] = {}
        self._slopes: dict[Node, dict[int, Any]] = {}
        self._adjoints: dict[Node, dict[Any, Any]] = {}
        self._tangents: dict[tuple[Node, Node], dict[Any, Any]] = {}

    def __getitem__(self, node: Any) -> Any:
        if type(node) is float:
            return node
        if node not in self._values:
            for part in topological_order([node]):
                if part not in self._values:
                    self._values[part] = self._compute(part)
        return self._values[node]

    def _compute(self, node: Node) -> Any:
        if isinstance(node, Derivative):
            return self.derivative(node.of, node.by)
        if op := node.operation:
            result = op.broadcast(
                [np.float64(x) if type(x) is float else self._values[x] for x in node.operands]
            )
            if op is table.equal and self._noise is not None:  # any disturbance would break a tie
                result = np.broadcast_to(result, self.shape)[0]
            result = result if op.gate or op in _EXACT else self._disturbed(result)
        else:
            assert isinstance(node, Value)
            result = self.leaves.get(node, node._data)
        return result if np.shape(result) == self.shape else np.broadcast_to(result, self.shape)

    def _disturbed(self, x: Any) -> Any:
        if self._noise is None:
            return x
        return x * (1.0 + self._noise.standard_normal((3, 1)) * [[0.0], [JITTER], [JITTER]])

    def slopes(self, node: Any) -> dict[int, Any]:
        """Return the local slope at each position that holds a node."""
        if node not in self._slopes:
            y, wanted = self[node], [i for i, x in enumerate(node.operands) if type(x) is not float]
            slopes = (
                node.operation.slopes([self[x] for x in node.operands], y, wanted) if wanted else ()
            )
            self._slopes[node] = dict(zip(wanted, slopes, strict=True))
        return self._slopes[node]

    def backward(
        self,
        order: Iterable[Any],
        seeds: Mapping[Any, Any],
        links: Iterable[Link] = (),
        fixed: Mapping[Value, Any] | None = None,
    ) -> dict[Any, Any]:
        """Run the backward pass over `order`, with extra `links` and some gradients `fixed`."""
        grads, extra = dict.fromkeys(order, 0.0) | dict(seeds), dict[Any, list[Any]]()
        for top, bottom, slope in links:
            extra.setdefault(top, []).append((bottom, slope))
        for node in reversed(grads):
            if fixed and node in fixed:
                grads[node] = fixed[node]
            if node.operands:
                edges = [(node.operands[i], slope) for i, slope in self.slopes(node).items()]
                for parent, slope in edges + extra.get(node, []):
                    if parent in grads:
                        grads[parent] = grads[parent] + self._disturbed(_times(grads[node], slope))
        return grads

    def adjoints(self, y: Node) -> dict[Any, Any]:
        """Return dy/d(node) for each node behind y."""
        if y not in self._adjoints:
            self._adjoints[y] = self.backward(topological_order([y]), {y: np.ones(self.shape)})
        return self._adjoints[y]

    def derivative(self, y: Node, x: Node) -> Any:
        """Return dy/dx."""
        return self.adjoints(y).get(x, np.zeros(self.shape))

    def tangents(self, y: Node, x: Node) -> dict[Any, Any]:
        """Return d(node)/dx for each node behind y that depends on x."""
        if (y, x) not in self._tangents:
            tangents = self._tangents[y, x] = {x: np.ones(self.shape)}
            for node in self.adjoints(y):
                if moving := [i for i, parent in enumerate(node.operands) if parent in tangents]:
                    slopes = self.slopes(node)
                    tangents[node] = sum(
                        _times(tangents[node.operands[i]], slopes[i]) for i in moving
                    )
        return self._tangents[y, x]


def _times(a: Any, b: Any) -> Any:
    """Multiply, with 0 * inf = 0: at a random point an exact zero is a switched-off edge."""
    product = a * b
    total = np.add.reduce(product, axis=None)
    return product if total == total else np.where((a == 0) | (b == 0), 0.0, product)
