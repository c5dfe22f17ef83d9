"""Tells another language from accented English."""

import threading
from collections.abc import Callable

from asr.cutting import Piece
from asr.whisper_cpu import CpuWhisper, converted
from runtime.hub import locate

MODEL = "openai/whisper-base"
# Language detectors often take an accent for the speaker's first language. So the detector is asked only when the
# English recogniser has already struggled, and is believed only when it all but rules English out.
_DOUBTFUL, _FURTHER, _GIBBERISH = 0.58, 0.12, 0.35
_NOT_ENGLISH = 0.025
_SHORTEST, _LISTENED = 1.5, 10  # seconds


class LanguageDetector:
    def __init__(self, workers: int, always: bool) -> None:
        self._always = always
        # Fetched now though loaded on demand, so that one run with a network is enough for all later ones without.
        self._folder, self._workers = converted(locate(MODEL)), workers
        self._model: CpuWhisper | None = None
        self._lock = threading.Lock()

    def follow(self) -> Callable[[Piece, float], str]:
        """Names the language of each piece of one recording, given the recogniser's confidence in it."""
        bar = _DOUBTFUL

        def language(piece: Piece, confidence: float) -> str:
            nonlocal bar
            if (confidence >= bar and not self._always) or piece.seconds < _SHORTEST:
                return "en"
            found = self._detect(piece)
            if found == "en":  # this speaker's English is hard to recognise, so only worse is worth another look
                bar = max(confidence - _FURTHER, _GIBBERISH)
            return found

        return language

    def _detect(self, piece: Piece) -> str:
        with self._lock:
            self._model = self._model or CpuWhisper(self._folder, self._workers)
        chances = self._model.languages(piece.samples, _LISTENED)
        return max(chances, key=chances.__getitem__) if chances["en"] < _NOT_ENGLISH else "en"
