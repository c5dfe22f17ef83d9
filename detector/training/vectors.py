"""Word vectors: from a file in the formats of GloVe and word2vec, or else derived from a sentence encoder."""

import gzip
import zlib
from collections.abc import Container, Iterator
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from detector.systems import WORD_ENCODER
from detector.training.plan import Start
from runtime.arrays import Floats
from runtime.cache import cached
from runtime.errors import OfftopicError
from runtime.hub import locate

DERIVED = "vectors.bin"
_COMMON = 50_000
_LONGEST_WORD = 1_000


def vectors_file(start: Start) -> Path:
    if start.vectors:
        return start.vectors
    files = locate(start.encoder or WORD_ENCODER)
    return cached(files.name, files.revision, "detector.training.derivation:derive_vectors", files.folder) / DERIVED


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, Floats]:
    """The wanted words, and the file's first, which are its most common. Words are put in lower case."""
    vectors: dict[str, Floats] = {}
    binary, number = ".bin" in path.suffixes, 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            entries: Iterator[tuple[bytes, bytes | list[bytes]]] = _binary(file) if binary else _text(file)
            for number, (written, values) in enumerate(entries, 1):
                word = written.decode("utf-8-sig", "replace")
                lower = word.lower()
                if (number <= _COMMON or lower in wanted) and (word == lower or lower not in vectors):
                    vectors[lower] = _numbers(values, len(next(iter(vectors.values()), ())))
    except (OSError, EOFError, zlib.error) as error:
        raise OfftopicError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    except ValueError as error:
        raise OfftopicError(
            f"{path} is damaged near its word {number:,}, or is no GloVe or word2vec file; "
            "the name of a binary one must end in .bin or .bin.gz"
        ) from error
    if not vectors:
        raise OfftopicError(f"{path} holds no word vectors")
    return vectors


def _numbers(values: bytes | list[bytes], width: int) -> Floats:
    vector = np.frombuffer(values, np.float32) if isinstance(values, bytes) else np.array(values, np.float32)
    if len(vector) != (width or max(len(vector), 1)) or not np.isfinite(vector).all():
        raise ValueError
    return vector


def _text(file: BufferedIOBase) -> Iterator[tuple[bytes, list[bytes]]]:
    """The width is that of the first entry, since some of GloVe's later words have spaces in them."""
    width = 0
    for fields in map(bytes.split, file):
        if fields and (width or len(fields) > 2):  # word2vec's header has two
            width = width or len(fields) - 1
            yield b" ".join(fields[:-width]) or fields[0], fields[max(len(fields) - width, 1) :]


def _binary(file: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    count, width = map(int, file.readline(_LONGEST_WORD).split())
    for _ in range(count):
        word = bytearray()
        while (letter := file.read(1)) != b" ":
            if not letter or len(word) > _LONGEST_WORD:
                raise ValueError
            word += letter
        yield bytes(word.strip()), file.read(4 * width)
