"""The parts of a formula beyond the engine's Terms, and a graph's own rules as formulas."""

from collections.abc import Sequence
from typing import Any

from ..engine import table
from ..engine.terms import Term, fold, symbol
from ..engine.value import Value

MAX_INLINED = 12
"""The most operations of unlabelled nodes that a formula spells out in place of one name."""


class Literal(Term):
    """A number together with the way it was written, which tells how precise it is meant to be."""

    __slots__ = ("text",)

    def __init__(self, number: float, text: str) -> None:
        super().__init__(table.identity, (number,))
        self.text = text


class Derivative(Term):
    """The symbol dy/dx."""

    __slots__ = ("by", "of")

    def __init__(self, of: Value, by: Value) -> None:
        super().__init__(None)
        self.of, self.by = of, by


class _Symbols(Sequence[Any]):
    """A node's operands as symbols, made on demand: a rule of a wide node needs just one."""

    def __init__(self, operands: Sequence[Any]) -> None:
        self.operands = operands

    def __getitem__(self, i: Any) -> Any:
        return symbol(self.operands[i])

    def __len__(self) -> int:
        return len(self.operands)


def definition(node: Value) -> Term:
    """Return a node's formula in terms of its operands."""
    return Term(node.operation, node.operands)


def local_rule(node: Value, position: int) -> Any:
    """Return the slope of one edge as books write it, in terms of the node and its operands."""
    op, operands = node.operation, node.operands
    assert op
    rule = op.textbook_slope(_Symbols(operands), symbol(node), position)
    if op not in (table.maximum, table.minimum):
        return rule
    if len(operands) == 2 and operands[0] is not operands[1]:  # these two add up to 1 even at a tie
        a, b = operands if op is table.maximum else operands[::-1]
        first_wins = Term(
            table.step, (a if type(b) is float and b == 0 else Term(table.sub, (a, b)),)
        )
        return 1.0 - first_wins if position else first_wins
    return rule / sum(x is operands[position] for x in operands)  # max(x, x) is a tie everywhere


class Inliner:
    """Rewrites formulas in the user's own names, by spelling out small unlabelled nodes."""

    def __init__(self, limit: int = MAX_INLINED, keep: Any = ()) -> None:
        self._limit, self._keep = limit, keep
        self._done: dict[Value, tuple[Any, int]] = {}  # each node's formula and its size

    def __call__(self, term: Any) -> Any:
        """Return the formula with its unlabelled nodes spelled out."""
        return fold(term, lambda x: self._node(x) if isinstance(x, Value) else x, Term)

    def _node(self, root: Value) -> Any:
        done, stack = self._done, [root]
        while stack:
            node = stack.pop()
            if node in done:
                continue
            if node.label or not 0 < len(node.operands) <= self._limit or node in self._keep:
                done[node] = node, 0
            elif waiting := [parent for parent in node.parents if parent not in done]:
                stack += [node, *waiting]
            else:
                parts = [(x, 0) if type(x) is float else done[x] for x in node.operands]
                size = max(1, len(parts) - 1) + sum(size for _, size in parts)
                spelled = Term(node.operation, [part for part, _ in parts])
                done[node] = (spelled, size) if size <= self._limit else (node, 0)
        return done[root][0]
