"""What a picture shows: boxes for nodes or groups of them, and arrows for their edges."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..engine.groups import Group, groups_of
from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.names import printable
from ..notation.numbers import brief, counted
from ..notation.printing import Printer
from ..notation.symbols import definition
from ..tracing.trace import Trace

MAX_LOOSE = 24
"""The most inputs that a folded picture shows one by one."""

_LONGEST_FORMULA = 30


@dataclass(eq=False)
class Box:
    """A node, a constant or a folded group. `face` is the node whose numbers it shows."""

    id: str
    kind: str  # input, constant, operation, output or group
    title: str
    subtitle: str = ""
    value: str = ""
    gradient: str = ""
    kink: bool = False
    face: Value | None = None
    bias: tuple[str, str] | None = None  # a group's one input that is on no arrow, and its gradient
    nodes: list[Value] = field(default_factory=list)
    within: tuple[Group, ...] = ()  # the open groups around it


@dataclass(eq=False)
class Arrow:
    """The edges from one box to another, and the weights that multiply what they carry."""

    id: str
    tail: Box
    head: Box
    edges: list[Edge] = field(default_factory=list)
    weights: dict[Value, None] = field(default_factory=dict)  # an ordered set
    label: tuple[str, str] = ("", "")  # what is known going forward, and going backward
    flow: float | None = None  # the signed number that colour and width show


class Scene:
    """A trace with each node put in a box: its own, or that of the group `folds` gives for it.

    Nodes missing from `folds` are left out; one that maps to None has a box of its own.
    """

    def __init__(
        self, trace: Trace, folds: Mapping[Value, Group | None], outputs: list[Value]
    ) -> None:
        self.trace, self.outputs = trace, outputs
        self._write = Printer(trace.names, times=" × ", short=True)
        self.notes: list[str] = []  # what was hidden
        self.boxes: dict[Hashable, Box] = {}
        self.arrows: dict[Hashable, Arrow] = {}
        self.box_of: dict[Value, Box] = {}
        self.arrow_of: dict[tuple[Value, int], Arrow] = {}  # by an edge's node and position
        self._exits: dict[Box, dict[Value, None]] = {}  # the nodes of a box that others use
        self._weights: set[Value] = set()  # the leaves that are shown on arrows
        self._places: dict[Group, dict[Value, int]] = {}  # the weights of a group's plain inputs
        for node, group in folds.items():
            self.box_of[node] = box = self.boxes.get(group or node) or self._new_box(node, group)
            box.nodes.append(node)
        self._leaves = Counter(box for node, box in self.box_of.items() if not node.operation)
        for node, box in self.box_of.items():
            if node.operands:
                (self._connect_group if box.kind == "group" else self._connect_node)(node, box)
        for edge in trace.backward:
            if arrow := self.arrow_of.get((edge.node, edge.position)):
                arrow.edges += [edge] if self.box_of[edge.parent] is arrow.tail else []
            if edge.kink and edge.node in self.box_of:
                self.box_of[edge.node].kink = True

    def describe(self) -> "Scene":
        """Write the text of every box and arrow."""
        for key, box in self.boxes.items():
            if isinstance(key, Group):
                self._describe_group(key, box)
            elif isinstance(key, Value):
                self._describe_node(key, box)
            if box.face is not None:
                box.value = brief(box.face._data)
                box.gradient = f"grad {brief(self._gradient(box.face))}"
        for arrow in self.arrows.values():
            self._describe_arrow(arrow)
        return self

    def _box(self, key: Hashable, kind: str, title: str) -> Box:
        if key not in self.boxes:
            self.boxes[key] = Box(f"n{len(self.boxes)}", kind, title)
        return self.boxes[key]

    def _new_box(self, node: Value, group: Group | None) -> Box:
        path = groups_of(node)
        if group:
            box = self._box(group, "group", printable(group.name))
            box.within = path[: path.index(group)] if group in path else ()
        else:
            kind = "output" if node in self.outputs else "operation" if node.operation else "input"
            box = self._box(node, kind, self.trace.names[node])
            box.within = path
        return box

    def _arrow(self, key: Hashable, tail: Box, head: Box) -> Arrow:
        if key not in self.arrows:
            self.arrows[key] = Arrow(f"e{len(self.arrows)}", tail, head)
        return self.arrows[key]

    def _connect_node(self, node: Value, box: Box) -> None:
        for i, x in enumerate(node.operands):
            if type(x) is float and len(node.operands) > 2 * MAX_LOOSE:
                constant = self._box((node, None), "constant", "constants")
                self._arrow((node, None), constant, box)
            elif type(x) is float:
                constant = self._box((node, i), "constant", brief(x))
                constant.within = box.within
                self._arrow((node, i), constant, box)
            elif tail := self.box_of.get(x):
                key = (tail, box) if tail.kind == "group" else (node, i)
                self.arrow_of[node, i] = self._arrow(key, tail, box)
                self._exits.setdefault(tail, {})[x] = None

    def _connect_group(self, node: Value, box: Box) -> None:
        op, operands, box_of = node.operation, node.operands, self.box_of
        assert op
        for i, x in enumerate(operands):
            tail = None if type(x) is float else box_of[x]
            if tail is box:
                continue
            j = op.partner(i, len(operands))
            weight = None if j is None else operands[j]
            weighted = isinstance(weight, Value) and not weight.operation and box_of[weight] is box
            if tail:
                self.arrow_of[node, i] = arrow = self._arrow((tail, box), tail, box)
                self._exits.setdefault(tail, {})[x] = None
            elif weighted:
                arrow = self._given_input(x, weight, box)
            if weighted:
                assert j is not None and weight is not None
                arrow.weights[weight] = None
                self._weights.add(weight)
                self.arrow_of[node, j] = arrow

    def _given_input(self, number: float, weight: Any, box: Box) -> Arrow:
        """Return the arrow from a plain number that a group weighs, such as a network's input."""
        path = groups_of(weight)
        if not path:
            return self._arrow((None, box), self._box(box, "constant", "constants"), box)
        places = self._places.setdefault(path[-1], {})
        place = places.setdefault(weight, len(places))
        one_by_one = self.boxes.get(path[-1]) is box and self._leaves[box] <= MAX_LOOSE
        tail = self._box((path[0], place if one_by_one else None), "constant", f"input {place}")
        if one_by_one:
            tail.value = brief(number) if tail.value in ("", brief(number)) else "varies"
        else:
            tail.title = counted(len(places), "input")
        return self._arrow((tail, box), tail, box)

    def _gradient(self, node: Value) -> float:
        return self.trace.gradients.get(node, 0.0)

    def _describe_node(self, node: Value, box: Box) -> None:
        box.face = node
        if node.operation:
            formula = self._write(definition(node))
            summary = "weighted sum" if node.op == "dot" else f"{node.op}(...)"
            box.subtitle = formula if len(formula) <= _LONGEST_FORMULA else summary

    def _describe_group(self, group: Group, box: Box) -> None:
        exits = [*self._exits.get(box, ()), *(y for y in self.outputs if self.box_of.get(y) is box)]
        leaves = [node for node in box.nodes if not node.operation]
        inner = {
            path[path.index(group) + 1] for n in box.nodes if group in (path := groups_of(n))[:-1]
        }
        kinds = Counter(g.kind for g in inner)
        parts = [counted(n, printable(kind)) for kind, n in sorted(kinds.items())]
        if len(set(exits)) == 1 and not inner:
            box.face = exits[0]
            if len(rest := [leaf for leaf in leaves if leaf not in self._weights]) == 1:
                box.bias = self._numbers(rest[0])
            box.subtitle = (
                self.trace.names[box.face] if box.face.label else counted(len(box.nodes), "node")
            )
            return
        box.subtitle = ", ".join(parts) or counted(len(box.nodes), "node")
        if len(set(exits)) == 1:
            box.face = exits[0]
        else:
            numbers = [node._data for node in exits or leaves or box.nodes]
            box.value = f"{brief(min(numbers), 3)} to {brief(max(numbers), 3)}"
            box.gradient = f"|grad| {brief(self._norm(exits or box.nodes), 3)}"

    def _numbers(self, leaf: Value) -> tuple[str, str]:
        name = self.trace.names[leaf]
        return f"{name} = {brief(leaf._data)}", f"grad {brief(self._gradient(leaf))}"

    def _norm(self, nodes: Any) -> float:
        return math.hypot(*map(self._gradient, nodes))

    def _describe_arrow(self, arrow: Arrow) -> None:
        if len(arrow.weights) == 1:
            (weight,) = arrow.weights
            arrow.flow, arrow.label = self._gradient(weight), self._numbers(weight)
        elif arrow.weights:
            arrow.label = (
                counted(len(arrow.weights), "weight"),
                f"|grad| {brief(self._norm(arrow.weights), 3)}",
            )
        elif len(arrow.edges) == 1:
            arrow.flow, arrow.label = arrow.edges[0].contribution, ("", brief(arrow.edges[0].local))
        elif arrow.edges:
            arrow.label = counted(len(arrow.edges), "edge"), ""
        elif arrow.tail.nodes:  # an exercise's blank, or an edge that only another output uses
            arrow.label = "", " "
