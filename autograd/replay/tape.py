"""`record`: run a function of Values once, and replay its graph."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ..engine.errors import DomainError, InputError, OperandError
from ..engine.graph import as_float
from ..engine.op import MATH_ERRORS
from .point import compile_point
from .program import Program, watching
from .recorded import Recorded, naming_row

_EDGES_A_BLOCK = 40  # with more, arrays beat straight-line Python even at one point


class Tape:
    """A function of Values, recorded at its first call and replayed from then on.

    Each argument is a number or a 1-D array with an entry for each row. Leaves captured from
    outside the function, such as parameters, are read at every call.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise OperandError(f"record takes a function of Values, got {type(function).__name__}.")
        self._function = function
        self._program: Program | None = None
        self._straight: dict[tuple[int, bool], Callable[..., Any]] = {}

    def __call__(self, *point: Any) -> Any:
        """Return a float, or an array over the rows; a list of them if the function gives one."""
        values = self._replay(point, gradient=False)[0]
        assert self._program
        return values[0] if self._program.graph.single else values

    def value_and_grad(self, *point: Any) -> tuple[Any, list[Any]]:
        """Return the value, and a list with its derivative by each argument."""
        values, grads = self._replay(point, gradient=True)
        return values[0], grads

    def _replay(self, point: Sequence[Any], gradient: bool) -> tuple[list[Any], list[Any]]:
        if not all(type(x) is float for x in point) or not math.isfinite(sum(point)):
            if any(np.ndim(x) for x in point):
                return self._over_rows(_columns(point), gradient)
            point = [as_float(np.asarray(x).item()) for x in point]
        replay = self._straight.get((len(point), gradient)) or self._compile(point, gradient)
        assert self._program
        graph = self._program.graph
        try:
            values, grads = replay(point, graph.captured)
        except MATH_ERRORS:
            values, grads = graph.by_engine(point, graph.inputs if gradient else ())
        if graph.read_data:
            graph.audit(point, values, grads)
        return values, grads

    def _compile(self, point: Sequence[float], gradient: bool) -> Callable[..., Any]:
        program = self._recorded(point, gradient, None)

        def as_one_row(point: Sequence[float], _: Any) -> tuple[list[float], list[float]]:
            values, grads = _run(program, np.array(point)[:, None], gradient, [None])
            return values[:, 0].tolist(), grads[:, 0].tolist() if gradient else []

        edges = sum(len(node.operands) for node in program.graph.order)
        wide = edges > _EDGES_A_BLOCK * (len(program.plan.blocks) + 10)
        replay = self._straight[len(point), gradient] = (
            as_one_row if wide else compile_point(program.graph, gradient)
        )
        return replay

    def _over_rows(self, inputs: Any, gradient: bool) -> tuple[list[Any], list[Any]]:
        program = self._recorded(inputs[:, 0].tolist(), gradient, 0)
        values, grads = _run(program, inputs, gradient)
        program.audit(inputs, values, grads)
        return list(np.array(values)), list(np.array(grads)) if gradient else []

    def _recorded(self, point: Sequence[float], gradient: bool, row: int | None) -> Program:
        if self._program is None:
            with naming_row(row):
                graph = Recorded(self._function, point)
            # A detour through .data is caught now, rather than at some later call.
            for shift in (0.37, -1.21) if graph.read_data else ():
                nearby = [x + shift * (i + 1) / len(point) for i, x in enumerate(point)]
                with suppress(*MATH_ERRORS):
                    graph.audit(nearby, graph.by_engine(nearby)[0])
            self._program = Program(graph)
        graph = self._program.graph
        if len(point) != len(graph.inputs):
            raise InputError(
                f"The tape was recorded with {len(graph.inputs)} argument(s), and got {len(point)}."
            )
        if gradient and len(graph.outputs) != 1:
            raise InputError(
                "value_and_grad needs a function with one output, and this has "
                f"{len(graph.outputs)}."
            )
        return self._program

    def __repr__(self) -> str:
        if self._program is None:
            return "<Tape, to be recorded at its first call>"
        return (
            f"<Tape of {len(self._program.graph.order):,} nodes in "
            f"{len(self._program.plan.blocks):,} array operations>"
        )


def _run(program: Program, inputs: Any, gradient: bool, rows: Any = None) -> tuple[Any, Any]:
    program.read_leaves()
    with watching():
        return program.run(inputs, program.plan.inputs if gradient else None, rows)


def _columns(point: Sequence[Any]) -> Any:
    """Return the arguments as the lines of one array, with numbers repeated for every row."""
    arrays = [np.asarray(x) for x in point]
    for i, array in enumerate(arrays):
        if array.ndim > 1 or array.dtype.kind not in "biuf":
            raise OperandError(
                f"Argument {i} must be a real number or a 1-D array of them, got shape "
                f"{array.shape} of {array.dtype}."
            )
    lengths = sorted({len(array) for array in arrays if array.ndim})
    if len(lengths) > 1 or lengths == [0]:
        raise InputError(f"The arrays must have one length, of at least 1; got lengths {lengths}.")
    inputs = np.empty((len(arrays), lengths[0]))
    for line, array in zip(inputs, arrays, strict=True):
        line[:] = array
    if not np.isfinite(inputs).all():
        row, i = np.argwhere(~np.isfinite(inputs.T))[0]
        raise DomainError(f"row {row}: argument {i} is {inputs[i, row]}, and must be finite.")
    return inputs


def record(function: Callable[..., Any]) -> Tape:
    """Return a tape that computes what `function` does, and its gradient, without building nodes.

    The function takes Values and returns a Value or a list of them. It may not branch on them.
    """
    return Tape(function)
