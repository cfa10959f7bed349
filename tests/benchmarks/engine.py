"""Building a graph and differentiating it, against micrograd, PyTorch and PyPI's autograd."""

import gc
import math
import random
import sys
import tracemalloc

from harness import best_time, duration, header, in_process, row, run


def expression(xs, size, relu):
    """Return a result of `size` operations, eight to a round, of the kinds micrograd has."""
    a, b, c = xs
    for _ in range(size // 8):
        d = 0.5 * (a * b + c)
        a, b, c = b, relu(d) - a, d / (d**2 + 1.0)
    return (a + b) * c if size % 8 else c


def contestant(name, size):
    """Return a function that builds the expression and gives its gradient."""
    point = (0.3, -0.7, 0.9)
    if name == "autograd":
        import autograd.numpy as anp

        import autograd

        gradient = autograd.grad(
            lambda *xs: expression(xs, size, lambda x: anp.maximum(x, 0.0)), (0, 1, 2)
        )
        return lambda: (None, gradient(*point))
    if name == "torch":
        import torch

        def leaf(x):
            return torch.tensor(x, dtype=torch.float64, requires_grad=True)
    elif name == "micrograd":
        from micrograd.engine import Value as leaf

        sys.setrecursionlimit(10**6)
    else:
        from gradtrace.autograd import Value as leaf

    def work():
        xs = [leaf(x) for x in point]
        y = expression(xs, size, lambda x: x.relu())
        y.backward()
        return y, [x.grad for x in xs]

    return work


def timed(name, size):
    work = contestant(name, size)
    return best_time(work, 1.0), [float(g) for g in work()[1]]


def bytes_a_node(name, size=10_000):
    work = contestant(name, size)
    tracemalloc.start()
    kept = work()
    return tracemalloc.get_traced_memory()[0] / size if kept else None


def network_step(name):
    """Time one step of a 2-16-16-1 ReLU net on 100 points, node by node."""
    rng = random.Random(0)
    rows = [([rng.gauss(0, 1), rng.gauss(0, 1)], rng.choice([-1.0, 1.0])) for _ in range(100)]
    if name == "micrograd":
        from micrograd.nn import MLP

        random.seed(0)
        model = MLP(2, [16, 16, 1])

        def step():
            loss = sum((model(x) - y) ** 2 for x, y in rows) / len(rows)
            model.zero_grad()
            loss.backward()
            for p in model.parameters():
                p.data -= 1e-3 * p.grad
    else:
        from gradtrace.nn import MLP, SGD

        model = MLP(2, [16, 16, 1], seed=0)
        optimizer = SGD(model.parameters(), lr=1e-3)

        def step():
            loss = sum((model(x)[0] - y) ** 2 for x, y in rows) / len(rows)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()

    return best_time(lambda: [step() for _ in range(5)], 3.0) / 5


def peers():
    names = ["micrograd", "torch", "autograd"]
    header("Operations", "gradtrace", *names)
    for size in (10, 40, 10_000):
        ours, gradient = in_process(__file__, timed, "gradtrace", size)
        cells = []
        for name in names:
            theirs, other = in_process(__file__, timed, name, size)
            assert all(
                math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-300)
                for a, b in zip(gradient, other, strict=True)
            )
            cells.append(f"{duration(theirs)} ({theirs / ours:.1f}x)")
        row(f"{size:,}", duration(ours), *cells)
    ours, theirs = (in_process(__file__, bytes_a_node, name) for name in ("gradtrace", "micrograd"))
    row("bytes an operation", f"{ours:.0f}", f"{theirs:.0f} ({theirs / ours:.1f}x)", "", "")


def time_a_node(size, collecting):
    (gc.enable if collecting else gc.disable)()
    return timed("gradtrace", size)[0] / size


def scaling():
    header("Operations", "Time an operation", "After `gc.disable()`")
    for size in (10_000, 100_000, 1_000_000, 3_000_000):
        times = (
            in_process(__file__, time_a_node, size, collecting) for collecting in (True, False)
        )
        row(f"{size:,}", *map(duration, times))


def network():
    header("Work", "gradtrace", "micrograd")
    ours, theirs = (in_process(__file__, network_step, name) for name in ("gradtrace", "micrograd"))
    row(
        "one step, 2-16-16-1, 100 points",
        duration(ours),
        f"{duration(theirs)} ({theirs / ours:.0f}x)",
    )


def main():
    peers()
    scaling()
    network()


if __name__ == "__main__":
    run(globals())
