"""`fit`: epochs, validation, early stopping, and what happens when training goes wrong."""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..autograd.engine.errors import DomainError, InputError, OperandError, TapeError
from ..autograd.replay.program import watching
from .data import Array, as_samples
from .errors import DivergenceError, bounded, whole_number
from .history import History
from .losses import mse
from .module import Module
from .optimizers import Adam, Optimizer
from .trainer import Loss, Trainer

RUNAWAY = 1e12
"""Training has diverged once the loss is this many times what it started at."""

_QUIET_SECONDS = 2.0


def fit(
    model: Module,
    X: Any,
    y: Any,
    loss: Loss = mse,
    optimizer: Optimizer | None = None,
    epochs: int = 100,
    batch_size: int | None = None,
    validation: tuple[Any, Any] | None = None,
    patience: int | None = None,
    l2: float = 0.0,
    seed: int | None = 0,
    progress: bool = True,
    snapshots: int = 0,
) -> History:
    """Minimise the mean loss, on a tape recorded from one sample. A second call carries on.

    Args:
        model: any Module. Its Values hold the trained weights afterwards.
        X: a row of inputs for each sample: lists, an array or a DataFrame.
        y: a target for each sample. The loss gets one column as a Value, and several as a list.
        loss: any function of (outputs, target).
        optimizer: by default, Adam at rate 0.01, kept with the model for the next call.
        epochs: passes over the data.
        batch_size: rows for each step: all by default, 1 for stochastic descent.
        validation: (X, y) to measure after each epoch.
        patience: stop after this many epochs without a better validation loss, and end on the best
            weights.
        l2: adds this times the sum of the optimiser's squared parameters.
        seed: for shuffling the rows before each epoch.
        progress: show a bar once the run has taken two seconds.
        snapshots: keep a copy of the weights every this many epochs, and after the last.
    """
    if (
        not isinstance(model, Module)
        or not callable(loss)
        or not isinstance(optimizer, Optimizer | None)
    ):
        raise OperandError(
            "fit takes a Module, a loss function and an optimiser, as in fit(model, X, y, "
            "loss=nn.mse, optimizer=nn.Adam(model.parameters()))."
        )
    X, y = as_samples(X, y)
    data, held_out = np.hstack([X, y]), _validation_table(validation, X, y)
    if patience is not None and held_out is None:
        raise InputError("patience watches the validation loss, so it needs validation=(X, y).")
    run = _Run(
        whole_number("epochs", epochs),
        len(data) if batch_size is None else whole_number("batch_size", batch_size),
        None if patience is None else whole_number("patience", patience),
        whole_number("snapshots", int(snapshots), 0),
        progress,
    )
    optimizer = optimizer or _own_optimizer(model)
    trainer = Trainer(model, loss, optimizer, data, X.shape[1], bounded("l2", l2))
    trainer.check(data)
    trainer.audit(data)
    if held_out is not None:
        try:
            trainer.check(held_out)
        except InputError as error:
            raise InputError(f"validation {error}") from None
    if run.batch_size >= len(data):
        data = np.asfortranarray(data)  # each input then lies in one stretch of memory
    shuffler = optimizer.shufflers.setdefault(seed, np.random.default_rng(seed))
    return run.train(model, trainer, data, held_out, shuffler)


def _validation_table(validation: Any, X: Array, y: Array) -> Array | None:
    if validation is None:
        return None
    if not isinstance(validation, (tuple, list)) or len(validation) != 2:
        raise InputError("validation must be a pair (X, y). datasets.split makes one.")
    other_X, other_y = as_samples(validation[0], validation[1], "validation ")
    if (widths := (other_X.shape[1], other_y.shape[1])) != (X.shape[1], y.shape[1]):
        raise InputError(
            f"The validation X and y have {widths} columns, and the training ones "
            f"{(X.shape[1], y.shape[1])}."
        )
    return np.asfortranarray(np.hstack([other_X, other_y]))


def _own_optimizer(model: Module) -> Optimizer:
    parameters, kept = model.parameters(), vars(model).get("_optimizer")
    if kept is None or kept.params != parameters:
        kept = vars(model)["_optimizer"] = Adam(parameters, lr=0.01)
    return kept


class _Run:
    def __init__(
        self, epochs: int, batch_size: int, patience: int | None, snapshots: int, progress: bool
    ) -> None:
        self.epochs, self.batch_size, self.patience = epochs, batch_size, patience
        self.snapshots, self.progress = snapshots, progress
        self.history = History()

    def train(
        self,
        model: Module,
        trainer: Trainer,
        data: Array,
        held_out: Array | None,
        shuffler: np.random.Generator,
    ) -> History:
        history = self.history
        start = latest = sound = best = trainer.checkpoint()
        best_epoch = 0
        try:
            with watching():
                for epoch in self._epochs():
                    loss = trainer.epoch(data, self.batch_size, shuffler)
                    if abs(loss) > RUNAWAY * (1 + trainer.first_loss):
                        raise DomainError(f"The loss has grown to {loss:.3g}.")
                    if held_out is not None:
                        history.validation_loss.append(trainer.mean_loss(held_out))
                    history.train_loss.append(loss)
                    # An epoch began with sound weights if it went no worse than the first.
                    sound = latest if loss <= history.train_loss[0] else sound
                    latest = trainer.checkpoint()
                    if self.patience is not None:
                        if (
                            epoch == 0
                            or history.validation_loss[-1] < history.validation_loss[best_epoch]
                        ):
                            best, best_epoch = latest, epoch
                        history.stopped_early = epoch - best_epoch >= self.patience
                    last = history.stopped_early or epoch == self.epochs - 1
                    if self.snapshots and (last or epoch % self.snapshots == 0):
                        trainer.publish()
                        history.snapshots[epoch] = model.state_dict()
                    if history.stopped_early:
                        break
            latest = latest if self.patience is None else best
        except (ArithmeticError, InputError) as error:
            moved, latest = trainer.optimizer.steps > start.steps, sound
            if isinstance(error, InputError) or (not moved and isinstance(error, DomainError)):
                raise
            raise DivergenceError(
                f"Training diverged in epoch {len(history.train_loss)}: {str(error).rstrip('.')}. "
                f"Try a learning rate below {trainer.optimizer.rate:g}, or scale the data. "
                "The model holds its last good weights."
            ) from None
        finally:  # also on Ctrl-C, which may have come in the middle of a step
            trainer.restore(latest)
            trainer.publish()
        try:
            trainer.audit(data)
        except TapeError:
            trainer.restore(start)
            trainer.publish()
            raise
        return history

    def _epochs(self) -> Iterator[int]:
        """Count the epochs, with a bar from the moment that the run turns out to be long."""
        deadline = time.monotonic() + _QUIET_SECONDS
        for epoch in range(self.epochs):
            if self.progress and epoch and time.monotonic() > deadline:
                break
            yield epoch
        else:
            return
        from tqdm import tqdm

        with tqdm(
            initial=epoch, total=self.epochs, unit="epoch", file=sys.stderr, mininterval=0.5
        ) as bar:
            for later in range(epoch, self.epochs):
                bar.set_postfix_str(f"loss {self.history.train_loss[-1]:.4g}", refresh=False)
                yield later
                bar.update()
