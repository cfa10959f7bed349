"""Choosing what to show: every node, whole groups, or one node's neighbourhood."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..engine.errors import InputError, TooLargeError
from ..engine.groups import Group, groups_of
from ..engine.value import Value
from ..notation.names import printable
from ..notation.numbers import counted
from ..tracing.trace import Trace
from .scene import MAX_LOOSE, Scene

MAX_BOXES, MAX_ARROWS = 2000, 4000
READABLE_NODES, READABLE_BOXES, READABLE_ARROWS = 35, 70, 450
MAX_NEIGHBOURS = 8

Folds = dict[Value, Group | None]


def fold(trace: Trace, outputs: list[Value], level: str = "auto", opened: Any = None) -> Scene:
    """Return the scene at `level`; for "auto", at the finest level that stays readable."""
    heights = _heights(trace.order)
    kinds = {"scalar": 0} | {
        g.kind: h for g, h in sorted(heights.items(), key=lambda item: item[1])
    }
    if level != "auto" and level not in kinds:
        raise InputError(
            f"level must be one of {', '.join(map(repr, ['auto', *kinds]))} for this graph, got "
            f"{level!r}."
        )
    levels = sorted({0, *heights.values()}) if level == "auto" else [kinds[level]]
    group = _opened_group(trace, heights, opened)
    for height in levels:
        last = height == levels[-1]
        folds = _folds(trace.order, outputs, heights, height, group)
        boxes = len(
            {key or node for node, key in folds.items() if key or group not in groups_of(node)}
        )
        if not last and boxes > (READABLE_BOXES if height else READABLE_NODES):
            continue
        _check_size(boxes, 0)
        scene = Scene(trace, folds, outputs)
        if last or len(scene.arrows) <= READABLE_ARROWS:
            break
    _check_size(len(scene.boxes), len(scene.arrows))
    if hidden := Counter(key.kind for key in folds.values() if key):
        groups = Counter(key.kind for key in set(folds.values()) if key)
        into = " and ".join(counted(n, printable(kind)) for kind, n in sorted(groups.items()))
        scene.notes.append(f"{hidden.total():,} of {len(folds):,} nodes are folded into {into}.")
    return scene.describe()


def neighbourhood(trace: Trace, outputs: list[Value], centre: Value, radius: int) -> Scene:
    """Return the scene of the nodes up to `radius` edges before and after `centre`."""
    users: dict[Value, list[Value]] = {}
    for node in trace.order:
        for parent in node.parents:
            users.setdefault(parent, []).append(node)
    shown = {centre}
    for neighbours in (lambda node: node.parents, lambda node: users.get(node, ())):
        ring = [centre]
        for _ in range(min(radius, len(trace.order))):
            near = dict.fromkeys(n for node in ring for n in neighbours(node) if n not in shown)
            ring = sorted(near, key=lambda n: -abs(trace.gradients.get(n, 0.0)))[:MAX_NEIGHBOURS]
            shown.update(ring)
    scene = Scene(trace, {node: None for node in trace.order if node in shown}, outputs)
    _check_size(len(scene.boxes), len(scene.arrows))
    if len(shown) < len(trace.order):
        scene.notes.append(
            f"Around {trace.names[centre]}: {len(trace.order) - len(shown):,} of "
            f"{len(trace.order):,} nodes are hidden."
        )
    return scene.describe()


def _check_size(boxes: int, arrows: int) -> None:
    if boxes > MAX_BOXES or arrows > MAX_ARROWS:
        size = counted(arrows, "edge") if arrows > MAX_ARROWS else counted(boxes, "node")
        raise TooLargeError(
            f"A picture holds {MAX_BOXES:,} nodes and {MAX_ARROWS:,} edges, "
            f"and this one has {size}. Draw a part with around=node, use a coarser level=, "
            "or fold your own nodes with group()."
        )


def _heights(nodes: Iterable[Value]) -> dict[Group, int]:
    """Return how many levels of groups each group holds, itself included."""
    heights: dict[Group, int] = {}
    for path in dict.fromkeys(map(groups_of, nodes)):
        for height, group in enumerate(reversed(path), 1):
            heights[group] = max(height, heights.get(group, 0))
    return heights


def _opened_group(trace: Trace, heights: dict[Group, int], opened: Any) -> Group | None:
    """Find a group by itself, by what holds it (a neuron), by its name, or by one of its nodes."""
    opened = getattr(opened, "group", opened)
    if opened is None or isinstance(opened, Group):
        return opened
    if named := [group for group in heights if isinstance(opened, str) and group.name == opened]:
        return named[0]
    if not (path := groups_of(trace.node(opened))):
        raise InputError(f"{opened!r} is in no group, so there is nothing to open.")
    return path[-1]


def _folds(
    order: list[Value],
    outputs: list[Value],
    heights: dict[Group, int],
    height: int,
    opened: Group | None,
) -> Folds:
    def outermost(path: tuple[Group, ...]) -> Group | None:
        closed = path[path.index(opened) + 1 :] if opened in path else path
        return next((group for group in closed if heights[group] <= height), None)

    chosen = {path: outermost(path) for path in set(map(groups_of, order))}
    folds = {node: chosen[groups_of(node)] for node in order}
    if any(chosen.values()):
        _bundle(folds, outputs)
    return folds


def _bundle(folds: Folds, outputs: list[Value]) -> None:
    """Fold crowds of ungrouped nodes too: the inputs, and the operations after each group."""
    stages: dict[Group, int] = {}  # the outermost groups, numbered in forward order
    stage: dict[Value, int] = {}  # the latest of them that a node comes after
    for node in folds:
        if node.operation:
            path, parents = groups_of(node), node.parents
            if path:
                stage[node] = stages.setdefault(path[0], len(stages) + 1)
            else:
                stage[node] = max([stage.get(parent, 0) for parent in parents], default=0)
            for parent in parents:
                if not parent.operation:  # a target belongs with the loss that uses it
                    stage.setdefault(parent, 0 if path else stage[node])
    crowds: dict[int, list[Value]] = {}
    for node in folds:
        if not groups_of(node) and node not in outputs:
            crowds.setdefault(stage.get(node, 0), []).append(node)
    for number, crowd in crowds.items():
        if len(crowd) > MAX_LOOSE:
            folds.update(dict.fromkeys(crowd, Group("other operations" if number else "inputs")))
