"""Neurons, layers and networks made of Values, with losses, optimisers and training."""

# Absolute imports, so that a bare `import nn` in the checkout yields the same classes.
from gradtrace.nn import datasets, plots
from gradtrace.nn.entropy import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    cross_entropy,
    cross_entropy_with_logits,
)
from gradtrace.nn.errors import DivergenceError, GradientError, StorageError
from gradtrace.nn.history import History
from gradtrace.nn.layers import MLP, Layer, Neuron
from gradtrace.nn.losses import hinge, l2_penalty, mae, mse, perceptron_loss, sse
from gradtrace.nn.module import Module
from gradtrace.nn.optimizers import (
    SGD,
    Adagrad,
    Adam,
    ExponentialDecay,
    Optimizer,
    RMSprop,
    StepDecay,
)
from gradtrace.nn.perceptron import Perceptron
from gradtrace.nn.storage import load, save
from gradtrace.nn.training import fit

__all__ = [
    "MLP",
    "SGD",
    "Adagrad",
    "Adam",
    "DivergenceError",
    "ExponentialDecay",
    "GradientError",
    "History",
    "Layer",
    "Module",
    "Neuron",
    "Optimizer",
    "Perceptron",
    "RMSprop",
    "StepDecay",
    "StorageError",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cross_entropy",
    "cross_entropy_with_logits",
    "datasets",
    "fit",
    "hinge",
    "l2_penalty",
    "load",
    "mae",
    "mse",
    "perceptron_loss",
    "plots",
    "save",
    "sse",
]
