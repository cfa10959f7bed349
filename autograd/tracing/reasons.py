"""Why a gradient is zero, tiny or huge."""

from collections.abc import Sequence

from ..engine import table
from ..engine.passes import Edge
from ..notation.names import Names
from ..notation.numbers import brief, counted
from ..notation.printing import Printer
from ..notation.symbols import Inliner, local_rule
from .paths import Path, Routes

TINY, HUGE = 1e-5, 1e4
_SATURATING = (table.sigmoid, table.tanh, table.softplus, table.atan, table.logsumexp)


def reasons(routes: Routes, paths: Sequence[Path], names: Names) -> list[str]:
    """Return what is remarkable about the gradient, in sentences; nothing for an ordinary one."""
    if not paths:
        return [
            f"There is no path from {names[routes.x]} to {names[routes.y]}: "
            "it does not depend on it."
        ]
    found = _Reasons(routes, names).about_size(paths[0])
    kinks = list(dict.fromkeys(names[edge.node] for edge in routes.edges if edge.kink))
    if kinks:
        found.append(
            f"At a kink ({', '.join(kinks[:5])}) the slope is a convention: "
            "it differs on the two sides."
        )
    return found


class _Reasons:
    def __init__(self, routes: Routes, names: Names) -> None:
        self.routes, self.names = routes, names
        self.write, self.inline = Printer(names, short=True), Inliner()

    def about_size(self, largest: Path) -> list[str]:
        size = abs(self.routes.total)
        if any(edge.off or edge.local == 0 for edge in largest.edges):
            return self._blocked()
        if size < min(1e-3 * abs(largest.product), 10 * TINY):
            return [self._cancelling()]
        if not TINY <= size <= HUGE:
            return self._extreme(largest, tiny=size < TINY)
        return [
            self._slope(e)
            for e in largest.edges
            if e.node.operation in _SATURATING and abs(e.local) < 0.01
        ][:3]

    def _cancelling(self) -> str:
        gross = {self.routes.y: 1.0}  # the sum of the paths' sizes
        for edge in self.routes.edges:
            flow = 0.0 if edge.off else gross[edge.node] * abs(edge.local)
            gross[edge.parent] = gross.get(edge.parent, 0.0) + flow
        half = brief(gross[self.routes.x] / 2)
        return (
            f"The paths cancel: those that raise the output add up to {half}, "
            f"and those that lower it to -{half}."
        )

    def _blocked(self) -> list[str]:
        """Name the first zero slope on each way out of x."""
        reached, blocks = {self.routes.x}, []
        for edge in reversed(self.routes.edges):
            if edge.parent in reached and edge.local == 0:
                blocks.append(edge)
            elif edge.parent in reached:
                reached.add(edge.node)
        more = [f"The other ways are blocked too, at {counted(len(blocks) - 3, 'more edge')}."]
        return [self._slope(edge) for edge in blocks[:3]] + more * (len(blocks) > 3)

    def _extreme(self, path: Path, tiny: bool) -> list[str]:
        worst = sorted(path.edges, key=lambda edge: abs(edge.local), reverse=not tiny)
        found = [
            self._slope(e)
            for e in worst[:3]
            if (abs(e.local) < 0.01 if tiny else abs(e.local) > 100)
        ]
        alike = sum(abs(e.local) < 1 if tiny else abs(e.local) > 1 for e in path.edges)
        if not tiny and abs(path.product) < abs(self.routes.total) / 100:
            found.append(
                f"It is the sum of {counted(self.routes.count(), 'path')}, the largest of which is "
                f"{brief(path.product)}."
            )
        elif alike > 3 or not found:
            verb, side = ("vanishes", "below") if tiny else ("explodes", "above")
            found.append(
                f"The gradient {verb}: its largest path multiplies {counted(alike, 'slope')} "
                f"{side} 1 in size."
            )
        return found

    def _slope(self, edge: Edge) -> str:
        op, name = edge.node.operation, self.names[edge.node]
        at = f"{self.names[edge.parent]} = {brief(edge.parent._data)}"
        assert op
        if op is table.relu:
            return (
                f"{name} is a dead ReLU: its input {at} is not above 0, so it passes no gradient."
            )
        if op in (table.maximum, table.minimum) and edge.local == 0:
            return f"{at} loses the {op.name} at {name}, so it gets no gradient there."
        if op.gate and edge.local == 0:
            return f"{name} is a {op.name}, which passes no gradient."
        if op in _SATURATING:
            return f"{name} is a saturated {op.name}: at {at} its slope is {brief(edge.local)}."
        rule = self.write(self.inline(local_rule(edge.node, edge.position)))
        number = brief(edge.local)
        return (
            f"The slope of {self.names[edge.parent]} -> {name} is "
            f"{rule + ' = ' if rule != number else ''}{number}."
        )
