"""Turns words into the windows of token ids that the embedding layer reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from runtime.errors import OfftopicError

WINDOW = 254


@dataclass(frozen=True)
class Tokens:
    """`words` gives the word of each id, the windows laid end to end, or -1 for a window's markers."""

    windows: list[list[int]]
    words: NDArray[np.int64]


class Tokeniser:
    def __init__(self, path: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing narrower
            raise OfftopicError(f"cannot read {path}: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        markers = self._tokenizer.encode("").ids
        self._opening, self._closing = markers[:1], markers[1:]

    def __call__(self, words: Sequence[str]) -> Tokens:
        """Every token is kept: a long text becomes several windows of about equal length."""
        encoding = self._tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)
        ids, owners = encoding.ids or [0], encoding.word_ids or [-1]
        edges = np.linspace(0, len(ids), -(-len(ids) // WINDOW) + 1).astype(int).tolist()
        windows, marked = [], []
        for start, end in pairwise(edges):
            windows.append(self._opening + ids[start:end] + self._closing)
            marked += [-1] * len(self._opening) + owners[start:end] + [-1] * len(self._closing)
        return Tokens(windows, np.array(marked, np.int64))
