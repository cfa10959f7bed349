"""`trace`: a record for each node going forward and each edge going backward."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..engine.derivatives import as_value
from ..engine.errors import InputError
from ..engine.passes import Edge, edges, finite_totals, fresh_order
from ..engine.value import Value
from ..notation.latex import latex_text
from ..notation.names import Names
from ..notation.numbers import brief
from ..notation.printing import LatexPrinter, Printer
from ..notation.symbols import definition, local_rule
from ..notation.tables import Displayed, Table, abridged

MAX_ROWS = 60


class NodeRecord:
    """One step of the forward pass: `node`, its `name`, its `formula` and its `value`."""

    __slots__ = ("_printer", "node", "value")

    def __init__(self, node: Value, printer: Printer) -> None:
        self.node, self.value, self._printer = node, node._data, printer

    @property
    def name(self) -> str:
        """The label, or the short name given to an unlabelled node."""
        return self._printer.names[self.node]

    @property
    def formula(self) -> str:
        """How the node is computed from its operands; empty for an input."""
        return self._printer(definition(self.node)) if self.node.operation else ""

    def __repr__(self) -> str:
        return " = ".join(filter(None, (self.name, self.formula, brief(self.value))))


class Trace(Displayed):
    """Both passes for one output, as they stood when it was made.

    `forward` has a `NodeRecord` for each node. `backward` has a record for each edge, with `node`,
    `parent`, `upstream`, `local`, `contribution`, `total`, `kink` and `off`; `rule(edge)` gives its
    slope in symbols. `gradients` maps each node to its final total.
    """

    def __init__(
        self, output: Value, others: Sequence[Value] = (), differentiate: bool = True
    ) -> None:
        self.output = output
        order = fresh_order([output, *others])
        self.names = Names.of(output, others)
        self.order = list(self.names)
        self.printer = Printer(self.names, short=True)
        self.forward = [NodeRecord(node, self.printer) for node in self.order]
        self.backward = list(edges(order, output)) if differentiate else []
        self.gradients = finite_totals(self.backward) | {output: 1.0}

    def node(self, reference: Value | str) -> Value:
        """Return the node of this graph that is meant by a node or a name."""
        if (node := self.names.node(reference)) not in self.names:
            raise InputError(f"{node!r} is not in this graph.")
        return node

    def rule(self, edge: Edge) -> str:
        """Return the local derivative of an edge in symbols, such as a(1 - a)."""
        return self.printer(local_rule(edge.node, edge.position))

    @cached_property
    def uses(self) -> Counter[Value]:
        """How many edges add to each node's gradient."""
        return Counter(edge.parent for edge in self.backward)

    def is_last(self, edge: Edge) -> bool:
        """Tell whether this edge completes its parent's gradient."""
        return self._last_edges[edge.parent] is edge

    @cached_property
    def _last_edges(self) -> dict[Value, Edge]:
        return {edge.parent: edge for edge in self.backward}

    def to_text(self, max_rows: int | None = MAX_ROWS) -> str:
        """Return the tables as plain text. `max_rows=None` leaves nothing out."""
        return "\n\n".join(table.text() for table in self._tables(self.printer, max_rows))

    def to_html(self, max_rows: int | None = MAX_ROWS) -> str:
        """Return the tables as HTML."""
        return "".join(table.html() for table in self._tables(self.printer, max_rows))

    def to_markdown(self, max_rows: int | None = MAX_ROWS) -> str:
        """Return the tables as Markdown."""
        return "\n\n".join(table.markdown() for table in self._tables(self.printer, max_rows))

    def to_latex(self, max_rows: int | None = MAX_ROWS) -> str:
        """Return the tables as displayed LaTeX arrays, which need no package."""
        tables = self._tables(LatexPrinter(self.names, short=True), max_rows)
        return "\n".join(f"\\[\n{table.latex()}\n\\]" for table in tables)

    def to_dict(self) -> dict[str, Any]:
        """Return every record as plain data, with None for a number that is not finite."""
        names = self.names
        forward = [
            {"name": r.name, "op": r.node.op, "formula": r.formula, "value": r.value}
            for r in self.forward
        ]
        backward = [
            {"node": names[e.node], "parent": names[e.parent], "rule": self.rule(e), "kink": e.kink}
            | {
                key: finite(getattr(e, key))
                for key in ("upstream", "local", "contribution", "total")
            }
            for e in self.backward
        ]
        return {
            "output": names[self.output],
            "value": self.forward[-1].value,
            "gradients": {names[node]: finite(self.gradients[node]) for node in self.order},
            "forward": forward,
            "backward": backward,
        }

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _tables(self, write: Printer, most: int | None) -> list[Table]:
        words = latex_text if isinstance(write, LatexPrinter) else str
        arrow = r" \to " if isinstance(write, LatexPrinter) else " -> "

        def number(x: float) -> str:
            return write.number(brief(x)).text

        def gradient(node: Value, total: float) -> str:
            return f"{write.derivative(self.output, node).text} = {number(total)}"

        def node_row(record: NodeRecord) -> list[str]:
            node = record.node
            formula = write(definition(node)) if node.operation else words("input")
            return [write.name(node), formula, number(record.value)]

        def edge_row(e: Edge) -> list[str]:
            flags = {"so far": not self.is_last(e), "kink": e.kink, "switched off": e.off}
            note = ", ".join(flag for flag, applies in flags.items() if applies)
            return [
                write.name(e.parent) + arrow + write.name(e.node),
                write(local_rule(e.node, e.position)),
                *map(number, (e.upstream, e.local, e.contribution)),
                gradient(e.parent, e.total),
                note and words(note),
            ]

        def input_row(record: NodeRecord) -> list[str]:
            return [
                write.name(record.node),
                number(record.value),
                gradient(record.node, self.gradients[record.node]),
            ]

        name = self.names[self.output]
        inputs = [record for record in self.forward if not record.node.operation]
        headers = [
            "edge",
            "local rule",
            "upstream",
            "* local",
            "= contribution",
            "running total",
            "",
        ]
        return [
            Table(
                f"Forward pass: {name} = {brief(self.forward[-1].value)}",
                ["node", "formula", "value"],
                "llr",
                abridged(self.forward, most, node_row, "nodes"),
            ),
            Table(
                f"Backward pass, from d{name}/d{name} = 1",
                headers,
                "llrrrll",
                abridged(self.backward, most, edge_row, "edges"),
            ),
            Table(
                "Gradients",
                ["input", "value", "gradient"],
                "lrl",
                abridged(inputs, most, input_row, "inputs"),
            ),
        ]


def finite(x: float | None) -> float | None:
    """Return x, or None in place of the inf and NaN that JSON lacks."""
    return x if x is not None and x - x == 0 else None


def trace(y: Value) -> Trace:
    """Return the forward and backward pass for `y`, edge by edge. The graph is left as it is."""
    return Trace(as_value(y, "The output"))
