"""The stepper's script: what each step says and shows. Every number comes from the trace."""

from collections import Counter
from typing import Any

from ..engine.passes import Edge
from ..engine.value import Value
from ..notation.numbers import brief, counted, factor
from ..notation.symbols import definition
from ..notation.tables import listed
from ..tracing.trace import finite
from .scene import Box, Scene

MAX_EDGE_STEPS = 1500
"""Past this many edges, a folded graph is stepped through a box at a time."""

_MOST_TERMS = 30

Json = dict[str, Any]


def _cell(role: str, symbols: str, number: float, sign: str = "", ask: bool = False) -> Json:
    """Return one place in a step's equation. In a quiz, the learner is asked for an `answer`."""
    cell = {"role": role, "symbols": symbols, "number": brief(number), "sign": sign}
    return cell | {"answer": number} if ask and finite(number) is not None else cell


class Script:
    """The steps for a scene, and for each box the sum that makes its gradient.

    A step has a `title`, a `sentence` and the `cells` of an equation. It `lights` some boxes and
    arrows, and `sets` the text and state of others from then on.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene, self.trace, self.names = scene, scene.trace, scene.trace.names
        self.steps: list[Json] = []
        self.sums: dict[str, Json] = {}
        self._added: Counter[Box] = Counter()
        self._expected = Counter(box for e in self.trace.backward if (box := self._counts_for(e)))
        self._forward()
        self._seed()
        self._backward()

    def _gradient(self, node: Value) -> str:
        return self.names.derivative(self.trace.output, node)

    def _step(
        self,
        phase: str,
        title: str,
        sentence: str,
        cells: list[Json],
        lights: list[str],
        sets: Json,
    ) -> None:
        self.steps.append(
            {
                "phase": phase,
                "title": title,
                "sentence": sentence,
                "cells": cells,
                "lights": lights,
                "sets": sets,
            }
        )

    def _forward(self) -> None:
        boxes = [box for box in self.scene.boxes.values() if box.nodes]
        given = [box for box in boxes if not any(node.operation for node in box.nodes)]
        sentence = (
            "Only the inputs are known. The forward pass computes each node from those before it."
        )
        self._step(
            "Start", "the inputs", sentence, [], [], {box.id: {"value": box.value} for box in given}
        )
        into: dict[Box, list[str]] = {}
        for arrow in self.scene.arrows.values():
            into.setdefault(arrow.head, []).append(arrow.id)
        for box in sorted(set(boxes) - set(given), key=lambda box: box.nodes[-1].serial):
            cells, node = [], box.face
            if node is not None and node.operation:
                formula = self.trace.printer(definition(node))
                cells = [_cell("value", f"{self.names[node]} = {formula}", node._data, ask=True)]
            if box.kind == "group":
                sentence = (
                    f"The {counted(len(box.nodes), 'node')} of {box.title} are computed in order."
                )
            else:
                parents = list(dict.fromkeys(box.nodes[0].parents))
                known = listed([f"{self.names[p]} = {brief(p._data)}" for p in parents[:7]], 6)
                sentence = f"{box.title} is computed from {known or 'constants'}."
            self._step(
                "Forward",
                box.title,
                sentence,
                cells,
                [box.id, *into.get(box, [])],
                {box.id: {"value": box.value}},
            )

    def _seed(self) -> None:
        y = self.trace.output
        box, name = self.scene.box_of[y], self.names[y]
        sentence = (
            f"The backward pass starts at the output: {name} changes at the same rate as itself."
        )
        sets = {box.id: {"gradient": box.gradient, "state": "done"}} if box.face is y else {}
        self._step(
            "Backward", name, sentence, [_cell("total", self._gradient(y), 1.0)], [box.id], sets
        )
        self.sums[box.id] = {
            "left": self._gradient(y),
            "terms": [],
            "total": "1",
            "step": len(self.steps) - 1,
        }

    def _backward(self) -> None:
        box_of, edges = self.scene.box_of, self.trace.backward
        if len(edges) <= MAX_EDGE_STEPS or all(len(box.nodes) <= 1 for box in box_of.values()):
            batches = [[edge] for edge in edges]
        else:
            by_box: dict[Box, list[Edge]] = {}
            for edge in reversed(edges):
                by_box.setdefault(box_of[edge.node], []).append(edge)
            batches = [batch[::-1] for batch in reversed(by_box.values())]
        for batch in batches:
            lights, sets = self._effects(batch)
            if len(batch) == 1:
                (edge,) = batch
                title = f"{self.names[edge.parent]} → {self.names[edge.node]}"
                self._step("Backward", title, self._sentence(edge), self._cells(edge), lights, sets)
            else:
                title = box_of[batch[0].node].title
                edge = max(batch, key=lambda e: abs(e.contribution))
                sentence = (
                    f"The gradient passes back over the {counted(len(batch), 'edge')} of {title}. "
                    "This one adds the most."
                )
                self._step("Backward", title, sentence, self._cells(edge), lights, sets)

    def _counts_for(self, edge: Edge) -> Box | None:
        """Return the box whose shown gradient this edge adds to."""
        box = self.scene.box_of[edge.parent]
        outside = box is not self.scene.box_of[edge.node]
        return box if box.face is edge.parent or (box.face is None and outside) else None

    def _effects(self, batch: list[Edge]) -> tuple[list[str], Json]:
        scene = self.scene
        lights: dict[str, None] = {}
        sets: Json = {}
        for edge in batch:
            arrow, parent = (
                scene.arrow_of.get((edge.node, edge.position)),
                scene.box_of[edge.parent],
            )
            lights |= dict.fromkeys([scene.box_of[edge.node].id, parent.id])
            if arrow:
                lights[arrow.id] = None
                if not arrow.weights or (edge.parent in arrow.weights and self.trace.is_last(edge)):
                    sets[arrow.id] = {"state": "done"}
            if box := self._counts_for(edge):
                self._added[box] += 1
                self._note_term(box, edge)
                sets[box.id] = self._box_state(box, edge)
        return list(lights), sets

    def _box_state(self, box: Box, edge: Edge) -> Json:
        added, expected = self._added[box], self._expected[box]
        if added == expected:
            zero = box.face is not None and edge.total == 0
            return {"gradient": box.gradient, "state": "zero" if zero else "done", "badge": ""}
        so_far = "" if box.face is None else f"{brief(edge.total)} + "
        return {
            "gradient": f"grad {so_far}…",
            "state": "summing",
            "badge": f"waiting: {added} of {expected}",
        }

    def _note_term(self, box: Box, edge: Edge) -> None:
        if box.face is None:
            return
        entry = self.sums.setdefault(box.id, {"left": self._gradient(box.face), "terms": []})
        entry |= {
            "total": brief(edge.total),
            "step": len(self.steps),
            "more": max(0, self._added[box] - _MOST_TERMS),
        }
        if len(entry["terms"]) < _MOST_TERMS:
            symbols = (
                f"{self._gradient(edge.node)} × {self.names.derivative(edge.node, edge.parent)}"
            )
            numbers = f"{factor(edge.upstream)} × {factor(edge.local)}"
            entry["terms"].append({"step": len(self.steps), "symbols": symbols, "numbers": numbers})

    def _cells(self, edge: Edge) -> list[Json]:
        local = f"{self.names.derivative(edge.node, edge.parent)} = {self.trace.rule(edge)}"
        total = self._gradient(edge.parent) + ("" if self.trace.is_last(edge) else " so far")
        return [
            _cell("upstream", self._gradient(edge.node), edge.upstream),
            _cell("local", local, edge.local, "×", ask=True),
            _cell(
                "contribution", f"through {self.names[edge.node]}", edge.contribution, "=", ask=True
            ),
            _cell("total", total, edge.total, "→", ask=self.trace.uses[edge.parent] > 1),
        ]

    def _sentence(self, edge: Edge) -> str:
        node, parent = self.names[edge.node], self.names[edge.parent]
        uses = self.trace.uses[edge.parent]
        if edge.off:
            said = (
                f"A closed gate switches this edge off, so {node} passes nothing back to {parent}."
            )
        else:
            said = (
                f"{node} passes {brief(edge.contribution)} back to {parent}: "
                "its own gradient times the slope of this edge."
            )
        if edge.kink:
            said += f" {node} sits on a kink, so that slope is a convention."
        if not self.trace.is_last(edge):
            return f"{said} {parent} is used {uses} times, and waits for the rest."
        if uses > 1:
            return f"{said} All {uses} uses of {parent} are now added up."
        return f"{said} Nothing else uses {parent}, so its gradient is complete."
