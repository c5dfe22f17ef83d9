"""The interface that every model family implements."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from asr.audio import Wave
from asr.transcript import Word
from runtime.arrays import Floats


@dataclass(frozen=True)
class Hypothesis:
    """The words of one waveform, timed from its start, and an estimate of the share that are right."""

    words: tuple[Word, ...]
    confidence: float
    log_posteriors: Floats | None = None


class Recogniser(Protocol):
    @property
    def piece_seconds(self) -> float:
        """The longest waveform that it takes."""

    @property
    def largest_batch(self) -> int:
        """The most waveforms that a GPU is given at once."""

    @property
    def may_translate(self) -> bool:
        """Whether it can turn another language into confident English."""

    def recognise(self, waves: Sequence[Wave]) -> list[Hypothesis]:
        """Safe to call from several threads. Raises `MemoryError` when the batch is too large for the device."""
