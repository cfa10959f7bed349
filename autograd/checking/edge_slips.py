"""Slips in the slope of one edge."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..engine import table
from ..engine.op import MATH_ERRORS, Op
from ..engine.passes import Edge
from ..engine.terms import Term, evaluate, symbol, symbols
from ..engine.value import Value
from ..notation.symbols import local_rule
from ..tracing.factoring import factors
from .evidence import Evidence, Slip
from .misrules import MISRULES, Wrong
from .roles import Roles


class EdgeSlips:
    """The wrong slopes that one edge could be given."""

    def __init__(self, e: Evidence, roles: Roles, edge: Edge) -> None:
        assert edge.node.operation
        self.e, self.roles, self.edge, self.op = e, roles, edge, edge.node.operation
        self.local, self.rule = e.local(edge), e.say.inline(local_rule(edge.node, edge.position))
        self.constant = not symbols(self.rule)

    def __iter__(self) -> Iterator[Slip]:
        yield from self._wrong_numbers()
        yield from self._miscounted()
        if not self.constant:
            yield from self._wrong_rules()
            yield from self._wrong_places()
            yield from self._wrong_names()
            yield from self._lost_brackets()

    def _slip(
        self, kind: str, cost: float, slope: Any, habit: Any, fault: str, *parts: Any
    ) -> Slip:
        """Return a slip. In `fault`, {0} is the edge, and the `parts` count from {3}."""
        node, parent = self.edge.node, self.edge.parent
        route = [parent, node]
        words = self.e.say(route, fault + " {1} = {2}.", route, (node, parent), self.rule, *parts)
        family = habit and (kind, node.op, habit)
        return Slip(kind, cost, [self.e.replaced(self.edge, slope)], words, family)

    def _wrong_numbers(self) -> Iterator[Slip]:
        """Yield the slope without its sign, or without its constant factor."""
        number = factors(self.rule).number
        if number < 0:
            yield self._slip("sign", 0.9, -self.local, "minus", "The minus sign of {0} is lost:")
        elif not self.constant and not self.op.sign:
            fault = "The slope of {0} has the wrong sign:"
            yield self._slip("sign", 1.2, -self.local, "sign", fault)
        if abs(number) not in (0.0, 1.0):
            # Within a function a constant is an inner derivative; outside them all, it is a scale.
            within = np.ptp(self.e.adjoints[self.edge.node]) != 0
            kind = (
                "skipped_factor" if self.constant and self.op is table.mul and within else "scale"
            )
            fault = "The factor {3} of {0} is missing:"
            yield self._slip(kind, 0.95, self.local / abs(number), "number", fault, abs(number))

    def _miscounted(self) -> Iterator[Slip]:
        """Yield the slope left out, or multiplied in twice."""
        if not self.constant or self.op.gate:
            if self.op.sign or self.op is table.weighted_sum:
                what = "The slope of {0}"
            elif self.op is table.relu:
                what = "The gate of the ReLU, {0},"
            else:
                what = f"The slope of the {self.op.name}, {{0}},"
            yield self._slip("skipped_factor", 1.6, 1.0, "skip", what + " is missing: multiply by")
        if not self.constant or abs(self.local[0]) not in (0.0, 1.0):
            fault = "The slope of {0} is multiplied in twice. It belongs once:"
            yield self._slip("extra_factor", 2.2, self.local**2, "twice", fault)

    def _wrong_rules(self) -> Iterator[Slip]:
        size = len(self.edge.node.operands)
        if size <= 2:
            yield from self._wrong_rule(2.05, lambda *parts: parts[-1], "its value")
            for name, wrong in MISRULES.get((self.op, self.edge.position), {}).items():
                yield from self._wrong_rule(2.1, wrong, name)
        if size == 1:
            yield from self._wrong_rule(2.7, lambda x, y: x, "its input")

    def _wrong_rule(self, cost: float, wrong: Wrong, name: str) -> Iterator[Slip]:
        """Yield the slip of using `wrong`, a rule of the node's operands and result."""
        parts = (*self.edge.node.operands, self.edge.node)
        try:
            slope = wrong(*[self.e.samples[part] for part in parts])
        except MATH_ERRORS:  # the rule has no value for this node's constants
            return
        fault = "For the slope of {0} you used {3}, {4}. It is"
        yield self._slip(
            "wrong_rule", cost, slope, name, fault, lambda: wrong(*map(symbol, parts)), name
        )

    def _wrong_places(self) -> Iterator[Slip]:
        """Yield the true rule, taken at the function's output, further back, or at the gradient."""
        e, op, node, parent = self.e, self.op, self.edge.node, self.edge.parent
        if type(op) is not Op or self.edge.position or op in (table.mul, table.div):
            return

        def slope_at(x: Any) -> Any:
            xs = [x, *(e.samples[other] for other in node.operands[1:])]
            return op.slopes(xs, op(*xs), [0])[0]

        fault = "The slope of {0} was taken at {3}, and belongs at {4}:"
        for place in dict.fromkeys([node, *self.roles.neighbours(parent), e.x]):
            cost, habit = (1.98, "output") if place is node else (2.25, None)
            slope = slope_at(e.samples[place])
            yield self._slip("wrong_argument", cost, slope, habit, fault, place, parent)
        if op.kinks:
            fault = "The gate of {0} was set by the incoming gradient. It is set by its input:"
            yield self._slip("wrong_argument", 2.0, slope_at(e.adjoints[node]), "upstream", fault)

    def _wrong_names(self) -> Iterator[Slip]:
        """Yield the true rule with one name in it taken for a neighbour or a peer."""
        fault, role = "In the slope of {0} you used {3} where {4} belongs:", self.roles.role
        for name in symbols(self.rule)[:4]:
            neighbours = self.roles.neighbours(name)
            others = list(dict.fromkeys([*neighbours, *self.roles.peers(name), self.e.x]))
            stack = np.array([self.e.samples[other] for other in others])
            slopes = self.e.substituted(self.rule, name, stack)
            for other, slope in zip(others, slopes, strict=True):
                habit = _side(other, name)
                if role[other] == role[name] and other not in neighbours:
                    kind, cost = "swapped_index", 1.95
                else:
                    kind, cost = "wrong_argument", 2.0 if habit else 2.3
                yield self._slip(kind, cost, slope, habit, fault, other, name)

    def _lost_brackets(self) -> Iterator[Slip]:
        """Yield 2a - y for 2(a - y)."""
        if not isinstance(self.rule, Term) or self.rule.operation is not table.mul:
            return
        number, inner = self.rule.operands
        while isinstance(inner, Term) and inner.operation is table.identity:
            inner = inner.operands[0]
        is_sum = isinstance(inner, Term) and inner.operation in (table.add, table.sub)
        if type(number) is float and is_sum:
            first, second = inner.operands
            loose = Term(inner.operation, (Term(table.mul, (number, first)), second))
            slope = evaluate(loose, self.e.samples.__getitem__)
            fault = "The slope of {0} lost its brackets: you used {3}. It is"
            yield self._slip("brackets", 2.4, slope, "brackets", fault, loose)


def _side(node: Value, other: Value) -> str | None:
    """Tell whether a node comes just before another, or just after."""
    if node in other.parents:
        return "before"
    return "after" if other in node.parents else None
