"""The layers that GCBiA and the steps of its ablation are built from. Tensors are (batch, tokens, width)."""

from typing import Any

import torch
from torch import Tensor, nn

from detector.config import Dimensions


class Convolutions(nn.ModuleList):
    def __init__(self, dims: Dimensions) -> None:
        widths = [dims.width] + [dims.filters] * (dims.layers - 1)
        super().__init__(nn.Conv1d(width, dims.filters, dims.kernel, padding="same") for width in widths)

    def forward(self, w: Tensor, mask: Tensor) -> Tensor:
        u = w.transpose(1, 2)
        for convolution in self:
            u = convolution(u).relu() * mask[:, None]
        return u.transpose(1, 2)


class Recurrence(nn.Module):
    """A Bi-LSTM. Each direction is an LSTM of its own, since packed sequences miss the CPU's fast kernels."""

    def __init__(self, dims: Dimensions) -> None:
        super().__init__()
        self.onward, self.back = (nn.LSTM(dims.width, dims.filters // 2, batch_first=True) for _ in range(2))

    def forward(self, w: Tensor, mask: Tensor) -> Any:
        # Reverses each text, and leaves its padding at the end.
        order = (mask.sum(1, keepdim=True) - 1 - torch.arange(w.shape[1], device=w.device)) % w.shape[1]
        rows = torch.arange(len(w), device=w.device)[:, None]
        return torch.cat([self.onward(w)[0], self.back(w[rows, order])[0][rows, order]], 2) * mask[..., None]


def pool(u: Tensor, mask: Tensor, how: str) -> Tensor:
    """`u` is zero at padding. The maximum is taken only after a ReLU, so those zeros do not change it."""
    if how == "max":
        return u.amax(1)
    if how == "mean":
        return u.sum(1) / mask.sum(1, keepdim=True)
    onward, back = u.chunk(2, dim=2)
    return torch.cat([onward[torch.arange(len(u), device=u.device), mask.sum(1) - 1], back[:, 0]], 1)


class Attention(nn.Module):
    """s_j = w . [k_j, q, k_j * q], and c = sum_j softmax(s)_j k_j."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w = nn.Parameter(torch.randn(3, width) * width**-0.5)

    def forward(self, k: Tensor, mask: Tensor, q: Tensor) -> tuple[Tensor, Tensor]:
        weights = self.weigh(k, mask, q)
        return (weights[:, None] @ k)[:, 0], weights

    def weigh(self, k: Tensor, mask: Tensor, q: Tensor) -> Tensor:
        """softmax(s). `k` may also be one text's (tokens, width), which every query then attends over."""
        s = ((self.w[0] + self.w[2] * q)[:, None] @ k.mT)[:, 0] + (self.w[1] * q).sum(1, keepdim=True)
        return s.masked_fill(~mask, -torch.inf).softmax(1)
