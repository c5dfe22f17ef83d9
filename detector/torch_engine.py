"""The two uses of a trained network's torch form: export for the CPU, and scoring on CUDA."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from detector.embeddings import EncoderStates
from detector.gcbia import Gcbia
from detector.network import load_network, pad, read_windows
from runtime.arrays import Floats
from runtime.export import export, quantise

_PAIRS_A_BATCH = 64


class TorchEngine:
    """Stays in float32, so that padding moves no score. The detector is a small part of a GPU's work."""

    def __init__(self, folder: Path, device: str) -> None:
        self._network, self._device = _merged(folder).to(device), device

    @torch.inference_mode()
    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        return [keys.cpu().numpy() for keys in read_windows(self._network, windows)]

    @torch.inference_mode()
    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        longest = max(len(keys) for pair in pairs for keys in pair)
        size = max(1, min(_PAIRS_A_BATCH, 2**15 // longest))
        results = []
        for batch in (pairs[start : start + size] for start in range(0, len(pairs), size)):
            prompts, responses = (pad([torch.from_numpy(pair[side]) for pair in batch]) for side in (0, 1))
            outputs = self._network(*(tensor.to(self._device) for tensor in (*prompts, *responses)))
            for (kp, kr), logit, on_p, on_r in zip(batch, *(output.cpu().numpy() for output in outputs), strict=True):
                results.append([logit, on_p[: len(kp)], on_r[: len(kr)]])
        return results


def export_int8(source: Path, folder: Path) -> None:
    network = _merged(source)
    quantise(network.embedding, by_row=True)  # with one scale a text, MPNet's vectors turn by some 25 degrees
    width = network.to_prompt.w.shape[1]
    export(_Read(network), [torch.arange(5, 17)], [0], folder / "read.onnx")
    export(_Match(network), [torch.zeros(7, width), torch.zeros(9, width)], [0, 0], folder / "match.onnx")


def _merged(folder: Path) -> Gcbia:
    network = load_network(folder)
    if isinstance(network.embedding, EncoderStates):
        network.embedding.merge_adapters()
    return network


class _Read(nn.Module):
    def __init__(self, network: Gcbia) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> Tensor:
        return self.network.read(*_alone(ids))[0]


class _Match(nn.Module):
    def __init__(self, network: Gcbia) -> None:
        super().__init__()
        self.network = network

    def forward(self, prompt: Tensor, response: Tensor) -> list[Tensor]:
        return [output[0] for output in self.network(*_alone(prompt), *_alone(response))]


def _alone(row: Tensor) -> tuple[Tensor, Tensor]:
    return row[None], torch.ones(1, row.shape[0], dtype=torch.bool)
