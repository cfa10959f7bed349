"""Slips with a network's weights: indices swapped, or a weight stepped before the pass is over."""

from collections.abc import Iterator

from ..engine.graph import partner
from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.numbers import brief
from ..notation.tables import listed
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
        w = partner(edge.node, edge.position)
        if isinstance(w, Value) and not w.operation and w is not e.x:
            weighted.append((edge, w))
    yield from _transposes(e, roles, weighted)
    hidden = [(edge, w) for edge, w in weighted if edge.parent.operation]
    yield from _updates(e, roles, hidden or weighted)


def _transposes(e: Evidence, roles: Roles, weighted: Weighted) -> Iterator[Slip]:
    mirrors = [transposed(matrix) for matrix in roles.matrices]
    every = {w: other for mirror in mirrors for w, other in mirror.items()}
    if (other := every.get(e.x)) is not None:
        fault = "The indices are swapped: this is {}, and {} = {}."
        words = e.say([other], fault, (e.y, other), (e.y, e.x), e.true)
        yield Slip("swapped_index", 1.85, [e.whole(e.adjoints[other])], words)
    choices = []
    for mirror in [*mirrors, every]:
        swapped = [(edge, w) for edge, w in weighted if w in mirror]
        choices += [swapped, *([one] for one in swapped[:_MOST_SINGLES])]
    for some in _distinct(choices):
        edge, w = some[-1]
        fault = "The indices are swapped: {} is weighted by {} on this path, and you used {}."
        if len(some) > 1:
            fault += f" The same goes for {len(some) - 1} more: the matrix is transposed."
        words = e.say([edge.parent, edge.node], fault, edge.parent, w, every[w])
        links = [e.replaced(edge, e.samples[every[w]]) for edge, w in some]
        yield Slip("swapped_index", 1.85, links, words)


def _updates(e: Evidence, roles: Roles, weighted: Weighted) -> Iterator[Slip]:
    layers = [{w for row in matrix for w in row} for matrix in roles.matrices]
    by_source: dict[Value, Weighted] = {}
    for edge, w in weighted:
        by_source.setdefault(edge.parent, []).append((edge, w))
    choices = [weighted, *([pair for pair in weighted if pair[1] in layer] for layer in layers)]
    choices += list(by_source.values())[:_MOST_SINGLES]
    choices += [[pair] for pair in weighted[:_MOST_SINGLES]]
    fault = (
        "You used {} after a step at rate {}. The whole backward pass uses the weights of the "
        "forward pass, such as {} = {}."
    )
    for some in _distinct(choices):
        steps = [Link(edge.node, edge.parent, -e.adjoints[w]) for edge, w in some]
        (edge, w), used = some[-1], listed([e.names[w] for _, w in some[::-1][:5]], 4)
        for rank, rate in enumerate(_rates(e, steps)):
            words = e.say([w, edge.node], fault, used, brief(rate), w, e.samples[w])
            links = [step._replace(slope=rate * step.slope) for step in steps]
            yield Slip("updated_weight", 2.15 + 0.1 * rank, links, words)


def _distinct(choices: list[Weighted]) -> list[Weighted]:
    return list({tuple(id(edge) for edge, _ in some): some for some in choices if some}.values())


def _rates(e: Evidence, steps: list[Link]) -> list[float]:
    """Return the learning rates worth trying. A formula tells its own, unless steps compound."""
    if e.slack is not None:
        return list(USUAL_RATES)
    fitted = e.fitted(sum(map(e.effect, steps)))
    in_a_row = max(step.bottom.serial for step in steps) >= min(step.top.serial for step in steps)
    spare = [leaf._data for leaf in e.names if not leaf.operation and leaf not in e.adjoints]
    rates = [fitted or 0.0, *([*USUAL_RATES, *spare[:4]] if in_a_row else [])]
    return [rate for rate in rates if rate > 0]
