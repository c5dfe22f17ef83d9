"""Finds a prompt that was read back, allowing for recognition errors."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from detector.text import Words, normalise

# What people say around a question while they read it.
_FRAME = {"okay", "ok", "so", "well", "alright", "right", "like", "the", "and", "question", "topic", "is", "says"}
# Words that turn a question into an answer: "Do you work or study?", "I work and study".
_REPLY = {"i", "i'm", "i've", "i'd", "my", "me", "we", "our", "yes", "yeah", "no", "not", "don't", "never", "because"}
_AUXILIARY = frozenset("is are was were do does did has have can could should would will must".split())
_PART = 10  # words of a long prompt that are enough to call it read


def is_echo(prompt: str, response: str) -> bool:
    """Whether the response is the prompt, or much of it, and little else."""
    asked, said = normalise(prompt).words, normalise(response).words
    if not asked or len(said) > 3 * len(asked) + 10:
        return False
    said = _respell(said, asked)
    if _is_statement(asked, said):
        return False
    matched = LCSseq.similarity(asked, said)
    if matched < min(0.6 * len(asked), _PART):
        return False
    novel = [word for word in said if word not in asked and word not in _FRAME]
    if sum(word in _REPLY for word in novel) > matched // 12:
        return False
    return len(novel) <= _misheard(asked, said) + matched // 7


def without_echo(prompt: str, response: Words) -> Words:
    """The response after a reading of the prompt, when a speech follows: reading it says nothing for the speech."""
    asked = normalise(prompt).words
    opening = _respell(response.words[: len(asked) * 6 // 5 + 4], asked)
    matched = LCSseq.similarity(asked, opening)
    if len(asked) < 3 or matched < 0.8 * len(asked):
        return response
    end = next(n for n in range(matched, len(opening) + 1) if LCSseq.similarity(asked, opening[:n]) == matched)
    return response.after(end) if len(response) - end >= 20 else response


def _is_statement(asked: Sequence[str], said: Sequence[str]) -> bool:
    """Whether a brief question was turned round: "Is public transport expensive?", "Public transport is expensive"."""
    if not (2 < len(asked) <= 15 and asked[0] in _AUXILIARY and asked[1] != "you" and asked[1] in said):
        return False
    return set(said[: said.index(asked[1])]) <= _FRAME - _AUXILIARY


def _respell(said: Sequence[str], asked: Sequence[str]) -> tuple[str, ...]:
    """Gives a word that is nearly one of the prompt's that spelling."""
    near = (process.extractOne(word, asked, scorer=fuzz.ratio, score_cutoff=75) for word in said)
    return tuple(match[0] if match and word not in _REPLY else word for word, match in zip(said, near, strict=True))


def _misheard(asked: Sequence[str], said: Sequence[str]) -> int:
    """How many new words stand where words of the prompt are missing, and so may be those words misheard."""
    blocks = LCSseq.editops(asked, said).as_matching_blocks()
    count = prompt_end = response_end = 0
    for block in blocks:
        new = sum(word not in asked and word not in _FRAME for word in said[response_end : block.b])
        count += min(block.a - prompt_end, new, 2)
        prompt_end, response_end = block.a + block.size, block.b + block.size
    return count
