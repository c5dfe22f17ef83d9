"""Builds, saves and loads the torch form of a detector, and feeds it texts."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from detector.config import WEIGHTS, Config
from detector.embeddings import EncoderStates, WordVectors
from detector.gcbia import Gcbia
from runtime.errors import OfftopicError
from runtime.hub import locate


def build_network(config: Config) -> Gcbia:
    if config.encoder is None:
        return Gcbia(WordVectors(config.vocabulary, config.dims.width), config.dims)
    files = locate(config.encoder.model, config.encoder.revision)
    return Gcbia(EncoderStates(files.folder, config.encoder.rank), config.dims)


def trained_weights(network: Gcbia) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def save_network(network: Gcbia, folder: Path) -> None:
    save_file({name: w.detach().half().cpu() for name, w in trained_weights(network).items()}, folder / WEIGHTS)


def load_network(folder: Path) -> Gcbia:
    network = build_network(Config.load(folder))
    weights = load_file(folder / WEIGHTS)
    if weights.keys() != trained_weights(network).keys():
        raise OfftopicError(f"the weights in {folder} do not fit its settings")
    network.load_state_dict(weights, strict=False)
    return network.eval()


def pad(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """The rows as one batch, and the mask that is false at its padding."""
    batch = nn.utils.rnn.pad_sequence(list(rows), batch_first=True)
    lengths = torch.tensor([len(row) for row in rows], device=batch.device)
    return batch, torch.arange(batch.shape[1], device=batch.device) < lengths[:, None]


def read_windows(network: Gcbia, windows: Sequence[list[int]]) -> list[Tensor]:
    """The keys of each window. Windows of like length are read together, or padding would take most of the time."""
    device = network.gate.weight.device
    budget = 512 if device.type == "cpu" else 16_384
    groups: list[list[int]] = []
    for index in sorted(range(len(windows)), key=lambda i: -len(windows[i])):
        if not groups or len(groups[-1]) * len(windows[groups[-1][0]]) >= budget:
            groups.append([])
        groups[-1].append(index)
    keys = {}
    for group in groups:
        ids, mask = pad([torch.tensor(windows[index]) for index in group])
        for index, row in zip(group, network.read(ids.to(device), mask.to(device)).unbind(), strict=True):
            keys[index] = row[: len(windows[index])]
    return [keys[index] for index in range(len(windows))]
