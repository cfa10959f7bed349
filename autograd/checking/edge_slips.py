"""Slips in the slope of one edge."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..engine import table as t
from ..engine.op import MATH_ERRORS, Op
from ..engine.passes import Edge
from ..engine.terms import Term, evaluate, symbol, symbols
from ..engine.value import Value
from ..tracing.factoring import factors
from .evidence import Evidence, Slip
from .misrules import MISRULES, Wrong
from .roles import Roles


class EdgeSlips:
    """The wrong slopes that one edge could be given."""

    def __init__(self, evidence: Evidence, roles: Roles, edge: Edge) -> None:
        self.evidence, self.roles, self.edge = evidence, roles, edge
        self.local, self.rule = evidence.local(edge), evidence.rule(edge)
        self.number = factors(self.rule).number
        self.constant = not symbols(self.rule)

    def __iter__(self) -> Iterator[Slip]:
        yield from self._lost_factors()
        if not self.constant:
            yield from self._wrong_rules()
            yield from self._wrong_places()
            yield from self._wrong_names()
            yield from self._lost_brackets()

    def _slip(
        self, kind: str, cost: float, slope: Any, habit: Any, say: Callable[[str, str], str]
    ) -> Slip:
        """Return a slip. `say` words it, from the edge and the equation for its true slope."""
        evidence, edge = self.evidence, self.edge

        def describe() -> tuple[list[Value], str]:
            truth = f"{evidence.derivative(edge.node, edge.parent)} = {evidence.text(self.rule)}"
            return [edge.parent, edge.node], say(evidence.route([edge.parent, edge.node]), truth)

        family = habit and (kind, edge.node.op, habit)
        return Slip(kind, cost, [evidence.replaced(edge, slope)], describe, family)

    def _lost_factors(self) -> Iterator[Slip]:
        op, local, size = self.edge.node.operation, self.local, abs(self.number)
        assert op
        if self.number < 0:
            yield self._slip(
                "sign",
                0.9,
                -local,
                "minus",
                lambda at, truth: f"The minus sign of {at} is lost: {truth}.",
            )
        elif not self.constant and not op.sign:
            yield self._slip(
                "sign",
                1.2,
                -local,
                "sign",
                lambda at, truth: f"The slope of {at} has the wrong sign: {truth}.",
            )
        if size not in (0.0, 1.0):
            # Within a function a constant is an inner derivative; outside them all, it is a scale.
            inner = (
                self.constant
                and np.ptp(self.evidence.adjoints[self.edge.node]) != 0
                and op is t.mul
            )
            yield self._slip(
                "skipped_factor" if inner else "scale", 0.95, local / size, "number",
                lambda at, truth: f"The factor {self.evidence.text(size)} of {at} is missing: {truth}.",
            )  # fmt: skip
        if not self.constant or op.gate:
            what = (
                "The gate of the ReLU, {},"
                if op is t.relu
                else f"The slope of the {op.name}, {{}},"
            )
            what = "The slope of {}" if op.sign or op is t.weighted_sum else what
            yield self._slip(
                "skipped_factor",
                1.6,
                1.0,
                "skip",
                lambda at, truth: f"{what.format(at)} is missing: multiply by {truth}.",
            )
        if not self.constant or size not in (0.0, 1.0):
            yield self._slip(
                "extra_factor",
                2.2,
                local**2,
                "twice",
                lambda at, truth: (
                    f"The slope of {at} is multiplied in twice. It belongs once: {truth}."
                ),
            )

    def _formula(self, kind: str, cost: float, wrong: Wrong, words: str) -> Iterator[Slip]:
        """Yield the slip of using `wrong`, a rule of the node's operands and result."""
        evidence, node = self.evidence, self.edge.node
        parts = (*node.operands, node)
        try:
            slope = wrong(*[evidence.samples[part] for part in parts])
        except MATH_ERRORS:  # the rule has no value for this node's constants
            return

        def say(at: str, truth: str) -> str:
            return f"For the slope of {at} you used {evidence.text(wrong(*map(symbol, parts)))}, {words}. It is {truth}."

        yield self._slip(kind, cost, slope, words, say)

    def _wrong_rules(self) -> Iterator[Slip]:
        edge, op = self.edge, self.edge.node.operation
        assert op
        if len(edge.node.operands) > 2:
            return
        yield from self._formula("wrong_rule", 2.05, lambda *parts: parts[-1], "its value")
        for words, wrong in MISRULES.get((op, edge.position), {}).items():
            yield from self._formula("wrong_rule", 2.1, wrong, words)
        if len(edge.node.operands) == 1:
            yield from self._formula("wrong_rule", 2.7, lambda x, y: x, "its input")

    def _wrong_places(self) -> Iterator[Slip]:
        """Yield the true rule, taken at the function's output, further back, or at the gradient."""
        evidence, edge, op = self.evidence, self.edge, self.edge.node.operation
        assert op
        if type(op) is not Op or edge.position or op in (t.mul, t.div):
            return
        rest = edge.node.operands[1:]
        for place in dict.fromkeys([edge.node, *self.roles.neighbours(edge.parent), evidence.x]):
            xs = [evidence.samples[x] for x in (place, *rest)]

            def say(at: str, truth: str, place: Value = place) -> str:
                return f"The slope of {at} was taken at {evidence.name(place)}, and belongs at {evidence.name(edge.parent)}: {truth}."

            habit = place is edge.node and "output"
            yield self._slip(
                "wrong_argument",
                1.98 if habit else 2.25,
                op.slopes(xs, op(*xs), [0])[0],
                habit,
                say,
            )
        if op.kinks:
            upstream = self.evidence.adjoints[edge.node]
            xs = [upstream, *(self.evidence.samples[x] for x in rest)]
            yield self._slip(
                "wrong_argument", 2.0, op.slopes(xs, op(*xs), [0])[0], "upstream",
                lambda at, truth: f"The gate of {at} was set by the sign of the incoming gradient. It is set by its input: {truth}.",
            )  # fmt: skip

    def _lost_brackets(self) -> Iterator[Slip]:
        """Yield 2a - y for 2(a - y)."""
        rule = self.rule
        if (
            not isinstance(rule, Term)
            or rule.operation is not t.mul
            or type(rule.operands[0]) is not float
        ):
            return
        inner = rule.operands[1]
        while isinstance(inner, Term) and inner.operation is t.identity:
            inner = inner.operands[0]
        if isinstance(inner, Term) and inner.operation in (t.add, t.sub):
            loose = Term(
                inner.operation,
                (Term(t.mul, (rule.operands[0], inner.operands[0])), inner.operands[1]),
            )
            yield self._slip(
                "brackets", 2.4, evaluate(loose, self.evidence.samples.__getitem__), "brackets",
                lambda at, truth: f"The slope of {at} lost its brackets: you used {self.evidence.text(loose)}. It is {truth}.",
            )  # fmt: skip

    def _wrong_names(self) -> Iterator[Slip]:
        """Yield the true rule with one name in it taken for a neighbour or a peer."""
        samples = self.evidence.samples
        for name in symbols(self.rule)[:4]:
            neighbours = self.roles.neighbours(name)
            others = list(dict.fromkeys([*neighbours, *self.roles.peers(name), self.evidence.x]))
            stack = np.array([samples[other] for other in others])
            slopes = evaluate(
                self.rule,
                lambda node, name=name, stack=stack: stack if node is name else samples[node],
            )
            for other, slope in zip(others, slopes, strict=True):
                peer = self.roles.role[other] == self.roles.role[name] and other not in neighbours
                close = other in name.parents or name in other.parents
                kind, cost = (
                    ("swapped_index", 1.95) if peer else ("wrong_argument", 2.0 if close else 2.3)
                )
                habit = close and ("before" if other in name.parents else "after")
                yield self._slip(kind, cost, slope, habit, self._mixed_up(name, other))

    def _mixed_up(self, name: Value, other: Value) -> Callable[[str, str], str]:
        words = self.evidence.name
        return lambda at, truth: (
            f"In the slope of {at} you used {words(other)} where {words(name)} belongs: {truth}."
        )
