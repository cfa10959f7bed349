"""Slips with a network's weights: indices swapped, or a weight stepped before the pass is over."""

from collections.abc import Iterator

from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.numbers import brief
from .evidence import Evidence, Slip
from .roles import Roles, transposed
from .samples import Link

USUAL_RATES = (0.5, 0.1, 1.0, 0.01, 0.05, 0.2)
_MOST_SINGLES = 60

Weighted = list[tuple[Edge, Value]]


def weight_slips(e: Evidence, roles: Roles) -> Iterator[Slip]:
    """Yield the slips on the edges whose slope is a weight."""
    weighted: Weighted = []
    for edge in e.routes.edges:
        op, operands = edge.node.operation, edge.node.operands
        partner = op.partner(edge.position, len(operands)) if op else None
        if (
            partner is not None
            and isinstance(w := operands[partner], Value)
            and not w.operation
            and w is not e.x
        ):
            weighted.append((edge, w))
    yield from _transposes(e, roles, weighted)
    yield from _updates(
        e, roles, [(edge, w) for edge, w in weighted if edge.parent.operation] or weighted
    )


def _transposes(e: Evidence, roles: Roles, weighted: Weighted) -> Iterator[Slip]:
    mirrors = [transposed(matrix) for matrix in roles.matrices]
    every = {w: other for mirror in mirrors for w, other in mirror.items()}
    if other := every.get(e.x):
        words = f"The indices are swapped: this is {e.derivative(e.y, other)}, and {e.derivative(e.y, e.x)} = {e.here(e.true)}."
        yield Slip("swapped_index", 1.85, [e.whole(e.adjoints[other])], lambda: ([other], words))
    for mirror in mirrors + [every] * (len(mirrors) > 1):
        swapped = [(edge, w) for edge, w in weighted if w in mirror]
        for some in (
            [swapped] + [[one] for one in swapped[:_MOST_SINGLES] if swapped[1:]] if swapped else ()
        ):

            def describe(some: Weighted = some) -> tuple[list[Value], str]:
                edge, w = some[-1]
                rest = f" The same goes for {len(some) - 1} more: the matrix is transposed." * (
                    len(some) > 1
                )
                return [edge.parent, edge.node], (
                    f"The indices are swapped: {e.name(edge.parent)} is weighted by {e.name(w)} on this path, "
                    f"and you used {e.name(every[w])}.{rest}"
                )

            yield Slip(
                "swapped_index",
                1.85,
                [e.replaced(edge, e.samples[every[w]]) for edge, w in some],
                describe,
            )


def _updates(e: Evidence, roles: Roles, weighted: Weighted) -> Iterator[Slip]:
    layers = [{w for row in matrix for w in row} for matrix in roles.matrices]
    by_source: dict[Value, Weighted] = {}
    for edge, w in weighted:
        by_source.setdefault(edge.parent, []).append((edge, w))
    choices = [weighted, *([pair for pair in weighted if pair[1] in layer] for layer in layers)]
    choices += [
        *list(by_source.values())[:_MOST_SINGLES],
        *([pair] for pair in weighted[:_MOST_SINGLES]),
    ]
    for some in {tuple(id(edge) for edge, _ in some): some for some in choices if some}.values():
        steps = [Link(edge.node, edge.parent, -e.adjoints[w]) for edge, w in some]
        for rank, rate in enumerate(_rates(e, steps)):

            def describe(some: Weighted = some, rate: float = rate) -> tuple[list[Value], str]:
                edge, w = some[-1]
                names = ", ".join(
                    [e.name(w) for _, w in some[::-1][:4]] + ["..."] * (len(some) > 4)
                )
                return [w, edge.node], (
                    f"You used {names} after a step at rate {brief(rate)}. The whole backward pass uses the "
                    f"weights of the forward pass, such as {e.name(w)} = {brief(w._data)}."
                )

            yield Slip("updated_weight", 2.15 + 0.1 * rank, _scaled(steps, rate), describe)


def _scaled(steps: list[Link], rate: float) -> list[Link]:
    return [step._replace(slope=rate * step.slope) for step in steps]


def _rates(e: Evidence, steps: list[Link]) -> list[float]:
    """Return the learning rates worth trying. A formula tells its own, unless steps compound."""
    if e.slack is not None:
        return list(USUAL_RATES)
    fitted = e.fitted(sum(map(e.effect, steps)))
    in_a_row = max(step.bottom.serial for step in steps) >= min(step.top.serial for step in steps)
    spare = [leaf._data for leaf in e.names if not leaf.operation and leaf not in e.adjoints]
    rates = [fitted or 0.0, *([*USUAL_RATES, *spare[:4]] if in_a_row else [])]
    return [rate for rate in rates if rate > 0]
