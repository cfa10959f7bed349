"""A function's graph, kept. The engine can run it again, and has the last word on any row."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..engine import table
from ..engine.derivatives import grad
from ..engine.errors import DomainError, InputError, OperandError, TapeError
from ..engine.graph import as_float
from ..engine.passes import fresh_order, numbers
from ..engine.recording import recording
from ..engine.value import Value


@contextmanager
def naming_row(row: int | None) -> Iterator[None]:
    """Put the row's number in front of an error about its data."""
    try:
        yield
    except (DomainError, InputError) as error:
        raise (error if row is None else type(error)(f"row {row}: {error}")) from None


def _outputs(result: Any) -> list[Value]:
    entries = (
        list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
    )
    try:
        return [
            x if isinstance(x, Value) else Value.apply(table.identity, [as_float(x)])
            for x in entries
        ]
    except OperandError as error:
        raise OperandError(
            f"A recorded function must return a Value or a list of them. {error}"
        ) from None


class Recorded:
    """The graph that `function` built at `point`: its `inputs`, `outputs` and `captured` leaves."""

    def __init__(self, function: Callable[..., Any], point: Sequence[float]) -> None:
        self.function = function
        self.inputs = [Value(x) for x in point]
        with recording() as watched:
            result = function(*self.inputs)
        self.single = not isinstance(result, Iterable)
        self.outputs = _outputs(result)
        self.requirements, self.read_data = watched.requirements, watched.read_data
        guarded = [x for r in self.requirements for x in r.operands if type(x) is not float]
        self.order = fresh_order([*self.outputs, *guarded])
        inputs = set(self.inputs)
        self.captured = [node for node in self.order if not node.operation and node not in inputs]
        self.audit(point, numbers(self.outputs))  # a function that draws random numbers fails this

    def by_engine(
        self,
        point: Sequence[float],
        wanted: Sequence[Value] = (),
        weights: Mapping[Value, float] | None = None,
    ) -> tuple[list[float], list[float]]:
        """Rebuild the graph node by node. Return the outputs, and the gradients at `wanted`."""
        given = {**(weights or {}), **dict(zip(self.inputs, point, strict=True))}
        new: dict[Value, Value] = {leaf: Value(x, leaf.label) for leaf, x in given.items()}
        waiting = list(self.requirements)

        def operands(old: Sequence[Any]) -> list[Any]:
            return [x if type(x) is float else new.get(x, x) for x in old]

        for node in [*self.order, None]:  # a condition is checked before the nodes that rely on it
            while waiting and (
                node is None
                or all(type(x) is float or x.serial < node.serial for x in waiting[0].operands)
            ):
                requirement = waiting.pop(0)
                requirement.enforce(numbers(operands(requirement.operands)))
            if node is not None and node.operation:
                new[node] = Value.apply(node.operation, operands(node.operands))
                new[node].label = node.label
        outputs = operands(self.outputs)
        return numbers(outputs), grad(outputs[0], operands(wanted)) if wanted else []

    def audit(
        self, point: Sequence[float], values: Sequence[float], gradient: Sequence[float] = ()
    ) -> None:
        """Raise TapeError unless the function itself gives these results at `point`."""
        inputs = [Value(x) for x in point]
        outputs = _outputs(self.function(*inputs))
        own = numbers(outputs) + (grad(outputs[0], inputs) if len(gradient) else [])
        replayed = [*values, *gradient]
        scale = max(map(abs, own), default=0.0)
        if len(own) != len(replayed) or not all(
            math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12 * scale)
            for a, b in zip(own, replayed, strict=True)
        ):
            cause = (
                "It goes round the graph through .data, and the tape keeps that number as a "
                "constant. Compute with the Value itself, or use stop_gradient(v)."
                if self.read_data
                else (
                    "It changes from call to call. Pass random numbers or other state in as "
                    "arguments."
                )
            )
            raise TapeError(
                f"The function gives {own[:4]} where its tape gives "
                f"{[float(x) for x in replayed[:4]]}. {cause}"
            )
