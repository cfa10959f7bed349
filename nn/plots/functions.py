"""Plots of functions of Values. Every slope and step in them comes from the engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...autograd.engine.errors import DomainError
from ...autograd.engine.value import Value
from ...autograd.replay.tape import record
from ..activations import ACTIVATIONS, Activation, activation_name, canonical
from ..optimizers import Optimizer
from .style import GREY, axes, finished

Span = tuple[float, float]


def curves(
    functions: Mapping[str, Callable[[Value], Any]],
    span: Span = (-4, 4),
    slopes: bool = True,
    ax: Any = None,
    title: str | None = None,
    xlabel: str = "z",
) -> Any:
    """Plot named functions of one Value, each with its slope dashed in the same colour."""
    ax, x = axes(ax), np.linspace(*span, 400)
    for name, function in functions.items():
        values, (slope,) = record(function).value_and_grad(x)
        (line,) = ax.plot(x, values, label=name)
        if slopes:
            ax.plot(x, slope, "--", color=line.get_color(), label=f"slope of {name}")
    ax.axhline(0, color=GREY, linewidth=0.5)
    return finished(ax, title, xlabel=xlabel)


def activations(
    which: Activation | Iterable[Activation] = ("linear", "sigmoid", "tanh", "relu"),
    span: Span = (-4, 4),
    ax: Any = None,
    title: str | None = None,
) -> Any:
    """Plot activations, given by name or as functions, with their slopes."""
    chosen = [
        canonical(a) for a in ([which] if isinstance(which, str) or callable(which) else which)
    ]
    functions = {activation_name(a): ACTIVATIONS[a] if isinstance(a, str) else a for a in chosen}
    return curves(functions, span, ax=ax, title=title)


def optimizer_paths(
    surface: Callable[[Value, Value], Value],
    start: Sequence[float],
    optimizers: Mapping[str, Callable[[list[Value]], Optimizer]],
    steps: int = 50,
    spans: tuple[Span, Span] | None = None,
    ax: Any = None,
    title: str | None = None,
) -> Any:
    """Plot the contours of a function of two Values, and each optimiser's path from `start`.

    An optimiser is given as a function of the parameters, such as `lambda p: SGD(p, 0.1)`.
    """
    ax, paths = axes(ax), [_descend(surface, start, make, steps) for make in optimizers.values()]
    for name, path in zip(optimizers, paths, strict=True):
        (line,) = ax.plot(*path.T, ".-", markersize=3, linewidth=1.1, label=name)
        ax.scatter(*path[-1], 50, line.get_color(), edgecolors="white", zorder=3)
    ax.plot(*start, "ks", markersize=5)
    ax.margins(0.15)
    xlim, ylim = spans or (ax.get_xlim(), ax.get_ylim())
    u, v = np.meshgrid(*[np.linspace(low, high, 120) for low, high in (xlim, ylim)])
    heights = record(surface)(u.ravel(), v.ravel()).reshape(u.shape)
    levels = np.unique(np.quantile(heights, np.linspace(0.08, 0.99, 12) ** 2))
    ax.contour(
        u, v, heights, levels, colors="#b8bec8", linewidths=0.7, linestyles="solid", zorder=0
    )
    return finished(ax, title, xlim=xlim, ylim=ylim, xlabel="w1", ylabel="w2")


def _descend(
    surface: Callable[..., Value],
    start: Sequence[float],
    make: Callable[[list[Value]], Optimizer],
    steps: int,
) -> Any:
    point = [Value(x) for x in start]
    optimizer, path = make(point), [list(start)]
    for _ in range(steps):
        try:
            surface(*point).backward()
            optimizer.step()
        except DomainError:  # a path that runs away is drawn as far as it got
            if len(path) == 1:
                raise
            break
        path.append([x.data for x in point])
    return np.array(path)
