"""Trains and scores each system once. What is finished is kept in the output folder, and never done again."""

import hashlib
import io
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from detector.config import DEFAULT, THRESHOLDS
from detector.loading import load_scorer
from detector.metrics import Scores
from detector.systems import COSINE, GCBIA, RESPONSE_VSM, SIAMESE, WORD_ENCODER, parts
from detector.training.building import build_detector, finish_detector
from detector.training.fitting import fit_thresholds
from detector.training.pairs import Pair, as_answered, as_asked
from detector.training.plan import Start, usual_schedule
from pipeline.cli import say
from recipes.reproduce.data import Data
from recipes.reproduce.papers import SHIPPED, SHUFFLED
from runtime.errors import OfftopicError
from runtime.files import write_atomically


class Runs:
    def __init__(self, out: Path, data: Data, vectors: Path | None, quick: bool, device: str) -> None:
        self.data, self.device, self.quick = data, device, quick
        self._out, self._vectors = out, vectors
        self.vectors = vectors.name if vectors else f"derived from {WORD_ENCODER}"
        if vectors and not vectors.is_file():
            raise OfftopicError(f"there is no file {vectors}")
        source = (self.vectors, vectors.stat().st_size) if vectors else self.vectors
        mark, settings = out / "settings.txt", hashlib.sha256(ascii((data, source)).encode()).hexdigest()
        if mark.exists() and mark.read_text() != settings:
            raise OfftopicError(f"{out} holds a run with other data or vectors; choose another --out")
        write_atomically({mark: settings.encode()})

    def scores(self, row: str, part: int = 1) -> Scores:
        """Of every test row, by the system trained on one `part` in so many of the topics."""
        folder = self.detector(row, part)
        scorer = load_scorer(folder, self.device)
        path = self._out / "scores" / f"{folder.name}-{scorer.revision}.npy"
        if not path.exists():
            say(f"Scoring with {folder.name}")
            scores = scorer.score(self.data.cases(RESPONSE_VSM in parts(row)))
            np.save(content := io.BytesIO(), [score.value for score in scores])
            path.parent.mkdir(exist_ok=True)
            write_atomically({path: content.getvalue()})
        return np.asarray(np.load(path), np.float64)

    def detector(self, row: str, part: int = 1) -> Path:
        """A folder for `pipeline.run --detector`."""
        if row == SHIPPED:
            return DEFAULT
        folder = self._out / "detectors" / (row if part == 1 else f"{row}-one-in-{part}")
        if not (folder / THRESHOLDS).exists():
            start, pairs = self._start(row), self.training(part)
            say(f"Training {folder.name}")
            schedule = replace(usual_schedule(start, len(pairs)), shuffled=row == SHUFFLED)
            schedule = replace(schedule, epochs=1, batch=64) if self.quick else schedule
            scorer = build_detector(folder, start, pairs, schedule, self.device)
            finish_detector(folder, fit_thresholds(scorer, as_answered(as_asked(self.data.held_out, row))))
        return folder

    def training(self, part: int) -> list[Pair]:
        """A smaller part is always within a larger one."""
        topics = list(dict.fromkeys(pair.topic for pair in self.data.training))
        kept = set(Random(0).sample(topics, len(topics))[: len(topics) // part])
        return [pair for pair in self.data.training if pair.topic in kept]

    def _start(self, row: str) -> Start:
        if row == COSINE:
            return Start(COSINE, WORD_ENCODER if self.quick else None)
        siamese = self.detector(SIAMESE) if row != SIAMESE and SIAMESE in parts(row) else None
        return Start(GCBIA if row == SHUFFLED else row, vectors=self._vectors, detector=siamese)
