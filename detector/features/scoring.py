"""Scores pairs by one similarity feature, or by a tree over several."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from detector.config import CONFIG, FEATURES, WEIGHTS, Config, fingerprint
from detector.features.lexicon import Lexicon, Text
from detector.features.tree import Node, log_odds
from detector.interface import Prompt, Score
from detector.metrics import Scores
from detector.scoring import NetworkScorer
from detector.systems import RESPONSE_VSM, SIAMESE, parts
from detector.text import normalise
from runtime.files import write_atomically

# Raise this when a change to the code changes scores, so that calibrations made before it are refused.
_VERSION = 1
_BLOCK = 1_000
_NO_SAMPLES = "the response VSM was not trained on this prompt; give the prompt about ten rows of sample_answer"


def save_features(folder: Path, lexicon: Lexicon, tree: list[Node]) -> None:
    arrays = {"idf": lexicon.idf.astype(np.float16), "vectors": lexicon.vectors.astype(np.float16)}
    content = {"words": lexicon.words, "answers": {}, "tree": tree}
    write_atomically({folder / WEIGHTS: save(arrays), folder / FEATURES: json.dumps(content).encode()})


def save_answers(folder: Path, answers: dict[str, dict[str, int]]) -> None:
    content = json.loads((folder / FEATURES).read_bytes())
    write_atomically({folder / FEATURES: json.dumps(content | {"answers": answers}).encode()})


class FeatureScorer:
    def __init__(self, folder: Path, device: str) -> None:
        self._parts = parts(Config.load(folder).system)
        self._siamese = NetworkScorer(folder / SIAMESE, device) if SIAMESE in self._parts else None
        inner = f"-{self._siamese.revision}" if self._siamese else ""
        self.revision = f"{fingerprint(folder, CONFIG, WEIGHTS, FEATURES)}-v{_VERSION}{inner}"
        content, arrays = json.loads((folder / FEATURES).read_bytes()), load_file(folder / WEIGHTS)
        self._lexicon = Lexicon(
            arrays["idf"].astype(np.float32), content["words"], arrays["vectors"].astype(np.float32)
        )
        self._answers: dict[str, dict[str, int]] = content["answers"]
        self._tree = [Node(*node) for node in content["tree"]]

    def score(
        self, pairs: Sequence[tuple[Prompt, str]], progress: Callable[[int], object] | None = None
    ) -> list[Score]:
        scores = []
        for block in (pairs[start : start + _BLOCK] for start in range(0, len(pairs), _BLOCK)):
            features = self.features(block)
            values = log_odds(self._tree, features) if self._tree else features[:, 0]
            lacking = {p for p in {p for p, _ in block} if RESPONSE_VSM in self._parts and not self._samples(p)}
            scores += [
                Score(value, problem=_NO_SAMPLES * (prompt in lacking))
                for value, (prompt, _) in zip(values.tolist(), block, strict=True)
            ]
            if progress:
                progress(len(block))
        return scores

    def features(self, pairs: Sequence[tuple[Prompt, str]]) -> Scores:
        """(pairs, features). Each is higher for an answer that is more on-topic."""
        lexicon, prompts = self._lexicon, {prompt for prompt, _ in pairs}
        worded = {prompt: _wording(prompt) for prompt in prompts}
        asked, said = [worded[prompt] for prompt, _ in pairs], [normalise(text).words for _, text in pairs]

        def feature(name: str) -> Scores | list[float]:
            if name == "question-vsm":
                return lexicon.tfidf_cosines(asked, said)
            if name == RESPONSE_VSM:
                samples = {prompt: self._samples(prompt) for prompt in prompts}
                return lexicon.tfidf_cosines([samples[prompt] for prompt, _ in pairs], said)
            if name == "wmd":
                return [-lexicon.movers_distance(*texts) for texts in zip(asked, said, strict=True)]
            if name == SIAMESE and self._siamese:
                return [score.value for score in self._siamese.score(pairs)]
            return [lexicon.mean_cosine(*texts, name == "idf-embedding") for texts in zip(asked, said, strict=True)]

        return np.column_stack([feature(name) for name in self._parts])

    def _samples(self, prompt: Prompt) -> Text:
        given = [word for sample in prompt.samples for word in normalise(sample).words]
        return given or list(Counter(self._answers.get(" ".join(_wording(prompt)), {})).elements())


def _wording(prompt: Prompt) -> Text:
    return normalise(f"{prompt.context} {prompt.text}").words
