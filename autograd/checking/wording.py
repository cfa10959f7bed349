"""Sentences about a slip, in the user's own names."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import brief
from ..notation.printing import Printer
from ..notation.symbols import Inliner, definition
from ..notation.tables import elided
from ..tracing.paths import stops

Words = Callable[[], tuple[Sequence[Value], str]]
"""Gives a slip's place and its sentence on demand, since few of the many slips tried will fit."""

_LONGEST_NAME = 40


class Wording:
    """Writes about the graph of `output`, with small unlabelled nodes spelled out."""

    def __init__(self, names: Names, output: Value) -> None:
        self._names, self._output = names, output
        self.inline, self._write = Inliner(), Printer(names, short=True)

    def __call__(self, place: Any, template: str, *parts: Any) -> Words:
        """Return the words for a slip at `place`: a route, or a function that finds one."""
        return lambda: (place() if callable(place) else place, self.sentence(template, *parts))

    def sentence(self, template: str, *parts: Any) -> str:
        """Fill each {} of a template with one of the parts, written as suits its type."""
        return template.format(*map(self._text, parts))

    def _text(self, part: Any) -> str:
        match part() if callable(part) else part:
            case str(text):
                return text
            case Value() as node:
                return self._name(node)
            case tuple((of, by)):
                return f"d{self._name(of, bracketed=True)}/d{self._name(by, bracketed=True)}"
            case list(route):
                return " -> ".join(elided([self._name(node) for node in stops(route, 1)]))
            case np.ndarray() as numbers:  # the first entry is for the given point
                return brief(float(numbers[0]))
            case formula:
                return self._write(self.inline(formula))

    def _name(self, node: Value, bracketed: bool = False) -> str:
        if node.label or not node.operation or node is self._output:
            return self._names[node]
        text = self._text(definition(node))
        if len(text) > _LONGEST_NAME:
            return self._names[node]
        return f"({text})" if bracketed or " " in text or "/" in text else text
