"""Symbolic nodes: operations written down and not yet evaluated."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from . import table
from .arithmetic import Arithmetic
from .graph import Node, as_float, by_serial, next_serial
from .op import ManyOp, Op


class Term(Arithmetic):
    """A formula. Its operands are Terms, constants, or Values that stand for their names."""

    __slots__ = ()

    def __init__(self, op: Op | None, operands: Sequence[Any] = ()) -> None:
        self.operation, self.operands, self.serial = op, tuple(operands), next_serial()

    @classmethod
    def apply(cls, op: Op, operands: Sequence[Any]) -> Any:
        """Return the Term for `op` on `operands`, leaving out a factor or an exponent of 1."""
        operands = [x if isinstance(x, Node) else as_float(x) for x in operands]
        ones = [type(x) is float and x == 1.0 for x in operands]
        if op in (table.mul, table.div, table.power) and ones[1]:
            return operands[0]
        return operands[1] if op is table.mul and ones[0] else Term(op, operands)

    def __bool__(self) -> bool:
        raise TypeError("A symbol has no truth value.")


def symbol(operand: Any) -> Any:
    """Return a Term that stands for a node, so that arithmetic on it stays symbolic."""
    return operand if type(operand) is float else Term(table.identity, (operand,))


def subterms(term: Any) -> list[Term]:
    """Return the Terms within a formula, operands first, without entering its Values."""
    found = [term] if isinstance(term, Term) else []
    seen = set(found)
    for part in found:
        for operand in part.operands:
            if isinstance(operand, Term) and operand not in seen:
                seen.add(operand)
                found.append(operand)
    return sorted(found, key=by_serial)


def symbols(term: Any) -> list[Any]:
    """Return what a formula names: its Values and its Terms without an operation."""
    parts = [term] + [x for part in subterms(term) for x in part.operands]
    nodes = [x for x in parts if type(x) is not float]
    return list(dict.fromkeys(x for x in nodes if not (isinstance(x, Term) and x.operation)))


def fold(term: Any, leaf: Callable[[Any], Any], combine: Callable[[Op, list[Any]], Any]) -> Any:
    """Reduce a formula from the bottom: `leaf` on symbols and constants, `combine` on the rest."""
    done: dict[Term, Any] = {}

    def result(part: Any) -> Any:
        return done[part] if isinstance(part, Term) else leaf(part)

    for part in subterms(term):
        op = part.operation
        done[part] = combine(op, [result(x) for x in part.operands]) if op else leaf(part)
    return result(term)


def evaluate(term: Any, meaning: Callable[[Any], Any]) -> Any:
    """Compute a formula, with each symbol replaced by its meaning: a number, array or node."""

    def apply(op: Op, xs: list[Any]) -> Any:
        if op is table.identity:
            return xs[0]
        return op(xs) if isinstance(op, ManyOp) else op(*xs)  # or a lone array would be unpacked

    return fold(term, lambda x: x if type(x) is float else meaning(x), apply)
