"""Running a recorded graph over rows of data, in chunks that fit the cache."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..engine.passes import numbers
from ..engine.recording import Requirement
from ..engine.value import Value
from .arrays import ArrayCompiler
from .blocks import Block, Plan
from .recorded import Recorded, naming_row
from .source import finite

_CHUNK_NUMBERS, _FEWEST_ROWS, _MOST_ROWS = 2_000_000, 256, 8192


def watching() -> np.errstate:
    """Return the context that a Program runs in, where NumPy raises on a non-finite result."""
    return np.errstate(all="raise", under="ignore")


class Program:
    """A graph compiled for arrays with a line for each input and a column for each row.

    `weights` holds the data of the `parameters`, which are those of `trained` that the graph uses.
    Rows on which a number is not finite go to the engine, which answers or raises.
    """

    def __init__(
        self,
        graph: Recorded,
        trained: Collection[Value] = (),
        requirements: Sequence[Requirement] | None = None,
    ) -> None:
        self.graph, self.plan = graph, Plan(graph, trained)
        checked = graph.requirements if requirements is None else requirements
        self.plan.lines([*graph.outputs, *(x for r in checked for x in r.operands)])
        self.parameters: list[Value] = self.plan.trained.members
        height = len(graph.inputs) + sum(len(block.members) for block in self.plan.blocks)
        self.chunk = min(max(_CHUNK_NUMBERS // (height + 1), _FEWEST_ROWS), _MOST_ROWS)
        self._compiled: Callable[[Block | None], Callable[..., Any]] = cache(
            lambda by, plan=self.plan: ArrayCompiler(plan, graph.outputs, checked).function(by)
        )
        self._seed = lru_cache(8)(lambda size, scale: np.full((1, size), scale))
        self.read_leaves()

    def read_leaves(self) -> None:
        """Take the present data of the captured leaves."""
        self.weights = np.array(numbers(self.parameters), dtype=float)
        self._fixed = np.array(numbers(self.plan.fixed.members), dtype=float)[:, None]

    def run(
        self, inputs: Any, by: Block | None = None, rows: Any = None, scale: float = 1.0
    ) -> tuple[Any, Any]:
        """Return the outputs, and `scale` times a gradient. Call this within `watching()`.

        The gradient is `by` the plan's `inputs`, for each row, or its `trained` leaves, summed.
        `rows` gives the numbers by which errors name the columns.
        """
        size = inputs.shape[1]
        if size <= self.chunk:
            try:
                outputs, gradient = self._compiled(by)(
                    inputs, self.weights[:, None], self._fixed, self._seed(size, scale)
                )
                return outputs, gradient if by is None else finite(gradient)
            except ArithmeticError:
                pass
        rows = range(size) if rows is None else rows
        if size == 1:
            outputs, gradient = self._by_engine(inputs[:, 0].tolist(), by, rows[0])
            return outputs, scale * gradient
        step = self.chunk if size > self.chunk else 1 + size // 16
        outputs = np.empty((len(self.graph.outputs), size))
        gradient = None if by is None else np.zeros((len(by.members), size if by.varies else 1))
        for start in range(0, size, step):
            part = slice(start, start + step)
            outputs[:, part], some = self.run(inputs[:, part], by, rows[part], scale)
            if by is not None and gradient is not None:
                gradient[:, part if by.varies else slice(1)] += some
        return outputs, gradient

    def _by_engine(self, point: list[float], by: Block | None, row: int | None) -> tuple[Any, Any]:
        weights = dict(zip(self.parameters, self.weights.tolist(), strict=True))
        with naming_row(row):
            outputs, gradient = self.graph.by_engine(point, by.members if by else (), weights)
        return np.array(outputs)[:, None], np.array(gradient)[:, None]

    def audit(self, inputs: Any, outputs: Any, gradient: Any = None) -> None:
        """Compare every row with the function itself, if that has read any `.data`."""
        for row in range(inputs.shape[1] if self.graph.read_data else 0):
            with naming_row(row):
                self.graph.audit(
                    inputs[:, row].tolist(),
                    outputs[:, row],
                    () if gradient is None else gradient[:, row],
                )
