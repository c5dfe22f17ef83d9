import gzip

import numpy as np
import pytest

from detector.training.vectors import read_vectors
from runtime.errors import OfftopicError

ENTRIES = {"Tea": [9, 9, 9], "tea": [1, 2, 3], "café": [0.5, -1, 0], "Paris": [4, 5, 6]}
TEXT = "".join(f"{word} {' '.join(map(str, values))} \r\n" for word, values in ENTRIES.items()).encode()
BINARY = b"4 3\n" + b"".join(f"{w} ".encode() + np.float32(v).tobytes() + b"\n" for w, v in ENTRIES.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [("glove.txt", TEXT), ("w.vec", b"4 3\n" + TEXT), ("w.bin", BINARY), ("w.bin.gz", gzip.compress(BINARY))],
    ids=["glove", "word2vec text", "word2vec binary", "compressed"],
)
def test_every_format_gives_the_same_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    vectors = {word: values.tolist() for word, values in read_vectors(tmp_path / name, ()).items()}
    assert vectors == {"tea": [1, 2, 3], "café": [0.5, -1, 0], "paris": [4, 5, 6]}


@pytest.mark.parametrize(("name", "content"), [("w.bin", BINARY[:-5]), ("w.txt", TEXT + b"cut 1 2"), ("w.txt", b"")])
def test_a_damaged_file_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OfftopicError, match=name):
        read_vectors(tmp_path / name, ())
