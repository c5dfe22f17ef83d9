"""The training loop that every network shares: seeded, in mixed precision, and resumable."""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Protocol

import torch
from torch import Tensor, nn
from tqdm import tqdm

from detector.networks.base import Network
from detector.networks.storage import save_network, trained_weights
from detector.training.checkpoint import CHECKPOINT, Checkpoint
from detector.training.pairs import Pair
from detector.training.plan import Schedule
from runtime.errors import OfftopicError
from runtime.precision import mixes_precision

_PATIENCE = 3
# On a small corpus the dev loss can lie at chance, 0.693, for several epochs before it falls. That is no time to stop.
_LEARNING = 0.68


class Objective(Protocol):
    def optimiser(self, weights: Iterable[nn.Parameter]) -> torch.optim.Optimizer: ...

    def pace(self, step: int, steps: int) -> float:
        """The share of the learning rate that applies at `step`, which counts from 0."""

    def batches(self, random: Random) -> list[list[Pair]]:
        """One epoch. Every epoch has the same number."""

    def loss(self, batch: list[Pair], random: Random) -> Tensor: ...

    def dev_loss(self) -> float | None:
        """None where the last epoch is always the one to keep."""


def train(network: Network, objective: Objective, schedule: Schedule, folder: Path) -> None:
    """Saves the best epoch's weights in `folder`. A resumed run ends as an unbroken one would."""
    weights = trained_weights(network)
    optimiser = objective.optimiser(weights.values())
    saved = Checkpoint(folder / CHECKPOINT, weights, optimiser)
    for layer in network.modules():
        if mixes_precision(network.device) and isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            layer.bfloat16()  # autocast would copy a frozen weight on every call
    random = Random(schedule.seed)
    for epoch in range(schedule.epochs):
        batches = objective.batches(random)
        if epoch >= len(saved.losses):
            network.train()
            first = epoch * len(batches)
            steps = range(saved.steps, first + len(batches))
            bar = tqdm(steps, f"Epoch {epoch + 1}", len(batches), initial=saved.steps - first, mininterval=2, delay=2)
            for step in bar:
                torch.manual_seed(schedule.seed * 1_000_003 + step)
                pace = objective.pace(step, schedule.epochs * len(batches))
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * pace
                loss = take_step(
                    network, objective, optimiser, batches[step - first], Random(f"{schedule.seed} {step}")
                )
                bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
                saved.count_step()
            network.eval()
            with torch.no_grad(), _autocast(network.device):
                saved.losses.append(objective.dev_loss())
            if _best(saved.losses) == epoch:
                save_network(network, folder)
        best = _best(saved.losses[: epoch + 1])
        if epoch - best >= _PATIENCE and (saved.losses[best] or 0) < _LEARNING:
            break


def take_step(
    network: Network, objective: Objective, optimiser: torch.optim.Optimizer, batch: list[Pair], random: Random
) -> float:
    optimiser.zero_grad()
    try:
        with _autocast(network.device):
            loss = objective.loss(batch, random)
        torch.autograd.backward(loss)
    except torch.OutOfMemoryError:
        raise OfftopicError("the GPU is out of memory; lower --batch, and choose another --out") from None
    if not loss.isfinite():
        raise OfftopicError("the training diverged; lower --learning-rate, and choose another --out")
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
    optimiser.step()
    return loss.item()


def _autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=mixes_precision(device))


def _best(losses: list[float | None]) -> int:
    known = [loss for loss in losses if loss is not None]
    return losses.index(min(known)) if known else len(losses) - 1
