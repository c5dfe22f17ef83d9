"""The Gated Convolutional Bidirectional Attention model of Zha, Li and Lin (ACL 2020), and the steps of its ablation.

docs/systems.md lists what was chosen where the paper is silent.
"""

from typing import Any

import torch
from torch import Tensor, nn

from detector.config import Dimensions
from detector.networks.base import Network, no_attention
from detector.networks.layers import Attention, Convolutions, Recurrence, pool
from detector.systems import Layers


class Gcbia(Network):
    def __init__(self, embedding: nn.Module, dims: Dimensions, layers: Layers) -> None:
        super().__init__(embedding, dims.filters + dims.width * layers.gated)
        self.filters, self.layers = dims.filters, layers
        joined = (self.key_width + dims.filters * layers.gate_residuals) * (2 if layers.both_ways else 1)
        final = joined * (2 if layers.gated else 1)
        self.contextual = Recurrence(dims) if layers.recurrent else Convolutions(dims)
        self.to_response = Attention(self.key_width)
        self.to_prompt = Attention(self.key_width) if layers.both_ways else None
        self.gate = nn.Linear(joined, joined, bias=False) if layers.gated else None
        self.output = nn.Sequential(
            nn.LayerNorm(final),
            nn.Dropout(dims.dropout),
            nn.Linear(final, dims.dense),
            nn.ReLU(),
            nn.Linear(dims.dense, 2),
        )

    def encode(self, w: Tensor, mask: Tensor) -> Any:
        """Layer 2: W -> the keys [U, W], or U alone with no residuals."""
        u = self.contextual(w, mask)
        return torch.cat([u, w], 2) if self.layers.gated else u

    def forward(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Layers 3 to 5. The score is the log-odds of on-topic."""
        x, on_prompt, on_response = self.attend(kp, mask_p, kr, mask_r)
        classes = self.output(torch.cat([self.relevance(x), x], 1) if self.gate else x)
        return classes[:, 1] - classes[:, 0], on_prompt, on_response

    def attend(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Layer 3: -> x = [cr, vr, cp, vp], less what an ablation leaves out, and the two attentions."""
        qp = self.query(kp, mask_p)
        cr, on_response = self.to_response(kr, mask_r, qp)
        if not self.to_prompt:
            return cr, no_attention(mask_p), on_response
        qr = self.query(kr, mask_r)
        cp, on_prompt = self.to_prompt(kp, mask_p, qr)
        vp, vr = qp[:, : self.filters], qr[:, : self.filters]
        return torch.cat([cr, vr, cp, vp] if self.layers.gate_residuals else [cr, cp], 1), on_prompt, on_response

    def query(self, keys: Tensor, mask: Tensor) -> Tensor:
        """[v, mean(W)], where v is U pooled over time."""
        u, w = keys[..., : self.filters], keys[..., self.filters :]
        return torch.cat([pool(u, mask, self.layers.pooling), pool(w, mask, "mean")], 1)

    def relevance(self, x: Tensor) -> Any:
        """Layer 4: g * x."""
        return self.gate(x).sigmoid() * x if self.gate else x
