"""Plots of models, their data and their training."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ...autograd.engine.derivatives import grad
from ...autograd.engine.errors import InputError
from ...autograd.engine.graph import topological_order
from ...autograd.engine.groups import Group, groups_of
from ...autograd.engine.value import Value
from ..data import as_samples, as_table
from .style import COLOURS, GREY, axes, finished

if TYPE_CHECKING:
    from ..history import History

_MARKERS = "os^Dv<>p"


def _predictions(model: Any, X: Any) -> Any:
    return np.asarray(getattr(model, "predict", model)(X)).reshape(len(X), -1)


def decision_boundary(
    model: Any,
    X: Any,
    y: Any,
    threshold: float | None = None,
    ax: Any = None,
    title: str | None = None,
) -> Any:
    """Plot labelled points of two inputs over the regions that a model gives to each class.

    `model` has a `predict`, or is a function of an array of rows. Several outputs vote by the
    largest. One is cut at `threshold`: by default halfway between the two labels, so pass 0 for a
    logit trained on 0/1 labels. A Perceptron is drawn with its normal.
    """
    X, y = as_samples(X, y)
    if X.shape[1] != 2:
        raise InputError(f"A decision boundary needs 2 inputs, got {X.shape[1]}.")
    ax, labels = axes(ax), y[:, 0] if y.shape[1] == 1 else y.argmax(axis=1)
    classes, margin = np.unique(labels), 0.2 * np.ptp(X, axis=0) + 0.2
    u, v = np.meshgrid(*np.linspace(X.min(axis=0) - margin, X.max(axis=0) + margin, 200).T)
    neuron = getattr(model, "neuron", None)
    scores = _predictions(neuron or model, np.column_stack([u.ravel(), v.ravel()]))
    if scores.shape[1] == 1:
        if threshold is None:
            threshold = 0.0 if neuron else (classes[0] + classes[-1]) / 2
        scores = np.hstack([threshold - scores, scores - threshold])
    for k in range(scores.shape[1]):
        lead = (scores[:, k] - np.delete(scores, k, axis=1).max(axis=1)).reshape(u.shape)
        if lead.max() > 0:
            ax.contourf(u, v, lead, [0, np.inf], colors=[COLOURS[k % 8]], alpha=0.15)
        if lead.min() < 0 < lead.max():
            ax.contour(u, v, lead, [0], colors=GREY, linewidths=1)
    for rank, label in enumerate(classes):
        k = (int(label) if scores.shape[1] > 2 else rank) % 8
        size = 70 if len(X) < 20 else 20
        ax.scatter(
            *X[labels == label].T,
            size,
            COLOURS[k],
            marker=_MARKERS[k],
            edgecolors="white",
            linewidths=0.5,
            label=f"{label:g}",
        )
    if neuron and model.weights.any():
        normal, centre = model.weights / np.linalg.norm(model.weights), X.mean(axis=0)
        foot = centre - model.distance([centre])[0] * normal
        ax.annotate("w", foot, foot + normal * margin.min(), arrowprops={"arrowstyle": "<-"})
    finished(ax, title, xlabel="input 0", ylabel="input 1", aspect="equal" if neuron else "auto")
    # The data fill the plot, so the legend stands beside it.
    ax.legend(
        loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0, borderaxespad=0
    )
    return ax


def fitted_curve(
    model: Any,
    X: Any,
    y: Any,
    validation: Any = None,
    truth: Any = None,
    span: tuple[float, float] | None = None,
    ax: Any = None,
    title: str | None = None,
) -> Any:
    """Plot a model of one input over its data, with `validation` points and the `truth` if given.

    `model` is as for `decision_boundary`, or a dict of such by name.
    """
    X, y = as_samples(X, y)
    if X.shape[1] != 1 or y.shape[1] != 1:
        raise InputError(f"A curve needs 1 input and 1 target, got {X.shape[1]} and {y.shape[1]}.")
    ax = axes(ax)
    low, high = span or (X.min(), X.max())
    grid = np.linspace(low, high, 400)[:, None]
    ax.scatter(X, y, 14, "#333333", label="training" if validation else None, zorder=3)
    if validation:
        ax.scatter(
            *as_samples(*validation),
            14,
            "white",
            edgecolors=GREY,
            linewidths=0.7,
            label="validation",
        )
    if truth:
        ax.plot(grid, truth(grid), ":", color=GREY)
    for name, one in model.items() if isinstance(model, Mapping) else [(None, model)]:
        ax.plot(grid, _predictions(one, grid), label=name, zorder=4)
    margin = 0.5 * np.ptp(y) or 1.0
    return finished(ax, title, xlabel="x", ylabel="y", ylim=(y.min() - margin, y.max() + margin))


def loss_curves(
    history: "History | Mapping[str, History]", ax: Any = None, title: str | None = None
) -> Any:
    """Plot one run's losses and its best epoch, or the training losses of several runs by name."""
    ax = axes(ax)
    if isinstance(history, Mapping):
        losses = {name: run.train_loss for name, run in history.items()}
    else:
        losses = {"training": history.train_loss, "validation": history.validation_loss}
        ax.axvline(
            history.best_epoch, color=GREY, linestyle=":", label=f"best epoch: {history.best_epoch}"
        )
    for name, curve in losses.items():
        if curve:
            ax.plot(curve, label=name, linewidth=1.3)
    every = np.concatenate(list(losses.values()))
    scale = "log" if every.max() > 10 * every.min() > 0 else "linear"
    return finished(ax, title, xlabel="epoch", ylabel="mean loss", yscale=scale)


def gradient_sizes(
    loss: Value | Mapping[str, Value], ax: Any = None, title: str | None = None
) -> Any:
    """Plot the RMS gradient of each layer's parameters, for one loss or for several by name."""
    ax = axes(ax)
    for name, output in loss.items() if isinstance(loss, Mapping) else [(None, loss)]:
        leaves = [node for node in topological_order([output]) if not node.operation]
        layers: dict[Group, list[float]] = {}
        for leaf, gradient in zip(leaves, grad(output, leaves), strict=True):
            for group in groups_of(leaf):
                if group.kind == "layer":
                    layers.setdefault(group, []).append(gradient)
        if not layers:
            raise InputError("This loss comes from no Layer, so there is nothing to plot.")
        sizes = [np.sqrt(np.mean(np.square(gradients))) for gradients in layers.values()]
        ax.plot(range(1, len(sizes) + 1), sizes, "o-", label=name)
    ax.locator_params(axis="x", integer=True)
    return finished(
        ax,
        title,
        xlabel="layer, counted from the input",
        ylabel="gradient size (RMS)",
        yscale="log",
    )


def images(rows: Any, captions: Any = None, ax: Any = None, title: str | None = None) -> Any:
    """Plot rows of pixels side by side as squares; in blue and red if they have both signs."""
    table = as_table(rows, "rows")
    side = round(table.shape[1] ** 0.5)
    if side**2 != table.shape[1]:
        raise InputError(
            f"Each row must hold a square image, and {table.shape[1]} is not a square."
        )
    ax, top = axes(ax, min(len(table), 10), 1.5), np.abs(table).max() or 1.0
    strip = np.hstack(list(table.reshape(-1, side, side)))
    ax.imshow(
        strip,
        **({"cmap": "RdBu", "vmin": -top} if table.min() < 0 else {"cmap": "gray_r", "vmin": 0}),
        vmax=top,
    )
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.set_xticks(
        [] if captions is None else (np.arange(len(table)) + 0.5) * side,
        None if captions is None else list(captions),
    )
    return finished(ax, title, yticks=[])
