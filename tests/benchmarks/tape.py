"""Value and gradient from a tape, against CasADi's SX. Set-up is timed apart from a call."""

import math
import random
import time

import numpy as np
from harness import best_time, duration, header, in_process, row, run

INPUTS = 5


def expression(xs, size, library):
    """Return a seeded random graph of `size` operations, all of which reach the result."""
    rng, nodes = random.Random(size), list(xs)
    for _ in range(size // 2):
        a, b = rng.choice(nodes[-8:]), rng.choice(nodes)
        term = rng.choice(
            [
                lambda a, b: a * b,
                lambda a, b: a - b,
                lambda a, b: library.sin(a),
                lambda a, b: library.tanh(b),
            ]
        )(a, b)
        nodes.append(
            rng.choice([lambda a, b: a + b, lambda a, b: a - b])(term, nodes[-1])
            if len(nodes) % 3
            else library.sin(nodes[-1] * term)
        )
    return nodes[-1]


def timed(name, size, points):
    data = np.random.default_rng(0).uniform(-0.5, 0.5, (INPUTS, points))
    arguments = list(data) if points > 1 else data[:, 0].tolist()
    if name == "casadi":
        import casadi

        start = time.perf_counter()
        x = casadi.SX.sym("x", INPUTS)
        y = expression(casadi.vertsplit(x), size, casadi)
        function = casadi.Function("f", [x], [y, casadi.gradient(y, x)])
        function = function.map(points) if points > 1 else function

        def work():
            return [result.full() for result in function(data)]
    else:
        from gradtrace import autograd

        start = time.perf_counter()
        tape = autograd.record(lambda *xs: expression(xs, size, autograd))

        def work():
            return tape.value_and_grad(*arguments)

    value = float(np.ravel(work()[0])[0])
    return time.perf_counter() - start, best_time(work), value


def main():
    header("Operations", "Points", "Time", "gradtrace", "CasADi SX")
    for size, points in ((50, 1), (1000, 10_000), (10_000, 1)):
        ours, theirs = (
            in_process(__file__, timed, name, size, points) for name in ("gradtrace", "casadi")
        )
        assert math.isclose(ours[2], theirs[2], rel_tol=1e-6, abs_tol=1e-12)
        for i, what in ((1, "a call"), (0, "set-up and first call")):
            row(
                f"{size:,}",
                f"{points:,}",
                what,
                duration(ours[i]),
                f"{duration(theirs[i])} ({theirs[i] / ours[i]:.2g}x)",
            )


if __name__ == "__main__":
    run(globals())
