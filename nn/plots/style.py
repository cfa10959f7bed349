"""The look that all plots share."""

from typing import Any

from ...autograd.engine.errors import MissingExtraError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
GREY = "#6b7280"


def pyplot() -> Any:
    """Return matplotlib's pyplot, or say how to install it."""
    try:
        from matplotlib import pyplot
    except ImportError:
        raise MissingExtraError.of("matplotlib", "plots") from None
    return pyplot


def panels(n: int, width: float = 3.4, height: float = 2.9) -> list[Any]:
    """Return `n` Axes side by side in a new figure, each of this size in inches."""
    _, row = pyplot().subplots(
        1, n, figsize=(n * width, height), layout="constrained", squeeze=False
    )
    for ax in row[0]:
        ax.set_prop_cycle(color=COLOURS)
        ax.spines[["top", "right"]].set_visible(False)
    return list(row[0])


def axes(ax: Any, width: float = 5.6, height: float = 3.5) -> Any:
    """Return `ax`, or new Axes of this size if it is None."""
    return panels(1, width, height)[0] if ax is None else ax


def finished(ax: Any, title: str | None, **settings: Any) -> Any:
    """Set the title and other properties, add a legend if anything has a label, and return `ax`."""
    ax.set(**settings)
    if title is not None:
        ax.set_title(title, fontsize="medium")
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small", framealpha=0.85, edgecolor="none")
    return ax
