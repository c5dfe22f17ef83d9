"""Scores pairs with a trained network, reading each distinct text once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from detector.config import COHORT, CONFIG, TOKENIZER, WEIGHTS, Config, fingerprint
from detector.echo import without_echo
from detector.interface import Prompt, Score
from detector.reader import Reader, Reading, Text
from detector.similarity import Cohort, Target, Traits
from detector.text import normalise
from runtime.arrays import Floats

# Raise this when a change to the code changes scores, so that calibrations made before it are refused.
_VERSION = 2
_PROMPTS_KEPT = 1_024
# One on-topic sentence colours the encoder's view of all that follows. So in an answer of this many words, what comes
# after a sentence's length is also read alone, and compared with the first words.
LONG_ANSWER, _SENTENCE, _OPENING = 55, 22, 12


@dataclass(frozen=True)
class _Match:
    terms: dict[str, float]
    on_prompt: Floats
    on_answer: Floats
    misheard: float


class NetworkScorer:
    def __init__(self, folder: Path, device: str) -> None:
        config = Config.load(folder)
        self._system, has_cohort = config.system, config.has_cohort
        self.revision = f"{fingerprint(folder, CONFIG, WEIGHTS, TOKENIZER, *[COHORT] * has_cohort)}-v{_VERSION}"
        self._reader = Reader(folder, device)
        self._cohort = Cohort.load(folder / COHORT) if has_cohort else None
        self._prompt = lru_cache(_PROMPTS_KEPT)(self._read_prompt)

    def score(
        self, pairs: Sequence[tuple[Prompt, str]], progress: Callable[[int], object] | None = None
    ) -> list[Score]:
        normalised = cache(normalise)
        judged = [without_echo(prompt.text, normalised(text)) for prompt, text in pairs]
        uses = defaultdict(list)
        for index, words in enumerate(judged):
            uses[words.words].append(index)
        scores = {}
        for block in self._reader.read_blocks(list(uses)):
            indexes = [index for answer in block for index in uses[answer.text]]
            jobs = [(pairs[index][0], answer) for answer in block for index in uses[answer.text]]
            for index, match, rest in zip(indexes, self._match(jobs), self._rests(jobs), strict=True):
                origins, size = np.array(judged[index].origins, np.int64), len(pairs[index][1].split())
                on_items = np.bincount(origins, match.on_answer, size).astype(np.float32)
                scores[index] = Score(
                    sum(match.terms.values()), rest, match.terms, match.on_prompt, on_items, match.misheard
                )
            if progress:
                progress(len(jobs))
        return [scores[index] for index in range(len(pairs))]

    def _match(self, jobs: Sequence[tuple[Prompt, Reading]]) -> list[_Match]:
        prompts = [self._prompt(prompt) for prompt, _ in jobs]
        keys = [(asked.keys, answer.keys) for (asked, _), (_, answer) in zip(prompts, jobs, strict=True)]
        traits: dict[Text, Traits] = {}
        matches = []
        for (prompt, answer), (asked, target), outputs in zip(
            jobs, prompts, self._reader.engine.match(keys), strict=True
        ):
            logit, on_prompt, on_answer = outputs
            terms = {self._system: float(logit)}
            if self._cohort and target:
                if answer.text not in traits:
                    traits[answer.text] = self._cohort.traits(answer.states)
                terms |= self._cohort.terms(target, np.einsum("t,td->d", on_answer, answer.states), traits[answer.text])
            on_words = _by_word(on_prompt, asked)[len(prompt.context.split()) :], _by_word(on_answer, answer)
            matches.append(_Match(terms, *on_words, traits[answer.text].misheard if traits else 0.0))
        return matches

    def _rests(self, jobs: Sequence[tuple[Prompt, Reading]]) -> list[float | None]:
        """For each long answer, the score of what follows its first sentence."""
        texts = list(dict.fromkeys(answer.text for _, answer in jobs if len(answer.text) >= LONG_ANSWER))
        if not (self._cohort and texts):
            return [None] * len(jobs)
        rests = dict(zip(texts, self._reader.read([text[_SENTENCE:] for text in texts]), strict=True))
        openings = zip(texts, self._reader.read([text[:_OPENING] for text in texts]), strict=True)
        credit = {
            text: self._cohort.leeway(opening.states, rests[text].states, len(text) - _SENTENCE)
            for text, opening in openings
        }
        matches = iter(self._match([(prompt, rests[answer.text]) for prompt, answer in jobs if answer.text in rests]))
        return [sum(next(matches).terms.values()) + credit[a.text] if a.text in rests else None for _, a in jobs]

    def _read_prompt(self, prompt: Prompt) -> tuple[Reading, Target | None]:
        (asked,) = self._reader.read([(*prompt.context.split(), *prompt.text.split())])
        samples = self._reader.read([normalise(sample).words for sample in prompt.samples])
        return asked, self._cohort.target(asked.states, (s.states for s in samples)) if self._cohort else None


def _by_word(attention: Floats, reading: Reading) -> Floats:
    return np.bincount(reading.tokens.words + 1, attention, len(reading.text) + 1)[1:].astype(np.float32)
