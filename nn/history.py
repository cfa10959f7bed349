"""What `fit` returns."""

from dataclasses import dataclass, field
from typing import Any

from .data import Array


@dataclass(repr=False)
class History:
    """The mean losses by epoch, from 0, without the L2 penalty.

    `train_loss` averages the epoch's batches as each was met; `validation_loss` is taken after the
    epoch. `snapshots` maps epochs to a `state_dict` of the weights after them.
    """

    train_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    snapshots: dict[int, dict[str, Array]] = field(default_factory=dict)
    stopped_early: bool = False

    @property
    def best_epoch(self) -> int:
        """The epoch of the lowest validation loss; without validation, of the training loss."""
        losses = self.validation_loss or self.train_loss
        return losses.index(min(losses))

    def plot(self, ax: Any = None) -> Any:
        """Plot the loss curves with the best epoch marked, and return the Axes."""
        from .plots import loss_curves

        return loss_curves(self, ax=ax)

    def __repr__(self) -> str:
        parts = [f"{len(self.train_loss):,} epochs" + ", stopped early" * self.stopped_early]
        parts += [f"training loss {loss:.4g}" for loss in self.train_loss[-1:]]
        if self.validation_loss:
            parts.append(
                f"best validation loss {min(self.validation_loss):.4g} at epoch {self.best_epoch}"
            )
        return f"<History: {'; '.join(parts)}>"
