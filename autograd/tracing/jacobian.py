"""`jacobian`: the table T[j, i] that backpropagation fills in, a row for each output."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..engine.derivatives import as_values, grad
from ..engine.errors import InputError
from ..engine.value import Value
from ..notation.names import Names, inputs_first
from ..notation.numbers import brief
from ..notation.tables import Displayed, Table, abridged

MAX_SHOWN = 14


class Jacobian(Displayed):
    """Derivatives of `outputs` by `nodes`. `T[output, node]` takes nodes, labels or positions."""

    def __init__(self, outputs: list[Value], nodes: list[Value] | None) -> None:
        order = inputs_first([*outputs, *(nodes or ())])
        self.outputs, self.nodes = outputs, order if nodes is None else nodes
        self._names = Names(order)
        rows = [grad(output, self.nodes) for output in outputs]
        self.array = np.array(rows, dtype=float).reshape(len(outputs), len(self.nodes))
        self._places = [{node: i for i, node in enumerate(axis)} for axis in (outputs, self.nodes)]

    def __getitem__(self, key: tuple[Value | str | int, Value | str | int]) -> float:
        if not isinstance(key, tuple) or len(key) != 2:
            raise InputError("Index the table as T[output, node]. For whole rows, use T.array.")
        return float(self.array[self._place(key[0], 0), self._place(key[1], 1)])

    def _place(self, key: Value | str | int, axis: int) -> int:
        if not isinstance(key, (Value, str)):
            return key
        if (node := self._names.node(key)) not in self._places[axis]:
            raise InputError(f"{key!r} is not among the table's {('outputs', 'nodes')[axis]}.")
        return self._places[axis][node]

    def _table(self) -> Table:
        shown = range(min(len(self.nodes), MAX_SHOWN))
        title = "T[output, node] = d output / d node"
        if len(self.nodes) > MAX_SHOWN:
            title += f" (the first {MAX_SHOWN} of {len(self.nodes):,} nodes; .array has all)"

        def row(j: int) -> Sequence[str]:
            return [self._names[self.outputs[j]], *(brief(self.array[j, i]) for i in shown)]

        headers = ["", *(self._names[self.nodes[i]] for i in shown)]
        rows = abridged(range(len(self.outputs)), 2 * MAX_SHOWN, row, "outputs")
        return Table(title, headers, "l" + "r" * len(shown), rows)

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def jacobian(outputs: Value | Iterable[Value], nodes: Iterable[Value] | None = None) -> Jacobian:
    """Return the derivative of each output by each of `nodes`; by default, every node."""
    return Jacobian(
        as_values(outputs, "Each output"), None if nodes is None else as_values(nodes, "Each node")
    )
