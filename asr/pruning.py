"""Removes the default recogniser's idle neurons, which `recipes.pruning` finds. docs/recognisers.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

from asr.audio import digest
from asr.ctc_network import linear_from

IDLE = Path(__file__).with_name("idle_neurons.safetensors")


@dataclass(frozen=True)
class Idle:
    """Some of a feed-forward module's neurons, and the mean output of each."""

    neurons: Tensor
    means: Tensor


def prune(feed_forward: nn.Sequential, idle: Idle) -> None:
    """Of (norm, linear, activation, linear). What the idle neurons gave on average goes into the last bias."""
    expand, contract = feed_forward[1], feed_forward[3]
    assert isinstance(expand, nn.Linear) and isinstance(contract, nn.Linear)
    kept = torch.ones(expand.out_features, dtype=torch.bool).index_fill(0, idle.neurons, False)
    feed_forward[1] = linear_from(expand.weight[kept], expand.bias[kept])
    bias = contract.bias + contract.weight[:, idle.neurons] @ idle.means
    feed_forward[3] = linear_from(contract.weight[:, kept], bias)


def format_idle(model: Path, modules: Sequence[Idle]) -> bytes:
    tensors = {f"{place}.neurons": idle.neurons.short() for place, idle in enumerate(modules)}
    tensors |= {f"{place}.means": idle.means.half() for place, idle in enumerate(modules)}
    return save(tensors, {"weights": _weights_digest(model)})


def read_idle(model: Path, path: Path = IDLE) -> list[Idle]:
    """Empty for any weights but those that were measured: in a tuned copy, other neurons may be the idle ones."""
    with safe_open(path, "pt") as file:
        if file.metadata()["weights"] != _weights_digest(model):
            return []
        return [
            Idle(file.get_tensor(f"{place}.neurons").long(), file.get_tensor(f"{place}.means").float())
            for place in range(len(file.keys()) // 2)
        ]


def _weights_digest(model: Path) -> str:
    return " ".join(map(digest, sorted(model.glob("model*.safetensors"))))
