"""Cuts a stream of audio into pieces that a recogniser can take: speech only, with long pauses shortened."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from asr.audio import RATE, Wave
from asr.speech import FRAME
from runtime.arrays import Floats

_FRAME_SECONDS = FRAME / RATE
_BLOCK = 250 * FRAME
# A frame is kept if it may be speech, or lies within this many frames before or after one that may.
_MAYBE, _BEFORE, _AFTER = 0.3, 2, 2
# A piece is dropped unless this many of its frames are surely speech.
_SURELY, _SURE_FRAMES = 0.7, 4

_FRAMES = np.dtype([("index", np.int64), ("speech", np.float32), ("samples", np.float32, FRAME)])


@dataclass(frozen=True)
class Piece:
    """`times` holds the place in the original recording of each frame of `samples`."""

    samples: Wave
    times: NDArray[np.float64]

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    def original_span(self, start: float, end: float) -> tuple[float, float]:
        """A word that seems to reach across a pause that was cut out keeps its longest side, so the pause shows."""
        joins = (np.flatnonzero(np.diff(self.times) > 1.5 * _FRAME_SECONDS) + 1) * _FRAME_SECONDS + 1e-6
        edges = [start, *joins[(start < joins) & (joins < end)].tolist(), end]
        start, end = max(pairwise(edges), key=lambda side: side[1] - side[0])
        return self.original_time(start), self.original_time(max(start, end - 0.01))

    def original_time(self, seconds: float) -> float:
        frame = min(max(int(seconds / _FRAME_SECONDS), 0), len(self.times) - 1)
        return round(float(self.times[frame]) + min(max(seconds - frame * _FRAME_SECONDS, 0), _FRAME_SECONDS), 3)


class Cutter:
    """Takes one recording in chunks of any size. The pieces do not depend on those sizes."""

    def __init__(self, detect: Callable[[Wave], Floats], longest: float, offset: float = 0.0) -> None:
        self._detect, self._offset = detect, offset
        self._longest = int(longest / _FRAME_SECONDS)
        self._shortest = self._longest // 3
        self._waiting = np.zeros(0, np.float32)
        self._count = 0
        self._last_speech = -_AFTER - 1
        self._undecided = self._kept = np.zeros(0, _FRAMES)

    def feed(self, samples: Wave) -> Iterator[Piece]:
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= _BLOCK:
            block, self._waiting = self._waiting[:_BLOCK], self._waiting[_BLOCK:]
            self._select(block)
            while len(self._kept) >= self._longest + self._shortest:
                yield from self._take(self._best_cut())

    def finish(self) -> Iterator[Piece]:
        if len(self._waiting):
            self._select(np.pad(self._waiting, (0, -len(self._waiting) % FRAME)))
        while len(self._kept) > self._longest:
            yield from self._take(self._best_cut())
        yield from self._take(len(self._kept))
        self._waiting, self._kept = self._waiting[:0].copy(), self._kept.copy()  # views would hold their whole arrays

    def _select(self, block: Wave) -> None:
        new = np.zeros(len(block) // FRAME, _FRAMES)
        new["index"] = self._count + np.arange(len(new))
        new["samples"] = block.reshape(-1, FRAME)
        new["speech"] = self._detect(block.reshape(-1, FRAME))
        self._count += len(new)

        frames = np.concatenate([self._undecided, new])
        index = frames["index"]
        speech = np.concatenate([[self._last_speech], index[frames["speech"] > _MAYBE], [self._count + _BEFORE]])
        following = np.searchsorted(speech, index)
        keep = (speech[following] - index <= _BEFORE) | (index - speech[following - 1] <= _AFTER)
        self._last_speech = speech[-2]
        self._kept = np.concatenate([self._kept, frames[keep]])
        self._undecided = frames[~keep & (index >= self._count - _BEFORE)]

    def _best_cut(self) -> int:
        """At the longest pause that leaves both sides a useful length, or else where speech is faintest."""
        places = np.arange(self._shortest, min(self._longest, len(self._kept) - self._shortest) + 1)
        before, after = self._kept[places - 1], self._kept[places]
        pause = after["index"] - before["index"]
        faintness = -before["speech"] - after["speech"] - 0.1 * np.log(after["samples"].std(1) + 1e-5)
        return int(places[np.lexsort((faintness, pause))[-1]])

    def _take(self, count: int) -> Iterator[Piece]:
        frames, self._kept = self._kept[:count], self._kept[count:]
        if (frames["speech"] > _SURELY).sum() >= _SURE_FRAMES:
            samples = frames["samples"].ravel()
            level = max(float(np.abs(samples).max()), 1e-9)
            yield Piece(samples * np.float32(0.9 / level), self._offset + frames["index"] * _FRAME_SECONDS)
