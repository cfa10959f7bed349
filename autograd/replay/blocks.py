"""Grouping like nodes, so that each group takes one array operation.

A block is an array with a line for each of its nodes and a column for each row of data. One that
depends on no input, such as the parameters, has a single column.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby, repeat
from typing import Any

from ..engine import table
from ..engine.op import ManyOp, Op
from ..engine.value import Value
from .recorded import Recorded

_FEWEST_GATHERED = 8  # a smaller group with scattered operands is quicker node by node


@dataclass(eq=False)
class Block:
    """Nodes of one `op`, and where each of its operands comes from.

    A `matrix` block holds dot nodes that share their inputs; its operands are all the weights,
    those inputs, and any biases.
    """

    op: Op | None
    members: list[Any]
    varies: bool
    operands: list["Lines | float"] = field(default_factory=list)
    matrix: bool = False


Lines = list[tuple[Block, list[int]]]
"""Lines of one block or several, to be stacked in this order."""


def stride(indices: Sequence[int]) -> int | None:
    """Return the step from each index to the next, if it is always the same and not negative."""
    step = indices[1] - indices[0] if len(indices) > 1 else 1
    expected = (
        list(range(indices[0], indices[-1] + 1, step)) if step > 0 else [indices[0]] * len(indices)
    )
    return step if step >= 0 and indices == expected else None


class Plan:
    """A graph as `blocks` in forward order, over three sources: `inputs`, `trained` and `fixed`.

    The last two hold captured leaves, and `fixed` constants too, in the order of their first use.
    That makes a layer's weights one stretch of memory, which a matrix product reads in place.
    """

    def __init__(self, graph: Recorded, trained: Collection[Value] = ()) -> None:
        self.inputs = Block(None, graph.inputs, True)
        self.trained, self.fixed = Block(None, [], False), Block(None, [], False)
        self.blocks: list[Block] = []
        self._block: dict[Any, Block] = dict.fromkeys(graph.captured, self.fixed)
        self._block |= dict.fromkeys(trained, self.trained) | dict.fromkeys(
            graph.inputs, self.inputs
        )
        self._line: dict[Any, int] = {x: i for i, x in enumerate(graph.inputs)}
        self._varying: set[Any] = set(graph.inputs)
        depth: dict[Value, int] = {}
        levels: dict[int, list[Value]] = {}
        for node in graph.order:
            if node.operation:
                depth[node] = 1 + max(map(depth.get, node.operands, repeat(0)))
                levels.setdefault(depth[node], []).append(node)
        for _, level in sorted(levels.items()):
            alike: dict[Any, list[Value]] = {}
            for node in level:
                alike.setdefault(self._likeness(node), []).append(node)
            for nodes in alike.values():
                self._add(nodes)

    def lines(self, operands: Sequence[Any]) -> Lines:
        """Return where these nodes or constants are, giving a line to any that has none yet."""
        found: Lines = []
        for block, run in groupby(operands, lambda x: self._block.get(x, self.fixed)):
            members = list(run)
            if block.op is None:
                new = [x for x in dict.fromkeys(members) if x not in self._line]
                self._line.update(
                    zip(new, range(len(block.members), len(block.members) + len(new)), strict=True)
                )
                block.members += new
            found.append((block, list(map(self._line.__getitem__, members))))
        return found

    def _halves(self, node: Value) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        """Return a dot's weights and inputs, whichever way round they were given."""
        n = len(node.operands) // 2
        first, second = node.operands[:n], node.operands[n : 2 * n]
        return (first, second) if self._varying.isdisjoint(first) else (second, first)

    def _is_matrix_row(self, node: Value) -> bool:
        if node.operation is not table.weighted_sum:
            return False
        weights, inputs = self._halves(node)
        return self._varying.isdisjoint(weights) and not self._varying.isdisjoint(inputs)

    def _likeness(self, node: Value) -> Any:
        op, operands = node.operation, node.operands
        if self._is_matrix_row(node):
            return self._halves(node)[1], len(operands) % 2
        if isinstance(op, ManyOp):
            return node.serial
        exponent = operands[1] if op is table.power and type(operands[1]) is float else None
        return op, exponent, *[self._block.get(x) for x in operands]

    def _add(self, nodes: list[Value]) -> None:
        first = nodes[0]
        op, n, matrix = first.operation, len(first.operands) // 2, self._is_matrix_row(first)
        if matrix:
            weights = [w for node in nodes for w in self._halves(node)[0]]
            columns = [
                weights,
                self._halves(first)[1],
                [b for node in nodes for b in node.operands[2 * n :]],
            ]
        elif op is table.weighted_sum:
            columns = [first.operands[:n], first.operands[n : 2 * n], first.operands[2 * n :]]
        elif isinstance(op, ManyOp):
            columns = [first.operands]
        else:
            columns = list(zip(*[node.operands for node in nodes], strict=True))
        plain = not isinstance(op, ManyOp)
        operands: list[Lines | float] = [
            column[0]
            if plain and type(column[0]) is float and len(set(column)) == 1
            else self.lines(column)
            for column in columns
        ]
        scattered = any(stride(x[0][1]) is None for x in operands if isinstance(x, list) and x)
        if plain and scattered and len(nodes) < _FEWEST_GATHERED:
            for node in nodes:
                self._add([node])
            return
        if plain and all(isinstance(x, float) for x in operands):  # keeps every block an array
            operands[0] = self.lines(columns[0])
        varies = any(not self._varying.isdisjoint(node.operands) for node in nodes)
        self.blocks.append(block := Block(op, nodes, varies, operands, matrix))
        self._block.update(dict.fromkeys(nodes, block))
        self._line.update({node: i for i, node in enumerate(nodes)})
        self._varying.update(nodes if varies else ())
