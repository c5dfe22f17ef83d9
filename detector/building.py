"""Takes a detector's folder from empty to usable. Its thresholds come last, and mark it as finished."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from detector.config import THRESHOLDS, TOKENIZER
from detector.creation import from_detector, from_encoder, from_vectors
from detector.fitting import fit_cohort
from detector.gcbia import Gcbia
from detector.network import save_network
from detector.scoring import GcbiaScorer
from detector.thresholds import Thresholds
from detector.tokens import Tokeniser
from detector.training import Pair, Schedule, train
from runtime.errors import OfftopicError

_MARK, _CHECKPOINT = "unfinished.txt", "checkpoint.safetensors"


@dataclass(frozen=True)
class Start:
    """Exactly one is given: a sentence encoder, a file of word vectors, or a trained detector."""

    encoder: str | None = None
    vectors: Path | None = None
    detector: Path | None = None


def build_detector(folder: Path, start: Start, pairs: Sequence[Pair], schedule: Schedule, device: str) -> GcbiaScorer:
    """Trains, or resumes training. The result scores, but has no thresholds until `finish_detector`."""
    _claim(folder, hashlib.sha256(ascii((start, pairs, schedule)).encode()).hexdigest())
    torch.manual_seed(schedule.seed)
    network = _network(start, pairs, folder).to(device)
    train(network, Tokeniser(folder / TOKENIZER), pairs, schedule, folder / _CHECKPOINT)
    save_network(network, folder)
    del network
    if start.encoder:
        fit_cohort(folder, device, pairs)
    return GcbiaScorer(folder, device)


def finish_detector(folder: Path, thresholds: Thresholds) -> None:
    thresholds.save(folder / THRESHOLDS)
    for name in (_CHECKPOINT, _MARK):
        (folder / name).unlink(missing_ok=True)


def _claim(folder: Path, run: str) -> None:
    """Only an empty folder, or an unfinished run with the same data and settings, may be written to."""
    mark = folder / _MARK
    if mark.exists():
        if mark.read_text() != run and (folder / _CHECKPOINT).exists():
            raise OfftopicError(f"{folder} holds an unfinished run with other data or settings; choose another --out")
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise OfftopicError(f"{folder} is not empty; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text(run)


def _network(start: Start, pairs: Sequence[Pair], folder: Path) -> Gcbia:
    if start.encoder:
        return from_encoder(start.encoder, folder)
    if start.vectors:
        return from_vectors(start.vectors, (f"{pair.prompt} {pair.response}" for pair in pairs), folder)
    assert start.detector
    return from_detector(start.detector, folder)
