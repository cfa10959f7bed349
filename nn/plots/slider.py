"""A slider over the epochs of a run. Its frames are drawn ahead, so it needs no kernel."""

import base64
import io
import json
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...autograd.engine.errors import InputError
from ...autograd.notation.tables import framed
from ..errors import whole_number
from ..history import History
from ..module import Module
from .models import loss_curves
from .style import COLOURS, panels, pyplot

_WIDTH, _HEIGHT, _DPI = 4.2, 3.2, 80

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Epochs</title>
<body style="margin:0;background:#fff;color:#222;font:15px sans-serif">
<label style="display:flex;gap:1em;padding:8px;max-width:640px">
<span id="epoch" style="min-width:7em"></span>
<input id="slider" type="range" min="0" max="{last}" value="0" style="flex:1"></label>
<img id="frame" alt="The model and its loss at this epoch" style="max-width:100%">
<script>
const frames = {frames}, byId = (id) => document.getElementById(id);
(byId("slider").oninput = () => {{
  const [epoch, picture] = frames[byId("slider").value];
  byId("epoch").textContent = "epoch " + epoch;
  byId("frame").src = picture;
}})();
</script></body></html>"""


class EpochSlider:
    """A self-contained page, whose text is `html`."""

    def __init__(self, frames: dict[int, bytes]) -> None:
        self._frames = frames
        self._sources = [
            (epoch, "data:image/png;base64," + base64.b64encode(png).decode())
            for epoch, png in frames.items()
        ]
        self.html = _PAGE.format(last=len(frames) - 1, frames=json.dumps(self._sources))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        last = f'<img src="{self._sources[-1][1]}" alt="The last epoch">'
        return framed(self.html, "Epochs", _HEIGHT * _DPI + 50, last)

    def _repr_png_(self) -> bytes:
        return self._frames[max(self._frames)]

    def __repr__(self) -> str:
        return f'<EpochSlider of {len(self._frames)} frames. Write it with .save("epochs.html").>'


def epoch_slider(
    model: Module, history: History, plot: Callable[[Any], Any], frames: int = 16
) -> EpochSlider:
    """Return a slider that shows `plot(ax)` beside the loss curves, for the model at each epoch.

    The history needs snapshots: `fit(..., snapshots=10)`. Early ones, where most happens, are
    shown more densely. The model gets its present weights back.
    """
    epochs = sorted(history.snapshots)
    if not epochs:
        raise InputError("This history has no snapshots. Train with fit(..., snapshots=10).")
    if len(epochs) > whole_number("frames", frames, 2):
        places = np.arange(frames) + (len(epochs) - frames) * np.linspace(0, 1, frames) ** 3
        epochs = [epochs[round(place)] for place in places]
    present, pictures = model.state_dict(), {}
    left, right = panels(2, _WIDTH, _HEIGHT)
    try:
        cursor = loss_curves(history, ax=right).axvline(0, color="black", linewidth=1)
        for epoch in epochs:
            model.load_state_dict(history.snapshots[epoch])
            drawn = [*left.lines, *left.collections, *left.images, *left.patches, *left.texts]
            for artist in drawn:
                artist.remove()
            left.set_prop_cycle(color=COLOURS)
            plot(left)
            cursor.set_xdata([epoch, epoch])
            left.figure.savefig(png := io.BytesIO(), format="png", dpi=_DPI)
            left.figure.set_layout_engine("none")  # the first frame's layout holds for all
            pictures[epoch] = png.getvalue()
    finally:
        model.load_state_dict(present)
        pyplot().close(left.figure)
    return EpochSlider(pictures)
