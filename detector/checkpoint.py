"""Keeps the state of a training run on disk, as safetensors."""

import time
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from runtime.errors import OfftopicError

_INTERVAL = 60


class Checkpoint:
    """`run` identifies the data and settings, so that one run never continues from another's state."""

    def __init__(
        self, path: Path, run: str, weights: dict[str, torch.nn.Parameter], optimiser: torch.optim.Optimizer
    ) -> None:
        self._path, self._run, self._weights, self._optimiser = path, run, weights, optimiser
        self._saved_at = time.monotonic()

    def restore(self) -> int:
        """Loads the saved state, if any, and returns the number of steps that it had taken."""
        if not self._path.exists():
            return 0
        with safe_open(self._path, "pt") as file:
            notes = file.metadata()
        if notes["run"] != self._run:
            raise OfftopicError(f"{self._path} is from other data or settings; delete it, or choose another --out")
        for key, tensor in load_file(self._path).items():
            name, _, part = key.partition(":")
            weight = self._weights[name]
            if part:
                self._optimiser.state[weight][part] = tensor.to(weight.device)
            else:
                weight.data.copy_(tensor)
        return int(notes["steps"])

    def save_if_due(self, steps: int) -> None:
        if time.monotonic() - self._saved_at < _INTERVAL:
            return
        tensors = {name: weight.data for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            tensors |= {f"{name}:{part}": tensor for part, tensor in self._optimiser.state[weight].items()}
        draft = self._path.with_suffix(".partial")
        save_file(tensors, draft, {"run": self._run, "steps": str(steps)})
        draft.replace(self._path)
        self._saved_at = time.monotonic()
