"""What a real recogniser gets wrong, learnt from its alignments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from random import Random

import numpy as np
from rapidfuzz import fuzz, process

from asr.wer import Alignment, Errors
from runtime.errors import OfftopicError

_FEWEST_ERRORS = 20
_VOCABULARY = 5_000
_LOOKALIKES = 12
# A word's or an answer's own error rate is trusted once it rests on about this many words.
_PRIOR_WORDS = 10


class TooFewErrors(OfftopicError):
    """There is too little to imitate."""


class Confusions:
    """`vocabulary` supplies substitutes for the words that the recogniser was never seen to get wrong."""

    def __init__(self, alignments: Sequence[Alignment], vocabulary: Iterable[str]) -> None:
        answers = [errors for errors in map(Errors.of, alignments) if errors.words]
        self.errors = Errors.total(answers)
        pairs = [pair for alignment in alignments if any(said for said, _ in alignment) for pair in alignment]
        swaps = [(said, heard) for said, heard in pairs if said and heard and said != heard]
        if self.errors.errors < _FEWEST_ERRORS or not swaps:
            raise TooFewErrors(
                f"the recogniser made {self.errors.errors} errors, and it takes {_FEWEST_ERRORS} with a substitution "
                "to imitate it; use more audio, a harsher --degrade, or --confusions with a run that has references"
            )
        self.inserted = [heard for said, heard in pairs if not said]
        mean = self.errors.errors / self.errors.words
        self.difficulties = [(e.errors / mean + _PRIOR_WORDS) / (e.words + _PRIOR_WORDS) for e in answers]
        self._fates: dict[str | int, Counter[str]] = defaultdict(Counter)
        for said, heard in pairs:
            if said:
                for key in (said, _length(said)):
                    self._fates[key]["kept" if heard == said else "substituted" if heard else "deleted"] += 1
        self._heard_as = defaultdict(list)
        for said, heard in swaps:
            self._heard_as[said].append(heard)
        self._likenesses = [fuzz.ratio(*swap) for swap in swaps]
        common = (word for word, _ in Counter(vocabulary).most_common(_VOCABULARY))
        self._vocabulary = sorted({*common, *(word for swap in swaps for word in swap)})
        self.chances, self._lookalikes = cache(self._chances), cache(self._find_lookalikes)

    def substitute(self, word: str, random: Random) -> str:
        """One that was really heard for this word, the more likely the more were; or else one spelt somewhat alike."""
        heard = self._heard_as.get(word, [])
        return random.choice(heard if random.random() * (len(heard) + 1) < len(heard) else self._lookalikes(word))

    def _chances(self, word: str) -> tuple[float, float, float]:
        """Of a substitution, a deletion, and an insertion after it. A rare word fares as others of its length do."""
        chances = []
        for fate, count in (("substituted", self.errors.substitutions), ("deleted", self.errors.deletions)):
            chance = count / self.errors.words
            for fates in (self._fates[_length(word)], self._fates[word]):
                chance = (fates[fate] + _PRIOR_WORDS * chance) / (fates.total() + _PRIOR_WORDS)
            chances.append(chance)
        return chances[0], chances[1], self.errors.insertions / self.errors.words

    def _find_lookalikes(self, word: str) -> list[str]:
        """As near in spelling as real substitutes are. The nearest, such as a plural, would do too little harm."""
        random = np.random.default_rng(list(word.encode()))
        (likeness,) = process.cdist([word], self._vocabulary, scorer=fuzz.ratio)
        likeness[likeness == 100] = np.inf
        likeness += random.uniform(-2, 2, len(likeness))
        wanted = random.choice(self._likenesses, _LOOKALIKES).astype(np.float32)
        return [self._vocabulary[place] for place in np.abs(likeness - wanted[:, None]).argmin(1)]


def _length(word: str) -> int:
    return min(len(word), 8)
