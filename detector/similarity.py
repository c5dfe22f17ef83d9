"""What is added to GCBiA's own logit when its embedding layer is a sentence encoder.

Cosines do not share a scale: some answers resemble every prompt, and some prompts every answer. So the cosine is set
against a cohort of other prompts and answers, taken from the training data. docs/model-card.md has the ablation.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from runtime.arrays import Floats

SHARPNESS = 20.0  # logits a unit of cosine


@dataclass(frozen=True)
class Target:
    """A prompt's vector, the direction in which its sample answers differ from others, and how far is neutral."""

    prompt: Floats
    samples: Floats
    neutral: float


@dataclass(frozen=True)
class Cohort:
    """The vectors of other prompts, and the mean vector of answers."""

    prompts: Floats
    answer: Floats

    def target(self, states: Floats, samples: Iterable[Floats]) -> Target:
        offsets = np.array([vector(sample) - self.answer for sample in samples], np.float32)
        count = len(offsets)
        if not count:
            return Target(vector(states), np.zeros_like(self.answer), 0.0)
        # A sample resembles the others in manner as well as in topic, and off-topic answers share the manner.
        total = offsets.sum(0)
        mutual = (total @ total - (offsets**2).sum()) / (count * (count - 1)) if count > 1 else 0.1
        weight = count / (count + 2)
        return Target(vector(states), weight * total / count, 0.35 * weight * max(float(mutual), 0))

    def crowding(self, states: Floats) -> float:
        """A soft maximum of an answer's cosines to the other prompts."""
        cosines = np.einsum("pd,d->p", self.prompts, vector(states))  # BLAS would start threads beside the engine's
        return float(np.log(np.exp(40 * cosines).mean()) / 40)

    def terms(self, target: Target, attended: Floats, crowding: float) -> dict[str, float]:
        """In logits. `attended` is the answer's token states, weighted by GCBiA's attention."""
        answer = attended / np.linalg.norm(attended)
        return {
            "cosine": SHARPNESS * float(answer @ target.prompt),
            "rival prompts": -0.4 * SHARPNESS * crowding,
            "rival answers": -0.5 * SHARPNESS * float(self.answer @ target.prompt),
            "samples": SHARPNESS * (float((answer - self.answer) @ target.samples) - target.neutral),
        }

    def leeway(self, opening: Floats, rest: Floats, words: int) -> float:
        """The logits added for the rest of an answer: more if it is brief, or goes on from the opening."""
        continuity = float((vector(opening) - self.answer) @ (vector(rest) - self.answer))
        return 0.75 + 5 * continuity - 1.5 * math.log(min(words, 128) / 70)

    def save(self, path: Path) -> None:
        save_file({"prompts": self.prompts.astype(np.float16), "answer": self.answer.astype(np.float16)}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**{name: values.astype(np.float32) for name, values in load_file(path).items()})


def vector(states: Floats) -> Floats:
    """A text's token states -> their mean, at unit length."""
    mean: Floats = states.mean(0)
    return mean / np.linalg.norm(mean)
