"""`Value`: a number that remembers how it was computed."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import passes, table
from .arithmetic import NUMBERS, Arithmetic
from .errors import InputError, OperandError
from .graph import Node, as_float, next_serial, topological_order
from .op import MATH_ERRORS, Op
from .passes import clock
from .recording import current_recording, refuse_branch

if TYPE_CHECKING:
    from .groups import Group

SPENT = -1
"""The count of `Value.passes` once an optimiser has applied the gradient."""


def _node(data: float, op: Op, operands: tuple[Any, ...]) -> Value:
    node = _new(Value)
    node._data = data
    node.operation = op
    node.operands = operands
    node.serial = next_serial()
    node._stamp = clock.now
    node._grad = node._label = None
    return node


def _operator(op: Op, reflected: bool = False) -> Callable[[Value, Any], Value]:
    """Return a quick form of `Arithmetic`'s operator: these build most of every graph."""
    on_floats = op.on_floats

    def method(self: Value, other: Any) -> Any:
        if isinstance(other, Value):
            number = other._data
        elif type(other) is float and not other - other:  # x - x is 0 unless x is inf or NaN
            number = other
        elif type(other) is int and -1000 < other < 1000:
            number = other = float(other)
        elif isinstance(other, NUMBERS):
            number = other = as_float(other)
        else:
            return NotImplemented
        try:
            data = on_floats(number, self._data) if reflected else on_floats(self._data, number)
        except MATH_ERRORS:
            data = math.nan
        operands = (other, self) if reflected else (self, other)
        if data - data:
            return Value.apply(op, operands)  # which words the error
        node = _new(Value)  # `_node` written out, to save a call
        node._data, node.operation, node.operands = data, op, operands
        node.serial, node._stamp = next_serial(), clock.now
        node._grad = node._label = None
        return node

    return method


def _unary(op: Op) -> Callable[..., Any]:
    def method(self: Value) -> Value:
        return _node(op.evaluate((self._data,)), op, (self,))

    method.__doc__ = op.doc
    return method


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Value, Any], bool]:
    def method(self: Value, other: Any) -> Any:
        refuse_branch()
        return compare(self._data, other._data if isinstance(other, Value) else other)

    return method


class Value(Arithmetic):
    """A real number and its place in a graph.

    `Value(2.0, label="x")` makes a leaf. Arithmetic on Values makes nodes that remember their
    operation and operands, and `backward()` fills in `.grad` on everything a result depends on.
    """

    # The last three stay unset on most nodes, which keeps making one cheap.
    __slots__ = ("__weakref__", "_data", "_grad", "_label", "_stamp", "aside", "groups", "passes")
    _data: float
    _grad: float | None
    _label: str | None
    _stamp: int  # the clock when this leaf was last edited, or this node last computed
    passes: int  # on a leaf: backward passes that replaced its gradient since it was cleared
    groups: tuple[Group, ...]  # outermost first
    aside: tuple[Value, ...]  # nodes off this node's paths that claims about it may name

    def __init__(self, data: float, label: str | None = None) -> None:
        self._data = data if type(data) is float and not data - data else as_float(data)
        self.operation = self._grad = self._label = None
        self.operands = ()
        self.serial = next_serial()
        self._stamp = self.passes = 0
        if label is not None:
            self.label = label

    @classmethod
    def apply(cls, op: Op, operands: Sequence[Any]) -> Any:
        """Return the node for `op` applied to Values and numbers."""
        try:
            xs = [x if type(x) is float else x._data for x in operands]
        except AttributeError:
            xs = [math.nan]
        if not math.isfinite(sum(xs)):  # there is a symbol, another kind of number, or a bad one
            for x in operands:
                if isinstance(x, Node) and not isinstance(x, Value):
                    return x.apply(op, operands)
            operands = [x if isinstance(x, Value) else as_float(x) for x in operands]
            xs = passes.numbers(operands)
        return _node(op.evaluate(xs), op, tuple(operands))

    @property
    def data(self) -> float:
        """The number. Assign to it on a leaf, then call `forward()` on what depends on it."""
        if recording := current_recording():
            recording.read_data = True
        return self._data

    @data.setter
    def data(self, number: float) -> None:
        if self.operation is not None:
            raise InputError(f"{self!r} is computed from its parents. Edit a leaf's .data instead.")
        number = as_float(number)
        if number != self._data:
            self._data, self._stamp = number, clock.tick()

    @property
    def grad(self) -> float | None:
        """The derivative of the last output that called `backward()`; None before that."""
        return self._grad

    @grad.setter
    def grad(self, number: float | None) -> None:
        self._grad = None if number is None else as_float(number)
        if self.operation is None and (not number or self.passes == SPENT):
            self.passes = 0

    @property
    def label(self) -> str | None:
        """The name shown in tables and drawings, and understood in claims."""
        return self._label

    @label.setter
    def label(self, label: str | None) -> None:
        if label is not None and not isinstance(label, str):
            raise OperandError(f"A label is text, got {type(label).__name__} {label!r:.60}.")
        self._label = label

    @property
    def op(self) -> str | None:
        """The name of the operation, such as "mul"; None for a leaf."""
        return self.operation.name if self.operation else None

    @property
    def parents(self) -> tuple[Value, ...]:
        """The Values this one is computed from, one for each edge. `operands` adds constants."""
        return tuple([x for x in self.operands if type(x) is not float])

    def named(self, label: str) -> Value:
        """Set the label and return the node itself."""
        self.label = label
        return self

    def backward(self, accumulate: bool = False) -> None:
        """Set `.grad` on every node this one depends on; with `accumulate`, add on the leaves."""
        grads = passes.gradients(self)
        if accumulate:
            for node, gradient in grads.items():
                if node.operation is None and node._grad and node.passes != SPENT:
                    grads[node] = table.add(node._grad, gradient)
        for node, gradient in grads.items():
            node._grad = gradient
            if node.operation is None:
                node.passes = node.passes + (not accumulate) if node.passes > 0 else 1

    def forward(self) -> Value:
        """Recompute this node from the present data of the leaves, and return it."""
        fresh: dict[Value, float] = {}
        for node in topological_order([self]):
            if node.operation and any(p in fresh or p._stamp > node._stamp for p in node.parents):
                xs = [x if type(x) is float else fresh.get(x, x._data) for x in node.operands]
                fresh[node] = node.operation.evaluate(xs)
        now = clock.tick()
        for node, data in fresh.items():  # written last, so an error leaves the graph as it was
            node._data, node._stamp = data, now
        return self

    __add__, __radd__ = _operator(table.add), _operator(table.add, reflected=True)
    __sub__, __rsub__ = _operator(table.sub), _operator(table.sub, reflected=True)
    __mul__, __rmul__ = _operator(table.mul), _operator(table.mul, reflected=True)
    __truediv__, __rtruediv__ = _operator(table.div), _operator(table.div, reflected=True)
    __pow__, __neg__ = _operator(table.power), _unary(table.neg)
    relu, tanh, sigmoid = _unary(table.relu), _unary(table.tanh), _unary(table.sigmoid)
    exp, log = _unary(table.exp), _unary(table.log)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __bool__(self) -> bool:
        refuse_branch()
        return self._data != 0.0

    def __format__(self, spec: str) -> str:
        return format(self._data, spec) if spec else repr(self)

    def __repr__(self) -> str:
        extras = {"label": self._label, "op": self.op, "grad": self._grad}
        shown = "".join(f", {key}={x!r}" for key, x in extras.items() if x is not None)
        return f"Value({self._data!r}{shown})"


_new = object.__new__
