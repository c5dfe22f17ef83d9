"""Chooses the device and counts the cores, without paying for torch's import on a machine with no GPU."""

import ctypes
import logging
import re
import sys

from runtime.errors import OfftopicError

_GPU_BYTES = 3 * 2**30


def pick_device(wanted: str = "auto") -> str:
    """`cpu`, or a CUDA device that torch can use."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", wanted):
        raise OfftopicError(f"unknown device {wanted!r}: use auto, cpu, cuda or cuda:N")
    if wanted == "cpu":
        return wanted
    found = _gpu_count()
    if wanted == "auto":
        usable = found and _gpu_is_usable()
        if found and not usable:
            logging.getLogger(__name__).warning("The GPU is too old for this torch, or too full, so the CPU is used.")
        return "cuda" if usable else "cpu"
    if int(wanted.partition(":")[2] or 0) >= found:
        raise OfftopicError(f"the device {wanted} is not available: torch sees {found} GPUs. Use --device cpu")
    return wanted


def core_count() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def _gpu_is_usable() -> bool:
    """False for a card that is too old for torch's kernels, or too full for the default models."""
    import torch

    try:
        return bool(torch.ones(1, device="cuda").add(1).item()) and torch.cuda.mem_get_info()[0] > _GPU_BYTES
    except RuntimeError:
        return False


def _gpu_count() -> int:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0
