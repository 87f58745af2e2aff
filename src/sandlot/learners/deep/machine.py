"""Where and how PyTorch computes."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from sandlot.errors import SandlotError

_LARGE_PRODUCT = 2**23
"""Rows times weights, below which changing the type costs more than it saves."""
_global_generator = threading.RLock()

# oneDNN keeps a megabyte for each shape that it has multiplied, and every batch has a new size.
for _cache in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")

# Having freed a block, glibc keeps smaller ones. Else each gradient step faults its pages in anew.
torch.empty(30_000_000, dtype=torch.uint8)


def device_named(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SandlotError("learner.device is cuda, and PyTorch finds no GPU. Use auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def quickest_dtype(device: torch.device, product: int) -> torch.dtype:
    is_native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native and product >= _LARGE_PRODUCT else torch.float32


@contextmanager
def threads(count: int) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Modules draw from PyTorch's global generator, which is left as it was found."""
    gpus = [device] if device.type == "cuda" else []
    with _global_generator, torch.random.fork_rng(gpus):
        # `torch.manual_seed` visits every kind of device, which takes longer than a decision.
        (torch.manual_seed if gpus else torch.default_generator.manual_seed)(seed % 2**63)
        yield
