"""What an operation declares: its value and its local slopes. The passes multiply and sum."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from .errors import DomainError, InputError, OperandError
from .graph import Node, as_float

Rule = Callable[..., Any]
"""A slope in terms of the operands and then the result, for floats, arrays and nodes alike."""

MATH_ERRORS = (ArithmeticError, ValueError)
"""How Python's own arithmetic says that there is no finite real result."""

OPS: dict[str, Op] = {}
"""Every operation by name: those of `table.py` and those made by `define_op`."""


@dataclass(eq=False, repr=False)
class Op:
    """An operation with a fixed number of operands, and one slope rule for each.

    Call it on Values to get a node, on numbers to get a number, or on arrays to get an array.
    """

    name: str
    on_floats: Callable[..., float]
    on_arrays: Callable[..., Any]
    rules: tuple[Rule, ...]
    _: KW_ONLY
    doc: str = ""
    sign: str = ""  # how an infix operator is written
    textbook: tuple[Rule, ...] = ()  # the rules as books print them, where that differs
    kinks: tuple[float, ...] = ()  # values of the first operand at which the slope jumps
    gate: bool = False  # away from a kink, a slope of 0 switches the edge off
    defaults: tuple[float, ...] = ()  # for trailing operands left out
    builtin: bool = True

    def __post_init__(self) -> None:
        self.__doc__, self.__name__ = self.doc, self.name
        OPS[self.name] = self

    def __call__(self, *operands: Any) -> Any:
        """Apply the operation to Values, numbers or arrays."""
        if len(operands) != len(self.rules):
            operands = self.complete(operands)
        floats, arrays = True, False
        for operand in operands:
            if type(operand) is not float:
                if isinstance(operand, Node):
                    return operand.apply(self, operands)
                floats, arrays = False, arrays or isinstance(operand, np.ndarray)
        if not arrays:
            return self.evaluate(operands if floats else [as_float(x) for x in operands])
        if any(np.asarray(x).dtype == object for x in operands):
            return np.frompyfunc(self, len(operands), 1)(*operands)
        return self.broadcast(operands)

    def complete(self, operands: Sequence[Any]) -> tuple[Any, ...]:
        """Return the operands with defaults filled in, or refuse a wrong number of them."""
        missing = len(self.rules) - len(operands)
        if not 0 <= missing <= len(self.defaults):
            raise OperandError(
                f"{self.name} takes {len(self.rules)} input(s), got {len(operands)}."
            )
        return (*operands, *self.defaults[len(self.defaults) - missing :])

    def evaluate(self, xs: Sequence[float]) -> float:
        """Return the value at `xs`, or raise DomainError if it is not finite and real."""
        try:
            result = self.on_floats(*xs)
        except OverflowError:
            result = math.inf
        except MATH_ERRORS:
            result = math.nan
        if math.isfinite(result):
            return result
        cause = "is too large for a float" if math.isinf(result) else "has no finite real value"
        raise DomainError(f"{self.describe(xs)} {cause}.")

    def broadcast(self, xs: Sequence[Any]) -> Any:
        """Return the value at arrays of operands."""
        return self.on_arrays(*xs)

    def describe(self, xs: Sequence[float]) -> str:
        """Return the operation with its operands' numbers, for an error message."""
        shown = [f"{x:.6g}" for x in xs[:6]] + ["..."] * (len(xs) > 6)
        return f"{self.name}({', '.join(shown)})"

    def slopes(self, xs: Sequence[Any], y: Any, wanted: Sequence[int]) -> Sequence[Any]:
        """Return dy/dx for the operands at the `wanted` positions."""
        return [self.rules[i](*xs, y) for i in wanted]

    def textbook_slope(self, xs: Sequence[Any], y: Any, position: int) -> Any:
        """Return one slope, over symbols, in the form that books print, such as y(1 - y)."""
        return (self.textbook or self.rules)[position](*xs, y)

    def kinked(self, operands: Sequence[Any], xs: Sequence[float], y: float) -> set[int]:
        """Return the positions of the operands whose slope is a convention at this point."""
        return {0} if xs[0] in self.kinks else set()

    def partner(self, position: int, size: int) -> int | None:
        """Return the position of the operand that multiplies this one, if there is one."""
        return 1 - position if self.sign == "*" else None

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def __deepcopy__(self, memo: object) -> Op:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if OPS[self.name] is not self:
            raise InputError(f"{self.name} was defined again since this graph was built.")
        return named_op, (self.name,)


def named_op(name: str) -> Op:
    """Return the operation called `name`."""
    if name not in OPS:
        raise InputError(f"There is no operation {name!r}. Run its define_op first.")
    return OPS[name]


class ManyOp(Op):
    """An operation of any number of operands. `on_arrays` takes them stacked on the first axis."""

    def complete(self, operands: Sequence[Any]) -> tuple[Any, ...]:
        """Return the operands, or refuse to work on none."""
        if not (operands or self.defaults):
            raise InputError(f"{self.name} needs at least one input.")
        return tuple(operands or self.defaults)

    def __call__(self, *operands: Any) -> Any:
        """Apply the operation to operands given one by one or as a single iterable."""
        if len(operands) == 1 and isinstance(operands[0], Iterable):
            operands = tuple(operands[0])
        return super().__call__(*self.complete(operands))

    def broadcast(self, xs: Sequence[Any]) -> Any:
        """Return the value at arrays of operands."""
        return self.on_arrays(np.stack(np.broadcast_arrays(*xs)))


@dataclass(eq=False, repr=False)
class Reduction(ManyOp):
    """An operation that treats all operands alike: one rule, of an operand and the result.

    With `shares`, the rule gives weights and the slopes are those weights scaled to sum to 1.
    """

    shares: bool = False

    def slopes(self, xs: Sequence[Any], y: Any, wanted: Sequence[int]) -> Sequence[Any]:
        """Return dy/dx for the operands at the `wanted` positions."""
        (rule,) = self.rules
        if not self.shares:
            return [rule(xs[i], y) for i in wanted]
        weights = [rule(x, y) for x in xs]
        whole = OPS["total"](weights)
        return [weights[i] / whole for i in wanted]

    def textbook_slope(self, xs: Sequence[Any], y: Any, position: int) -> Any:
        """Return one slope as books print it, which leaves ties aside."""
        return self.rules[0](xs[position], y)

    def kinked(self, operands: Sequence[Any], xs: Sequence[float], y: float) -> set[int]:
        """Return the positions that tie for the result, unless they all hold the same node."""
        tied = {i for i, x in enumerate(xs) if x == y} if self.gate else set()
        return tied if len({id(operands[i]) for i in tied}) > 1 else set()


class Dot(ManyOp):
    """A weighted sum. Its operands are n weights, n inputs and perhaps a bias."""

    def slopes(self, xs: Sequence[Any], y: Any, wanted: Sequence[int]) -> Sequence[Any]:
        """Return dy/dx: a weight's slope is its input, an input's its weight, the bias's 1."""
        n = len(xs) // 2
        slopes = [*xs[n : 2 * n], *xs[:n], *[1.0] * (len(xs) % 2)]
        return slopes if len(wanted) == len(xs) else [slopes[i] for i in wanted]

    def textbook_slope(self, xs: Sequence[Any], y: Any, position: int) -> Any:
        """Return one slope: the operand's partner in the product."""
        partner = self.partner(position, len(xs))
        return 1.0 if partner is None else xs[partner]

    def partner(self, position: int, size: int) -> int | None:
        """Return the position of the operand that multiplies this one; the bias has none."""
        n = size // 2
        return (position + n) % (2 * n) if position < 2 * n else None
