"""The Siamese CNN of Yoon et al. (Interspeech 2017), with the filter sizes of Kim (2014)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.config import Dimensions
from detector.networks.base import Network, no_attention
from detector.networks.layers import pool

_KERNELS, _FILTERS = (3, 4, 5), 100


class Siamese(Network):
    def __init__(self, embedding: nn.Module, dims: Dimensions) -> None:
        super().__init__(embedding, len(_KERNELS) * _FILTERS)
        self.convolutions = nn.ModuleList(nn.Conv1d(dims.width, _FILTERS, kernel) for kernel in _KERNELS)
        self.output = nn.Sequential(
            nn.Dropout(dims.dropout), nn.Linear(self.key_width, dims.dense), nn.ReLU(), nn.Linear(dims.dense, 1)
        )

    def encode(self, w: Tensor, mask: Tensor) -> Tensor:
        """A window starts at every token, so that a text shorter than the kernel still has some."""
        u = [layer(functional.pad(w.mT, (0, k - 1))) for layer, k in zip(self.convolutions, _KERNELS, strict=True)]
        return torch.cat(u, 1).relu().mT * mask[..., None]

    def forward(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        difference = (pool(kp, mask_p, "max") - pool(kr, mask_r, "max")).abs()
        return self.output(difference)[:, 0], no_attention(mask_p), no_attention(mask_r)
