"""Every feature through Python, the command and the notebook display, at growing sizes.

Graphs come in three shapes. A cell gives the slowest of them, marked w(ide), d(eep) or s(hared).
"""

import copy
import io
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import best_time, duration, header, row, run
from matplotlib import pyplot

from gradtrace import autograd as ag
from gradtrace import nn
from gradtrace.nn import datasets, plots

SIZES = (10, 100, 1000, 10_000)
FOLDER = tempfile.TemporaryDirectory()
SHEET, MODEL = Path(FOLDER.name, "sheet.txt"), Path(FOLDER.name, "model.npz")


def wide(size):
    terms = range(size // 3)
    lines = [f"w{i} = {np.sin(i + 1):.3f}; u{i} = tanh(w{i} x)" for i in terms]
    return [*lines, f"y = sum({', '.join(f'u{i}' for i in terms)})"]


def deep(size):
    steps = size // 2
    return ["u0 = 2x", *(f"u{i + 1} = sin(u{i}) + 0.01" for i in range(steps)), f"y = u{steps}"]


def shared(size):
    steps = size // 3
    lines = [f"u{i + 2} = sin(u{i + 1} x) + u{i}" for i in range(steps)]
    return ["u0 = sin x; u1 = cos x", *lines, f"y = u{steps + 1}"]


def command(text, *options):
    SHEET.write_text(text)
    arguments = [sys.executable, "-m", "gradtrace.autograd", SHEET, *options]
    done = subprocess.run(arguments, capture_output=True, cwd=FOLDER.name, text=True)
    if done.returncode == 2 and "A picture holds" in done.stderr:
        raise ag.TooLargeError
    assert not done.stderr, done.stderr


def moved(x, y):
    x.data += 1e-9
    y.forward()


FEATURES = {
    "`parse`": lambda text, x, y: ag.parse(text),
    "`backward`": lambda text, x, y: y.backward(),
    "`forward`": lambda text, x, y: moved(x, y),
    "`grad`, as a graph": lambda text, x, y: ag.grad(y, x, create_graph=True),
    "pickle and copy": lambda text, x, y: (pickle.loads(pickle.dumps(y)), copy.deepcopy(y)),
    "`jacobian`, shown": lambda text, x, y: ag.jacobian(y)._repr_html_(),
    "`trace`, shown": lambda text, x, y: ag.trace(y)._repr_html_(),
    "`trace`, whole as LaTeX": lambda text, x, y: ag.trace(y).to_latex(None),
    "`explain`, shown": lambda text, x, y: ag.explain(y, x)._repr_html_(),
    "`draw`, shown": lambda text, x, y: ag.draw(y)._repr_html_(),
    "`draw(around=)`": lambda text, x, y: ag.draw(y, around=x).svg,
    "`stepper`": lambda text, x, y: ag.stepper(y),
    "`stepper`, shown": lambda text, x, y: ag.stepper(y)._repr_html_(),
    "`check`, a right number": lambda text, x, y: ag.check(y, {x: ag.grad(y, x)[0]}),
    "`check`, a wrong number": lambda text, x, y: ag.check(y, {x: "0.1234"})._repr_html_(),
    "`check`, a wrong formula": lambda text, x, y: ag.check(y, {x: "u0 (1 - x) + u1"}),
    "`gradcheck`": lambda text, x, y: ag.gradcheck(y),
    "`to_sympy`": lambda text, x, y: ag.to_sympy(y),
    "command": lambda text, x, y: command(text),
    "command, `--json`, a wrong claim": lambda text, x, y: command(f"{text}; dy/dx = u0", "--json"),
    "command, `--svg --html`": lambda text, x, y: command(text, "--svg=y.svg", "--html=y.html"),
}


def timed(work):
    """Return the best time of `work`, and a note if it was refused as too large."""
    start = time.perf_counter()
    try:
        work()
    except ag.TooLargeError:
        return time.perf_counter() - start, ", refused"
    first = time.perf_counter() - start
    return best_time(work, 0.1, least=2) if first < 0.5 else first, ""


def graphs():
    def one(feature, shape, size):
        text = "\n".join(["x = 0.3", *shape(size)])
        sheet = ag.parse(text)
        seconds, note = timed(lambda: feature(text, sheet["x"], sheet.output))
        return seconds, f"{duration(seconds)} {shape.__name__[0]}{note}"

    header("Nodes", *(f"{size:,}" for size in SIZES))
    for name, feature in FEATURES.items():
        row(name, *(max(one(feature, s, size) for s in (wide, deep, shared))[1] for size in SIZES))


def network_features(sizes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, sizes[0])), rng.integers(0, sizes[-1], 1000)
    model = nn.MLP(sizes[0], sizes[1:], "tanh", "softmax", seed=0)
    twin, weight = copy.deepcopy(model), model.parameters()[0]
    loss, optimizer = nn.cross_entropy(model(X[0]), y[0]), nn.Adam(twin)
    return {
        "`MLP`": lambda: nn.MLP(sizes[0], sizes[1:]),
        "a step, node by node": lambda: (
            nn.cross_entropy(twin(X[0]), y[0]).backward(),
            optimizer.step(),
        ),
        "`fit`, an epoch of 1,000 rows": lambda: nn.fit(twin, X, y, nn.cross_entropy, None, 1, 50),
        "`predict`, 1,000 rows": lambda: model.predict(X),
        "`save` and `load`": lambda: (nn.save(model, MODEL), nn.load(MODEL)),
        "`draw`, shown": lambda: ag.draw(loss)._repr_html_(),
        "`stepper`, shown": lambda: ag.stepper(loss)._repr_html_(),
        "`explain`, shown": lambda: ag.explain(loss, weight)._repr_html_(),
        "`check`, a wrong formula": lambda: ag.check(loss, {weight: "a1_0 w2_0_0"}),
    }


def compare(title, sizes, features):
    times = [
        {name: timed(work) for name, work in features(size).items()} for size in sizes.values()
    ]
    header(title, *sizes)
    for name in times[0]:
        row(name, *(duration(column[name][0]) + column[name][1] for column in times))


def networks():
    nets = [(2, 2, 2), (2, 16, 16, 2), (64, 100, 60, 10), (784, 64, 128, 512, 10)]
    compare("Network", {"-".join(map(str, net)): net for net in nets}, network_features)


def shown(ax):
    ax.figure.savefig(io.BytesIO(), format="png")
    pyplot.close(ax.figure)


def data_features(size):
    moons, sine = datasets.moons(size), datasets.noisy_sine(size)
    classifier, curve = nn.MLP(2, [16, 1], seed=0), nn.MLP(1, [16, 1], "tanh", seed=0)
    history = nn.fit(
        curve, *datasets.noisy_sine(), epochs=size, snapshots=size // 20, progress=False
    )
    tape = ag.record(lambda a, b: ag.tanh(a * b) + ag.exp(-a) * b)

    def plot(ax=None):
        return plots.fitted_curve(curve, *sine, ax=ax)

    return {
        "`moons` and `split`": lambda: datasets.split(*datasets.moons(size)),
        "a tape's `value_and_grad`": lambda: tape.value_and_grad(*moons[0].T),
        "`Perceptron`, 5 epochs, shown": lambda: (
            nn.Perceptron(2).fit(*moons, 5, quiet=True)._repr_html_()
        ),
        "`decision_boundary`": lambda: shown(plots.decision_boundary(classifier, *moons)),
        "`fitted_curve`": lambda: shown(plot()),
        "`loss_curves`": lambda: shown(history.plot()),
        "`optimizer_paths`": lambda: shown(
            plots.optimizer_paths(lambda a, b: a**2 + 9 * b**2, (4, 1), {"Adam": nn.Adam}, size)
        ),
        "`epoch_slider`, shown": lambda: plots.epoch_slider(curve, history, plot)._repr_html_(),
    }


def data():
    sizes = (100, 1000, 10_000, 100_000)
    compare("Rows, epochs or steps", {f"{size:,}": size for size in sizes}, data_features)


def views():
    def chain(steps):
        x = y = ag.Value(0.5, "x")
        for _ in range(steps):
            y = (y * x).tanh()
        return y

    large = nn.MLP(784, [64, 128, 512, 10], output="softmax", seed=0)
    large_loss = nn.cross_entropy(large([0.5] * 784), 3)
    header("View", "Time", "Size")
    for name, work in {
        "`draw`, 30 nodes": lambda: ag.draw(chain(15)).svg,
        "`draw`, a 300-step chain that reuses its input": lambda: ag.draw(chain(300)).svg,
        "`draw`, the loss of 784-64-128-512-10": lambda: ag.draw(large_loss).svg,
        "`stepper`, 300 nodes": lambda: ag.stepper(chain(150)).html,
        "the same in a notebook, with its static view": lambda: ag.stepper(
            chain(150)
        )._repr_html_(),
    }.items():
        row(name, duration(timed(work)[0]), f"{len(work().encode()) / 1000:.0f} kB")


def start_up():
    def python(code):
        return best_time(lambda: subprocess.run([sys.executable, "-c", code], check=True), 2)

    header("Import", "Time")
    for module in ("numpy", "gradtrace.autograd", "gradtrace.nn"):
        row(f"`{module}`", duration(python(f"import {module}") - python("pass")))


def main():
    start_up()
    views()
    graphs()
    networks()
    data()


if __name__ == "__main__":
    run(globals())
