"""Runs GCBiA's two halves, `read` for each text and `match` for each pair. On a CPU, that needs no torch."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from detector.config import CONFIG, WEIGHTS, Config
from runtime.arrays import Floats
from runtime.cache import cached
from runtime.device import core_count
from runtime.errors import OfftopicError
from runtime.graph import Graph, export_key
from runtime.hub import locate


class Engine(Protocol):
    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        """The keys of each window, as (tokens, filters + width)."""

    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        """For the keys of each prompt and response: the logit, and the attention on each of the two."""


def load_engine(folder: Path, device: str) -> Engine:
    if device == "cpu":
        return _OnnxEngine(folder)
    from detector.torch_engine import TorchEngine

    return TorchEngine(folder, device)


def fingerprint(folder: Path, *names: str) -> str:
    try:
        return hashlib.sha256(b"".join((folder / name).read_bytes() for name in names)).hexdigest()[:16]
    except OSError as error:
        raise OfftopicError(f"cannot read {error.filename}; if training was interrupted, run it again") from error


class _OnnxEngine:
    """One text a call and one call a core: in a batch, int8 scales would let one answer move another's score."""

    def __init__(self, folder: Path) -> None:
        encoder = Config.load(folder).encoder
        base = locate(encoder.model, encoder.revision).revision if encoder else ""
        key = f"{fingerprint(folder, CONFIG, WEIGHTS)} {base} {export_key()}"
        graphs = cached("detector", key, "detector.torch_engine:export_int8", folder)
        self._read, self._match = Graph(graphs / "read.onnx"), Graph(graphs / "match.onnx")
        self._pool = ThreadPoolExecutor(core_count(), "detector")

    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        return list(self._pool.map(lambda ids: self._read(np.array(ids, np.int64))[0], windows))

    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        return list(self._pool.map(lambda keys: self._match(*keys), pairs))
