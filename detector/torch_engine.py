"""The two uses of a trained network's torch form: scoring as it is, and export in int8."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from detector.networks.base import Network, pad, read_windows
from detector.networks.embeddings import EncoderStates
from detector.networks.storage import load_network
from runtime.arrays import Floats
from runtime.export import export, quantise
from runtime.precision import memory_errors

_PAIRS_A_BATCH = 64
_In = TypeVar("_In")
_Out = TypeVar("_Out")


class TorchEngine:
    """Stays in float32, since the detector is a small part of a GPU's work.

    On a CPU it takes one item a call, so that not even a score's last digit depends on other answers.
    """

    def __init__(self, folder: Path, device: str) -> None:
        with memory_errors():
            self._network, self._device = _merged(folder).to(device), device

    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        return self._run(self._read, windows)

    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        return self._run(self._match, pairs)

    def _run(self, work: Callable[[Sequence[_In]], list[_Out]], items: Sequence[_In]) -> list[_Out]:
        return [work([item])[0] for item in items] if self._device == "cpu" else _shrinking(work, items)

    @torch.inference_mode()
    def _read(self, windows: Sequence[list[int]]) -> list[Floats]:
        return [keys.cpu().numpy() for keys in read_windows(self._network, windows)]

    @torch.inference_mode()
    def _match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        longest = max(len(keys) for pair in pairs for keys in pair)
        size = max(1, min(_PAIRS_A_BATCH, 2**15 // longest))
        results = []
        for batch in (pairs[start : start + size] for start in range(0, len(pairs), size)):
            prompts, responses = (pad([torch.from_numpy(pair[side]) for pair in batch]) for side in (0, 1))
            outputs = self._network(*(tensor.to(self._device) for tensor in (*prompts, *responses)))
            for (kp, kr), logit, on_p, on_r in zip(batch, *(output.cpu().numpy() for output in outputs), strict=True):
                results.append([logit, on_p[: len(kp)], on_r[: len(kr)]])
        return results


def _shrinking(work: Callable[[Sequence[_In]], list[_Out]], items: Sequence[_In]) -> list[_Out]:
    """Does the work in halves when the whole does not fit in memory."""
    try:
        with memory_errors():
            return work(items)
    except MemoryError:
        if len(items) == 1:
            raise
    return _shrinking(work, items[: len(items) // 2]) + _shrinking(work, items[len(items) // 2 :])


def export_int8(source: Path, folder: Path) -> None:
    network = _merged(source)
    quantise(network.embedding, by_row=True)  # with one scale a text, MPNet's vectors turn by some 25 degrees
    width = network.key_width
    export(_Read(network), [torch.arange(5, 17)], [0], folder / "read.onnx")
    export(_Match(network), [torch.zeros(7, width), torch.zeros(9, width)], [0, 0], folder / "match.onnx")


def _merged(folder: Path) -> Network:
    network = load_network(folder)
    if isinstance(network.embedding, EncoderStates):
        network.embedding.merge_adapters()
    return network


class _Read(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> Tensor:
        return self.network.read(*_alone(ids))[0]


class _Match(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, prompt: Tensor, response: Tensor) -> list[Tensor]:
        return [output[0] for output in self.network(*_alone(prompt), *_alone(response))]


def _alone(row: Tensor) -> tuple[Tensor, Tensor]:
    return row[None], torch.ones(1, row.shape[0], dtype=torch.bool)
