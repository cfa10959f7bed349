"""Optimisers, with PyTorch's formulas and defaults. Each rule is written once, on arrays."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..autograd.engine.errors import InputError
from ..autograd.engine.value import SPENT, Value
from .data import Array
from .errors import DivergenceError, GradientError, bounded, whole_number
from .module import Module

Rate = float | Callable[[int], float]
"""A learning rate, or a schedule: a function of the number of steps taken so far."""

Parameters = Iterable[Value] | Module


@dataclass(frozen=True)
class StepDecay:
    """The rate `lr`, multiplied by `factor` after each `every` steps."""

    lr: float
    every: int
    factor: float = 0.1

    def __post_init__(self) -> None:
        bounded("lr", self.lr)
        whole_number("every", self.every)
        bounded("factor", self.factor)

    def __call__(self, steps: int) -> float:
        """Return the rate after this many steps."""
        return self.lr * self.factor ** (steps // self.every)


class ExponentialDecay(StepDecay):
    """The rate `lr`, multiplied by `factor` after every step."""

    def __init__(self, lr: float, factor: float) -> None:
        super().__init__(lr, 1, factor)


class Optimizer:
    """The base of optimisers. A subclass sets `memories` and defines `update`.

    `state` has a line for each memory and a column for each parameter; `counts` tells how often
    each parameter has been stepped, and `steps` how often the optimiser has.
    """

    memories = 0

    def __init__(self, params: Parameters, lr: Rate) -> None:
        given = params.parameters() if isinstance(params, Module) else params
        self.params = list(dict.fromkeys([given] if isinstance(given, Value) else given))
        if not self.params or not all(
            isinstance(p, Value) and not p.operation for p in self.params
        ):
            raise InputError("An optimiser needs leaf Values to train, such as model.parameters().")
        self.lr = lr if callable(lr) else bounded("lr", lr)
        self.steps = 0
        self.state = np.zeros((self.memories, len(self.params)))
        self.counts = np.zeros(len(self.params))
        # By seed. They are kept here so that a second `fit` carries on where the first ended.
        self.shufflers: dict[int | None, np.random.Generator] = {}
        for p in self.params:  # passes made before there was an optimiser were not for training
            p.passes = min(p.passes, 1)

    def update(self, weights: Array, gradient: Array, state: Any, lr: float, count: Any) -> None:
        """Change `weights` and `state` in place, using `gradient` as scratch. `count` is from 1."""
        raise NotImplementedError

    @property
    def rate(self) -> float:
        """The learning rate of the next step."""
        return bounded("The schedule's rate", self.lr(self.steps)) if callable(self.lr) else self.lr

    def zero_grad(self) -> None:
        """Clear the gradient of every parameter."""
        for p in self.params:
            p.grad = None

    def step(self) -> None:
        """Move each parameter that has a gradient which no earlier step has used."""
        if most := max(0, max(p.passes for p in self.params) - 1):
            raise GradientError(
                f"backward() ran {most + 1} times since the last step() or zero_grad(), and each "
                "run replaced the gradients of the one before. To add them up, call "
                "backward(accumulate=True), or sum the losses and call backward() once."
            )
        fresh = [i for i, p in enumerate(self.params) if p.grad is not None and p.passes != SPENT]
        if not fresh:
            warnings.warn(
                "step() found no new gradients and did nothing. Call backward() first.",
                stacklevel=2,
            )
            return
        params = [self.params[i] for i in fresh]
        weights, state = np.array([p.data for p in params]), self.state[:, fresh]
        with np.errstate(all="ignore"):
            self.update(
                weights,
                np.array([p.grad for p in params]),
                state,
                self.rate,
                self.counts[fresh] + 1,
            )
        if not (np.isfinite(weights).all() and np.isfinite(state).all()):
            raise DivergenceError(
                f"Step {self.steps + 1} overflows, and was not taken. Lower the learning rate."
            )
        self.state[:, fresh] = state
        self.counts[fresh] += 1
        self.steps += 1
        for p, weight in zip(params, weights.tolist(), strict=True):
            p.data, p.passes = weight, SPENT

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({len(self.params):,} parameters, lr={self.lr}, {self.steps:,} "
            "steps taken)"
        )


class SGD(Optimizer):
    """Gradient descent: v = momentum * v + g, then w -= lr * v."""

    memories = 1

    def __init__(self, params: Parameters, lr: Rate = 1e-3, momentum: float = 0.0) -> None:
        super().__init__(params, lr)
        self.momentum = bounded("momentum", momentum)

    def update(self, weights: Array, gradient: Array, state: Any, lr: float, count: Any) -> None:
        """Take one step."""
        if self.momentum:
            (velocity,) = state
            velocity *= self.momentum
            velocity += gradient
            gradient[:] = velocity
        gradient *= lr
        weights -= gradient


class Adagrad(Optimizer):
    """s += g^2, then w -= lr * g / (sqrt(s) + eps)."""

    memories = 1

    def __init__(self, params: Parameters, lr: Rate = 1e-2, eps: float = 1e-10) -> None:
        super().__init__(params, lr)
        self.eps = bounded("eps", eps)

    def update(self, weights: Array, gradient: Array, state: Any, lr: float, count: Any) -> None:
        """Take one step."""
        (squares,) = state
        squares += gradient * gradient
        weights -= lr * gradient / (np.sqrt(squares) + self.eps)


class RMSprop(Optimizer):
    """s = alpha * s + (1 - alpha) * g^2, then w -= lr * g / (sqrt(s) + eps)."""

    memories = 1

    def __init__(
        self, params: Parameters, lr: Rate = 1e-2, alpha: float = 0.99, eps: float = 1e-8
    ) -> None:
        super().__init__(params, lr)
        self.alpha, self.eps = bounded("alpha", alpha, 1), bounded("eps", eps)

    def update(self, weights: Array, gradient: Array, state: Any, lr: float, count: Any) -> None:
        """Take one step."""
        (squares,) = state
        squares *= self.alpha
        squares += (1 - self.alpha) * gradient * gradient
        weights -= lr * gradient / (np.sqrt(squares) + self.eps)


class Adam(Optimizer):
    """w -= lr * m / (sqrt(s) + eps), for bias-corrected running means m of g and s of g^2."""

    memories = 2

    def __init__(
        self,
        params: Parameters,
        lr: Rate = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(params, lr)
        self.betas = tuple(bounded("Each beta", beta, 1) for beta in betas)
        self.eps = bounded("eps", eps)

    def update(self, weights: Array, gradient: Array, state: Any, lr: float, count: Any) -> None:
        """Take one step. The state holds decayed sums, whose scale is folded into two numbers."""
        (sums, squares), (beta1, beta2) = state, self.betas
        sums *= beta1
        sums += gradient
        squares *= beta2
        squares += np.square(gradient, gradient)
        to_mean = (1 - beta1) / (1 - beta1**count)
        to_root = ((1 - beta2) / (1 - beta2**count)) ** 0.5
        step = np.sqrt(squares, gradient)
        step += self.eps / to_root
        np.divide(sums, step, step)
        step *= lr * to_mean / to_root
        weights -= step
