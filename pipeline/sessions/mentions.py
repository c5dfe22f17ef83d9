"""Finds where a script's questions were read out, allowing for rewording and recognition errors."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from detector.text import normalise
from pipeline.sessions.talk import PAUSE, Talk

# Shares of a question that were heard.
TRACE, FOUND, SURE, VERBATIM = 0.25, 0.4, 0.55, 0.75
_ENOUGH = 6.0  # the weight of words that is enough to know a long prompt by
_LIGHT = frozenset(
    """
    a an the and or but if of to in on at for with from by about as than that this these there it its is are was were
    be been do does did have has had can could will would should you your me us they their what which who how why when
    where not any some more most much ever please tell describe talk say think like kind
    """.split()
)
_LONGEST_INSERTION = 4
_REACH = 12


@dataclass(frozen=True)
class Mention:
    """Words `first` to `last` of the talk resemble the question numbered `question`.

    `named` is whether its subject was heard, not just its frame. `bounded` is whether it is clear where it ends.
    """

    question: int
    first: int
    last: int
    weight: float
    share: float
    named: bool
    bounded: bool

    def overlaps(self, other: "Mention") -> bool:
        return self.first < other.last and other.first < self.last


@dataclass(frozen=True)
class _Chain:
    """`links` pair places in the talk with places in the question."""

    weight: float
    links: tuple[tuple[int, int], ...]


def find_mentions(talk: Talk, wordings: Sequence[str]) -> list[Mention]:
    """In order of time. Where questions resemble each other, words go to the one that they fit best."""
    found = [
        mention
        for number, wording in enumerate(wordings)
        for mention in _mentions(talk, number, normalise(wording).words)
    ]
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda m: (-m.weight * m.share, m.first)):
        rivals = (other for other in kept if other.overlaps(mention))
        if all(other.question != mention.question and other.weight == mention.weight for other in rivals):
            kept.append(mention)
    return sorted(kept, key=lambda m: (m.first, m.question))


def choose_askings(mentions: Sequence[Mention]) -> list[Mention]:
    """At most one mention a question: the best in the script's order, then any read verbatim out of order."""
    paths: list[tuple[float, list[Mention]]] = [(0.0, [])]
    for mention in (m for m in mentions if m.share >= FOUND):
        open_paths = (p for p in paths if not p[1] or _precedes(p[1][-1], mention))
        total, path = max(open_paths, key=lambda p: p[0])
        paths.append((total + mention.share, [*path, mention]))
    chosen = max(paths, key=lambda p: p[0])[1]
    for mention in mentions:
        taken = any(other.question == mention.question or other.overlaps(mention) for other in chosen)
        if mention.share >= VERBATIM and mention.named and not taken:
            chosen.append(mention)
    return sorted(chosen, key=lambda m: m.first)


def _precedes(one: Mention, other: Mention) -> bool:
    return one.question < other.question and one.last <= other.first


def _mentions(talk: Talk, number: int, asked: Sequence[str]) -> Iterator[Mention]:
    needed = min(sum(map(_weight, asked)), _ENOUGH)
    subject = min(sum(word not in _LIGHT for word in asked), _ENOUGH)
    used: set[int] = set()
    for chain in sorted(_chains(talk, asked), key=lambda c: -c.weight):
        (first, head), (final, tail) = chain.links[0], chain.links[-1]
        if chain.weight < TRACE * needed or not used.isdisjoint(range(first, final + 1)):
            continue
        used.update(range(first, final + 1))
        share, unheard = min(chain.weight / needed, 1), len(asked) - 1 - tail
        opening, closing = _opening(talk, first, head, asked), _closing(talk, final + 1, unheard, asked)
        # A question is a turn of its own. With no pause beside it, more of a wording of some length must be heard.
        open_ends = (opening is None) + (closing is None)
        plausible = not open_ends or (share >= (SURE if open_ends == 1 else VERBATIM) and len(chain.links) >= 4)
        if plausible:
            named = 2 * sum(asked[place] not in _LIGHT for _, place in chain.links) >= subject
            span = first if opening is None else opening, closing or final + 1
            yield Mention(number, *span, chain.weight, share, named, closing is not None or not unheard)


def _chains(talk: Talk, asked: Sequence[str]) -> list[_Chain]:
    """A local alignment: for each pair of like words, the best run of such pairs that ends with it."""
    likeness = process.cdist(talk.words, asked, scorer=fuzz.ratio, score_cutoff=70) / 100
    ending: dict[int, list[_Chain]] = defaultdict(list)
    for at, place in zip(*(axis.tolist() for axis in likeness.nonzero()), strict=True):
        best, links = 0.0, tuple[tuple[int, int], ...]()
        for before in range(at - 1 - _LONGEST_INSERTION, at):
            for chain in ending.get(before, []):
                inserted, dropped = at - before - 1, place - chain.links[-1][1] - 1
                if dropped < 0:
                    continue
                weight = chain.weight - 0.12 * inserted - 0.04 * dropped
                # A jump across a pause is more likely to land in the answer than in the rest of the question.
                if (inserted or dropped) and any(talk.gap(b) > 1.5 * PAUSE for b in range(before + 1, at + 1)):
                    weight -= 1
                if weight > best and not talk.replies(before + 1, at):
                    best, links = weight, chain.links
        ending[at].append(_Chain(best + _weight(asked[place]) * float(likeness[at, place]), (*links, (at, place))))
    return [chain for chains in ending.values() for chain in chains]


def _weight(word: str) -> float:
    return 0.35 if word in _LIGHT else 1.0


def _opening(talk: Talk, first: int, unheard: int, asked: Sequence[str]) -> int | None:
    """The pause before a question, from which the examiner may have led in to it."""
    for boundary in range(first, first - min(unheard + 8, _REACH) - 1, -1):
        if talk.pauses(boundary):
            return None if talk.replies(boundary, first, asked) else boundary
    return None


def _closing(talk: Talk, last: int, unheard: int, asked: Sequence[str]) -> int | None:
    """The pause after a question, whose last words may have been reworded, misheard or left out."""
    if not unheard and talk.pauses(last):
        return last
    reach = range(last, min(last + min(2 * unheard + 4, _REACH), len(talk)) + 1)
    options = [b for b in reach if talk.pauses(b) and not talk.replies(last, b, asked)]
    if not unheard:  # an examiner adds "please" or "in your free time", where a candidate adds the answer
        options = [b for b in options if _LIGHT.issuperset(added := talk.words[last:b]) or "your" in added]
    return max(options, key=lambda b: min(talk.gap(b), 0.8) - 0.05 * (b - last), default=None)
