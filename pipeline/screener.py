"""The one path from responses to verdicts, which the commands and the Python API both take."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from asr.audio import AudioError, Recording, Source, wav_bytes
from detector.calibration import Calibration
from detector.config import DEFAULT
from detector.interface import Prompt
from detector.loading import load_detector
from detector.text import has_words
from detector.thresholds import check_rate, is_short
from pipeline.cluster import ClusterWorkers
from pipeline.defaults import ASR, FALSE_ALARM_RATE
from pipeline.responses import Response, unnamed
from pipeline.store import Store
from pipeline.transcription import Heard, LocalWorkers, Workers, transcribe_all
from pipeline.verdicts import Status, Verdict, judge
from runtime.device import pick_device
from runtime.errors import OfftopicError

MAX_WORDS = 50_000
MAX_PROMPT_WORDS = 5_000

Audio = str | os.PathLike[str] | bytes | NDArray[Any]


class Screener:
    """Loads the detector now, and the recogniser when audio first needs it. Both stay loaded until `close`.

    `false_alarm_rate` defaults to the calibration's, or else to 0.01. With a Dask `scheduler`, its workers transcribe.
    Without `keep_loaded`, the recogniser is freed before the scoring, which lowers the peak of memory.
    """

    def __init__(
        self,
        *,
        asr: str | os.PathLike[str] = ASR,
        detector: str | os.PathLike[str] | None = None,
        device: str = "auto",
        false_alarm_rate: float | None = None,
        calibration: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
        keep_loaded: bool = True,
    ) -> None:
        self._keep_loaded = keep_loaded
        self.calibration = Calibration.load(Path(calibration)) if calibration else None
        usual = self.calibration.rate if self.calibration else FALSE_ALARM_RATE
        self.false_alarm_rate = check_rate(usual if false_alarm_rate is None else false_alarm_rate)
        self.device = pick_device("auto" if scheduler and device.startswith("cuda") else device)
        self.detector_folder = Path(detector or DEFAULT).resolve()
        self.detector = load_detector(self.detector_folder, self.device)
        self.workers: Workers = (
            ClusterWorkers(scheduler, os.fspath(asr), device)
            if scheduler
            else LocalWorkers(os.fspath(asr), self.device)
        )
        if self.calibration:
            self.calibration.check(self.detector.scorer.revision, self.false_alarm_rate)
        self._thresholds = {s: self.detector.thresholds.threshold(self.false_alarm_rate, s) for s in (False, True)}

    def screen(self, audio: Audio, prompt: str | Prompt, *, sample_rate: int | None = None) -> Verdict:
        """Screens a file, its bytes, or an array of samples, which needs its `sample_rate`."""
        return self.screen_many([(audio, prompt)], sample_rate=sample_rate)[0]

    def screen_many(
        self, answers: Sequence[tuple[Audio, str | Prompt]], *, sample_rate: int | None = None
    ) -> list[Verdict]:
        """Screens (audio, prompt) pairs in parallel."""
        return self.screen_responses(
            [
                replace(_response(place, prompt), recording=Recording(_source(audio, sample_rate)))
                for place, (audio, prompt) in enumerate(answers, 1)
            ]
        )

    def screen_text(self, text: str, prompt: str | Prompt) -> Verdict:
        """Screens a transcript. No recogniser is loaded."""
        return self.screen_responses([replace(_response(1, prompt), text=text)])[0]

    def screen_responses(
        self, responses: Sequence[Response], store: Store | None = None, *, progress: bool = False
    ) -> list[Verdict]:
        """One verdict a response, in order. A response that cannot be screened gets the status `error`."""
        recordings = [r.recording for r in responses if r.recording and r.text is None and not r.error]
        heard = self.transcribe(recordings, store, progress=progress)
        return self.judge([gather(response, heard) for response in responses], progress=progress)

    def transcribe(
        self, recordings: Sequence[Recording], store: Store | None = None, *, progress: bool = False
    ) -> dict[Recording, Heard]:
        if not recordings:
            return {}
        if self.calibration:
            self.calibration.check_recogniser(self.workers.files.revision)
        with _bar("Transcribing", len(set(recordings)), progress) as bar:
            heard = transcribe_all(recordings, self.workers, store, bar.update)
        if not self._keep_loaded:
            self.close()
        return heard

    def judge(self, evidence: Sequence[Verdict], *, progress: bool = False) -> list[Verdict]:
        """Scores the texts that `gather` found, and gives each its status."""
        open_cases = {i: q for i, v in enumerate(evidence) if (q := v.response.question) and v.status != Status.ERROR}
        pairs = {i: (q.prompt, evidence[i].text) for i, q in open_cases.items() if has_words(evidence[i].text)}
        with _bar("Scoring", len(pairs), progress) as bar:
            scores = self.detector.scorer.score([*pairs.values()], bar.update)
        verdicts = list(evidence)
        for (index, pair), score in zip(pairs.items(), scores, strict=True):
            verdicts[index] = replace(verdicts[index], detail=score, threshold=self.threshold(*pair))
        for index, question in open_cases.items():
            verdicts[index] = judge(verdicts[index], question)
        return verdicts

    def threshold(self, prompt: Prompt, text: str) -> float:
        short = is_short(text)
        calibrated = self.calibration.threshold(prompt, short) if self.calibration else None
        return self._thresholds[short] if calibrated is None else calibrated

    def shift(self, rate: float, text: str) -> float:
        """How much higher this text's threshold would be at another false-alarm rate."""
        short = is_short(text)
        return self.detector.thresholds.threshold(rate, short) - self._thresholds[short]

    def close(self) -> None:
        """Frees the recogniser, and ends its threads and decoder processes."""
        self.workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def gather(response: Response, heard: Mapping[Recording, Heard]) -> Verdict:
    """What is known of a response before it is scored. The status is `error`, or else provisional."""
    evidence = Verdict(response, Status.UNCLEAR, text=response.text or "")
    problem = response.error
    if response.recording and response.text is None and not problem:
        result = heard[response.recording]
        if isinstance(result.outcome, AudioError):
            problem = str(result.outcome)
        else:
            evidence = replace(evidence, text=result.outcome.text, transcript=result.outcome, audio=result.audio)
    problem = problem or _past_a_limit(evidence)
    return replace(evidence, status=Status.ERROR, reason=problem) if problem else evidence


def _past_a_limit(evidence: Verdict) -> str:
    if evidence.response.question is None:
        return "the answer has no prompt"
    prompt = evidence.response.question.prompt
    if _is_longer(evidence.text, MAX_WORDS):
        return f"the answer is longer than the limit of {MAX_WORDS:,} words; split it"
    if _is_longer(f"{prompt.text} {prompt.context}", MAX_PROMPT_WORDS):
        return f"the prompt and its context are longer than the limit of {MAX_PROMPT_WORDS:,} words"
    return ""


def _is_longer(text: str, words: int) -> bool:
    return len(text) > 20 * words or len(text.split(maxsplit=words)) > words


def _response(place: int, prompt: str | Prompt) -> Response:
    prompt = Prompt(prompt) if isinstance(prompt, str) else prompt
    if not has_words(prompt.text):
        raise OfftopicError("the prompt is empty")
    return Response(str(place), unnamed(prompt))


def _source(audio: Audio, sample_rate: int | None) -> Source:
    if not isinstance(audio, np.ndarray):
        return audio if isinstance(audio, bytes) else Path(audio).absolute()
    if sample_rate is None:
        raise OfftopicError("an array of samples needs its sample_rate")
    return wav_bytes(audio, sample_rate)


def _bar(label: str, total: int, shown: bool) -> "tqdm[Any]":
    return tqdm(desc=label, total=total, unit=" answers", disable=not (shown and total), delay=0.5, mininterval=0.5)
