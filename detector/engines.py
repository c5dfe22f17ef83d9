"""Runs a network's two halves, `read` for each text and `match` for each pair."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from detector.config import CONFIG, WEIGHTS, Config, Encoder, fingerprint
from runtime.arrays import Floats
from runtime.cache import cached
from runtime.device import core_count
from runtime.graph import Graph, export_key
from runtime.hub import locate


class Engine(Protocol):
    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        """The keys of each window, as (tokens, width)."""

    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        """For the keys of each prompt and response: the logit, and the attention on each of the two."""


def load_engine(folder: Path, device: str) -> Engine:
    """On a CPU, a sentence encoder runs in int8 with no torch. A network on word vectors is too small to need that."""
    if device == "cpu" and (encoder := Config.load(folder).encoder):
        return _OnnxEngine(folder, encoder)
    from detector.torch_engine import TorchEngine

    return TorchEngine(folder, device)


class _OnnxEngine:
    """One text a call and one call a core: in a batch, int8 scales would let one answer move another's score."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        base = locate(encoder.model, encoder.revision).revision
        key = f"{fingerprint(folder, CONFIG, WEIGHTS)} {base} {export_key()}"
        graphs = cached("detector", key, "detector.torch_engine:export_int8", folder)
        self._read, self._match = Graph(graphs / "read.onnx"), Graph(graphs / "match.onnx")
        self._pool = ThreadPoolExecutor(core_count(), "detector")

    def read(self, windows: Sequence[list[int]]) -> list[Floats]:
        return list(self._pool.map(lambda ids: self._read(np.array(ids, np.int64))[0], windows))

    def match(self, pairs: Sequence[tuple[Floats, Floats]]) -> list[list[Floats]]:
        return list(self._pool.map(lambda keys: self._match(*keys), pairs))
