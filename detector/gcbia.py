"""The Gated Convolutional Bidirectional Attention model of Zha, Li and Lin (ACL 2020).

Where the paper is silent: prompt and response share the convolutions, activations are ReLU, the stack has no skips,
the output layer's earlier vector is the gate's input, and the normalisation is layer normalisation.
"""

import torch
from torch import Tensor, nn

from detector.config import Dimensions


class Gcbia(nn.Module):
    """`embedding` maps token ids and a mask, both (batch, tokens), to (batch, tokens, dims.width)."""

    def __init__(self, embedding: nn.Module, dims: Dimensions) -> None:
        super().__init__()
        self.filters = dims.filters
        key = dims.filters + dims.width
        joined = 2 * (key + dims.filters)
        self.embedding = embedding
        self.convolutions = nn.ModuleList(
            nn.Conv1d(dims.filters if i else dims.width, dims.filters, dims.kernel, padding="same")
            for i in range(dims.layers)
        )
        self.to_response, self.to_prompt = Attention(key), Attention(key)
        self.gate = nn.Linear(joined, joined, bias=False)
        self.output = nn.Sequential(
            nn.LayerNorm(2 * joined),
            nn.Dropout(dims.dropout),
            nn.Linear(2 * joined, dims.dense),
            nn.ReLU(),
            nn.Linear(dims.dense, 2),
        )

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Layers 1 and 2, which see one text: -> keys [U, W] of (batch, tokens, filters + width), zero at padding."""
        w = self.embedding(ids, mask) * mask[..., None]
        return torch.cat([self.convolve(w, mask), w], 2)

    def convolve(self, w: Tensor, mask: Tensor) -> Tensor:
        u = w.transpose(1, 2)
        for convolution in self.convolutions:
            u = convolution(u).relu() * mask[:, None]
        return u.transpose(1, 2)

    def forward(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Layers 3 to 5: the keys of prompt and response -> the log-odds of on-topic, and the attention on each."""
        vp, mean_p = self.summarise(kp, mask_p)
        vr, mean_r = self.summarise(kr, mask_r)
        cr, on_response = self.to_response(kr, mask_r, torch.cat([vp, mean_p], 1))
        cp, on_prompt = self.to_prompt(kp, mask_p, torch.cat([vr, mean_r], 1))
        x = torch.cat([cr, vr, cp, vp], 1)
        classes = self.output(torch.cat([self.gate(x).sigmoid() * x, x], 1))
        return classes[:, 1] - classes[:, 0], on_prompt, on_response

    def summarise(self, keys: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """max(U) and mean(W) over time. U is never negative, so the zeros at padding change neither."""
        return keys[..., : self.filters].amax(1), keys[..., self.filters :].sum(1) / mask.sum(1, keepdim=True)


class Attention(nn.Module):
    """s_j = w . [k_j, q, k_j * q], and c = sum_j softmax(s)_j k_j."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w = nn.Parameter(torch.randn(3, width) * width**-0.5)

    def forward(self, k: Tensor, mask: Tensor, q: Tensor) -> tuple[Tensor, Tensor]:
        s = (k @ (self.w[0] + self.w[2] * q)[..., None])[..., 0] + (self.w[1] * q).sum(1, keepdim=True)
        weights = s.masked_fill(~mask, -torch.inf).softmax(1)
        return (weights[:, None] @ k)[:, 0], weights
