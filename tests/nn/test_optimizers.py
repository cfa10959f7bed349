import numpy as np
import pytest

from gradtrace import nn
from gradtrace.autograd import Value
from support import close, required


def surface(a, b, c):
    return (1 - a) ** 2 + 3 * (b - a * a) ** 2 + (c * a).tanh()


def both_paths(name, settings, schedule=None, scheduler=None):
    torch = required("torch")
    ours = [Value(x) for x in (-0.7, 1.1, 0.4)]
    theirs = [torch.tensor(np.array(x.data), requires_grad=True) for x in ours]
    optimizer = getattr(nn, name)(ours, **settings | ({"lr": schedule} if schedule else {}))
    reference = getattr(torch.optim, name)(theirs, **settings)
    decay = scheduler and scheduler(torch.optim.lr_scheduler, reference)
    for step in range(20):
        for (a, b, c), stepper in ((ours, optimizer), (theirs, reference)):
            stepper.zero_grad()
            surface(a, b, c if step % 3 else a).backward()  # c sits out every third step
            stepper.step()
        if decay:
            decay.step()
    return [x.data for x in ours], [x.item() for x in theirs]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("SGD", "Adagrad", "RMSprop", "Adam")),
        ("SGD", {"lr": 0.02, "momentum": 0.9}),
        ("Adagrad", {"lr": 0.3, "eps": 0.01}),
        ("RMSprop", {"lr": 0.05, "alpha": 0.8, "eps": 0.01}),
        ("Adam", {"lr": 0.1, "betas": (0.7, 0.9), "eps": 0.01}),
    ],
)
def test_twenty_steps_match_pytorch(name, settings):
    ours, theirs = both_paths(name, settings)
    assert ours == close(theirs, 1e-10)


@pytest.mark.parametrize(
    ("schedule", "scheduler"),
    [
        (nn.StepDecay(0.05, 6, 0.5), lambda module, o: module.StepLR(o, 6, 0.5)),
        (nn.ExponentialDecay(0.05, 0.9), lambda module, o: module.ExponentialLR(o, 0.9)),
    ],
)
def test_schedules_match_pytorch(schedule, scheduler):
    ours, theirs = both_paths("SGD", {"lr": 0.05}, schedule, scheduler)
    assert ours == close(theirs, 1e-10)


def test_a_gradient_is_applied_once():
    a, b = Value(1.0), Value(1.0)
    optimizer = nn.SGD([a, b], 0.25)
    (a + b).backward()
    optimizer.step()
    (2 * a).backward()
    optimizer.step()
    with pytest.warns(UserWarning, match="no new gradients"):
        optimizer.step()
    assert (a.data, b.data) == (0.25, 0.75)


def test_several_passes_must_be_accumulated():
    w = Value(1.0)
    optimizer = nn.SGD([w], 0.125)
    (2 * w).backward()
    (3 * w).backward()
    with pytest.raises(nn.GradientError, match="accumulate=True"):
        optimizer.step()
    optimizer.zero_grad()
    (2 * w).backward(accumulate=True)
    (3 * w).backward(accumulate=True)
    optimizer.step()
    assert w.data == 1 - 5 * 0.125


def test_a_step_that_overflows_is_not_taken():
    w = Value(1.0)
    (1e300 * w).backward()
    with pytest.raises(nn.DivergenceError, match="learning rate"):
        nn.SGD([w], 1e300).step()
    assert w.data == 1
