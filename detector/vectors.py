"""Reads word vectors in the text format of GloVe and word2vec."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from runtime.arrays import Floats
from runtime.errors import OfftopicError

_COMMON = 50_000


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, Floats]:
    """The wanted words, and the file's first, which are its most common. Words are put in lower case."""
    vectors: dict[str, Floats] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            fields = line.rstrip().split(" ")
            if len(fields) <= 2 and not width:  # word2vec's header
                continue
            width = width or len(fields) - 1
            word = " ".join(fields[:-width]).lower()
            if line.strip() and word not in vectors and (number <= _COMMON or word in wanted):
                try:
                    vectors[word] = np.array(fields[-width:], np.float32).reshape(width)
                except ValueError as error:
                    raise OfftopicError(
                        f"{path}, line {number}: expected a word and {width} numbers, as text"
                    ) from error
    if not vectors:
        raise OfftopicError(f"{path} holds no word vectors")
    return vectors
