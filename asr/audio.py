"""Recordings, and the chunks of sound that they decode to."""

import io
import wave
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from runtime.errors import OfftopicError
from runtime.files import sha256

RATE = 16_000
MAX_HOURS = 4

Wave = NDArray[np.float32]
Source = Path | bytes


class AudioError(OfftopicError):
    """One recording cannot be transcribed."""


@dataclass(frozen=True)
class Recording:
    """A file or its bytes, or a part of one. Times are in seconds, and channels count from 1."""

    source: Source
    start: float = 0.0
    end: float | None = None
    channel: int | None = None

    def within(self, chunk: "Chunk", position: int) -> tuple[int, Wave]:
        """What it covers of the file's chunk at sample `position`, and the sample at which that begins."""
        first = max(round(self.start * RATE), position)
        last = None if self.end is None else max(round(self.end * RATE) - position, 0)
        part = Chunk(chunk.samples[:, first - position : last], chunk.lost)
        return first, part.mono(self.channel) if part.samples.size else np.zeros(0, np.float32)

    def ends_by(self, position: int) -> bool:
        return self.end is not None and round(self.end * RATE) <= position


@dataclass(frozen=True)
class Chunk:
    """A few seconds of (channels, samples) at `RATE`. A `lost` chunk is silence that stands in for damaged audio."""

    samples: Wave
    lost: bool = False

    def mono(self, channel: int | None = None) -> Wave:
        """One channel, or else a mix in which a channel of reversed polarity adds instead of cancelling."""
        count = len(self.samples)
        if channel is not None and not self.lost:
            if channel > count:
                raise AudioError(f"channel {channel} was asked for, but the recording has {count}")
            return np.asarray(self.samples[channel - 1])
        if count == 1:
            return np.asarray(self.samples[0])
        products = np.einsum("is,js->ij", self.samples, self.samples)
        levels = np.sqrt(products.diagonal())
        loudest = levels.argmax()
        signs = np.where(products[loudest] < -0.3 * levels * levels[loudest], -1, 1).astype(np.float32)
        return np.asarray((signs[:, None] * self.samples).mean(0))


def by_file(recordings: Iterable[Recording]) -> dict[Source, list[Recording]]:
    """The distinct recordings, with the parts of each file together."""
    parts = defaultdict(list)
    for recording in dict.fromkeys(recordings):
        parts[recording.source].append(recording)
    return parts


def digest(source: Source) -> str:
    """Identifies audio by its content."""
    if isinstance(source, Path) and not source.is_file():
        raise AudioError(f"there is no file at {source}")
    try:
        return sha256(source)
    except OSError as error:
        raise AudioError(f"cannot read the file: {error.strerror}") from error


def wav_bytes(samples: NDArray[Any], rate: int) -> bytes:
    """An array as a WAV file, so that it takes the same path as every recording. Channels may be on either axis."""
    frames = np.atleast_2d(samples)
    frames = frames.T if frames.shape[0] < frames.shape[1] else frames
    if samples.ndim not in (1, 2) or frames.shape[1] > 8 or samples.dtype.kind not in "fi":
        raise OfftopicError(
            f"expected floats or signed integers in 1 to 8 channels, not {samples.dtype} {samples.shape}"
        )
    if not 4_000 <= rate <= 384_000:
        raise OfftopicError(f"the sample_rate must be from 4,000 to 384,000, not {rate}")
    frames = np.nan_to_num(frames.astype(np.float64), posinf=0, neginf=0)
    full_scale = max(np.abs(frames).max(initial=0), 32768 if samples.dtype.kind == "i" else 1)
    out = io.BytesIO()
    with wave.open(out, "wb") as file:
        file.setparams((max(frames.shape[1], 1), 4, int(rate), 0, "NONE", ""))
        file.writeframes((frames / full_scale * (2**31 - 1)).astype(np.int32).tobytes())
    return out.getvalue()
