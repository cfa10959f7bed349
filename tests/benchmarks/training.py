"""`fit` against PyTorch, JAX and scikit-learn: the same net, data, batches and Adam, in float64.

Each time includes building the model and any recording or compiling, and leaves out imports.
"A step" is the difference between a long and a short run, divided by the steps between them.
"""

import itertools
import time
import tracemalloc
import warnings

import numpy as np
from harness import duration, header, in_process, row, run

LARGE = "784-64-128-512-10"
# rows, batch size, epochs, activation
NETS = {
    "2-4-1": (4, 4, 2000, "tanh"),
    "2-16-16-1": (100, 100, 2000, "relu"),
    "64-32-10": (1600, 32, 40, "relu"),
    LARGE: (4000, 64, 30, "relu"),
}


def problem(net):
    from gradtrace.nn import datasets

    sizes, rows = [int(n) for n in net.split("-")], NETS[net][0]
    if net == LARGE:
        return sizes, *datasets.split(*datasets.digits(), 0.8)[0]
    if sizes[-1] == 1:
        return sizes, *(datasets.xor() if rows == 4 else datasets.moons(rows))
    X = np.random.default_rng(0).normal(size=(rows, sizes[0]))
    return sizes, X, X[:, :10].argmax(axis=1)


def batches(rows, batch, epochs):
    rng = np.random.default_rng(0)
    for _ in range(epochs):
        if batch == rows:
            yield slice(None)
        else:
            yield from np.split(rng.permutation(rows), range(batch, rows, batch))


def with_gradtrace(sizes, X, y, batch, activation):
    from gradtrace import nn

    def train(epochs):
        model = nn.MLP(sizes[0], sizes[1:], activation, seed=0)
        loss = nn.mse if sizes[-1] == 1 else nn.cross_entropy_with_logits
        nn.fit(model, X, y, loss, nn.Adam(model.parameters()), epochs, batch, progress=False)

    return train


def with_torch(sizes, X, y, batch, activation, precision="float64"):
    import torch

    torch.set_default_dtype(dtype := getattr(torch, precision))
    torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()  # its lazy imports
    X = torch.tensor(X, dtype=dtype)
    y = torch.tensor(y[:, None], dtype=dtype) if sizes[-1] == 1 else torch.tensor(y)

    def train(epochs):
        bend = torch.nn.Tanh if activation == "tanh" else torch.nn.ReLU
        parts = [p for a, b in itertools.pairwise(sizes) for p in (torch.nn.Linear(a, b), bend())]
        model = torch.nn.Sequential(*parts[:-1])
        loss = torch.nn.MSELoss() if sizes[-1] == 1 else torch.nn.CrossEntropyLoss()
        optimizer = torch.optim.Adam(model.parameters())
        for rows in batches(len(X), batch, epochs):
            optimizer.zero_grad()
            loss(model(X[rows]), y[rows]).backward()
            optimizer.step()

    return train


def with_torch32(*work):
    return with_torch(*work, precision="float32")


def with_jax(sizes, X, y, batch, activation):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    jnp.zeros(1).block_until_ready()  # starts the backend

    def train(epochs):
        def loss(layers, X, y):
            for w, b in layers[:-1]:
                X = getattr(jax.nn, activation)(X @ w + b)
            z = X @ layers[-1][0] + layers[-1][1]
            if sizes[-1] == 1:
                return jnp.mean((z[:, 0] - y) ** 2)
            return -jnp.mean(jax.nn.log_softmax(z)[jnp.arange(len(y)), y])

        @jax.jit
        def step(state, X, y):
            layers, m, s, t = state
            g, t = jax.grad(loss)(layers, X, y), t + 1
            m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
            s = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, s, g)

            def move(w, m, s):
                return w - 1e-3 * m / (1 - 0.9**t) / (jnp.sqrt(s / (1 - 0.999**t)) + 1e-8)

            return jax.tree.map(move, layers, m, s), m, s, t

        rng = np.random.default_rng(0)
        layers = [
            (rng.normal(0, a**-0.5, (a, b)), np.zeros(b)) for a, b in itertools.pairwise(sizes)
        ]
        zeros = jax.tree.map(np.zeros_like, layers)
        state = jax.device_put((layers, zeros, zeros, np.float64(0)))
        whole = jax.device_put((X, y)) if batch == len(X) else None
        for rows in batches(len(X), batch, epochs):
            state = step(state, *(whole or (X[rows], y[rows])))
        jax.block_until_ready(state)

    return train


def with_sklearn(sizes, X, y, batch, activation):
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    warnings.simplefilter("ignore")
    kind = MLPRegressor if sizes[-1] == 1 else MLPClassifier
    options = {"activation": activation, "batch_size": batch, "alpha": 0, "n_iter_no_change": 10**6}
    return lambda epochs: kind(hidden_layer_sizes=sizes[1:-1], max_iter=epochs, **options).fit(X, y)


def timed(name, net):
    """Return the time to a trained model, and the time of a step."""
    rows, batch, epochs, activation = NETS[net]
    train = globals()[f"with_{name}"](*problem(net), batch, activation)

    def seconds(epochs):
        start = time.perf_counter()
        train(epochs)
        return time.perf_counter() - start

    repeats = range(2 if net == LARGE else 3)
    whole, short = (min(seconds(n) for _ in repeats) for n in (epochs, 1))
    return whole, (whole - short) / ((epochs - 1) * -(-rows // batch))


def peers(nets=NETS, names=("torch", "jax", "torch32", "sklearn")):
    header("Net", "Time", "gradtrace", *names)
    for net in nets:
        ours, *theirs = (in_process(__file__, timed, name, net) for name in ("gradtrace", *names))
        for i, what in enumerate(("to a trained model", "a step")):
            row(
                net,
                what,
                duration(ours[i]),
                *(f"{duration(t[i])} ({t[i] / ours[i]:.1f}x)" for t in theirs),
            )


def digits():
    from gradtrace import nn

    (X, y), (test_X, test_y) = nn.datasets.split(*nn.datasets.digits(), 0.8)
    header("Seed", "Accuracy after 15 epochs", "Recording, compiling and one step")
    for seed in range(3):
        model = nn.MLP(784, [64, 128, 512, 10], output="softmax", seed=seed)
        optimizer = nn.Adam(model.parameters())
        start = time.perf_counter()
        nn.fit(model, X[:1], y[:1], nn.cross_entropy, nn.SGD(model.parameters(), 0.0), 1)
        recording = time.perf_counter() - start
        nn.fit(model, X, y, nn.cross_entropy, optimizer, 15, 64, progress=False)
        row(
            seed,
            f"{np.mean(model.predict(test_X).argmax(axis=1) == test_y):.1%}",
            duration(recording),
        )
    header("predict, 2-64-64-1", "Time", "Peak memory")
    model = nn.MLP(2, [64, 64, 1], seed=0)
    for rows in (100_000, 1_000_000, 10_000_000):
        X = np.random.default_rng(0).normal(size=(rows, 2))
        tracemalloc.start()
        start = time.perf_counter()
        model.predict(X)
        row(
            f"{rows:,} rows",
            duration(time.perf_counter() - start),
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB",
        )
        tracemalloc.stop()


def main():
    peers()
    digits()


if __name__ == "__main__":
    run(globals())
