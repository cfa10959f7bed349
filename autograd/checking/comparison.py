"""A claim against the truth, point by point, with rounding set apart from error."""

from typing import Any

import numpy as np

from ..engine.graph import topological_order
from ..engine.value import Value
from .points import sides
from .samples import Samples

TOLERANCE = 1e-9
FEWEST_VALID = 10


class Comparison:
    """`true` and `claimed` at each point of noisy samples. The first point is the given one.

    A point is `valid` if both sides have a value that rounding has not swamped and no kink is
    in the way. `differs` marks the valid points where they are more than `tolerance` apart.
    """

    def __init__(self, samples: Samples, of: Value, by: Value, term: Any) -> None:
        true, claimed = samples.derivative(of, by), samples[term]
        self.true, self.claimed = true[0], claimed[0]
        self.noise = _spread(true) + _spread(claimed)
        self.noise[0] = np.nan_to_num(self.noise[0], posinf=0.0)
        size = np.maximum(np.abs(self.true), np.abs(self.claimed))
        self.tolerance = TOLERANCE * size + 2 * self.noise + 1e-300
        nodes = [node for node in topological_order([of, term]) if node.operation]
        largest = np.abs([samples[node][0] for node in nodes]).max(axis=0)
        self.defined = np.isfinite(largest) & np.isfinite(size)
        clear = (self.noise <= 1e-4 * size) | (self.noise <= TOLERANCE)
        underflows = (size > 0) & (
            size < np.where((self.true == 0) | (self.claimed == 0), 1e-100, 1e-250)
        )
        sound = clear & (largest < 1e60) & ~underflows
        sound[0] = True  # the given point always counts
        self.valid = self.defined & sound & ~_on_kink(samples, of, by)
        self.differs = self.valid & (np.abs(self.true - self.claimed) > self.tolerance)

    @property
    def holds(self) -> bool:
        """Whether the claim is right at enough points and wrong at none."""
        return bool(self.valid.sum() >= FEWEST_VALID and not self.differs.any())

    def matches(self, other: Any) -> bool:
        """Tell whether the claim equals some other function of the points."""
        return bool(np.all((np.abs(other - self.claimed) <= 100 * self.tolerance)[self.valid]))


def _spread(rows: Any) -> Any:
    return np.abs(rows[1:] - rows[0]).max(axis=0)


def _on_kink(samples: Samples, of: Value, by: Value) -> Any:
    adjoints, found = samples.adjoints(of), np.zeros(samples.shape, bool)
    for node in adjoints:
        for a, b in sides(node):
            if (tied := samples[a] == samples[b]).any():
                tangents = samples.tangents(of, by)
                found |= (
                    tied & (tangents.get(a, 0.0) != tangents.get(b, 0.0)) & (adjoints[node] != 0)
                )
    return found[0]
