"""Learning curves as TensorBoard's event files."""

import math
from importlib.util import find_spec
from pathlib import Path

from sandlot.errors import MissingExtraError
from sandlot.files.whole import PathLike
from sandlot.runs.run import load

_SUFFIX = ".sandlot"


def require_tensorboard() -> None:
    if find_spec("tensorboardX") is None:
        raise MissingExtraError(
            'That needs tensorboardX. In Sandlot\'s folder: pip install ".[tensorboard]"'
        )


def write_events(run: PathLike, folder: Path) -> None:
    """Each column of the curve, by ticks. They replace any that an earlier call wrote there."""
    require_tensorboard()
    from tensorboardX import SummaryWriter

    curve = load(run).curve()
    for earlier in folder.glob(f"events.*{_SUFFIX}"):
        earlier.unlink()
    with SummaryWriter(str(folder), filename_suffix=_SUFFIX) as writer:
        for name in list(curve)[2:]:
            for tick, value in zip(curve["ticks"], curve[name]):
                if not math.isnan(value):
                    writer.add_scalar(name, value, int(tick))
