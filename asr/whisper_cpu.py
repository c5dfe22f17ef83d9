"""Whisper in int8 on CTranslate2."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from asr.audio import RATE, Wave
from runtime.cache import cached
from runtime.hub import ModelFiles

_WINDOW, _HOP = 400, 160


def converted(files: ModelFiles) -> Path:
    return cached(
        files.name, f"{files.revision} ct{ctranslate2.__version__.split('.')[0]}", f"{__name__}:convert", files.folder
    )


def convert(source: Path, folder: Path) -> None:
    from transformers import WhisperFeatureExtractor

    ctranslate2.converters.TransformersConverter(str(source)).convert(str(folder), quantization="int8", force=True)
    np.save(folder / "mel.npy", WhisperFeatureExtractor.from_pretrained(source).mel_filters.astype(np.float32))


class CpuWhisper:
    """Serves `workers` threads at once, a core each."""

    def __init__(self, folder: Path, workers: int) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", inter_threads=workers, intra_threads=1
        )
        self._mel = np.load(folder / "mel.npy")

    def generate(self, waves: Sequence[Wave], start: list[int], limit: int) -> list[tuple[list[int], float]]:
        results = []
        for wave in waves:
            # CTranslate2 generates at most half of max_length.
            (result,) = self._model.generate(
                self._features(wave, 30), [start], beam_size=1, max_length=2 * limit, return_scores=True
            )
            results.append((result.sequences_ids[0], result.scores[0]))
        return results

    def languages(self, wave: Wave, seconds: int) -> dict[str, float]:
        """The probability of each language, from the first `seconds`. Needs a multilingual model."""
        return {token.strip("<|>"): p for token, p in self._model.detect_language(self._features(wave, seconds))[0]}

    def _features(self, wave: Wave, seconds: int) -> Any:
        wave = wave[: seconds * RATE]
        padded = np.pad(np.pad(wave, (0, seconds * RATE - len(wave))), _WINDOW // 2, mode="reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][:-1]
        power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))) ** 2
        # einsum, since a BLAS product would start threads that compete with the workers.
        mel = np.log10(np.maximum(np.einsum("tf,fm->mt", power, self._mel), 1e-10))
        scaled = (np.maximum(mel, mel.max() - 8) + 4) / 4
        return ctranslate2.StorageView.from_array(np.ascontiguousarray(scaled[None], np.float32))
