"""Both passes over a plan's blocks, as straight-line NumPy. Every slope comes from the op table."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..engine import table
from ..engine.op import Reduction
from ..engine.recording import Requirement
from ..engine.terms import Term
from ..engine.value import Value
from .blocks import Block, Lines, Plan, stride
from .source import Source, Variable, contribution, finite

_ONE_THREAD = 200_000  # multiplications in a product that BLAS keeps on the calling thread


def _product(a: Any, b: Any) -> Any:
    """Return a @ b. An overflow on another thread sets no flag here, so a large one is checked."""
    return a.dot(b) if a.size * b.shape[1] < _ONE_THREAD else finite(a @ b)


def _stack(parts: Sequence[Any], width: int) -> Any:
    return np.concatenate(
        [p if p.shape[1] == width else np.repeat(p, width, axis=1) for p in parts]
    )


def _height(lines: Lines) -> int:
    return sum(len(indices) for _, indices in lines)


class ArrayCompiler:
    """Writes f(inputs, trained, fixed, seed) -> (outputs, gradient of one source block)."""

    def __init__(
        self, plan: Plan, outputs: Sequence[Value], requirements: Sequence[Requirement]
    ) -> None:
        self.plan, self.code = plan, Source(arrays=True)
        self.values = {
            plan.inputs: Variable("inputs"),
            plan.trained: Variable("trained"),
            plan.fixed: Variable("fixed"),
        }
        self.operands: dict[Block, list[Any]] = {}
        self.terms: dict[Block, list[tuple[list[int], Variable]]] = {}  # of each block's gradient
        self.moving: set[Block] = set()
        self.code.lines.append("rows = inputs.shape[1]")
        for block in plan.blocks:
            self.values[block] = self.code.assign(self._forward(block))
        for requirement in requirements:
            columns = ", ".join(self._read(plan.lines([x])).text for x in requirement.operands)
            self.code.lines.append(
                f"if not np.all({self.code.refer(requirement.holds)}({columns})): "
                "raise FloatingPointError"
            )
        self.outputs = plan.lines(outputs)

    def function(self, by: Block | None = None) -> Callable[..., Any]:
        """Compile the forward pass and, for `by`, the backward pass down to that source."""
        gradient = "None"
        if by is not None:
            self.moving = {by}
            for block in self.plan.blocks:
                if any(self._moves(operand) for operand in block.operands):
                    self.moving.add(block)
            self._send(self.outputs, Variable("seed"), varies=True)
            for block in reversed(self.plan.blocks):
                if block in self.terms:
                    self._backward(block, self._gradient(block))
            gradient = self._gradient(by).text
        outputs = self._read(self.outputs, wide=True).text
        return self.code.function("inputs, trained, fixed, seed", f"{outputs}, {gradient}")

    def _moves(self, operand: Lines | float) -> bool:
        return isinstance(operand, list) and any(block in self.moving for block, _ in operand)

    def _index(self, indices: list[int]) -> str:
        step = stride(indices)
        return (
            f"{indices[0]}:{indices[-1] + 1}:{step}" if step else self.code.refer(np.array(indices))
        )

    def _is_whole(self, block: Block, indices: list[int]) -> bool:
        grows = block in (self.plan.trained, self.plan.fixed)
        return not grows and len(indices) == len(block.members) and stride(indices) == 1

    def _read(self, lines: Lines, wide: bool = False, broadcast: bool = False) -> Variable:
        """Return lines as one array: a view where they are evenly spaced, else a copy."""
        parts = []
        for block, indices in lines:
            indices = indices[:1] if broadcast and stride(indices) == 0 else indices
            name = self.values[block].text
            parts.append(
                name if self._is_whole(block, indices) else f"{name}[{self._index(indices)}]"
            )
        varies = any(block.varies for block, _ in lines)
        if len(parts) == 1 and (varies or not wide):
            return self.code.assign(parts[0])
        return self.code.assign(
            f"{self.code.refer(_stack)}([{', '.join(parts)}], {'rows' if varies or wide else 1})"
        )

    def _forward(self, block: Block) -> Any:
        op, code, height = block.op, self.code, len(block.members)
        assert op
        plain = op is not table.weighted_sum and not isinstance(op, Reduction)
        # One operand keeps the block's full height; the others may be a single line, broadcast.
        broadcast = plain and any(
            isinstance(x, list) and x and stride(x[0][1]) != 0 for x in block.operands
        )

        def read(x: Lines | float) -> Any:
            if isinstance(x, float):
                return x
            return self._read(x, broadcast=broadcast) if x else None

        xs = self.operands[block] = [read(x) for x in block.operands]
        if plain:
            return Term(op, xs)
        if isinstance(op, Reduction):
            return f"{code.refer(op.on_arrays)}({xs[0].text})[None]"
        weights, inputs, bias = xs
        if block.matrix:
            xs[0] = code.assign(f"{weights.text}.reshape({height}, -1)")
            products = code.assign(f"{code.refer(_product)}({xs[0].text}, {inputs.text})")
            code.lines += [f"{products.text} += {bias.text}"] if bias is not None else []
            return products
        if weights is None:
            return bias
        products = code.assign(f"np.add.reduce({code.text(weights * inputs)}, 0, None, None, True)")
        return products if bias is None else products + bias

    def _backward(self, block: Block, upstream: Variable) -> None:
        op, code, xs, y = block.op, self.code, self.operands[block], self.values[block]
        assert op
        for i, operand in enumerate(block.operands):
            if not self._moves(operand):
                continue
            assert isinstance(operand, list)
            if block.matrix:
                g, w, x = upstream.text, xs[0].text, xs[1].text
                text = (f"({g} @ {x}.T).reshape(-1, 1)", f"{w}.T @ {g}", g)[i]
                self._send(operand, code.assign(text), varies=i > 0)
                continue
            if isinstance(op, Reduction):
                local = code.assign(op.rules[0](xs[0], y))
                if op.shares:
                    local = local / Variable(f"np.add.reduce({local.text})")
                else:
                    local = Variable(f"np.full(({_height(operand)}, 1), {local.text})")
            else:  # a dot's three operands stand for its weights, its inputs and its bias
                (local,) = op.slopes(xs, y, [i])
            if (term := contribution(op, upstream, local)) is not None:
                self._send(operand, code.assign(term), block.varies)

    def _send(self, lines: Lines, gradient: Variable, varies: bool) -> None:
        """Hand each block its part of a gradient, summed over what was broadcast going forward."""
        start = 0
        for block, indices in lines:
            text = (
                gradient.text
                if len(lines) == 1
                else f"{gradient.text}[{start}:{start + len(indices)}]"
            )
            start += len(indices)
            if block in self.moving:
                if varies and not block.varies:
                    text = f"np.add.reduce({text}, 1, None, None, True)"
                if stride(indices) == 0:
                    text, indices = f"np.add.reduce({text}, 0, None, None, True)", indices[:1]
                self.terms.setdefault(block, []).append((indices, self.code.assign(text)))

    def _gradient(self, block: Block) -> Variable:
        """Return the sum of what a block's users have sent it."""
        code, height = self.code, len(block.members)
        sums: dict[tuple[int, ...], Variable] = {}
        for indices, term in self.terms.pop(block, []):
            key = tuple(indices)
            sums[key] = code.assign(sums[key] + term) if key in sums else term
        pieces = sorted(sums.items(), key=lambda item: item[0][0])
        if pieces and [i for indices, _ in pieces for i in indices] == list(range(height)):
            names = [term.text for _, term in pieces]
            alone = len(names) == 1 and block.op  # a source's gradient is always a new array
            return code.assign(names[0] if alone else f"np.concatenate([{', '.join(names)}])")
        whole = code.assign(f"np.zeros(({height}, {'rows' if block.varies else 1}))")
        for key, term in pieces:
            index = self._index(list(key))
            repeated = len(set(key)) < len(key)
            code.lines.append(
                f"np.add.at({whole.text}, {index}, {term.text})"
                if repeated
                else f"{whole.text}[{index}] += {term.text}"
            )
        return whole
