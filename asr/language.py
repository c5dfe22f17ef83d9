"""Tells another language from accented English."""

import threading

from asr.audio import Wave
from asr.whisper_cpu import CpuWhisper, converted
from runtime.hub import locate

MODEL = "openai/whisper-base"
# Language detectors often take an accent for the speaker's first language. So the detector is asked only when the
# English recogniser has already struggled, and is believed only when it all but rules English out.
_DOUBTFUL = 0.58
_NOT_ENGLISH = 0.025
_SHORTEST, _LISTENED = 1.5, 10  # seconds


class LanguageDetector:
    def __init__(self, workers: int, always: bool) -> None:
        self._always = always
        # Fetched now though loaded on demand, so that one run with a network is enough for all later ones without.
        self._folder, self._workers = converted(locate(MODEL)), workers
        self._model: CpuWhisper | None = None
        self._lock = threading.Lock()

    def __call__(self, wave: Wave, seconds: float, confidence: float) -> str:
        if (confidence >= _DOUBTFUL and not self._always) or seconds < _SHORTEST:
            return "en"
        with self._lock:
            self._model = self._model or CpuWhisper(self._folder, self._workers)
        chances = self._model.languages(wave, _LISTENED)
        return max(chances, key=chances.__getitem__) if chances["en"] < _NOT_ENGLISH else "en"
