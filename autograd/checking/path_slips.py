"""Slips in putting the slopes together: paths lost or multiplied, and stretches of them skipped."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ..engine import table
from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.symbols import definition
from ..tracing.paths import Path
from .evidence import Evidence, Slip, Words
from .samples import Link
from .whole_slips import scaled

_MOST_PATHS, _MOST_BRANCHES = 32, 12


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
        for path in islice(e.routes.largest_first(), _MOST_PATHS):
            yield _lone_path(e, path)


def _branch(e: Evidence, edge: Edge) -> list[Value]:
    """Return the route through an edge, from the fork it leaves to where the branches meet."""
    nodes = [edge.parent, *e.onward(edge.node, e.routes.joins[edge.parent])]
    while len(e.routes.users[nodes[0]]) == 1 and nodes[0] in e.inputs:
        nodes.insert(0, e.inputs[nodes[0]][0].parent)
    return nodes


def _term_slips(e: Evidence, edge: Edge) -> Iterator[Slip]:
    term = Link(edge.node, edge.parent, e.local(edge))

    def dropped() -> tuple[list[Value], str]:
        nodes = _branch(e, edge)
        return (
            nodes,
            f"The path {e.route(nodes)} is missing from your sum. It contributes {e.here(e.effect(term))}.",
        )

    def subject() -> tuple[list[Value], str]:
        nodes = _branch(e, edge)
        return nodes, f"The term for the path {e.route(nodes)}"

    at_fork = len(e.routes.users[edge.parent]) > 1
    yield Slip("dropped_path", 1.5 if at_fork else 1.55, [e.replaced(edge, 0.0)], dropped)
    yield from scaled(e, term, subject, (2.0, 0.5), extra_cost=0.7)


def _fork_slips(e: Evidence, node: Value, users: list[Edge]) -> Iterator[Slip]:
    join = e.routes.joins[node]
    terms = [e.adjoints[edge.node] * e.local(edge) for edge in users]

    def multiplied() -> tuple[list[Value], str]:
        parts = " + ".join(e.here(term) for term in terms[::-1]).replace("+ -", "- ")
        return _branch(e, users[0]), (
            f"The {len(users)} paths from {e.name(node)} to {e.name(join)} were multiplied. "
            f"Paths add: {e.derivative(e.y, node)} = {parts}."
        )

    # The factors that the paths share may have been taken out of the product, or left in it.
    for above in (1.0, e.adjoints[join]):
        for below in (1.0, e.tangents[node]):
            product = math.prod(term / above * below for term in terms) * above / below
            yield Slip(
                "paths_multiplied",
                1.9,
                [Link(e.y, node, _defined(product) - e.adjoints[node])],
                multiplied,
            )
    for edge, term in zip(users, terms, strict=True) if len(users) > 2 else ():

        def alone(edge: Edge = edge, term: Any = term) -> tuple[list[Value], str]:
            lost = (e.adjoints[node] - term) * e.tangents[node]
            return _branch(e, next(other for other in users if other is not edge)), (
                f"Your sum has only the path {e.route(_branch(e, edge))}. The other {len(users) - 1} "
                f"from {e.name(node)} are missing, and contribute {e.here(lost)}."
            )

        yield Slip("dropped_path", 1.8, [Link(e.y, node, term - e.adjoints[node])], alone)


def _unbracketed(e: Evidence, node: Value, users: list[Edge]) -> Iterator[Slip]:
    """Yield p + q c for (p + q) c: a factor that all paths share, given to one of them only."""
    join, below = e.routes.joins[node], e.tangents[node]

    def describe(of: Value, by: Value) -> Words:
        return [node], (
            f"The sum over the paths from {e.name(node)} needs brackets: "
            f"{e.derivative(of, by)} multiplies every term, and you gave it to one."
        )

    for kept in (users[0], users[-1]):
        others = e.adjoints[node] - e.adjoints[kept.node] * e.local(kept)
        without = {(node, e.x): others, (e.y, join): _defined(others / e.adjoints[join]) * below}
        for (of, by), wrong in without.items():
            if of is not by:
                link = e.whole(e.true - others * below + wrong)
                yield Slip("brackets", 2.2, [link], partial(describe, of, by))


def _defined(x: Any) -> Any:
    """Return x with 0 for the 0/0 that a closed gate leaves."""
    return np.where(x == x, x, 0.0)


def _product_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    (u, v), (du, dv) = (
        [source[part] for part in node.operands] for source in (e.samples, e.tangents)
    )
    if node.operation is table.mul:
        cost, rule = 1.85, "product rule is u'v + uv'"
        wrongs = {"u'v'": du * dv, "u' + v'": du + dv, "u'u + v'v": du * u + dv * v}
    else:
        cost, rule = 2.05, "quotient rule is (u'v - uv')/v^2"
        top = du * v - u * dv
        wrongs = {
            "u'/v'": du / dv,
            "(u'v - uv')/v": top / v,
            "u'v - uv'": top,
            "(u'v - uv')/u^2": top / u**2,
        }
        wrongs |= {"(u'v + uv')/v^2": (du * v + u * dv) / v**2, "u'v + uv'": du * v + u * dv}
    for words, wrong in wrongs.items():

        def describe(words: str = words) -> tuple[list[Value], str]:
            return [
                node
            ], f"For the slope of {e.text(definition(node))} you used {words}. The {rule}."

        yield Slip("wrong_rule", cost, [Link(node, e.x, wrong - e.tangents[node])], describe)


def _half_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    """Yield the slips of leaving out all that comes before a node, or all that comes after."""

    def inner() -> tuple[list[Value], str]:
        return (
            e.onward(e.x, node),
            f"The inner derivative is missing: multiply by {e.derivative(node, e.x)} = {e.here(e.tangents[node])}.",
        )

    def upstream() -> tuple[list[Value], str]:
        return (
            e.onward(node, e.y),
            f"The gradient that arrives at {e.name(node)} is missing: multiply by {e.derivative(e.y, node)} = {e.here(e.adjoints[node])}.",
        )

    yield Slip("skipped_factor", 2.02, [Link(node, e.x, 1.0 - e.tangents[node])], inner)
    yield Slip("skipped_factor", 2.45, [Link(e.y, node, 1.0 - e.adjoints[node])], upstream)


def _statement_slips(e: Evidence, node: Value) -> Iterator[Slip]:
    """Yield slips in the slope of a whole named step, such as a = 1/(1 + exp(-z)), by its inputs."""
    inside = [node]
    for part in inside:
        if part is node or not part.label:
            inside += [edge.parent for edge in e.inputs.get(part, ()) if edge.parent not in inside]
        if len(inside) > 40:
            return
    inside.sort(key=lambda part: part.serial)
    slopes = e.samples.backward(inside, {node: 1.0})
    for source in inside[:-1]:
        if source.label and source not in node.parents:
            slope = slopes[source]
            for kind, cost, wrong, fault in (
                ("skipped_factor", 1.7, 1.0, "is missing"),
                ("extra_factor", 2.25, slope**2, "is multiplied in twice"),
                (
                    "wrong_rule",
                    2.3,
                    e.samples[node],
                    f"was taken to be the value of {e.name(node)}",
                ),
            ):

                def describe(
                    source: Value = source, slope: Any = slope, fault: str = fault
                ) -> tuple[list[Value], str]:
                    truth = f"{e.derivative(node, source)} = {e.here(slope + 0 * e.true)}"
                    return (
                        e.onward(source, node),
                        f"The slope of {e.name(source)} -> {e.name(node)} {fault}: the factor is {truth}.",
                    )

                yield Slip(
                    kind,
                    cost,
                    [Link(node, source, wrong - slope)],
                    describe,
                    (kind, node.op, "statement"),
                )


def _lone_path(e: Evidence, path: Path) -> Slip:
    product = math.prod(map(e.local, path.edges))

    def describe() -> tuple[tuple[Value, ...], str]:
        return (
            path.nodes,
            f"The path {e.route(path.nodes)} is missing from your sum. It contributes {e.here(product)}.",
        )

    return Slip("dropped_path", 2.1, [e.whole(e.true - product)], describe)
