"""Formulas as text that the parser reads back, and as LaTeX."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import reduce
from typing import Any, NamedTuple

from ..engine import table
from ..engine.op import Op
from ..engine.terms import Term, subterms
from ..engine.value import Value
from .latex import latex_function, latex_name, latex_number
from .numbers import brief, exact, signed_sum
from .symbols import Derivative, Literal


class Binding(IntEnum):
    """How tightly a piece of a formula holds together."""

    SUM, QUOTIENT, PRODUCT, POWER, ATOM = range(5)


class Piece(NamedTuple):
    """A part of a formula, written out."""

    text: str
    binding: Binding = Binding.ATOM


class Printer:
    """Writes formulas as a person would: 2(a - y) a(1 - a) x.

    `times` is a sign to write in every product. `short` is for display only: it rounds constants
    and leaves out the middle of long lists.
    """

    def __init__(self, names: Mapping[Value, str], times: str = "", short: bool = False) -> None:
        self.names, self.times, self.short = names, times, short
        self._taken = set(names.values())

    def __call__(self, term: Any) -> str:
        """Return the formula as text."""
        return self._piece(term).text

    def factor(self, term: Any, rounded: bool = False) -> str:
        """Return a formula, or a `rounded` number, with the brackets it needs in a product."""
        return self._inner(
            self.number(brief(term)) if rounded else self._piece(term), Binding.PRODUCT
        )

    def _piece(self, term: Any) -> Piece:
        done: dict[Term, Piece] = {}

        def piece(x: Any) -> Piece:
            if isinstance(x, Term):
                return done[x]
            return self._constant(x) if type(x) is float else Piece(self.name(x))

        for part in subterms(term):
            if isinstance(part, Derivative):
                done[part] = self.derivative(part.of, part.by)
            elif isinstance(part, Literal):
                done[part] = self.number(part.text)
            else:
                assert part.operation
                done[part] = self._operation(part.operation, [piece(x) for x in part.operands])
        return piece(term)

    def name(self, node: Value) -> str:
        """Return a node's name, in backticks if it would not be read as one word."""
        name = self.names[node]
        word = name.replace("@", "").isidentifier()
        return name if word or (self.short and " " not in name) else f"`{name.replace('`', '``')}`"

    def derivative(self, of: Value, by: Value) -> Piece:
        """Return dy/dx."""
        return Piece(f"d{self.name(of)}/d{self.name(by)}", Binding.QUOTIENT)

    def number(self, text: str) -> Piece:
        """Return a number, given as text."""
        return Piece(text, Binding.QUOTIENT if "/" in text else Binding.ATOM)

    def _constant(self, x: float) -> Piece:
        text = exact(x)
        return self.number(brief(x) if self.short and len(text) > 8 else text)

    def _operation(self, op: Op, parts: Sequence[Piece]) -> Piece:
        if op is table.identity:
            return parts[0]
        if op is table.weighted_sum:
            n = len(parts) // 2
            return self._sum([*map(self._product, parts[:n], parts[n:]), *parts[2 * n :]])
        if op in (table.add, table.total):
            return self._sum(parts)
        if op is table.sub:
            return Piece(
                f"{parts[0].text} - {self._inner(parts[1], Binding.QUOTIENT)}", Binding.SUM
            )
        if op is table.neg:
            binding = min(parts[0].binding or Binding.ATOM, Binding.PRODUCT)
            return Piece("-" + self._inner(parts[0], Binding.QUOTIENT), binding)
        if op is table.equal:
            return self._indicator(*parts)
        infix = {"*": self._product, "/": self._quotient, "^": self._power}.get(op.sign)
        return infix(*parts) if infix else self._call(op, self._listed(parts))

    def _listed(self, parts: Sequence[Piece]) -> list[str]:
        texts = [part.text for part in parts]
        return [*texts[:2], "...", *texts[-2:]] if self.short and len(texts) > 5 else texts

    def _sum(self, parts: Sequence[Piece]) -> Piece:
        return Piece(signed_sum(self._listed(parts)), Binding.SUM) if parts[1:] else parts[0]

    def _bracket(self, text: str) -> str:
        return f"({text})"

    def _inner(self, part: Piece, least: Binding, signed: bool = False) -> str:
        """Return a part's text, in brackets if it binds too loosely or has a sign it may not."""
        loose = part.binding < least or (part.text.startswith("-") and not signed)
        return self._bracket(part.text) if loose else part.text

    def _product(self, a: Piece, b: Piece) -> Piece:
        left, right = self._inner(a, Binding.PRODUCT, signed=True), self._inner(b, Binding.PRODUCT)
        return Piece(left + self._times(left, right) + right, Binding.PRODUCT)

    def _times(self, left: str, right: str) -> str:
        if self.times or right.startswith("(-") or not (right[0].isalpha() or right[0] in "(`[|"):
            return self.times or "*"
        if right[0] == "(":
            return " " if "^" in left[-40:].rpartition(" ")[2] else ""
        short_name = re.match(r"[a-df-zA-DF-Z]\d*\b", right)
        return "" if short_name and re.fullmatch(r"-?[\d.]+", left) else " "

    def _quotient(self, a: Piece, b: Piece) -> Piece:
        left, right = self._inner(a, Binding.PRODUCT, signed=True), self._inner(b, Binding.POWER)
        return Piece(f"{left}/{right}", Binding.QUOTIENT)

    def _power(self, a: Piece, b: Piece) -> Piece:
        return Piece(
            f"{self._inner(a, Binding.ATOM)}^{self._inner(b, Binding.ATOM)}", Binding.POWER
        )

    def _indicator(self, a: Piece, b: Piece) -> Piece:
        return Piece(f"[{a.text} == {b.text}]")

    def _call(self, op: Op, arguments: list[str]) -> Piece:
        # A node may be labelled "relu", and then the prefix tells the function from the node.
        prefix = "math." * (op.name.rstrip("'") in self._taken and not self.short)
        return Piece(f"{prefix}{op.name}({', '.join(arguments)})")


class LatexPrinter(Printer):
    """Writes formulas as LaTeX, for use in math mode."""

    def name(self, node: Value) -> str:
        """Return a node's name."""
        return latex_name(self.names[node])

    def derivative(self, of: Value, by: Value) -> Piece:
        """Return dy/dx as a fraction."""
        return Piece(
            rf"\frac{{\partial {self.name(of)}}}{{\partial {self.name(by)}}}", Binding.POWER
        )

    def number(self, text: str) -> Piece:
        """Return a number, given as text."""
        if "/" in text:
            return reduce(self._quotient, map(Piece, text.split("/")))
        return Piece(latex_number(text), Binding.PRODUCT if text[1:].count("e") else Binding.ATOM)

    def _bracket(self, text: str) -> str:
        return rf"\left({text}\right)" if r"\frac" in text else f"({text})"

    def _times(self, left: str, right: str) -> str:
        if right[0].isdigit() or (left[-1].isdigit() and right.startswith(r"\frac")):
            return r" \cdot "
        return "" if right[0] == "(" else r"\,"

    def _quotient(self, a: Piece, b: Piece) -> Piece:
        sign = "-" if a.text.startswith("-") and a.binding > Binding.SUM else ""
        return Piece(rf"{sign}\frac{{{a.text.removeprefix(sign)}}}{{{b.text}}}", Binding.POWER)

    def _power(self, a: Piece, b: Piece) -> Piece:
        return Piece(f"{{{self._inner(a, Binding.ATOM)}}}^{{{b.text}}}", Binding.POWER)

    def _indicator(self, a: Piece, b: Piece) -> Piece:
        return Piece(f"{{[{a.text} = {b.text}]}}")

    def _call(self, op: Op, arguments: list[str]) -> Piece:
        inside = ", ".join(arguments)
        if op is table.sqrt:
            return Piece(rf"\sqrt{{{inside}}}")
        if op is table.absolute:
            return Piece(rf"\left|{inside}\right|")
        return Piece(latex_function(op.name) + self._bracket(inside))
