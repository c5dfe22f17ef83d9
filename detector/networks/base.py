"""What every network does: it reads each text alone, and then matches what it read of a prompt and a response."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Network(nn.Module, ABC):
    """`embedding` maps token ids and a mask, both (batch, tokens), to (batch, tokens, width)."""

    def __init__(self, embedding: nn.Module, key_width: int) -> None:
        super().__init__()
        self.embedding, self.key_width = embedding, key_width

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def read(self, ids: Tensor, mask: Tensor) -> Tensor:
        """-> keys of (batch, tokens, key_width), zero at padding."""
        return self.encode(self.embedding(ids, mask) * mask[..., None], mask)

    @abstractmethod
    def encode(self, w: Tensor, mask: Tensor) -> Tensor:
        """Embeddings to keys."""

    @abstractmethod
    def forward(self, kp: Tensor, mask_p: Tensor, kr: Tensor, mask_r: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The keys of prompt and response -> the score, and the share of attention on each token of the two."""


def no_attention(mask: Tensor) -> Tensor:
    return torch.zeros_like(mask, dtype=torch.float32)


def pad(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The rows as one batch, and the mask that is false at its padding."""
    batch = nn.utils.rnn.pad_sequence(list(rows), batch_first=True)
    lengths = torch.tensor([len(row) for row in rows], device=batch.device)
    return batch, torch.arange(batch.shape[1], device=batch.device) < lengths[:, None]


def read_padded(network: Network, texts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
    """The keys of texts as one batch, and its mask."""
    ids, mask = (tensor.to(network.device) for tensor in pad([torch.tensor(text) for text in texts]))
    return network.read(ids, mask), mask


def read_windows(network: Network, windows: Sequence[list[int]]) -> list[Tensor]:
    """The keys of each window. Windows of like length are read together, or padding would take most of the time."""
    budget = 512 if network.device.type == "cpu" else 16_384
    groups: list[list[int]] = []
    for index in sorted(range(len(windows)), key=lambda i: -len(windows[i])):
        if not groups or len(groups[-1]) * len(windows[groups[-1][0]]) >= budget:
            groups.append([])
        groups[-1].append(index)
    keys = {}
    for group in groups:
        for index, row in zip(group, read_padded(network, [windows[i] for i in group])[0].unbind(), strict=True):
            keys[index] = row[: len(windows[index])]
    return [keys[index] for index in range(len(windows))]
