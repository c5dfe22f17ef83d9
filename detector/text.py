"""Reduces a transcript to its words, so that no score depends on a recogniser's way of writing."""

import re
import unicodedata
from dataclasses import dataclass

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_FILLER = re.compile(r"u+[hrm]+|u{2,}m*|e+[hrm]+|e{2,}|e{2,}to+|e+tto+|a+h+[mn]*|a{2,}|o+h+|h*m{2,}|m*h+m*|hu+[hm]|uhu")
_MARKER = re.compile(r"[\[<][\w/-]+(?: [\w-]+){0,2}[\]>]")  # [noise], <unk>, [no speech detected]
_FILLER_PHRASES = {("you", "know"), ("i", "mean")}
_BARE = frozenset(
    """
    yes yeah yep no nope not never always often sometimes usually rarely maybe perhaps sure course really actually
    definitely absolutely okay ok well sorry thank thanks i i'm i've i'd me my we you it it's that that's this they
    he she there do don't does doesn't did didn't am is isn't are was were have haven't has had can can't will won't
    would wouldn't like love think know guess hope agree disagree remember depends idea so too very much a lot
    little bit of at all yet and but or both either neither one quite
    """.split()
)
_POINTING = frozenset(
    """
    describe tell talk say explain give compare summarise summarize retell look see listen heard happening happens shown
    show shows can could would please me us you your more about that this these those it them the a an two following
    above below picture pictures photo photos photograph photographs image images scene lecture passage text recording
    why why's not how what what's is are do does so and or at in of to on as much detail details example examples reason
    reasons think else anything answer own words main points
    """.split()
)


@dataclass(frozen=True)
class Words:
    """`origins` gives each word's place in `text.split()`."""

    words: tuple[str, ...]
    origins: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.words)

    def after(self, count: int) -> "Words":
        return Words(self.words[count:], self.origins[count:])


def has_words(text: str) -> bool:
    return _WORD.search(_unmarked(text)) is not None


def count_words(text: str) -> int:
    """Hesitation sounds do not count."""
    return len(_spoken(text))


def names_no_subject(text: str) -> bool:
    """Whether this is a brief reply such as "yes, I do", which would suit many questions."""
    words = normalise(text).words
    return len(words) <= 10 and _BARE.issuperset(words)


def points_elsewhere(prompt: str) -> bool:
    """Whether a prompt, such as "Why?" or "Describe the picture", has a subject that its words do not give."""
    words = set(normalise(prompt).words)
    return _POINTING.issuperset(words) and not words <= {"what", "do", "you", "how", "are"}


def normalise(text: str) -> Words:
    """Lower case, with no punctuation, no fillers, and no immediate repeats of up to three words."""
    words: list[str] = []
    origins: list[int] = []
    for word, origin in _spoken(text):
        words.append(word)
        origins.append(origin)
        surplus = 2 if tuple(words[-2:]) in _FILLER_PHRASES else _repeat_length(words)
        if surplus:
            del words[-surplus:], origins[-surplus:]
    return Words(tuple(words), tuple(origins))


def _spoken(text: str) -> list[tuple[str, int]]:
    return [
        (word, origin)
        for origin, item in enumerate(_unmarked(text).split())
        for word in _WORD.findall(unicodedata.normalize("NFKC", item).lower().replace("\u2019", "'"))
        if not _FILLER.fullmatch(word)
    ]


def _unmarked(text: str) -> str:
    """Blanks a recogniser's markers, and keeps the number of items in `text.split()`."""
    return _MARKER.sub(lambda marker: re.sub(r"\S", ".", marker[0]), text)


def _repeat_length(words: list[str]) -> int:
    return next((n for n in (1, 2, 3) if words[-n:] == words[-2 * n : -n]), 0)
