"""The two uses of a CTC network's torch form: export for the CPU, and half precision on CUDA."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig

from asr.audio import RATE, AudioError, Wave
from asr.ctc_network import CtcNetwork
from asr.parakeet import Parakeet
from asr.wav2vec2 import Wav2Vec2
from runtime.arrays import Floats
from runtime.export import export
from runtime.precision import half_precision, memory_errors


def load_network(folder: Path) -> CtcNetwork:
    family = AutoConfig.from_pretrained(folder, trust_remote_code=False).model_type
    return (Wav2Vec2(folder) if family == "wav2vec2" else Parakeet(folder)).eval()


def export_int8(source: Path, folder: Path) -> None:
    network = load_network(source)
    network.quantise()
    export(network, [torch.zeros(1, 3 * RATE)], [1], folder / "model.onnx")


class TorchEngine:
    """Log-posteriors of a padded batch, equal to those of each wave alone."""

    def __init__(self, folder: Path, device: str) -> None:
        self._device = device
        with memory_errors():
            self._network = load_network(folder).to(device, half_precision(device))

    def __call__(self, waves: Sequence[Wave]) -> list[Floats]:
        with torch.inference_mode(), memory_errors():
            padded = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(wave) for wave in waves], batch_first=True)
            lengths = torch.tensor([len(wave) for wave in waves], device=self._device)
            results = self._network(padded.to(self._device), lengths).cpu().numpy()
        if np.isnan(results).any():
            raise AudioError("the recogniser overflowed in this GPU's half precision; use --device cpu")
        return [frames[frames[:, 0] < np.inf] for frames in results]
