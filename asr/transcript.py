"""What was said in a recording, and when."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True, slots=True)
class Word:
    """Times are seconds into the original file."""

    text: str
    start: float
    end: float


@dataclass(frozen=True)
class Passage:
    """Up to half a minute of speech that was recognised in one go.

    `confidence` estimates the share of words that are right, on the same scale for every recogniser.
    """

    words: tuple[Word, ...]
    start: float
    end: float
    speech_seconds: float
    confidence: float
    language: str = "en"


@dataclass(frozen=True)
class Transcript:
    """The speech between `start` and `end` of a file. `lost` lists the spans that damage took."""

    passages: tuple[Passage, ...]
    start: float
    end: float
    lost: tuple[tuple[float, float], ...] = ()

    @property
    def words(self) -> list[Word]:
        return [word for passage in self.passages for word in passage.words]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def speech_seconds(self) -> float:
        return sum(passage.speech_seconds for passage in self.passages)

    @property
    def lost_seconds(self) -> float:
        return sum(end - start for start, end in self.lost)

    @property
    def confidence(self) -> float:
        weighted = sum(passage.confidence * passage.speech_seconds for passage in self.passages)
        return weighted / self.speech_seconds if self.speech_seconds else 0.0

    @property
    def language(self) -> str:
        """`en`, unless more than half of the speech is in other languages."""
        others: Counter[str] = Counter()
        for passage in self.passages:
            if passage.language != "en":
                others[passage.language] += round(1000 * passage.speech_seconds)
        return others.most_common(1)[0][0] if others.total() > 500 * self.speech_seconds else "en"

    def between(self, start: float, end: float) -> Self:
        """The words that begin in a span, with a matching share of their passages."""
        passages = []
        for passage in self.passages:
            first, last = max(start, passage.start), min(end, passage.end)
            words = tuple(word for word in passage.words if start <= word.start < end)
            if words or (first < last and not passage.words):
                share = len(words) / len(passage.words) if words else (last - first) / (passage.end - passage.start)
                speech = share * passage.speech_seconds
                passages.append(replace(passage, words=words, start=first, end=last, speech_seconds=speech))
        lost = tuple((max(start, a), min(end, b)) for a, b in self.lost if a < end and b > start)
        return type(self)(tuple(passages), start, end, lost)

    def to_json(self) -> str:
        passages = [
            {**vars(p), "words": [(word.text, word.start, word.end) for word in p.words]} for p in self.passages
        ]
        return json.dumps({**vars(self), "passages": passages})

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        passages = (Passage(**{**p, "words": tuple(Word(*word) for word in p["words"])}) for p in data["passages"])
        return cls(tuple(passages), data["start"], data["end"], tuple((a, b) for a, b in data["lost"]))
