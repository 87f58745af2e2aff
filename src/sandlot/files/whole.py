"""Files that are written whole or not at all, and that show it if they are damaged later."""

import hashlib
import json
import os
import tomllib
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors
import safetensors.numpy

from sandlot.core.player import Tensors
from sandlot.errors import SandlotError

PathLike: TypeAlias = str | os.PathLike[str]


def write_whole(path: Path, content: bytes | str) -> None:
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SandlotError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SandlotError(f"{path} is not valid TOML: {error}.") from None


def write_tensors(path: Path, tensors: Tensors, notes: dict[str, Any]) -> None:
    tensors = {name: np.ascontiguousarray(array) for name, array in tensors.items()}
    # One entry, because safetensors would write several in a different order each time.
    sealed = json.dumps({"notes": notes, "sha256": checksum(tensors, notes)})
    write_whole(path, safetensors.numpy.save(tensors, {"sandlot": sealed}))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            sealed = json.loads(file.metadata()["sandlot"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if sealed["sha256"] == checksum(tensors, sealed["notes"]):
            return tensors, sealed["notes"]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        pass
    raise SandlotError(f"{path} is damaged.")


def checksum(tensors: Tensors, notes: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(notes).encode())
    for name, array in sorted(tensors.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
