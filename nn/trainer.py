"""Gradient descent on a recorded loss, with the weights and the optimiser's state in arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..autograd.engine.errors import InputError, OperandError
from ..autograd.engine.value import SPENT, Value
from ..autograd.replay.program import Program, watching
from ..autograd.replay.recorded import Recorded, naming_row
from .data import Array
from .module import Module
from .optimizers import Optimizer

Loss = Callable[[Any, Any], Value]

_STRETCH = 16_384  # parameters updated at a time, so that a rule's several passes stay in cache


class Checkpoint(NamedTuple):
    """A copy of all that training changes."""

    memory: Array
    steps: int


class Trainer:
    """One model, loss and optimiser. Data is a table with each row's inputs and then its targets.

    Nothing reaches the model's Values or the optimiser until `publish`.
    """

    def __init__(
        self, model: Module, loss: Loss, optimizer: Optimizer, data: Array, n_in: int, l2: float
    ) -> None:
        def sample_loss(*row: Value) -> Value:
            result = loss(
                model(list(row[:n_in])), row[-1] if len(row) == n_in + 1 else list(row[n_in:])
            )
            if not isinstance(result, Value):
                raise OperandError(f"A loss must return one Value, got {type(result).__name__}.")
            return result

        with naming_row(0):
            graph = Recorded(sample_loss, data[0].tolist())
        self._columns: dict[Any, int] = {leaf: i for i, leaf in enumerate(graph.inputs)}
        self._on_data = [
            r for r in graph.requirements if all(x in self._columns for x in r.operands)
        ]
        on_model = [r for r in graph.requirements if not any(r is other for other in self._on_data)]
        self.program = program = Program(graph, optimizer.params, on_model)
        if not program.parameters:
            raise InputError(
                "The loss depends on none of the optimiser's parameters. "
                "Build it from this model's .parameters()."
            )
        if l2:  # the penalty moves even a parameter that the loss does not use
            program.plan.lines(optimizer.params)
            program.read_leaves()
        self.optimizer, self.l2 = optimizer, l2
        place = {p: i for i, p in enumerate(optimizer.params)}
        self._places = np.array([place[p] for p in program.parameters])
        self._memory = np.vstack([program.weights, optimizer.state[:, self._places]])
        program.weights = self._memory[0]
        self._lead = optimizer.counts[self._places] - optimizer.steps
        self._stretches = [self._stretch(i) for i in range(0, len(self._places), _STRETCH)]
        self.first_loss = abs(graph.outputs[0].data)

    def _stretch(self, start: int) -> tuple[slice, Array, list[Array], Any]:
        part = slice(start, start + _STRETCH)
        (weights, *state), lead = self._memory[:, part], self._lead[part]
        return part, weights, state, float(lead[0]) if (lead == lead[0]).all() else lead

    def check(self, data: Array) -> None:
        """Refuse rows that the loss rules out, such as a label out of range, naming the first."""
        for requirement in self._on_data:
            columns = data[:, [self._columns[x] for x in requirement.operands]]
            for row in np.flatnonzero(~requirement.holds(*columns.T))[:1]:
                with naming_row(int(row)):
                    requirement.enforce(columns[row].tolist())

    def audit(self, data: Array) -> None:
        """Compare the tape with the loss itself on every row, if that has read any `.data`."""
        if self.program.graph.read_data:
            with watching():
                losses, _ = self.program.run(data.T)
            self.program.audit(data.T, losses)

    def epoch(self, data: Array, batch_size: int, shuffler: np.random.Generator) -> float:
        """Take a step for each batch, and return the mean of the losses met."""
        if batch_size >= len(data):
            return self._step(data.T, None) / len(data)
        order, loss = shuffler.permutation(len(data)), 0.0
        for start in range(0, len(data), batch_size):
            rows = order[start : start + batch_size]
            loss += self._step(data.take(rows, 0).T, rows)
        return loss / len(data)

    def _step(self, batch: Array, rows: Any) -> float:
        program, optimizer = self.program, self.optimizer
        losses, gradient = program.run(batch, program.plan.trained, rows, 1 / batch.shape[1])
        gradient = gradient[:, 0]
        if self.l2:
            gradient += (2 * self.l2) * program.weights
        rate = optimizer.rate
        for part, weights, state, lead in self._stretches:
            optimizer.update(weights, gradient[part], state, rate, lead + optimizer.steps + 1)
        optimizer.steps += 1
        return float(np.add.reduce(losses, None))

    def mean_loss(self, data: Array) -> float:
        """Return the mean loss at the present weights."""
        return float(np.add.reduce(self.program.run(data.T)[0], None)) / len(data)

    def checkpoint(self) -> Checkpoint:
        """Return a copy of the weights and the optimiser's state."""
        return Checkpoint(self._memory.copy(), self.optimizer.steps)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go back to a checkpoint."""
        self._memory[:], self.optimizer.steps = checkpoint

    def publish(self) -> None:
        """Write the weights into the model's Values, and the state into the optimiser."""
        for parameter, weight in zip(
            self.program.parameters, self.program.weights.tolist(), strict=True
        ):
            parameter.data, parameter.passes = weight, SPENT
        self.optimizer.state[:, self._places] = self._memory[1:]
        self.optimizer.counts[self._places] = self._lead + self.optimizer.steps
