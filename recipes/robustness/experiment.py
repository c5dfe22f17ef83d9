"""Screens the same labelled answers under one condition after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from asr.wer import Alignment, Errors, align
from detector.metrics import ratio
from pipeline.evaluation import PREVALENCE
from pipeline.evaluation.detection import Case, Detection, measure_detection
from pipeline.evaluation.intervals import Estimate, bootstrap
from pipeline.evaluation.pairing import is_honest
from pipeline.responses import Response
from pipeline.screener import Screener
from pipeline.store import Store
from pipeline.verdicts import Status, Verdict
from recipes.robustness.confusions import Confusions
from recipes.robustness.degradations import Degradation
from recipes.robustness.simulation import mishear
from recipes.robustness.speech import degraded
from runtime.errors import OfftopicError


class Source(StrEnum):
    REFERENCE = "reference"
    RECOGNISER = "recogniser"
    DEGRADED = "degraded"
    SIMULATED = "simulated"


@dataclass(frozen=True)
class Point:
    """`fall` is how far AOR is below that of the references. `twin` has simulated errors at the same WER."""

    source: Source
    condition: str
    errors: Errors
    detection: Detection
    fall: Estimate | None
    twin: "Point | None" = None

    @property
    def wer(self) -> float:
        return self.errors.rate or 0.0


class Experiment:
    """Each answer's `text` is its reference. An answer that is given to several prompts is misheard only once."""

    def __init__(self, answers: Sequence[Response], screener: Screener) -> None:
        self._answers, self._screener = answers, screener
        self.texts = list(dict.fromkeys(answer.text or "" for answer in answers))
        detection = _detection(screener.screen_responses(answers, progress=True))
        if not detection.recalls:
            raise OfftopicError("no prompt has both on-topic and off-topic answers; add some, or remove the labels")
        errors = Errors.total(Errors.of(align(text, text)) for text in self.texts)
        self.reference = Point(Source.REFERENCE, "no errors", errors, detection, None)

    def simulate(self, wer: float, confusions: Confusions, seed: int) -> Point:
        texts, errors = mishear(self.texts, wer, confusions, seed)
        heard = dict(zip(self.texts, texts, strict=True))
        answers = [replace(answer, text=heard[answer.text or ""]) for answer in self._answers]
        verdicts = self._screener.screen_responses(answers, progress=True)
        return self._point(Source.SIMULATED, f"{100 * wer:.3g}% asked for", errors, verdicts)

    def recognise(
        self, store: Store, degradation: Degradation | None = None, seed: int = 0
    ) -> tuple[Point, list[Alignment]]:
        with TemporaryDirectory(prefix="offtopic-") as folder:
            answers = list(self._recorded(degradation, seed, Path(folder)))
            verdicts = self._screener.screen_responses(answers, store, progress=True)
        if failed := next((verdict for verdict in verdicts if verdict.status is Status.ERROR), None):
            raise OfftopicError(f"{failed.response.id}: {failed.reason}")
        distinct = {a.recording: (a.text or "", v.text) for a, v in zip(self._answers, verdicts, strict=True)}
        alignments = [align(*texts) for texts in distinct.values()]
        source = Source.DEGRADED if degradation else Source.RECOGNISER
        condition = str(degradation or Path(self._screener.workers.files.name).name)
        return self._point(source, condition, Errors.total(map(Errors.of, alignments)), verdicts), alignments

    def _recorded(self, degradation: Degradation | None, seed: int, folder: Path) -> Iterator[Response]:
        clean = dict.fromkeys(answer.recording for answer in self._answers if answer.recording)
        played = {
            recording: degraded(recording, degradation, seed, folder / f"{place}.wav") if degradation else recording
            for place, recording in enumerate(clean)
        }
        return (replace(a, text=None, recording=a.recording and played[a.recording]) for a in self._answers)

    def _point(self, source: Source, condition: str, errors: Errors, verdicts: Sequence[Verdict]) -> Point:
        detection = _detection(verdicts)
        return Point(source, condition, errors, detection, aor_gap(self.reference.detection, detection))


def aor_gap(one: Detection, other: Detection) -> Estimate | None:
    """The first AOR less the second. Taken prompt by prompt, its interval is far narrower than either of theirs."""
    gaps = np.array([recall - other.recalls[name] for name, recall in one.recalls.items() if name in other.recalls])
    if not len(gaps):
        return None
    return bootstrap(lambda draws: {"gap": ratio(draws @ gaps, draws.sum(1))}, len(gaps), len(gaps))["gap"]


def _detection(verdicts: Sequence[Verdict]) -> Detection:
    cases = [Case(q.id, is_honest(v.response), v.status, v.score) for v in verdicts if (q := v.response.question)]
    return measure_detection(cases, PREVALENCE)
