"""`explain`: one gradient as a sum over paths."""

import html
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import Any

from ..engine.derivatives import as_value
from ..engine.errors import InputError
from ..engine.passes import Edge
from ..engine.terms import symbols
from ..engine.value import Value
from ..notation.latex import latex_text
from ..notation.names import Names
from ..notation.numbers import brief, counted
from ..notation.parser import read_formula
from ..notation.printing import LatexPrinter, Printer
from ..notation.symbols import Inliner, definition, local_rule
from ..notation.tables import Displayed, elided, paragraph
from ..notation.tokens import Source
from .factoring import factored, worth_showing
from .paths import Path, Routes, stops
from .reasons import reasons

_LONGEST_SHOWN = 300  # characters of a formula
_MOST_FACTORS = 12  # shown of one path
_PLUS = r"\quad {}+"


class Explanation(Displayed):
    """dy/dx as a sum over the paths from x to y.

    `total` is the gradient and `path_count` the number of paths. `paths` holds the largest,
    `rest` is the sum of all the others, and `reasons` says why a gradient is zero, tiny or huge.
    """

    def __init__(self, y: Value, x: Value | str, max_paths: int) -> None:
        self._routes = routes = Routes(y, x if isinstance(x, Value) else Names.of(y).node(x))
        self._names = Names.of(y, [routes.x])
        self.total, self.path_count = routes.total, routes.count()
        self.paths = list(islice(routes.largest_first(), max_paths))
        listed = sum(path.product for path in self.paths)
        self.rest = self.total - listed if self.path_count > len(self.paths) else 0.0
        self.reasons = reasons(routes, self.paths, self._names)
        self._inline = Inliner()

    @cached_property
    def formula(self) -> str:
        """The derivative as a person would write it, in a form that `check` accepts.

        Raises TooLargeError where that would pass the limits of a typed formula.
        """
        text = Printer(self._names)(factored(self._routes))
        read_formula(Source(text), self._names.scope)
        return text

    def routes_to_mark(self) -> tuple[list[tuple[Value, ...]], str]:
        """Return what `draw(highlight=...)` lights up, and a note for the caption."""
        name = self._names.derivative(self._routes.y, self._routes.x)
        some = f"the largest {len(self.paths)} of " * (self.path_count > len(self.paths))
        note = (
            f"Marked: {some}the {counted(self.path_count, 'path')} of {name} = {brief(self.total)}."
        )
        return [path.nodes for path in self.paths], note

    @cached_property
    def _short_term(self) -> Any | None:
        return worth_showing(self._routes, self._names, _LONGEST_SHOWN)

    def _factors(self, path: Path, write: Printer, times: str) -> list[str]:
        """Return a path's product twice: in symbols, then in numbers. Slopes of 1 are left out."""

        def rule(edge: Edge) -> Any:
            return local_rule(edge.node, edge.position)

        edges = [e for e in path.edges[::-1] if e.local != 1 or type(rule(e)) is not float]
        shown = elided(edges, _MOST_FACTORS)

        def product(factor: Callable[[Edge], str]) -> str:
            return times.join(part if part == "..." else factor(part) for part in shown) or "1"

        return [
            product(lambda edge: write.factor(self._inline(rule(edge)))),
            product(lambda edge: write.factor(edge.local, rounded=True)),
        ]

    def _stops(self, path: Path, write: Printer, arrow: str) -> str:
        return arrow.join(elided([write.name(node) for node in stops(path.nodes)]))

    def _spelled_out(self, term: Any, write: Printer) -> list[str]:
        unlabelled = [node for node in symbols(term) if node.operation and not node.label]
        return [f"{write.name(node)} = {write(definition(node))}" for node in unlabelled[:4]]

    def _rest(self) -> str:
        return f"the other {counted(self.path_count - len(self.paths), 'path')}"

    def __str__(self) -> str:
        write = Printer(self._names, short=True)
        name = write.derivative(self._routes.y, self._routes.x).text
        lines = [f"{name} = {brief(self.total)}, the sum over {counted(self.path_count, 'path')}"]
        if (term := self._short_term) is not None:
            lines += [
                f"{name} = {write(term)}",
                *(f"  where {w}" for w in self._spelled_out(term, write)),
            ]
        for path in self.paths:
            in_symbols, in_numbers = self._factors(path, write, " * ")
            steps = dict.fromkeys([in_symbols, in_numbers, brief(path.product)])
            lines += ["", f"  {self._stops(path, write, ' -> ')}", f"    {' = '.join(steps)}"]
        if self.path_count > len(self.paths):
            lines += ["", f"  {self._rest()}: {brief(self.rest)}"]
        return "\n".join(lines + [""] * bool(self.reasons) + self.reasons)

    def to_latex(self) -> str:
        """Return the sum as an `aligned` block for math mode: in names, then in numbers."""
        write = LatexPrinter(self._names, short=True)

        def number(x: float) -> str:
            return write.number(brief(x)).text

        in_names, in_numbers = [], []
        for path in self.paths:
            symbolic, numeric = self._factors(path, write, r" \cdot ")
            in_names.append((symbolic, self._stops(path, write, r" \to ")))
            in_numbers.append((numeric, f"({number(path.product)})"))
        if self.path_count > len(self.paths):
            in_names.append(("...", latex_text(self._rest())))
            in_numbers.append((write.factor(self.rest, rounded=True), latex_text(self._rest())))
        rows = [
            rf"&{_PLUS if i else '='} {term} && {{\scriptstyle {note}}}"
            for terms in (in_names, in_numbers)
            for i, (term, note) in enumerate(terms)
        ]
        rows.append(f"&= {number(self.total)}")
        left = write.derivative(self._routes.y, self._routes.x).text
        if (term := self._short_term) is None:
            return _aligned([f"{left} {rows[0]}", *rows[1:]])
        formula = r", \quad ".join([write(term), *self._spelled_out(term, write)])
        # The sum is a block of its own, so that a long formula does not push its notes aside.
        return _aligned([f"{left} &= {formula}", f"&{_aligned(rows)}"])

    def _repr_html_(self) -> str:
        # Notebooks typeset the mathematics in HTML output, and wrap the sentences beside it.
        formula = html.escape(self.to_latex(), quote=False)
        return f'<div style="overflow-x:auto">$${formula}$$</div>' + "".join(
            map(paragraph, self.reasons)
        )

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"


def _aligned(rows: list[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def explain(y: Value, x: Value | str, max_paths: int = 8) -> Explanation:
    """Return dy/dx as a sum over paths. `x` is a node or its label.

    The `max_paths` largest paths are listed, and the others are summed.
    """
    if max_paths < 1:
        raise InputError(f"max_paths must be at least 1, got {max_paths}.")
    return Explanation(
        as_value(y, "The output"), x if isinstance(x, str) else as_value(x, "x"), max_paths
    )
