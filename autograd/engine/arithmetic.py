"""Operators and methods, shared by evaluated and symbolic nodes."""

from collections.abc import Callable
from numbers import Number
from typing import Any, Self, TypeVar

import numpy as np

from . import table
from .errors import OperandError
from .graph import Node
from .op import Op

A = TypeVar("A", bound="Arithmetic")

NUMBERS = (int, float, Number, np.bool_)  # the first two only because they are quick to test


def _method(op: Op) -> Callable[..., Any]:
    def method(self: Node) -> Any:
        return self.apply(op, (self,))

    method.__name__, method.__doc__ = op.name, op.doc
    return method


def _operator(op: Op, reflected: bool = False) -> Callable[[A, Any], A]:
    def operator(self: A, other: Any) -> Any:
        if not isinstance(other, (type(self), *NUMBERS)):
            return NotImplemented  # lets an array apply the operator to each of its entries
        return self.apply(op, (other, self) if reflected else (self, other))

    return operator


class Arithmetic(Node):
    """A node that can stand in an expression."""

    __slots__ = ()

    __add__, __radd__ = _operator(table.add), _operator(table.add, reflected=True)
    __sub__, __rsub__ = _operator(table.sub), _operator(table.sub, reflected=True)
    __mul__, __rmul__ = _operator(table.mul), _operator(table.mul, reflected=True)
    __truediv__, __rtruediv__ = _operator(table.div), _operator(table.div, reflected=True)
    __pow__, __rpow__ = _operator(table.power), _operator(table.power, reflected=True)
    __neg__, __abs__ = _method(table.neg), _method(table.absolute)

    exp, expm1, sqrt = _method(table.exp), _method(table.expm1), _method(table.sqrt)
    log, log1p = _method(table.log), _method(table.log1p)
    sin, cos, tan = _method(table.sin), _method(table.cos), _method(table.tan)
    asin, acos, atan = _method(table.asin), _method(table.acos), _method(table.atan)
    sinh, cosh, tanh = _method(table.sinh), _method(table.cosh), _method(table.tanh)
    sigmoid, softplus = _method(table.sigmoid), _method(table.softplus)
    relu, step = _method(table.relu), _method(table.step)
    arcsin, arccos, arctan = asin, acos, atan  # the names that NumPy's functions look for

    def leaky_relu(self, slope: Any = table.leaky_relu.defaults[0]) -> Any:
        """Return x where x > 0, else slope * x."""
        return table.leaky_relu(self, slope)

    def __pos__(self) -> Self:
        return self

    def conjugate(self) -> Self:
        """Return the node itself, which is real. `np.var` and `np.std` call this."""
        return self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Number):
            raise OperandError(
                "== between nodes asks whether they are the same node. "
                f"To compare the number, write v.data == {other!r}."
            )
        return self is other if isinstance(other, Node) else NotImplemented

    __hash__ = object.__hash__

    def __float__(self) -> float:
        raise OperandError(
            "Turning a Value into a plain number would cut it from the graph. Use v.data for the "
            "number, or gradtrace's own functions, such as exp(v) in place of math.exp(v)."
        )

    __int__ = __float__
