"""Takes texts through the half of a network that reads each alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detector.config import TOKENIZER, Config
from detector.engines import load_engine
from detector.tokens import Tokeniser, Tokens
from runtime.arrays import Floats

_WORDS_A_BLOCK = 8_000

Text = tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """`states` is the part of `keys` that the embedding layer gave, in a network whose keys hold it."""

    text: Text
    tokens: Tokens
    keys: Floats
    states: Floats


class Reader:
    def __init__(self, folder: Path, device: str) -> None:
        self._width = Config.load(folder).dims.width
        self._tokeniser = Tokeniser(folder / TOKENIZER)
        self.engine = load_engine(folder, device)

    def read(self, texts: Sequence[Text]) -> Iterator[Reading]:
        return (reading for block in self.read_blocks(texts) for reading in block)

    def read_blocks(self, texts: Sequence[Text]) -> Iterator[list[Reading]]:
        """A block is large enough to keep the engine busy, and small enough that memory does not follow the input."""
        start = words = 0
        for end, text in enumerate(texts, 1):
            words += len(text) + 2
            if words >= _WORDS_A_BLOCK or end == len(texts):
                yield self._read(texts[start:end])
                start, words = end, 0

    def _read(self, texts: Sequence[Text]) -> list[Reading]:
        tokens = [self._tokeniser(text) for text in texts]
        windows = iter(self.engine.read([window for each in tokens for window in each.windows]))
        keys = [np.concatenate([next(windows) for _ in each.windows]) for each in tokens]
        return [Reading(text, t, k, k[:, -self._width :]) for text, t, k in zip(texts, tokens, keys, strict=True)]
