"""Which nodes are easily taken for one another, judged by their place in the graph alone."""

import bisect
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..engine import table
from ..engine.graph import by_serial, partner
from ..engine.value import Value

_NEAREST = 3
_SUMS = (table.add, table.sub, table.total)


class Roles:
    """The likenesses between the nodes of one graph, given in forward order."""

    def __init__(self, order: Sequence[Value]) -> None:
        self.order = order
        self.users: dict[Value, list[Value]] = {node: [] for node in order}
        for node in order:
            for parent in node.parents:
                self.users[parent].append(node)
        self._peers: dict[Any, list[Value]] = {}
        self.role = {node: self._role(node) for node in order}
        for node, role in self.role.items():
            self._peers.setdefault(role, []).append(node)

    def _role(self, node: Value) -> Any:
        users = self.users[node]
        return node.op, bool(node.label), len(users) > 1, frozenset(user.op for user in users)

    def peers(self, node: Value) -> list[Value]:
        """Return the nearest nodes that are made and used the same way, as x1 is to x0."""
        peers = self._peers[self.role[node]]
        at = bisect.bisect_left(peers, node.serial, key=by_serial)
        return peers[max(0, at - _NEAREST) : at] + peers[at + 1 : at + 1 + _NEAREST]

    def neighbours(self, node: Value) -> list[Value]:
        """Return what a node is computed from and what is computed from it, as z and a are."""
        before, after = list(node.parents[: 2 * _NEAREST]), self.users[node][:_NEAREST]
        for _ in range(4):  # look through the unlabelled steps of a formula
            before = [
                p for n in before for p in (n.parents[:2] if n.operation and not n.label else [n])
            ]
            after = [u for n in after for u in (self.users[n][:1] if not n.label else [n])]
        return list(dict.fromkeys(before[: 2 * _NEAREST] + after))

    @cached_property
    def matrices(self) -> list[list[list[Value]]]:
        """The weight matrices: rows of weights in sums of products that share their inputs."""
        sums: dict[Value, Value] = {}  # the whole sum that a product is a term of
        for node in reversed(self.order):
            users = self.users[node]
            summed = len(users) == 1 and users[0].operation in _SUMS and node.op != "dot"
            sums[node] = sums[users[0]] if summed else node
        rows: dict[Value, dict[Any, Value]] = {}
        for node in self.order:
            for i, weight in enumerate(node.operands):
                if (x := partner(node, i)) is not None and self._weighs(weight, x):
                    row = rows.setdefault(sums[node], {})
                    row[len(row) if type(x) is float else x.serial + 0.5] = weight
        layers: dict[frozenset[Any], list[dict[Any, Value]]] = {}
        for _, row in sorted(rows.items(), key=lambda item: item[0].serial):
            layers.setdefault(frozenset(row), []).append(row)
        return [
            [[row[x] for x in layer[0]] for row in layer]
            for layer in layers.values()
            if len(layer) > 1
        ]

    def _weighs(self, weight: Any, x: Any) -> bool:
        if type(weight) is float or weight.operation:
            return False
        return type(x) is float or bool(x.operation) or len(self.users[x]) > len(self.users[weight])


def transposed(matrix: list[list[Value]]) -> dict[Value, Value]:
    """Return, for each weight off the diagonal, the one with its two indices swapped."""
    size = min(len(matrix), len(matrix[0]))
    return {matrix[j][k]: matrix[k][j] for j in range(size) for k in range(size) if j != k}
