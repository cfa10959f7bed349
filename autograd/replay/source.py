"""Writing Python source from the op table. No text of the user's ever goes into it."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine import table
from ..engine.op import Op
from ..engine.terms import Term, fold


class Variable(Term):
    """A piece of source, as a symbol for the table's rules to work on."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        super().__init__(None)
        self.text = text


class Source:
    """The body of one function, and the objects that it refers to."""

    def __init__(self, arrays: bool) -> None:
        self.arrays = arrays
        self.lines: list[str] = []
        self._objects: dict[str, Any] = {"np": np}
        self._names: dict[int, str] = {}

    def refer(self, thing: Any) -> str:
        """Return a name by which the source can use a function or an array."""
        name = self._names.setdefault(id(thing), f"k{len(self._names)}")
        self._objects[name] = thing
        return name

    def assign(self, expression: Any) -> Variable:
        """Give a name to a formula, or to a piece of source, unless it is a name already."""
        text = expression if isinstance(expression, str) else self.text(expression)
        if not text.isidentifier():
            self.lines.append(f"t{len(self.lines)} = {text}")
            text = f"t{len(self.lines) - 1}"
        return Variable(text)

    def text(self, term: Any) -> str:
        """Return a formula as a Python expression."""
        return str(
            fold(term, lambda x: f"({x!r})" if type(x) is float else x.text, self._operation)
        )

    def _operation(self, op: Op, parts: Sequence[str]) -> str:
        if op in (table.identity, table.stop_gradient):
            return parts[0]
        if op is table.neg:
            return f"(-{parts[0]})"
        if op is table.power and parts[1] == "(2.0)" and parts[0].isidentifier():
            return f"({parts[0]} * {parts[0]})"
        if op.sign and op is not table.power:
            return f"({parts[0]} {op.sign} {parts[1]})"
        if not self.arrays:
            return f"{self.refer(op.on_floats)}({', '.join(parts)})"
        if type(op) is not Op:
            return f"{self.refer(op)}.broadcast(({', '.join(parts)},))"
        call = f"{self.refer(op.on_arrays)}({', '.join(parts)})"
        return call if op.builtin else f"{self.refer(finite)}({call})"

    def function(self, parameters: str, result: str) -> Callable[..., Any]:
        """Compile the lines."""
        lines = [*self.lines, f"return {result}"]
        body = "\n    ".join(_freeing(lines) if self.arrays else lines)
        exec(compile(f"def replay({parameters}):\n    {body}", "<tape>", "exec"), self._objects)
        function: Callable[..., Any] = self._objects.pop("replay")
        return function


def _freeing(lines: list[str]) -> list[str]:
    """Delete each array after its last use, so that the next one gets memory that is in cache."""
    last = {name: i for i, line in enumerate(lines) for name in re.findall(r"\bt\d+\b", line)}
    done: dict[int, list[str]] = {}
    for name, i in last.items():
        done.setdefault(i, []).append(f"del {name}")
    return [text for i, line in enumerate(lines) for text in (line, *done.get(i, ()))]


def contribution(op: Op, upstream: Any, local: Any) -> Any | None:
    """Return upstream * local as a formula, or None for an edge that is switched off everywhere."""
    if type(local) is float and local == 0.0 and op.gate and not op.kinks:
        return None
    return -upstream if type(local) is float and local == -1.0 else upstream * local


def finite(x: Any) -> Any:
    """Return x, or raise as NumPy does. For results that may not have set its error flags."""
    if not np.isfinite(np.add.reduce(x, axis=None)):
        raise FloatingPointError
    return x
