"""`gradcheck`: finite differences as a second opinion, with an estimate of their own error."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..engine.derivatives import as_value, grad
from ..engine.errors import InputError, TooLargeError
from ..engine.graph import topological_order
from ..engine.passes import numbers
from ..engine.value import Value
from ..notation.names import Names
from ..notation.numbers import brief
from ..notation.tables import Displayed, Table, abridged
from .samples import Samples

PRECISION = 1e-3
"""An estimate confirms a gradient only if its own error is below this share of it."""

MAX_WORK = 50_000_000  # inputs times edges

_STEPS = 0.1 * 0.25 ** np.arange(14)
_MOST_NUMBERS = 10_000_000
_EPSILON = np.finfo(float).eps


class Opinion(NamedTuple):
    """One input's `gradient` from the backward pass, and the `estimate` with its `error`."""

    verdict: str
    gradient: float
    estimate: float
    error: float


class GradCheck(Displayed):
    """The `verdict` on all inputs: agrees, disagrees or inconclusive. `result["x"]` gives one."""

    def __init__(self, opinions: dict[Value, Opinion], names: Names) -> None:
        self.opinions, self._names = opinions, names
        verdicts = {opinion.verdict for opinion in opinions.values()}
        self.verdict = next((v for v in ("disagrees", "inconclusive") if v in verdicts), "agrees")
        self.ok = self.verdict == "agrees"

    def __getitem__(self, node: Value | str) -> Opinion:
        if (found := self._names.node(node)) not in self.opinions:
            raise InputError(f"{node!r} was not checked. Name it in inputs=.")
        return self.opinions[found]

    def __bool__(self) -> bool:
        return self.ok

    def _table(self) -> Table:
        def row(node: Value) -> list[str]:
            verdict, gradient, estimate, error = self.opinions[node]
            return [
                self._names[node],
                brief(gradient, 7),
                brief(estimate, 7),
                f"{error:.1g}",
                verdict,
            ]

        nodes = sorted(self.opinions, key=lambda node: self.opinions[node].verdict == "agrees")
        headers = ["input", "backward pass", "finite differences", "their error", "verdict"]
        return Table(
            f"gradcheck: {self.verdict}", headers, "lrrrl", abridged(nodes, 30, row, "inputs")
        )

    def __str__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def gradcheck(y: Value, inputs: Value | str | Iterable[Value | str] | None = None) -> GradCheck:
    """Compare the gradients of `y` with finite differences, for some `inputs` or all.

    Use it on a graph with your own `define_op`. The graph is left as it is.
    """
    order = topological_order([as_value(y, "The output")])
    names = Names.of(y)
    leaves = [n for n in order if not n.operation] if inputs is None else names.nodes(inputs)
    size = sum(len(node.operands) for node in order) + 1
    if size * len(leaves) > MAX_WORK:
        raise TooLargeError(
            f"gradcheck runs the graph again for each input, and this has {len(leaves):,} inputs "
            f"and {size:,} edges. Choose up to {MAX_WORK // size:,} of them with inputs=."
        )
    at_once = max(1, _MOST_NUMBERS // (size * 4 * len(_STEPS)))
    gradients, opinions = dict(zip(leaves, grad(y, leaves), strict=True)), {}
    with np.errstate(all="ignore"):
        rounding = _rounding(y)
        for start in range(0, len(leaves), at_once):
            some = leaves[start : start + at_once]
            for leaf, steps, values in zip(some, *_moved(order, some), strict=True):
                opinions[leaf] = _opinion(gradients[leaf], steps, values, y._data, rounding)
    return GradCheck(opinions, names)


def _rounding(y: Value) -> float:
    """Return a bound on the rounding error in y: each node's own, times its effect on y."""
    here = Samples({}, 1)
    return float(
        _EPSILON * np.nansum([np.abs(g * here[node]) for node, g in here.adjoints(y).items()])
    )


def _moved(order: list[Value], leaves: list[Value]) -> tuple[Any, Any]:
    """Return steps of falling size for each leaf, and y with that leaf moved up and down."""
    given = np.array([leaf._data for leaf in leaves])[:, None, None]
    scales = np.concatenate(
        [np.maximum(np.abs(given), 1.0), np.where(given == 0, 1e-8, np.abs(given))], axis=1
    )
    steps = (given + scales * _STEPS) - given  # steps that floats can take exactly
    moves, moved = np.stack([steps, -steps], axis=1), dict[Value, Any]()
    for i, leaf in enumerate(leaves):
        moved[leaf] = np.full(moves.shape, leaf._data)
        moved[leaf][i] += moves[i]
    for node in order:  # only what depends on these leaves is computed again
        if node.operation and not moved.keys().isdisjoint(node.operands):
            unmoved = map(np.float64, numbers(node.operands))
            xs = list(map(moved.get, node.operands, unmoved))
            result = node.operation.broadcast(xs)
            moved[node] = result + (moved[node] - node._data) if node in moved else result
    return steps, np.broadcast_to(moved.get(order[-1], order[-1]._data), moves.shape)


def _opinion(gradient: float, steps: Any, values: Any, here: float, rounding: float) -> Opinion:
    """Extrapolate central differences to step 0, and take the step whose error looks least."""
    up, down = values
    central, bend = (up - down) / (2 * steps), (up + down - 2 * here) / steps
    estimates = (16 * central[:, 1:] - central[:, :-1]) / 15
    corner = np.abs(4 * bend[:, 1:] - bend[:, :-1]) / 3  # the jump in slope, if this is a kink
    noise = 4 * rounding / steps[:, 1:]
    change = np.abs(np.diff(estimates))
    errors = np.maximum(change[:, :-1], change[:, 1:]) + (noise + corner)[:, 1:-1]
    # A long step can jump over all that is near. It counts only if the shorter ones bear it out.
    estimates, floor = estimates[:, 1:-1], 4 * errors
    for i in range(estimates.shape[1]):
        refuted = (
            np.abs(estimates[:, i + 1 :] - estimates[:, i : i + 1])
            > floor[:, i + 1 :] + floor[:, i : i + 1]
        )
        errors[refuted.any(axis=1), i] = np.inf
    best = np.unravel_index(np.argmin(np.where(np.isnan(errors), np.inf, errors)), errors.shape)
    estimate, error = float(estimates[best]), float(errors[best])
    size = max(abs(gradient), abs(estimate))
    if abs(gradient - estimate) > 10 * error + 1e-7 * size:
        # A function may swing faster than all but the shortest steps can follow.
        close = min(0.01 * abs(gradient), 0.01 * abs(gradient - estimate))
        borne_out = (np.abs(central[:, -1] - gradient) < close) & (noise[:, -1] < close)
        return Opinion(
            "inconclusive" if borne_out.any() else "disagrees", gradient, estimate, error
        )
    flat = gradient == 0 and error <= 1e-9
    return Opinion(
        "agrees" if error <= PRECISION * size or flat else "inconclusive", gradient, estimate, error
    )
