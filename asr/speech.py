"""Speech detection with Silero VAD."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from asr.audio import Wave
from runtime.arrays import Floats
from runtime.cache import cached
from runtime.graph import Graph, export_key

SILERO = "silero_vad_16k_sequence.onnx"
FRAME = 512
_CONTEXT = 64
_TARGET_LEVEL = 0.1
_MAX_GAIN = 100.0


def load_silero() -> Graph:
    # Located, never imported: importing silero_vad sets torch to one thread for the whole process.
    package = distribution("silero-vad")
    source = Path(str(package.locate_file(f"silero_vad/data/{SILERO}")))
    return Graph(cached("silero-vad", f"{package.version} {export_key()}", "asr.silero:rearrange", source) / SILERO)


class SpeechDetector:
    """Follows one recording from its start."""

    def __init__(self, silero: Graph) -> None:
        self._silero = silero
        self._context = np.zeros((1, _CONTEXT), np.float32)
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2

    def __call__(self, frames: Wave) -> Floats:
        """(frames, FRAME) -> the probability of speech in each. Quiet audio is raised first, or Silero misses it."""
        level = float(np.quantile(frames.std(1), 0.95))
        gain = min(_TARGET_LEVEL / max(level, 1e-9), _MAX_GAIN)
        contexts = np.concatenate([self._context, frames[:-1, -_CONTEXT:]])
        self._context = frames[-1:, -_CONTEXT:]
        probabilities, *self._state = self._silero(np.hstack([contexts, frames]) * np.float32(gain), *self._state)
        return probabilities.ravel()
