"""A graph is plain data: each node has an operation and an ordered tuple of operands."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import count
from numbers import Real
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .errors import DomainError, OperandError

if TYPE_CHECKING:
    from .op import Op

N = TypeVar("N", bound="Node")

next_serial = count().__next__
by_serial = attrgetter("serial")


class Node:
    """What evaluated nodes (`Value`) and symbolic ones (`Term`) have in common.

    A leaf has no operation. An operand is another node, or a plain float for a constant.
    `serial` counts nodes as they are made, so it puts every node after its operands.
    """

    __slots__ = ("operands", "operation", "serial")
    operation: Op | None
    operands: tuple[Any, ...]
    serial: int

    @classmethod
    def apply(cls, op: Op, operands: Sequence[Any]) -> Any:
        """Return the node of this kind for `op` applied to `operands`."""
        raise NotImplementedError


def topological_order(outputs: Iterable[N]) -> list[N]:
    """Return the outputs and all they depend on, in the order in which they were made."""
    seen = set(outputs)
    nodes = list(seen)
    for node in nodes:  # the list grows as we go, so depth needs no recursion
        for operand in node.operands:
            if type(operand) is not float and operand not in seen:
                seen.add(operand)
                nodes.append(operand)
    nodes.sort(key=by_serial)
    return nodes


def between(sources: Iterable[N], order: Sequence[N]) -> set[N]:
    """Return the sources and the nodes of `order` that depend on one of them."""
    reached = set(sources)
    for node in order:
        if not reached.isdisjoint(node.operands):
            reached.add(node)
    return reached


def partner(node: Node, position: int) -> Any:
    """Return the operand that multiplies the one at `position`, or None if there is none."""
    place = node.operation.partner(position, len(node.operands)) if node.operation else None
    return None if place is None else node.operands[place]


def as_float(number: object) -> float:
    """Return a real number as a finite float, and refuse anything else."""
    if not isinstance(number, (float, int, Real, np.bool_)):
        if isinstance(number, np.ndarray) and number.ndim == 0:
            return as_float(number.item())
        if isinstance(number, Node):
            raise OperandError("Expected a plain number, got a Value. Use its .data.")
        raise OperandError(f"Expected a real number, got {type(number).__name__} {number!r:.60}.")
    try:
        result = float(number)
    except OverflowError:
        raise DomainError("The number is too large for a float.") from None
    if not math.isfinite(result):
        raise DomainError(f"Expected a finite number, got {result}.")
    return result
