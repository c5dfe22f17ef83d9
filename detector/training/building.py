"""Takes a detector's folder from empty to usable. Its thresholds come last, and mark it as finished."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from detector.config import THRESHOLDS, TOKENIZER, Config
from detector.interface import Scorer
from detector.loading import load_scorer
from detector.networks.embeddings import EncoderStates
from detector.networks.gcbia import Gcbia
from detector.networks.storage import save_network
from detector.systems import COSINE, GCBIA, MEASURES, NETWORKS, SENTENCE_ENCODER, SIAMESE, parts
from detector.thresholds import Thresholds
from detector.tokens import Tokeniser
from detector.training.checkpoint import CHECKPOINT
from detector.training.contrastive import Contrastive
from detector.training.creation import from_detector, from_encoder, from_vectors
from detector.training.features import fit_features
from detector.training.fitting import fit_cohort
from detector.training.loop import train
from detector.training.pairs import Pair, split
from detector.training.pairwise import Pairwise
from detector.training.plan import Schedule, Start, is_pairwise
from detector.training.vectors import vectors_file
from runtime.errors import OfftopicError

_MARK = "unfinished.txt"
# Going only this far from the pretrained encoder keeps more of what it knows of other kinds of speech.
_KEPT = 0.7
_DEV, _MOST_DEV = 0.1, 10_000


def build_detector(folder: Path, start: Start, pairs: Sequence[Pair], schedule: Schedule, device: str) -> Scorer:
    """Trains, or resumes training. The result scores, but has no thresholds until `finish_detector`."""
    if start.detector and (parent := Config.load(start.detector).system) not in set(NETWORKS) - {COSINE}:
        raise OfftopicError(f"{start.detector} is a {parent}, which cannot be tuned; train a new one with --system")
    _claim(folder, hashlib.sha256(ascii((start, pairs, schedule)).encode()).hexdigest())
    torch.manual_seed(schedule.seed)
    if start.system == COSINE:
        save_network(from_encoder(COSINE, start.encoder or SENTENCE_ENCODER, folder), folder)
    elif is_pairwise(start):
        _build_published(folder, start, pairs, schedule, device)
    else:
        _tune_encoder(folder, start, pairs, schedule, device)
        if not start.detector:
            fit_cohort(folder, device, pairs)
    return load_scorer(folder, device)


def finish_detector(folder: Path, thresholds: Thresholds) -> None:
    thresholds.save(folder / THRESHOLDS)
    for path in (*folder.rglob(CHECKPOINT), folder / _MARK):
        path.unlink()


def _claim(folder: Path, run: str) -> None:
    """Only an empty folder, or an unfinished run with the same data and settings, may be written to."""
    mark = folder / _MARK
    if mark.exists():
        if mark.read_text() != run and any(folder.rglob(CHECKPOINT)):
            raise OfftopicError(f"{folder} holds an unfinished run with other data or settings; choose another --out")
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise OfftopicError(f"{folder} is not empty; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text(run)


def _tune_encoder(folder: Path, start: Start, pairs: Sequence[Pair], schedule: Schedule, device: str) -> None:
    network = (
        from_detector(start.detector, folder)
        if start.detector
        else from_encoder(GCBIA, start.encoder or SENTENCE_ENCODER, folder)
    ).to(device)
    assert isinstance(network, Gcbia)
    train(network, Contrastive(network, Tokeniser(folder / TOKENIZER), pairs, schedule.batch), schedule, folder)
    if not start.detector and isinstance(network.embedding, EncoderStates):
        network.embedding.scale_adapters(_KEPT)
        save_network(network, folder)


def _build_published(folder: Path, start: Start, pairs: Sequence[Pair], schedule: Schedule, device: str) -> None:
    """The dev answers stop a network's training, and are what a tree is fitted on."""
    if start.system in MEASURES:
        fit_features(folder, start, pairs, [], device)
        return
    pairs, dev = split(pairs, min(_DEV, _MOST_DEV / len(pairs)), schedule.seed, schedule.disjoint)
    if not start.system or start.system in NETWORKS:
        _train_on_vectors(folder, start, pairs, dev, schedule, device)
        return
    if SIAMESE in parts(start.system):
        (inner := folder / SIAMESE).mkdir(exist_ok=True)
        if start.detector:
            save_network(from_detector(start.detector, inner), inner)
        else:
            _train_on_vectors(inner, replace(start, system=SIAMESE), pairs, dev, schedule, device)
    fit_features(folder, start, pairs, dev, device)


def _train_on_vectors(
    folder: Path, start: Start, pairs: Sequence[Pair], dev: Sequence[Pair], schedule: Schedule, device: str
) -> None:
    texts = (f"{pair.prompt} {pair.response}" for pair in pairs)
    network = (
        from_detector(start.detector, folder)
        if start.detector
        else from_vectors(start.system or GCBIA, vectors_file(start), texts, folder)
    ).to(device)
    train(network, Pairwise(network, Tokeniser(folder / TOKENIZER), pairs, dev, schedule), schedule, folder)
