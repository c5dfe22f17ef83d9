"""What the CTC networks share: one torch module from waveforms to log-posteriors, which both devices run."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class CtcNetwork(nn.Module, ABC):
    @abstractmethod
    def quantise(self) -> None:
        """Puts its costly layers into int8, for export."""

    @abstractmethod
    def forward(self, waves: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, samples) -> (batch, frames, tokens). `lengths` is None where nothing is padded."""

    @staticmethod
    def log_posteriors(logits: Tensor, mask: Tensor | None) -> Tensor:
        """Padding frames come out as infinite, which is how callers learn each result's length."""
        result = logits.float().log_softmax(2)
        return result if mask is None else result.masked_fill(~mask[..., None], torch.inf)


def within(lengths: Tensor, size: int) -> Tensor:
    """(batch) -> (batch, size), true before each length."""
    return torch.arange(size, device=lengths.device) < lengths[:, None]


def standardise(x: Tensor, lengths: Tensor | None) -> Tensor:
    """Zero mean and unit deviation along the last axis of (batch, channels, time), with padding left at zero."""
    if lengths is None:
        centred = x - x.mean(2, keepdim=True)
        variance = (centred * centred).sum(2, keepdim=True) / (x.shape[2] - 1)
    else:
        mask, count = within(lengths, x.shape[2])[:, None], lengths[:, None, None]
        centred = (x - (x * mask).sum(2, keepdim=True) / count) * mask
        variance = (centred * centred).sum(2, keepdim=True) / (count - 1)
    return centred / (variance.sqrt() + 1e-5)


def linear_from(weight: Tensor, bias: Tensor | None) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias=bias is not None, device="meta")
    layer.weight = nn.Parameter(weight.detach())
    if bias is not None:
        layer.bias = nn.Parameter(bias.detach())
    return layer
