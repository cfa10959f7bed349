"""Slips in the result as a whole: its sign or scale, a stray factor, or another derivative."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..engine import table
from ..engine.value import Value
from ..notation.numbers import brief, exact
from .evidence import Evidence, Slip
from .samples import Link

Subject = Callable[[], tuple[Sequence[Value], str]]

_MOST_NODES = 3000


def scaled(
    e: Evidence, term: Link, subject: Subject, ratios: Iterable[float], extra_cost: float = 0.0
) -> Iterator[Slip]:
    """Yield the slips of giving a term the wrong sign, or a constant factor."""
    costs = {-1.0: 1.0} | {ratio: 1.1 if ratio in (2.0, 0.5) else 1.4 for ratio in ratios}
    if (change := e.fitted(e.effect(term))) is not None and abs(change + 1) > 1e-6:
        costs.setdefault(float(f"{change + 1:.10g}"), 2.2)
    for ratio, cost in costs.items():

        def describe(ratio: float = ratio) -> tuple[Sequence[Value], str]:
            nodes, what = subject()
            fault = (
                "has the wrong sign"
                if ratio == -1
                else f"is {_tidy(ratio)} times what it should be"
            )
            return nodes, f"{what} {fault}: multiply it by {_tidy(1 / ratio)}."

        link = term._replace(slope=(ratio - 1) * term.slope)
        yield Slip("sign" if ratio == -1 else "scale", cost + extra_cost, [link], describe)


def _tidy(ratio: float) -> str:
    inverse = round(1 / ratio)
    if abs(inverse) > 1 and abs(ratio * inverse - 1) < 1e-8:
        return exact(1 / inverse)
    return brief(ratio, 6)


def overall(e: Evidence) -> list[Slip]:
    """Return the slips of sign and scale: a factor 2, or the number of terms in a mean or a sum."""
    counts = {2.0}
    for node, users in e.routes.users.items():
        counts.add(float(len(users) if node is e.x else 0))
        if node.operation is table.div and type(node.operands[1]) is float:
            counts.add(abs(node.operands[1]))
        elif node.operation is table.total:
            counts.add(float(len(node.operands)))
    ratios = [r for n in sorted(counts) if n > 1 and n % 1 == 0 for r in (n, 1 / n)][:12]
    return list(scaled(e, Link(e.y, e.x, e.true), lambda: ([e.y], "The whole result"), ratios))


def whole_slips(e: Evidence) -> Iterator[Slip]:
    """Yield the slips of answering another question, or of multiplying in something more."""
    wanted = e.derivative(e.y, e.x)

    def other(kind: str, cost: float, result: Any, node: Value, words: Callable[[], str]) -> Slip:
        return Slip(kind, cost, [e.whole(result)], lambda: ([node], words()))

    def derivative(of: Value, by: Value, result: Any) -> Slip:
        place = by if of is e.y else of
        cost = 2.0 if place.label or not place.operation else 2.6
        return other(
            "wrong_node",
            cost,
            result,
            place,
            lambda: (
                f"This is {e.derivative(of, by)}, and the claim is about {wanted} = {e.here(e.true)}."
            ),
        )

    def extra(factor: Any, node: Value, cost: float, name: Callable[[], str]) -> Slip:
        return other(
            "extra_factor",
            cost,
            e.true * factor,
            node,
            lambda: f"The factor {name()} does not belong: leave it out.",
        )

    yield other(
        "wrong_rule",
        2.3,
        e.samples[e.y],
        e.y,
        lambda: (
            f"This is the value of {e.name(e.y)}, and its slope is {wanted} = {e.here(e.true)}."
        ),
    )
    for node in list(e.adjoints)[-_MOST_NODES:]:
        if node is not e.x and node is not e.y:
            yield derivative(e.y, node, e.adjoints[node])
            if node in e.tangents:
                yield derivative(node, e.x, e.tangents[node])
        if node.label or not node.operation:
            yield extra(e.samples[node], node, 2.5, lambda node=node: e.name(node))
            if node in e.tangents and node is not e.x:
                yield extra(e.tangents[node], node, 2.8, lambda node=node: e.derivative(node, e.x))
        if len(node.operands) == len(node.parents) == 1 and node not in e.routes.users:
            yield extra(
                e.samples.slopes(node)[0],
                node,
                2.8,
                lambda node=node: e.derivative(node, node.operands[0]),
            )
