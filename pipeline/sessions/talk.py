"""A long recording's words, and the pauses between them."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache

from asr.transcript import Word
from detector.text import normalise

PAUSE = 0.4
# Words of someone who is answering. Examiners say "I" too, but in set phrases, which are matched apart.
_REPLY = frozenset("i i'm i've i'll my we our yes yeah no".split())


class Talk:
    """Words are counted from 0, and a boundary has the number of the word that follows it."""

    def __init__(self, heard: Sequence[Word]) -> None:
        spell = cache(normalise)
        self.timed = [Word(text, word.start, word.end) for word in heard for text in spell(word.text).words]
        self.words = [word.text for word in self.timed]

    def __len__(self) -> int:
        return len(self.words)

    def gap(self, boundary: int) -> float:
        if not 0 < boundary < len(self):
            return math.inf
        return self.timed[boundary].start - self.timed[boundary - 1].end

    def pauses(self, boundary: int) -> bool:
        return self.gap(boundary) >= PAUSE

    def phrases(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """The runs of words between pauses."""
        for boundary in range(first + 1, last + 1):
            if boundary == last or self.pauses(boundary):
                yield first, boundary
                first = boundary

    def text(self, first: int, last: int) -> str:
        return " ".join(self.words[first:last])

    def replies(self, first: int, last: int, asked: Sequence[str] = ()) -> bool:
        """Whether these words sound like the candidate's. Those of the question, `asked`, tell nothing."""
        text = re.sub(r"\bi(?:'d| would)? (?:like|want) (?:you|to (?:know|ask|hear))\b", "", self.text(first, last))
        return bool(_REPLY.intersection(text.split()).difference(asked))

    def after(self, pattern: re.Pattern[str], first: int, last: int) -> int | None:
        """The boundary after the first match among these words."""
        found = pattern.search(text := self.text(first, last))
        return first + len(text[: found.end()].split()) if found else None
