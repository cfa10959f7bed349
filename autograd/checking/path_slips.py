"""Slips in putting the slopes together: paths lost or multiplied, and stretches of them skipped."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..engine import table
from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.numbers import brief, signed_sum
from ..notation.symbols import definition
from .evidence import Evidence, Slip
from .samples import Link
from .whole_slips import scaled

_MOST_PATHS, _MOST_BRANCHES, _LONGEST_STATEMENT = 32, 12, 40
_DROPPED = "The path {} is missing from your sum. It contributes {}."


def path_slips(e: Evidence) -> Iterator[Slip]:
    """Yield the slips at every fork, join and statement between x and y."""
    for node, users in e.routes.users.items():
        inputs = e.inputs.get(node, [])
        for edge in users:
            if len(users) > 1 or len(e.inputs[edge.node]) > 1:
                yield from _term_slips(e, edge)
        if 1 < len(users) <= _MOST_BRANCHES:
            yield from _fork_slips(e, node, users)
            yield from _unbracketed(e, node, users)
        if len(inputs) == 2 and node.operation in (table.mul, table.div):
            yield from _product_slips(e, node)
        if inputs and node is not e.y:
            yield from _half_slips(e, node)
        if inputs and (node.label or node is e.y):
            yield from _statement_slips(e, node)
    if 2 < e.routes.count() <= _MOST_PATHS:
        for path in e.routes.largest_first():
            route, product = list(path.nodes), math.prod(map(e.local, path.edges))
            words = e.say(route, _DROPPED, route, product)
            yield Slip("dropped_path", 2.1, [e.whole(e.true - product)], words)


def _branch(e: Evidence, edge: Edge) -> list[Value]:
    """Return the route through an edge, from the fork it leaves to where the branches meet."""
    nodes = [edge.parent, *e.onward(edge.node, e.routes.joins[edge.parent])]
    while len(e.routes.users[nodes[0]]) == 1 and nodes[0] in e.inputs:
        nodes.insert(0, e.inputs[nodes[0]][0].parent)
    return nodes


def _term_slips(e: Evidence, edge: Edge) -> Iterator[Slip]:
    term, branch = Link(edge.node, edge.parent, e.local(edge)), partial(_branch, e, edge)
    cost = 1.5 if len(e.routes.users[edge.parent]) > 1 else 1.55
    words = e.say(branch, _DROPPED, branch, partial(e.effect, term))
    yield Slip("dropped_path", cost, [e.replaced(edge, 0.0)], words)
    yield from scaled(e, term, (2.0, 0.5), branch)


def _fork_slips(e: Evidence, node: Value, users: list[Edge]) -> Iterator[Slip]:
    join, whole = e.routes.joins[node], e.adjoints[node]
    terms = [e.adjoints[edge.node] * e.local(edge) for edge in users]
    words = e.say(
        partial(_branch, e, users[0]),
        f"The {len(users)} paths from {{}} to {{}} were multiplied. Paths add: {{}} = {{}}.",
        node,
        join,
        (e.y, node),
        lambda: signed_sum(brief(term[0]) for term in terms[::-1]),
    )
    # The factors that the paths share may have been taken out of the product, or left in it.
    for above in (1.0, e.adjoints[join]):
        for below in (1.0, e.tangents[node]):
            product = _defined(math.prod(term / above * below for term in terms) * above / below)
            yield Slip("paths_multiplied", 1.9, [Link(e.y, node, product - whole)], words)
    for i, term in enumerate(terms if len(users) > 2 else ()):
        words = e.say(
            partial(_branch, e, users[i - 1]),
            "Your sum has only the path {}. The others from {} are missing, and contribute {}.",
            partial(_branch, e, users[i]),
            node,
            (whole - term) * e.tangents[node],
        )
        yield Slip("dropped_path", 1.8, [Link(e.y, node, term - whole)], words)


def _unbracketed(e: Evidence, node: Value, users: list[Edge]) -> Iterator[Slip]:
    """Yield p + q c for (p + q) c: a factor that all paths share, given to one of them only."""
    join, below = e.routes.joins[node], e.tangents[node]
    fault = "The sum over the paths from {} needs brackets: {} multiplies every term, not just one."
    for kept in (users[0], users[-1]):
        others = e.adjoints[node] - e.adjoints[kept.node] * e.local(kept)
        without = {(node, e.x): others, (e.y, join): _defined(others / e.adjoints[join]) * below}
        for (of, by), wrong in without.items():
            if of is not by:
                link = e.whole(e.true - others * below + wrong)
                yield Slip("brackets", 2.2, [link], e.say([node], fault, node, (of, by)))


def _defined(x: Any) -> Any:
    """Return x with 0 for the 0/0 that a closed gate leaves."""
    return np.where(np.isnan(x), 0.0, x)


def _product_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    u, v = (e.samples[part] for part in node.operands)
    du, dv = (e.tangents[part] for part in node.operands)
    if node.operation is table.mul:
        cost, rule = 1.85, "product rule is u'v + uv'"
        wrongs = {"u'v'": du * dv, "u' + v'": du + dv, "u'u + v'v": du * u + dv * v}
    else:
        cost, rule = 2.05, "quotient rule is (u'v - uv')/v^2"
        top, product = du * v - u * dv, du * v + u * dv
        wrongs = {
            "u'/v'": du / dv,
            "(u'v - uv')/v": top / v,
            "u'v - uv'": top,
            "(u'v - uv')/u^2": top / u**2,
            "(u'v + uv')/v^2": product / v**2,
            "u'v + uv'": product,
        }
    formula = definition(node)
    for used, wrong in wrongs.items():
        words = e.say([node], "For the slope of {} you used {}. The {}.", formula, used, rule)
        yield Slip("wrong_rule", cost, [Link(node, e.x, wrong - e.tangents[node])], words)


def _half_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    """Yield the slips of leaving out all that comes before a node, or all that comes after."""
    for cost, of, by, slope, what in (
        (2.02, node, e.x, e.tangents[node], "The inner derivative"),
        (2.45, e.y, node, e.adjoints[node], "The gradient that arrives at {2}"),
    ):
        fault = what + " is missing: multiply by {0} = {1}."
        words = e.say(partial(e.onward, by, of), fault, (of, by), slope, node)
        yield Slip("skipped_factor", cost, [Link(of, by, 1.0 - slope)], words)


def _statement_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    """Yield slips in the slope of a whole named step, such as a = 1/(1 + exp(-z))."""
    inside = [node]
    for part in inside:
        if part is node or not part.label:
            inside += [edge.parent for edge in e.inputs.get(part, ()) if edge.parent not in inside]
        if len(inside) > _LONGEST_STATEMENT:
            return
    inside.sort(key=lambda part: part.serial)
    slopes = e.samples.backward(inside, {node: np.ones(e.samples.shape)})
    for source in inside[:-1]:
        if not source.label or source in node.parents:
            continue
        slope, route = slopes[source], partial(e.onward, source, node)
        for kind, cost, wrong, what in (
            ("skipped_factor", 1.7, 1.0, "is missing"),
            ("extra_factor", 2.25, slope**2, "is multiplied in twice"),
            ("wrong_rule", 2.3, e.samples[node], "was taken to be the value of {1}"),
        ):
            fault = "The slope of {0} -> {1} " + what + ": the factor is {2} = {3}."
            words = e.say(route, fault, source, node, (node, source), slope)
            link = Link(node, source, wrong - slope)
            yield Slip(kind, cost, [link], words, family=(kind, node.op, "statement"))
