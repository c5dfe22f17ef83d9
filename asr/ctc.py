"""The CTC recognisers, Parakeet and wav2vec2: a network's log-posteriors, decoded greedily."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from asr.audio import RATE, Wave
from asr.recogniser import Hypothesis
from asr.transcript import Word
from runtime.arrays import Floats
from runtime.cache import cached
from runtime.graph import Graph, export_key
from runtime.hub import ModelFiles

# Attention's cost grows with the square of this, and accuracy with the context that it gives.
PIECE_SECONDS = 20

# Maps the mean posterior of the emitted tokens to the share of words that are right. See docs/recognisers.md.
_CONFIDENCE = {
    "parakeet_ctc": ((0.3, 0.55, 0.7, 0.8, 0.9, 1.0), (0.0, 0.25, 0.47, 0.65, 0.82, 1.0)),
    "wav2vec2": ((0.5, 0.77, 0.83, 0.89, 0.94, 1.0), (0.0, 0.15, 0.3, 0.55, 0.78, 1.0)),
}
FAMILIES = tuple(_CONFIDENCE)


@dataclass(frozen=True)
class Vocabulary:
    """Each token's text, in which a space marks the edge of a word."""

    tokens: tuple[str, ...]
    blank: int


class CtcRecogniser:
    piece_seconds = PIECE_SECONDS
    largest_batch = 256
    may_translate = False

    def __init__(self, files: ModelFiles, device: str) -> None:
        self._vocabulary = read_vocabulary(files)
        self._scale = _CONFIDENCE[files.read_json("config.json")["model_type"]]
        self._log_posteriors: Callable[[Sequence[Wave]], list[Floats]]
        if device == "cpu":
            folder = cached(files.name, f"{files.revision} {export_key()}", "asr.ctc_torch:export_int8", files.folder)
            graph = Graph(folder / "model.onnx")
            # One wave a call: dynamic int8 takes its scale from the whole input, so a batch would couple its members.
            self._log_posteriors = lambda waves: [graph(wave[None])[0][0] for wave in waves]
        else:
            from asr.ctc_torch import TorchEngine

            self._log_posteriors = TorchEngine(files.folder, device)

    def recognise(self, waves: Sequence[Wave]) -> list[Hypothesis]:
        results = zip(waves, self._log_posteriors(waves), strict=True)
        return [self._decode(frames, len(wave) / RATE / max(len(frames), 1)) for wave, frames in results]

    def _decode(self, frames: Floats, frame_seconds: float) -> Hypothesis:
        best = frames.argmax(1)
        emitted = np.flatnonzero((best != self._vocabulary.blank) & (np.diff(best, prepend=-1) != 0))
        words: list[Word] = []
        in_word = False
        for frame in emitted.tolist():
            token = self._vocabulary.tokens[best[frame]]
            in_word = in_word and not token.startswith(" ")
            if text := token.strip():
                begun = words.pop() if in_word else Word("", frame * frame_seconds, 0)
                words.append(Word(begun.text + text, begun.start, (frame + 1) * frame_seconds))
                in_word = True
        posterior = np.exp(frames[emitted, best[emitted]]).mean() if words else 0.0
        return Hypothesis(tuple(words), float(np.interp(posterior, *self._scale)), frames)


def read_vocabulary(files: ModelFiles) -> Vocabulary:
    config = files.read_json("config.json")
    if config["model_type"] == "wav2vec2":
        ids, edge = files.read_json("vocab.json"), "|"
    else:
        ids, edge = files.read_json("tokenizer.json")["model"]["vocab"], "▁"
    tokens = [""] * config["vocab_size"]
    for token, index in ids.items():
        if not token.startswith(("<", "[")):
            tokens[index] = token.replace(edge, " ").lower()
    return Vocabulary(tuple(tokens), config["pad_token_id"])
