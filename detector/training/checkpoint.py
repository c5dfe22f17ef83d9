"""Keeps the state of a training run on disk, as safetensors."""

import json
import time
from collections import defaultdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from runtime.files import write_atomically

CHECKPOINT = "checkpoint.safetensors"
_INTERVAL = 60


class Checkpoint:
    """Restores the saved state, if there is one. `losses` holds each finished epoch's dev loss."""

    def __init__(self, path: Path, weights: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer) -> None:
        self._path, self._weights, self._optimiser = path, weights, optimiser
        self._saved_at = time.monotonic()
        self.steps = 0
        self.losses: list[float | None] = []
        if path.exists():
            self._restore()

    def count_step(self) -> None:
        self.steps += 1
        if time.monotonic() - self._saved_at < _INTERVAL:
            return
        tensors = {name: weight.data.cpu() for name, weight in self._weights.items()}
        for place, state in self._optimiser.state_dict()["state"].items():
            tensors |= {f"{place}:{part}": tensor.cpu() for part, tensor in state.items()}
        write_atomically({self._path: save(tensors, {"progress": json.dumps([self.steps, self.losses])})})
        self._saved_at = time.monotonic()

    def _restore(self) -> None:
        with safe_open(self._path, "pt") as file:
            self.steps, self.losses = json.loads(file.metadata()["progress"])
        state: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in load_file(self._path).items():
            name, _, part = key.partition(":")
            if part:
                state[int(name)][part] = tensor.clone()
            else:
                self._weights[name].data.copy_(tensor)
        self._optimiser.load_state_dict({**self._optimiser.state_dict(), "state": state})
