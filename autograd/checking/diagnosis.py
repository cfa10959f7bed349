"""The search: replay the graph under each slip, and keep those that reproduce the claim."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from ..engine.value import Value
from ..notation.tables import listed
from .edge_slips import EdgeSlips
from .evidence import Evidence, Slip
from .path_slips import path_slips
from .report import Mistake
from .roles import Roles
from .weight_slips import weight_slips
from .whole_slips import overall, whole_slips

MAX_EDGES = 4000
"""Past this many edges between x and y, only slips in the result as a whole are tried."""

CHANCE, PAIR_CHANCE = 0.08, 0.006
"""A number gets a diagnosis only if a match so simple would come about by luck less often."""

_MOST_MISTAKES, _MOST_PAIRED, _MOST_PAIRED_NODES, _MOST_HABITS = 5, 900, 1200, 60


def diagnose(e: Evidence, repairs: Callable[[], list[Mistake]]) -> list[Mistake]:
    """Return the slips that reproduce the claim, simplest first: single ones, or else pairs."""
    slips = sorted(_slips(e), key=lambda slip: slip.cost)
    predictions = np.array([e.predict(slip.links) for slip in slips])
    matters = ~e.fits(predictions, e.true) | (e.slack is not None)
    slips, predictions = list(compress(slips, matters)), predictions[matters]
    costs = np.array([slip.cost for slip in slips])
    found = [
        slips[i]
        for i in np.flatnonzero(e.fits(predictions))
        if _telling(e, predictions[i], predictions[costs <= costs[i]], CHANCE)
    ]
    if found:
        return _distinct([_mistake(slip) for slip in _best_of_each_kind(found)])
    return repairs() or _distinct([_both(*pair) for pair in _pairs(e, slips, predictions)])


def _slips(e: Evidence) -> Iterator[Slip]:
    yield from overall(e)
    yield from whole_slips(e)
    if 0 < len(e.routes.edges) <= MAX_EDGES:
        roles = Roles(list(e.adjoints))
        local = [
            *path_slips(e),
            *(slip for edge in e.routes.edges for slip in EdgeSlips(e, roles, edge)),
        ]
        yield from local
        yield from _habits(e, local)
        yield from weight_slips(e, roles)


def _habits(e: Evidence, slips: Sequence[Slip]) -> Iterator[Slip]:
    """Yield each slip made at every node of its kind, and at every such node of one layer."""
    depths: dict[Value, int] = {}  # the activations on the way from x
    for edge in reversed(e.routes.edges):
        depth = depths.get(edge.parent, 0) + (len(edge.node.operands) == 1)
        depths[edge.node] = max(depths.get(edge.node, 0), depth)
    families: dict[Any, dict[tuple[Value, Value], Slip]] = {}
    for slip in slips:
        if slip.family:
            top, bottom, _ = slip.links[0]
            for key in (slip.family, (slip.family, depths[top])):
                families.setdefault(key, {}).setdefault((top, bottom), slip)
    habits = {tuple(map(id, f.values())): list(f.values()) for f in families.values() if len(f) > 1}
    most = _MOST_HABITS * max(1, 500 // len(e.routes.edges))
    simplest = sorted(habits.values(), key=lambda members: (members[0].cost, -len(members)))
    for members in simplest[:most]:
        links, words = [slip.links[0] for slip in members], partial(_habit_words, e, members)
        yield Slip(members[0].kind, members[0].cost + 0.15, links, words)


def _habit_words(e: Evidence, members: list[Slip]) -> tuple[Sequence[Value], str]:
    nodes, message = members[-1].describe()
    others = [e.say.sentence("{}", slip.links[0].top) for slip in members[-2::-1][:5]]
    return nodes, f"{message} The same goes for {listed(others, 4)}."


def _telling(e: Evidence, prediction: Any, rivals: Any, chance: float) -> bool:
    """Tell whether a match means anything, given the rivals that were as likely to be tried.

    Among enough slips one will match any short number, so we count how thickly they lie near it.
    """
    if e.slack is None:
        return True
    claimed, gap = e.claimed[0], abs(prediction[0] - e.claimed[0])
    window = min(abs(claimed), abs(claimed - e.true[0])) / 2
    if gap > 0.05 * abs(prediction[0]):
        return False
    if gap <= 1e-9 * abs(claimed):
        return True
    near = rivals[np.abs(rivals - claimed) <= max(window, gap)]
    others = len(np.unique(np.round(near / claimed, 9))) - 1
    return bool((others + 0.1) * max(gap, e.slack / 2) <= chance * window)


def _best_of_each_kind(found: list[Slip]) -> list[Slip]:
    """Drop the matches that only say the same thing again, in more words or a vaguer place."""
    best: dict[str, float] = {}
    for slip in found:
        best.setdefault(slip.kind, slip.cost)
    kept = [s for s in found if s.cost == best[s.kind] and s.cost <= found[0].cost + 1.0]
    return kept[: 2 * _MOST_MISTAKES]


def _pairs(e: Evidence, slips: list[Slip], predictions: Any) -> list[tuple[Slip, Slip]]:
    """Return the simplest pairs of slips that reproduce the claim together."""
    if e.slack == 0.0 or not e.routes.edges:  # a small whole number can be reached in any way
        return []
    found = []
    scales = [slip for slip in overall(e) if slip.cost < 2]
    column = int(np.argmax(np.abs(e.true) * e.judged))
    ratios = np.array([e.predict(scale.links)[column] / e.true[column] for scale in scales])
    rescaled = np.outer(ratios, predictions[:, column])  # one point rules out nearly all
    costs = np.add.outer([s.cost for s in scales], [s.cost for s in slips])
    close = np.abs(rescaled - e.claimed[column]) <= e.tolerance[column]
    for i, j in np.argwhere(close):
        if e.fits(prediction := ratios[i] * predictions[j]):
            rivals = np.concatenate([predictions[:, 0], rescaled[costs <= costs[i, j]]])
            if _telling(e, prediction, rivals, PAIR_CHANCE):
                found.append((slips[j], scales[i]))
    if len(e.routes.users) <= _MOST_PAIRED_NODES:
        found += _local_pairs(e, slips, predictions)
    found.sort(key=_joint_cost)
    return [pair for pair in found[:3] if _joint_cost(pair) <= _joint_cost(found[0]) + 0.3]


def _joint_cost(pair: tuple[Slip, Slip]) -> float:
    return pair[0].cost + pair[1].cost


def _local_pairs(e: Evidence, slips: list[Slip], predictions: Any) -> Iterator[tuple[Slip, Slip]]:
    """Try all pairs of one-link slips at once.

    Two links add their effects, plus that of the paths through both: from x up to one link, from
    there to the other by the table T, and on to y.
    """
    direct = len(e.routes.edges) == len(e.inputs[e.y])
    chosen = [
        i
        for i, slip in enumerate(slips)
        if len(slip.links) == 1 and (direct or slip.links[0][:2] != (e.y, e.x))
    ][:_MOST_PAIRED]
    if not chosen:
        return
    links, effects = [slips[i].links[0] for i in chosen], predictions[chosen] - e.true
    place = {node: i for i, node in enumerate(e.routes.users)}
    tops, bottoms = (np.array([place[link[end]] for link in links]) for end in (0, 1))
    above = np.array([e.adjoints[link.top] * link.slope + 0 * e.true for link in links])
    below = np.array([e.tangents[link.bottom] * link.slope for link in links])
    costs = np.array([slips[i].cost for i in chosen])
    a, b = np.triu_indices(len(chosen), 1)
    apart = (tops[a] != tops[b]) | (bottoms[a] != bottoms[b])
    a, b = a[apart], b[apart]
    active = (np.abs(effects) > 100 * e.tolerance).sum(axis=0) * e.judged + e.judged
    for column in np.argsort(-active)[: min(4, e.judged.sum())]:
        table = np.identity(len(place))  # table[i, j] = d(node j)/d(node i)
        for edge in e.routes.edges:
            table[place[edge.parent]] += e.local(edge)[column] * table[place[edge.node]]
        up, down, alone = above[:, column], below[:, column], effects[:, column]
        both = (
            up[a] * table[tops[b], bottoms[a]] * down[b]
            + up[b] * table[tops[a], bottoms[b]] * down[a]
        )
        tried, tried_costs = e.true[column] + alone[a] + alone[b] + both, costs[a] + costs[b]
        close = np.abs(tried - e.claimed[column]) <= e.tolerance[column]
        a, b = a[close], b[close]
        if not len(a):
            return
    for i in np.argsort(costs[a] + costs[b], kind="stable")[:30] if e.judged.any() else ():
        prediction = e.predict([links[a[i]], links[b[i]]])
        rivals = np.concatenate(
            [predictions[:, 0], tried[tried_costs <= costs[a[i]] + costs[b[i]]]]
        )
        if e.fits(prediction) and _telling(e, prediction, rivals, PAIR_CHANCE):
            yield slips[chosen[a[i]]], slips[chosen[b[i]]]


def _mistake(slip: Slip) -> Mistake:
    nodes, message = slip.describe()
    return Mistake(slip.kind, tuple(nodes), message)


def _both(one: Slip, other: Slip) -> Mistake:
    first, second = _mistake(one), _mistake(other)
    return replace(
        first, message=f"Two slips together. {first.message} {second.message}", also=second
    )


def _distinct(mistakes: list[Mistake]) -> list[Mistake]:
    return list({mistake.message: mistake for mistake in mistakes}.values())[:_MOST_MISTAKES]
