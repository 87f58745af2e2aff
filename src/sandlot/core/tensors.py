"""Checks arrays from a file before a kernel, which checks nothing, is let near them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandlot.core.player import Tensors
from sandlot.errors import SandlotError


class MisfitError(SandlotError):
    """A saved array is not what the learner's settings call for."""


def checked(tensors: Tensors, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
    """A copy of the named array, if it is finite and of this type and shape. None fits any size."""
    if name not in tensors:
        raise SandlotError(f"The saved policy has no {name!r}: another learner made it.")
    array = tensors[name]
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in zip(shape, array.shape))
    if array.dtype != dtype or not fits or not np.isfinite(array).all():
        raise MisfitError(f"The saved policy's {name!r} does not fit these settings.")
    return array.copy()
