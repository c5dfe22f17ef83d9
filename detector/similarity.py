"""What is added to GCBiA's own logit when its embedding layer is a sentence encoder.

Cosines do not share a scale: some answers resemble every prompt, and a misheard one resembles none. So the cosine is
set against a cohort, taken from the training data. docs/model-card.md has the ablation.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from runtime.arrays import Floats
from runtime.files import write_atomically

SHARPNESS = 20.0  # logits a unit of cosine
# Logits added, by the share of wrong words: errors hide an honest answer's subject, but gibberish has none to hide.
_ALLOWANCE = (0.15, 0.45, 0.65, 0.75), (0.0, 1.5, 1.5, 0.0)


@dataclass(frozen=True)
class Target:
    """A prompt's vector, the direction in which its sample answers differ from others, and how far is neutral."""

    prompt: Floats
    samples: Floats
    neutral: float


@dataclass(frozen=True)
class Traits:
    """Of an answer alone: a soft maximum of its cosines to other prompts, and its estimated share of wrong words."""

    crowding: float
    misheard: float


@dataclass(frozen=True)
class Cohort:
    """The vectors of other prompts, the mean vector of answers, and a regression on how far an answer is misheard."""

    prompts: Floats
    answer: Floats
    errors: Floats  # a weight for each dimension of the mean state, and then the intercept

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

    def traits(self, states: Floats) -> Traits:
        cosines = np.einsum("pd,d->p", self.prompts, vector(states))  # BLAS would start threads beside the engine's
        misheard = float(states.mean(0) @ self.errors[:-1] + self.errors[-1])
        return Traits(float(np.log(np.exp(40 * cosines).mean()) / 40), min(max(misheard, 0.0), 1.0))

    def terms(self, target: Target, attended: Floats, traits: Traits) -> dict[str, float]:
        """In logits. `attended` is the answer's token states, weighted by GCBiA's attention."""
        answer = attended / np.linalg.norm(attended)
        return {
            "cosine": SHARPNESS * float(answer @ target.prompt),
            "rival prompts": -0.25 * SHARPNESS * traits.crowding,
            "misheard": float(np.interp(traits.misheard, *_ALLOWANCE)),
            "samples": SHARPNESS * (float((answer - self.answer) @ target.samples) - target.neutral),
        }

    def leeway(self, opening: Floats, rest: Floats, words: int) -> float:
        """The logits added for the rest of an answer: more if it is brief, or goes on from the opening."""
        continuity = float((vector(opening) - self.answer) @ (vector(rest) - self.answer))
        return 0.75 + 5 * continuity - 1.5 * math.log(min(words, 128) / 70)

    def save(self, path: Path) -> None:
        write_atomically({path: save({name: values.astype(np.float16) for name, values in vars(self).items()})})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = {name: values.astype(np.float32) for name, values in load_file(path).items()}
        return cls(arrays["prompts"], arrays["answer"], arrays["errors"])


def vector(states: Floats) -> Floats:
    """A text's token states -> their mean, at unit length."""
    mean: Floats = states.mean(0)
    return mean / np.linalg.norm(mean)
