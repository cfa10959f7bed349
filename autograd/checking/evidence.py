"""What a diagnosis works from: the graph between x and y, at the points where a claim was tried."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..engine.passes import Edge
from ..engine.terms import evaluate
from ..engine.value import Value
from ..notation.names import Names
from ..tracing.paths import Routes
from .comparison import Comparison
from .points import Points
from .samples import Link
from .wording import Wording, Words

_MOST_POINTS = 48


@dataclass(slots=True)
class Slip:
    """One way to go wrong, as `links` to lay beside the true edges.

    A lower `cost` means simpler and more common. Slips of one `family` are the same habit at
    different nodes.
    """

    kind: str
    cost: float
    links: Sequence[Link]
    describe: Words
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
        self.say = Wording(names, self.y)

    def fits(self, predictions: Any, target: Any = None) -> Any:
        """Tell which predictions reproduce the claim, or another `target`, at every point."""
        gap = np.abs(predictions - (self.claimed if target is None else target))
        return ((gap <= self.tolerance) | ~self.judged).all(axis=-1) & self.judged.any()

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
        """Return the multiple of an effect that explains a formula's error where it is plain."""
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

    def substituted(self, term: Any, name: Value, stack: Any) -> Any:
        """Return a formula's values with each row of `stack` in turn in place of `name`."""
        return evaluate(term, lambda node: stack if node is name else self.samples[node])

    def onward(self, node: Value, end: Value) -> list[Value]:
        """Return the nodes of one route from `node` to `end`, the one that carries most."""
        nodes = [node]
        while nodes[-1] is not end:
            ways = [e for e in self.routes.users[nodes[-1]] if e.node.serial <= end.serial]
            if not ways:
                return [node, end]
            nodes.append(max(ways, key=lambda e: abs(e.contribution)).node)
        return nodes
