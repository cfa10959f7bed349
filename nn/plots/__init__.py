"""Plots on matplotlib. Each takes an optional Axes and returns the Axes that it drew on."""

from .functions import activations, curves, optimizer_paths
from .models import decision_boundary, fitted_curve, gradient_sizes, images, loss_curves
from .slider import epoch_slider
from .style import panels

__all__ = [
    "activations",
    "curves",
    "decision_boundary",
    "epoch_slider",
    "fitted_curve",
    "gradient_sizes",
    "images",
    "loss_curves",
    "optimizer_paths",
    "panels",
]
