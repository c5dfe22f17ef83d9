"""The cosine of two sentence embeddings, each the mean of an encoder's token states."""

from torch import Tensor
from torch.nn import functional

from detector.networks.base import Network, no_attention


class Cosine(Network):
    def encode(self, w: Tensor, mask: Tensor) -> Tensor:
        return w

    def forward(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return functional.cosine_similarity(kp.sum(1), kr.sum(1)), no_attention(mask_p), no_attention(mask_r)
