"""A graph as straight-line Python, for one point at a time."""

import math
from collections.abc import Callable
from typing import Any

from ..engine.graph import between
from ..engine.terms import Term
from .recorded import Recorded
from .source import Source, Variable, contribution


def compile_point(graph: Recorded, gradient: bool) -> Callable[..., Any]:
    """Return f(inputs, captured leaves) -> (outputs, gradient at the inputs).

    It raises one of Python's math errors if any number on the way is not finite.
    """
    code = Source(arrays=False)
    values: dict[Any, Variable] = {x: Variable(f"x{i}") for i, x in enumerate(graph.inputs)}
    values |= {leaf: Variable(f"w{i}") for i, leaf in enumerate(graph.captured)}

    def listed(nodes: Any, names: dict[Any, Variable] = values) -> str:
        return "".join(
            code.text(x if type(x) is float else names.get(x, 0.0)) + ", " for x in nodes
        )

    def operands(node: Any) -> list[Any]:
        return [x if type(x) is float else values[x] for x in node.operands]

    code.lines.append(f"[{listed(graph.inputs)}] = inputs")
    if graph.captured:
        code.lines.append(f"[{listed(graph.captured)}] = [leaf._data for leaf in captured]")
    computed = [node for node in graph.order if node.operation]
    for node in computed:
        values[node] = code.assign(Term(node.operation, operands(node)))
    for requirement in graph.requirements:
        code.lines.append(
            f"if not {code.refer(requirement.holds)}({listed(requirement.operands)}): "
            "raise ValueError"
        )

    grads: dict[Any, Variable] = {}
    if gradient:
        moving, grads[graph.outputs[0]] = between(graph.inputs, graph.order), code.assign(1.0)
        for node in reversed(computed):
            wanted = [i for i, x in enumerate(node.operands) if x in moving]
            if node.operation and node in grads and wanted:
                for i, local in zip(
                    wanted, node.operation.slopes(operands(node), values[node], wanted), strict=True
                ):
                    if (term := contribution(node.operation, grads[node], local)) is not None:
                        parent = node.operands[i]
                        grads[parent] = code.assign(
                            grads[parent] + term if parent in grads else term
                        )
    result = listed(graph.inputs, grads) if gradient else ""
    # Python's + - * / overflow silently, and only a later step of another kind can hide it.
    hidden = {
        x: None
        for node in computed
        if node.op not in ("add", "sub", "mul", "neg")
        for x in node.parents
        if x.operation
    }
    every = listed(
        [*hidden, *graph.outputs, *(n for n in computed if n.operation and not n.operation.builtin)]
    )
    code.lines.append(
        f"if not {code.refer(math.isfinite)}(sum(({every}{result}))): raise OverflowError"
    )
    return code.function("inputs, captured", f"[{listed(graph.outputs)}], [{result}]")
