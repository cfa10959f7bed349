"""What a diagnosis works from: the graph between x and y, at the points where a claim was tried."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import brief
from ..notation.printing import Printer
from ..notation.symbols import Inliner, definition, local_rule
from ..tracing.paths import Routes
from .comparison import Comparison
from .points import Points
from .samples import Link

_MOST_POINTS = 48

Words = tuple[Sequence[Value], str]
"""A slip's place, as a route, and a sentence about it."""


@dataclass(slots=True)
class Slip:
    """One way to go wrong, as `links` to lay beside the true edges.

    A lower `cost` means simpler and more common. Slips of one `family` are the same habit at
    different nodes. Words are made on demand, since few slips of the many tried will fit.
    """

    kind: str
    cost: float
    links: Sequence[Link]
    describe: Callable[[], Words]
    family: Any = None


class Evidence:
    """The true pass and the claim, as arrays over the points. The first is the given point.

    `slack` is the size of the last digit of a number, and None for a formula.
    """

    def __init__(
        self,
        routes: Routes,
        names: Names,
        points: Points,
        compared: Comparison,
        slack: float | None,
    ) -> None:
        self.routes, self.names, self.slack = routes, names, slack
        self.y, self.x = routes.y, routes.x
        columns = [0]
        if slack is None:
            usable = np.flatnonzero(compared.valid[1:]) + 1
            wrong_first = usable[np.argsort(~compared.differs[usable], kind="stable")]
            spread = [
                wrong_first[:8],
                usable[:: max(1, len(usable) // (_MOST_POINTS - 8))],
                usable[-4:],
            ]
            columns += np.unique(np.concatenate(spread)).tolist()
        self.samples = points.samples(columns)
        self.adjoints = self.samples.adjoints(self.y)
        self.tangents = self.samples.tangents(self.y, self.x)
        self.true, self.claimed = self.samples.derivative(self.y, self.x), compared.claimed[columns]
        self.tolerance = 30 * compared.tolerance[columns] + (slack or 0.0)
        slopes = [self.local(edge) for edge in routes.edges] or [self.true]
        self.judged = compared.valid[columns] & np.isfinite(slopes).all(axis=0)
        self.inline, self._write = Inliner(), Printer(names, short=True)

    def fits(self, predictions: Any, target: Any = None) -> Any:
        """Tell which predictions reproduce the claim, or another `target`, at every point."""
        gap = np.abs(predictions - (self.claimed if target is None else target))
        return (gap <= self.tolerance)[..., self.judged].all(axis=-1) & self.judged.any()

    def local(self, edge: Edge) -> Any:
        """Return an edge's true slope."""
        slope = self.samples.slopes(edge.node)[edge.position]
        return slope if isinstance(slope, np.ndarray) else np.full(self.samples.shape, slope)

    def effect(self, link: Link) -> Any:
        """Return what one extra link adds to dy/dx."""
        return self.adjoints[link.top] * link.slope * self.tangents[link.bottom]

    def predict(self, links: Sequence[Link]) -> Any:
        """Return dy/dx as it comes out with these links."""
        if len(links) == 1:
            return self.true + self.effect(links[0])
        seed = {self.y: np.ones(self.samples.shape)}
        return self.samples.backward(reversed(self.routes.users), seed, links)[self.x]

    def replaced(self, edge: Edge, slope: Any) -> Link:
        """Return the link that gives an edge another slope."""
        return Link(edge.node, edge.parent, slope - self.local(edge))

    def whole(self, result: Any) -> Link:
        """Return the link that makes dy/dx come out as `result`."""
        return Link(self.y, self.x, result - self.true)

    def fitted(self, unit_effect: Any) -> float | None:
        """Return the multiple of an effect that would explain a formula's error where it is largest."""
        strength = np.where(self.judged, np.nan_to_num(np.abs(unit_effect) / self.tolerance), 0.0)
        i = int(np.argmax(strength))
        if self.slack is not None or not strength[i] > 100:
            return None
        return float((self.claimed[i] - self.true[i]) / unit_effect[i])

    @cached_property
    def inputs(self) -> dict[Value, list[Edge]]:
        """For each node between x and y, its edges that come from x."""
        inputs: dict[Value, list[Edge]] = {}
        for edge in self.routes.edges:
            inputs.setdefault(edge.node, []).append(edge)
        return inputs

    def rule(self, edge: Edge) -> Any:
        """Return an edge's slope as a formula in the user's names."""
        return self.inline(local_rule(edge.node, edge.position))

    def text(self, term: Any) -> str:
        """Return a formula in words for a message."""
        return self._write(self.inline(term))

    def name(self, node: Value) -> str:
        """Return a node's label, or its formula if it has none."""
        if node.label or not node.operation or node is self.y:
            return self.names[node]
        text = self.text(definition(node))
        return (
            self.names[node]
            if len(text) > 40
            else f"({text})"
            if " " in text or "/" in text
            else text
        )

    def derivative(self, of: Value, by: Value) -> str:
        """Return dy/dx, with unlabelled nodes spelled out."""
        top, bottom = (
            name if name == self.names[node] or name.startswith("(") else f"({name})"
            for node, name in ((of, self.name(of)), (by, self.name(by)))
        )
        return f"d{top}/d{bottom}"

    def route(self, nodes: Iterable[Value]) -> str:
        """Return a route by its ends and the labelled nodes between them."""
        first, *inner = nodes
        stops = [first, *([n for n in inner[:-1] if n.label] or inner[:-1][:1]), *inner[-1:]]
        texts = [self.name(node) for node in stops]
        return " -> ".join(texts if len(texts) <= 9 else [*texts[:4], "...", *texts[-4:]])

    def onward(self, node: Value, end: Value) -> list[Value]:
        """Return the nodes of one route from `node` to `end`, the one that carries most."""
        nodes = [node]
        while nodes[-1] is not end:
            ways = [e for e in self.routes.users[nodes[-1]] if e.node.serial <= end.serial]
            if not ways:
                return [node, end]
            nodes.append(max(ways, key=lambda e: abs(e.contribution)).node)
        return nodes

    def here(self, numbers: Any) -> str:
        """Return the entry for the given point."""
        return brief(float(numbers[0]))
