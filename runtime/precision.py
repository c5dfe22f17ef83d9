"""The precision that torch models run in, and what a full GPU raises."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def half_precision(device: str) -> torch.dtype:
    """bfloat16 where the GPU has it, since it cannot overflow, else float16. On a CPU, float32."""
    if device == "cpu":
        return torch.float32
    return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16


def mixes_precision(device: torch.device) -> bool:
    """Whether the device has fast bfloat16."""
    if device.type == "cuda":
        return half_precision(str(device)) == torch.bfloat16
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def memory_errors() -> Iterator[None]:
    """Reports a full GPU as `MemoryError`, which callers can catch without importing torch."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise MemoryError("the GPU is out of memory (--device cpu does without it)") from None
