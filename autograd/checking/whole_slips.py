"""Slips in the result as a whole: its sign or scale, a stray factor, or another derivative."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ..engine import table
from ..engine.value import Value
from ..notation.numbers import brief, exact
from .evidence import Evidence, Slip
from .samples import Link

_MOST_NODES, _MOST_RATIOS = 3000, 12


def scaled(
    e: Evidence, term: Link, ratios: Iterable[float], path: Callable[[], Any] | None = None
) -> Iterator[Slip]:
    """Yield the slips of giving the result, or one `path`, a wrong sign or a constant factor."""
    costs = {-1.0: 1.0} | {ratio: 1.1 if ratio in (2.0, 0.5) else 1.4 for ratio in ratios}
    if (change := e.fitted(e.effect(term))) is not None and abs(change + 1) > 1e-6:
        costs.setdefault(float(f"{change + 1:.10g}"), 2.2)
    subject = "The term for the path {0}" if path else "The whole result"
    for ratio, cost in costs.items():
        fault = " has the wrong sign" if ratio == -1 else " is {1} times what it should be"
        words = e.say(
            path or [e.y],
            subject + fault + ": multiply it by {2}.",
            path or "",
            partial(_tidy, ratio),
            partial(_tidy, 1 / ratio),
        )
        link = term._replace(slope=(ratio - 1) * term.slope)
        yield Slip("sign" if ratio == -1 else "scale", cost + 0.7 if path else cost, [link], words)


def _tidy(ratio: float) -> str:
    inverse = round(1 / ratio)
    if abs(inverse) > 1 and abs(ratio * inverse - 1) < 1e-8:
        return exact(1 / inverse)
    return brief(ratio, 6)


def overall(e: Evidence) -> list[Slip]:
    """Return the slips of sign and scale: a factor 2, or the number of terms in a mean or a sum."""
    counts = {2.0, float(len(e.routes.users.get(e.x, ())))}
    for node in e.routes.users:
        if node.operation is table.div and type(node.operands[1]) is float:
            counts.add(abs(node.operands[1]))
        elif node.operation is table.total:
            counts.add(float(len(node.operands)))
    ratios = [r for n in sorted(counts) if n > 1 and n % 1 == 0 for r in (n, 1 / n)]
    return list(scaled(e, Link(e.y, e.x, e.true), ratios[:_MOST_RATIOS]))


def whole_slips(e: Evidence) -> Iterator[Slip]:
    """Yield the slips of answering another question, or of multiplying in something more."""

    def derivative(of: Value, by: Value, result: Any) -> Slip:
        place, fault = by if of is e.y else of, "This is {}, and the claim is about {} = {}."
        cost = 2.0 if place.label or not place.operation else 2.6
        words = e.say([place], fault, (of, by), (e.y, e.x), e.true)
        return Slip("wrong_node", cost, [e.whole(result)], words)

    def extra(node: Value, name: Any, factor: Any, cost: float) -> Slip:
        words = e.say([node], "The factor {} does not belong: leave it out.", name)
        return Slip("extra_factor", cost, [e.whole(e.true * factor)], words)

    fault = "This is the value of {}, and its slope is {} = {}."
    words = e.say([e.y], fault, e.y, (e.y, e.x), e.true)
    yield Slip("wrong_rule", 2.3, [e.whole(e.samples[e.y])], words)
    for node in list(e.adjoints)[-_MOST_NODES:]:
        moves = node in e.tangents and node is not e.x
        if node is not e.x and node is not e.y:
            yield derivative(e.y, node, e.adjoints[node])
            if moves:
                yield derivative(node, e.x, e.tangents[node])
        if node.label or not node.operation:
            yield extra(node, node, e.samples[node], 2.5)
            if moves:
                yield extra(node, (node, e.x), e.tangents[node], 2.8)
        if len(node.operands) == len(node.parents) == 1 and node not in e.routes.users:
            yield extra(node, (node, node.operands[0]), e.samples.slopes(node)[0], 2.8)
