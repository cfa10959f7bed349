"""The points at which a formula is tried: near and far, and on both sides of every kink."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from ..engine.graph import Node, topological_order
from ..engine.op import Reduction
from ..engine.value import Value
from .samples import Samples

Ranges = Mapping[Value, tuple[float, float]]

POINTS, FEWEST_POINTS = 160, 32
_MOST_CROSSINGS = 128
_BUDGET = 4_000_000  # edges times points


class Points:
    """Seeded values for the `free` leaves: `matrix` has a row for each, and a column a point.

    The first column is the given point.
    """

    def __init__(self, free: Sequence[Value], ranges: Ranges, matrix: Any) -> None:
        self.free, self.ranges, self.matrix = free, ranges, matrix

    @classmethod
    def given(cls, free: Sequence[Value], ranges: Ranges) -> "Points":
        """Return the given point alone."""
        return cls(free, ranges, np.array([leaf._data for leaf in free]).reshape(-1, 1))

    def samples(self, columns: Any = slice(None), noisy: bool = False) -> Samples:
        """Return the graph at these points, or at some of them."""
        matrix = self.matrix[:, columns]
        return Samples(dict(zip(self.free, matrix, strict=True)), matrix.shape[1], noisy)

    def _with(self, columns: Any) -> "Points":
        """Return these points and more, which are moved into their ranges."""
        rng = np.random.default_rng(1)
        for row, leaf in zip(columns, self.free, strict=True):
            if leaf in self.ranges:
                low, high = self.ranges[leaf]
                if np.isfinite(high - low):
                    wrapped = rng.uniform(low, high, row.size)
                else:
                    wrapped = low + np.abs(row) if high == np.inf else high - np.abs(row)
                row[:] = np.where((low < row) & (row < high), row, wrapped)
        return Points(self.free, self.ranges, np.hstack([self.matrix, columns]))

    def scattered(self, outputs: Sequence[Node], formulas: Sequence[Node]) -> "Points":
        """Return the given point with others of every kind, for these outputs and claims."""
        order = topological_order([*outputs, *formulas])
        size = sum(len(node.operands) for node in order)
        rounds = max(FEWEST_POINTS, min(POINTS, _BUDGET // (size + 1))) // 16
        given, rng = self.matrix[:, :1], np.random.default_rng(2024)
        scale = np.where(given == 0, 1.0, np.abs(given))

        def normal() -> Any:
            return rng.standard_normal((len(given), rounds))

        def few(elsewhere: Any) -> Any:  # one bad leaf spoils a point, so these move only some
            moved = rng.random(elsewhere.shape) < 2 / max(len(given), 4)
            return np.where(moved, elsewhere, given + 0.01 * scale * normal())

        kinds = [given + spread * scale * normal() for spread in (1e-4, 0.01, 0.1, 0.4)]
        kinds += [spread * normal() for spread in (0.3, 1, 1, 3, 10)]
        kinds += [rng.random((len(given), rounds)), np.exp(normal()), given * np.exp(normal())]
        kinds += [
            scale * normal(),
            few(3 * normal()),
            few(-given * np.exp(normal())),
            few(normal() * 10 ** (2 + normal())),
        ]
        points = self._with(np.hstack(kinds))
        return (
            points._with(points._crossings(outputs, order))
            if size < _BUDGET // _MOST_CROSSINGS
            else points
        )

    def one_at_a_time(self, rows: Sequence[int], draws: int) -> "Points":
        """Return the given point, then `draws` points for each of `rows` that move it alone."""
        start = Points(self.free, self.ranges, self.matrix[:, :1])
        columns = np.repeat(start.matrix, len(rows) * draws, axis=1)
        rng = np.random.default_rng(3)
        for i, row in enumerate(rows):
            moves = rng.standard_normal(draws) * np.geomspace(0.01, 3, draws)
            columns[row, i * draws : (i + 1) * draws] += moves
        return start._with(columns)

    def _crossings(self, outputs: Sequence[Node], order: Sequence[Node]) -> Any:
        """Return points on the sides of kinks that chance has missed, found by Newton's method."""
        goals = list(self._missed_sides(outputs, order))[:_MOST_CROSSINGS]
        matrix = self.matrix[:, [column for _, _, column, _ in goals]]
        for _ in range(8 if goals and self.free else 0):
            samples, seeds = Points(self.free, {}, matrix).samples(), dict[Any, Any]()
            short = np.array(
                [margin - (samples[a] - samples[b])[i] for i, (a, b, _, margin) in enumerate(goals)]
            )
            short[short < 0.5 * np.array([margin for *_, margin in goals])] = 0.0
            if not np.nan_to_num(short).any():
                break
            for i, (a, b, _, _) in enumerate(goals):
                for node, sign in ((a, 1.0), (b, -1.0)):
                    if type(node) is not float:
                        seeds.setdefault(node, np.zeros(len(goals)))[i] += sign
            grads = samples.backward(order, seeds)
            slope = np.array([grads.get(leaf, 0.0) + np.zeros(len(goals)) for leaf in self.free])
            matrix = matrix + np.nan_to_num(
                slope * short / (slope**2).sum(axis=0), posinf=0, neginf=0
            )
        return matrix

    def _missed_sides(
        self, outputs: Sequence[Node], order: Sequence[Node]
    ) -> Iterator[tuple[Any, Any, int, float]]:
        """Yield a and b where a > b was never seen, a point to start from, and a margin."""
        samples = self.samples()
        for node in order:
            for one, other in sides(node):
                reached = [
                    samples.adjoints(y)[node] != 0 for y in outputs if node in samples.adjoints(y)
                ]
                matters = np.any(reached, axis=0) if reached else True
                for a, b in ((one, other), (other, one)):
                    gap = np.where(
                        matters & np.isfinite(samples[node]), samples[a] - samples[b], -np.inf
                    )
                    column = int(np.argmax(gap))
                    if -np.inf < gap[column] <= 0:
                        yield from (
                            (a, b, column, (1 - gap[column]) * past) for past in (1e-6, 0.1)
                        )


def sides(node: Node) -> list[tuple[Any, Any]]:
    """Return the pairs of operands, or of an operand and a number, that are equal at a kink."""
    op, operands = node.operation, node.operands
    if isinstance(op, Reduction) and op.gate:
        pairs = list(combinations(operands, 2) if len(operands) <= 4 else pairwise(operands))
    else:
        pairs = [(operands[0], kink) for kink in op.kinks] if op else []
    return [(a, b) for a, b in pairs if a is not b and not (type(a) is float and type(b) is float)]
