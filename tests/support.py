"""Shared by the tests: the case files, random graphs, and mpmath as an independent reference."""

import importlib
import json
import os
import random
from pathlib import Path

import mpmath as mp
import pytest

from gradtrace import autograd, nn
from gradtrace.autograd import Value

ROOT = Path(__file__).parent.parent
NO_SKIPS = bool(os.environ.get("GRADTRACE_NO_SKIPS"))
mp.mp.dps = 60

FUNCTIONS = {name: getattr(autograd, name) for name in autograd.__all__}
FUNCTIONS |= {"max": autograd.maximum, "min": autograd.minimum}

_IN_MPMATH = "exp expm1 log log1p sqrt sin cos tan asin acos atan sinh cosh tanh sign pi"
EXACT = {name: getattr(mp, name) for name in _IN_MPMATH.split()} | {
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "softplus": lambda x: mp.log(1 + mp.exp(x)),
    "relu": lambda x: max(x, mp.mpf(0)),
    "leaky_relu": lambda x, k=0.01: x if x > 0 else k * x,
    "step": lambda x: mp.mpf(x > 0),
    "logsumexp": lambda *xs: mp.log(sum(map(mp.exp, xs))),
    "total": sum,
    "dot": lambda ws, xs, b=0: mp.fdot(ws, xs) + b,
}


def cases(name):
    rows = json.loads((ROOT / "tests" / "data" / f"{name}.json").read_text(encoding="utf-8"))
    return pytest.mark.parametrize(
        "case", rows, ids=[row.get("name", row.get("typed")) for row in rows]
    )


def required(module):
    """Import an optional module: skip without it, except in CI."""
    return importlib.import_module(module) if NO_SKIPS else pytest.importorskip(module)


def build(inputs, steps):
    """Return labelled Values for inputs and for steps written in Python."""
    nodes = {name: Value(x, name) for name, x in inputs.items()}
    for name, text in steps:
        nodes[name] = eval(text, dict(FUNCTIONS), nodes).named(name)
    return nodes


def exactly(inputs, steps):
    """Return the last step's value by mpmath."""
    values = {name: mp.mpf(x) for name, x in inputs.items()}
    for name, text in steps:
        values[name] = eval(text, dict(EXACT), values)
    return values[steps[-1][0]]


def exact_slope(inputs, steps, by, order=1):
    return float(mp.diff(lambda x: exactly(inputs | {by: x}, steps), inputs[by], order))


SMOOTH = [
    "{a} + {b}", "{a} - {b}", "{a} * {b}", "{a} * {a}", "2.5 - {a}", "-{a}", "{a} / (1.5 + {b}**2)",
    "sin({a})", "cos({a})", "tanh({a})", "sigmoid({a})", "atan({a})", "softplus({a})",
    "exp(sin({a}))", "log(1 + {a}**2)", "sqrt(0.5 + {a}**2)", "2**tanh({a})",
    "(2 + cos({a}))**tanh({b})",
    "total([{a}, {b}, {c}, 0.5])", "logsumexp({a}, {b}, {c})", "dot([{a}, 0.3], [{b}, {c}], {a})",
    "dot([{a}, {b}], [{c}, {a}])",
]  # fmt: skip
KINKED = [
    "relu({a} - 0.1)",
    "abs({a} + 0.2)",
    "leaky_relu({a} - 0.3)",
    "max({a}, 0.7 * {b} + 0.1)",
    "min({a}, 0.4)",
]


def random_graph(seed, size=10, forms=SMOOTH + KINKED):
    """Return inputs and steps, each of which is used by a later one."""
    rng = random.Random(seed)
    inputs = {name: rng.uniform(-1.5, 1.5) for name in ("x", "y", "w")}
    names, steps = list(inputs), []
    for i in range(size):
        a, b, c = names[-1], rng.choice(names), rng.choice(names)
        steps.append((f"u{i}", rng.choice(forms).format(a=a, b=b, c=c)))
        names.append(f"u{i}")
    return inputs, [*steps, ("out", f"{names[-1]} + {rng.choice(names)} * x + sin(y)")]


def neuron():
    """Return the nodes of L = (sigmoid(w x) - y)^2."""
    return build(
        {"w": 0.7, "x": 1.5, "y": 0.2}, [("z", "w*x"), ("a", "sigmoid(z)"), ("L", "(a - y)**2")]
    )


def mazur():
    """Return Matt Mazur's network and its loss."""
    weights = [[[0.15, 0.2], [0.25, 0.3]], [[0.4, 0.45], [0.5, 0.55]]]
    model = nn.MLP.from_weights(weights, [0.35, 0.6], "sigmoid", "sigmoid")
    return model, (nn.sse(model([0.05, 0.1]), [0.01, 0.99]) / 2).named("E")


def close(expected, rel=1e-12, abs=0.0):
    return pytest.approx(expected, rel=rel, abs=abs)


MARKUP = [
    "</script><script>alert(1)</script>",
    '<img src=x onerror="alert(1)">',
    "a & b &amp; c",
    r"\G \N \l $x$ {y|z}",
    "<b></b> --> ]]> $data",
]
