"""Scores pairs with a trained GCBiA, reading each distinct text once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from detector.config import COHORT, CONFIG, TOKENIZER, WEIGHTS, Config
from detector.echo import without_echo
from detector.engines import fingerprint
from detector.interface import Prompt, Score
from detector.reader import Reader, Reading, Text
from detector.similarity import Cohort, Target
from detector.text import normalise
from runtime.arrays import Floats

# Raise this when a change to the code changes scores, so that calibrations made before it are refused.
_VERSION = 1
_PROMPTS_KEPT = 1_024


class GcbiaScorer:
    def __init__(self, folder: Path, device: str) -> None:
        has_cohort = Config.load(folder).encoder is not None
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
            crowding = {answer.text: self._cohort.crowding(answer.states) if self._cohort else 0 for answer in block}
            jobs = [(index, answer, *self._prompt(pairs[index][0])) for answer in block for index in uses[answer.text]]
            matches = self._reader.engine.match([(asked.keys, answer.keys) for _, answer, asked, _ in jobs])
            for (index, answer, asked, target), (logit, on_prompt, on_answer) in zip(jobs, matches, strict=True):
                prompt, text = pairs[index]
                terms = {"gcbia": float(logit)}
                if self._cohort and target:
                    attended = np.einsum("t,td->d", on_answer, answer.states)
                    terms |= self._cohort.terms(target, attended, crowding[answer.text])
                origins = np.array(judged[index].origins, np.int64)
                scores[index] = Score(
                    sum(terms.values()),
                    terms,
                    _by_word(on_prompt, asked)[len(prompt.context.split()) :],
                    np.bincount(origins, _by_word(on_answer, answer), len(text.split())).astype(np.float32),
                )
            if progress:
                progress(len(jobs))
        return [scores[index] for index in range(len(pairs))]

    def _read_prompt(self, prompt: Prompt) -> tuple[Reading, Target | None]:
        (asked,) = self._reader.read([wording(prompt)])
        samples = self._reader.read([normalise(sample).words for sample in prompt.samples])
        return asked, self._cohort.target(asked.states, (s.states for s in samples)) if self._cohort else None


def wording(prompt: Prompt) -> Text:
    return (*prompt.context.split(), *prompt.text.split())


def _by_word(attention: Floats, reading: Reading) -> Floats:
    return np.bincount(reading.tokens.words + 1, attention, len(reading.text) + 1)[1:].astype(np.float32)
