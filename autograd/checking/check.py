"""`check` and `parse`: claims from Python, and claims on a sheet."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ..engine.derivatives import as_value
from ..engine.errors import FormulaError, InputError, OperandError
from ..engine.graph import topological_order
from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import counted
from ..notation.sheet import Claim, Statements, read_sheet
from .keys import resolve
from .report import Report
from .verdicts import judge

Reference = Value | str


def check(
    y: Value,
    claims: Mapping[Any, Any],
    hold: Reference | Iterable[Reference] = (),
    ranges: Mapping[Any, tuple[float, float]] | None = None,
) -> Report:
    """Judge hand-derived gradients of `y`, and name the slip behind a wrong one.

    Args:
        y: the output.
        claims: maps a node or its label (or "da/dz", for a derivative of another node) to a number,
            a typed formula or a Value expression. A number is judged at this point, and a formula
            at many.
        hold: inputs that keep their values at every point, such as labels.
        ranges: maps inputs to the (low, high) within which they vary.
    """
    y = as_value(y, "The output")
    if not isinstance(claims, Mapping):
        raise OperandError(
            f'claims must be a dict, such as {{"w": "2 x"}}; got {type(claims).__name__}.'
        )
    aside = [other for node in topological_order([y]) for other in getattr(node, "aside", ())]
    known = Names.of(y, aside)
    listed = [Claim(*resolve(key, y, known), stated) for key, stated in claims.items()]
    held, bounds = _limits(known, hold, ranges)
    mentioned = [x for claim in listed for x in claim if isinstance(x, Value) and x not in known]
    names = Names.of(y, [*aside, *mentioned]) if mentioned else known
    return Report(judge(listed, names, names.scope, held, bounds), y, names)


def _limits(
    names: Names, hold: Any, ranges: Mapping[Any, Any] | None
) -> tuple[list[Value], dict[Value, Any]]:
    held = names.nodes(hold)
    bounds = {}
    for reference, bound in (ranges or {}).items():
        try:
            low, high = map(float, bound)
        except (TypeError, ValueError):
            low = high = math.nan
        if not (low <= high and low < math.inf and high > -math.inf):
            raise InputError(f"The range of {reference!r} must be (low, high), got {bound!r}.")
        if math.isfinite(low) or math.isfinite(high):
            bounds[names.node(reference)] = low, high
    return held, bounds


class Sheet(Mapping[str, Value]):
    """A parsed sheet. It maps each name to its Value; `output` is the last formula."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self.output, self.claims = statements.formulas[-1], statements.claims

    def __getitem__(self, name: str) -> Value:
        node = self._statements.scope.find(name)
        if not isinstance(node, Value):
            raise _UnknownName(self._statements.scope.unknown(name))
        return node

    def __iter__(self) -> Any:
        return iter(self._statements.nodes)

    def __len__(self) -> int:
        return len(self._statements.nodes)

    def check(self, hold: Any = (), ranges: Mapping[Any, Any] | None = None) -> Report:
        """Judge the sheet's claims. `hold` and `ranges` add to those that the sheet states."""
        sheet, names = self._statements, Names.of(self.output, self.values())
        held, bounds = _limits(names, hold, {**sheet.ranges, **(ranges or {})})
        return Report(
            judge(self.claims, names, sheet.scope, sheet.hold + held, bounds), self.output, names
        )

    def place(self, node: Any) -> str:
        """Return the line and column of the formula that made a node."""
        made = zip(self._statements.formulas, self._statements.sources, strict=True)
        source = next(source for formula, source in made if formula.serial >= node.serial)
        return f"line {source.line}, column {source.column}"

    def __repr__(self) -> str:
        return (
            f"<Sheet for {self.output.label}: {counted(len(self), 'name')}, "
            f"{counted(len(self.claims), 'claim')}>"
        )


class _UnknownName(FormulaError, KeyError):
    """A sheet has no such name."""


def parse(text: str) -> Sheet:
    """Read a sheet of inputs, formulas and claims, such as "x = 2; y = x^2; dy/dx = 2x".

    The text is parsed and never run, so it may come from anyone.
    """
    return Sheet(read_sheet(text))
