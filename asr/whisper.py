"""Whisper: greedy decoding with timestamps, and a second try where it loops or skips."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Protocol

import numpy as np
from tokenizers import Tokenizer

from asr.audio import RATE, Wave
from asr.recogniser import Hypothesis
from asr.transcript import Word
from runtime.hub import ModelFiles

_TICK = 0.02  # seconds between timestamp tokens
_SHORTEST_RETRY = 4.0
_MULTILINGUAL_VOCABULARY = 51_865
# Maps the geometric mean of the tokens' probabilities to the share of words that are right. See docs/recognisers.md.
_CONFIDENCE = ((0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 1.0), (0.0, 0.2, 0.5, 0.63, 0.83, 0.93, 1.0))
# Whisper names sounds, as in "[Music]" or "(sighs)". Nobody said these.
_SOUNDS = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|[♪♫]")


class Engine(Protocol):
    def generate(self, waves: Sequence[Wave], start: list[int], limit: int) -> list[tuple[list[int], float]]:
        """For each wave, at most `limit` greedy tokens after `start`, and their mean log-probability."""


class WhisperRecogniser:
    piece_seconds = 30
    largest_batch = 32  # each is padded to the full length

    def __init__(self, files: ModelFiles, engine: Engine) -> None:
        self._engine = engine
        self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self.may_translate: bool = files.read_json("config.json")["vocab_size"] >= _MULTILINGUAL_VOCABULARY
        vocabulary = self._tokenizer.get_vocab()
        start = ["<|startoftranscript|>", *(["<|en|>", "<|transcribe|>"] if self.may_translate else [])]
        self._start = [vocabulary[token] for token in start]
        self._first_time = vocabulary["<|notimestamps|>"] + 1

    def recognise(self, waves: Sequence[Wave]) -> list[Hypothesis]:
        limits = [min(220, 16 + 10 * len(wave) // RATE) for wave in waves]
        results = zip(waves, self._engine.generate(waves, self._start, max(limits)), limits, strict=True)
        return [self._checked(wave, tokens[:limit], mean, limit) for wave, (tokens, mean), limit in results]

    def _checked(self, wave: Wave, tokens: list[int], log_probability: float, limit: int) -> Hypothesis:
        seconds = len(wave) / RATE
        words = self._words(tokens, seconds)
        looped = len(tokens) >= limit or _is_repetitive(words)
        if (looped or _has_hole(words, seconds)) and seconds > _SHORTEST_RETRY:
            return self._in_halves(wave)
        if looped:
            return Hypothesis(_first_uses(words), 0.0)
        return Hypothesis(tuple(words), float(np.interp(np.exp(log_probability), *_CONFIDENCE)) if words else 0.0)

    def _in_halves(self, wave: Wave) -> Hypothesis:
        """Shorter input breaks a loop or a skip as sampling would, but gives the same result every time."""
        step, third = RATE // 10, len(wave) // 3
        levels = wave[third : third + third // step * step].reshape(-1, step).std(1)
        cut = third + int(levels.argmin()) * step + step // 2
        (first,), (second,) = self.recognise([wave[:cut]]), self.recognise([wave[cut:]])
        later = (replace(word, start=word.start + cut / RATE, end=word.end + cut / RATE) for word in second.words)
        confidence = (first.confidence * cut + second.confidence * (len(wave) - cut)) / len(wave)
        return Hypothesis((*first.words, *later), confidence)

    def _words(self, tokens: list[int], seconds: float) -> list[Word]:
        """Whisper times phrases only. Pauses are already cut, so words are spread over a phrase by their length."""
        runs = [list(run) for _, run in groupby(tokens, lambda token: token >= self._first_time)]
        words: list[Word] = []
        start = 0.0
        for run, following in zip(runs, [*runs[1:], []], strict=False):
            if run[0] >= self._first_time:
                start = min((run[-1] - self._first_time) * _TICK, seconds)
                continue
            end = min(max((following[0] - self._first_time) * _TICK, start), seconds) if following else seconds
            texts = [text for text in _SOUNDS.sub(" ", self._tokenizer.decode(run)).split() if re.search(r"\w", text)]
            sizes = np.cumsum([0, *(len(text) + 1 for text in texts)])
            edges = (start + (end - start) * sizes / max(sizes[-1], 1)).tolist()
            words += map(Word, texts, edges, edges[1:])
        return words


def _is_repetitive(words: list[Word]) -> bool:
    text = " ".join(word.text for word in words).encode()
    return len(text) > 2.4 * len(zlib.compress(text))


def _has_hole(words: list[Word], seconds: float) -> bool:
    """The input is all speech, so seconds with no word, or a word stretched over them, mean that Whisper skipped."""
    starts = [0.0, *(word.start for word in words), seconds]
    return bool(np.diff(starts).max() > 3.5) or len(words) < 0.7 * seconds


def _first_uses(words: list[Word]) -> tuple[Word, ...]:
    first: dict[str, Word] = {}
    for word in words:
        first.setdefault(word.text.lower(), word)
    return tuple(first.values())
