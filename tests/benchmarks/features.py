"""Every feature through Python, the command and the notebook display, at growing sizes.

Graphs come in three shapes. A cell gives the slowest of them, marked w(ide), d(eep) or s(hared).
"""

import copy
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import best_time, duration, header, row, run

from gradtrace import autograd as ag
from gradtrace import nn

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


def networks():
    nets = [(2, 2, 2), (2, 16, 16, 2), (64, 100, 60, 10), (784, 64, 128, 512, 10)]
    times = [{name: timed(work) for name, work in network_features(net).items()} for net in nets]
    header("Network", *("-".join(map(str, net)) for net in nets))
    for name in times[0]:
        row(name, *(duration(column[name][0]) + column[name][1] for column in times))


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


if __name__ == "__main__":
    run(globals())
