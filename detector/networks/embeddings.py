"""The embedding layer in its two forms: word vectors, and a sentence encoder's token states."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel


class WordVectors(nn.Module):
    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(vocabulary, width)

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        return self.table(ids)


class EncoderStates(nn.Module):
    """The encoder is frozen, and only the low-rank adapters beside its linear layers are trained and saved."""

    def __init__(self, folder: Path, rank: int) -> None:
        super().__init__()
        self.model = AutoModel.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        ).requires_grad_(False)
        self.model.pooler = None
        for name, layer in list(self.model.named_modules()):
            if rank and isinstance(layer, nn.Linear):
                self.model.set_submodule(name, _Adapted(layer, rank))

    def forward(self, ids: Tensor, mask: Tensor) -> Any:
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state

    def train(self, mode: bool = True) -> "EncoderStates":
        """The encoder's dropout stays off, since drawing its masks is slow on a CPU."""
        return super().train(False)

    def scale_adapters(self, factor: float) -> None:
        for layer in self.model.modules():
            if isinstance(layer, _Adapted):
                layer.up.data *= factor

    def merge_adapters(self) -> None:
        for name, layer in list(self.model.named_modules()):
            if isinstance(layer, _Adapted):
                layer.base.weight.data += layer.up.data @ layer.down.data
                self.model.set_submodule(name, layer.base)


class _Adapted(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.empty(rank, base.in_features).uniform_(-1, 1) * base.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Any:
        rows = x.flatten(0, -2)
        if torch.is_autocast_enabled(x.device.type):
            rows = rows.to(torch.get_autocast_dtype(x.device.type))  # once, instead of in each product
        return torch.addmm(self.base(rows), rows @ self.down.T, self.up.T).unflatten(0, x.shape[:-1])
