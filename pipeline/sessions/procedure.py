"""What is said around a test's questions: instructions, thanks, and requests to hear one again."""

import re

from pipeline.sessions.talk import PAUSE, Talk

_SILENCE = 10.0  # seconds that only time for preparation explains
_INSTRUCTION_WORDS, _TRANSITION_WORDS = 45, 30
_PREPARE = re.compile(
    r"\byou(?:'ll| will| now)? have (?:\w+ ){1,3}(?:minutes?|seconds) (?:\w+ )?(?:prepare|think|plan|read|make)\b"
    r"|\byou (?:can|may) (?:make|take) (?:some )?notes\b|\btime to (?:prepare|think)\b"
)
_BEGIN = re.compile(
    r"\b(?:(?:start|begin) (?:speaking|talking)|please (?:start|begin)|(?:start|begin) now|go ahead"
    r"|you (?:can |may )?(?:now )?(?:start|begin)(?= now| please|$)|time is up)\b"
)
_SMALL_TALK = r"(?:thank you|thanks|very much|okay|o?k|all right|alright|right|good|great|fine|i see|i c|now|so|and)"
_TRANSITION = re.compile(
    rf"(?:{_SMALL_TALK} ?)*"
    r"(?:(?:(?:the|here is the) )?(?:next|last|final) (?:question|part|topic)(?: is)?|(?:question|part|number) \w+"
    r"|(?:let's|let us|we'll|we will|i'd like to|i'm going to) (?:now )?(?:move on|go on|turn to|ask you|give you)"
    r"(?: [\w']+){0,12}|let's (?:now )?talk about(?: [\w']+){1,6}|moving on(?: \w+){0,5}"
    r"|that(?:'s| is) the end of(?: \w+){1,5}|goodbye"
    r"|(?:(?:can|could) you |please )?tell me|i(?:'d| would) like (?:to know|you to))?"
)
_PARDON = re.compile(r"\b(?:sorry|pardon|repeat|again|excuse me|understand|catch)\b")
_QUESTION = re.compile(
    rf"(?:{_SMALL_TALK} )*(?:(?:what|which|who|how|why|when|where)\b.* your?\b(?! know)"
    r"|(?:do|did|are|were|have|would|can|could) you (?!know)|tell me |describe )"
)


def skip_instructions(talk: Talk, first: int, last: int) -> int:
    """Where the answer begins, after any time to prepare and the word to start."""

    def phrase_end(boundary: int) -> int:
        return next(b for b in range(boundary, last + 1) if b == last or talk.pauses(b))

    told = talk.after(_PREPARE, first, min(first + 20, last))
    if told is not None and talk.replies(first, told):
        told = None
    if told is not None:
        silences = (b for b in range(told, min(told + _INSTRUCTION_WORDS, last)) if talk.gap(b) >= _SILENCE)
        first = next(silences, phrase_end(told))
    reach = min(first + (_INSTRUCTION_WORDS if told or talk.gap(first) >= _SILENCE else 6), last)
    for start, end in talk.phrases(first, last):
        if start >= reach:
            break
        if (cue := talk.after(_BEGIN, start, end)) is not None and not talk.replies(start, cue):
            first = end if end - cue <= 4 and not talk.replies(cue, end) else cue
    return first


def drop_transition(talk: Talk, first: int, last: int) -> int:
    """Where the answer ends, before the examiner thanks the candidate and moves on.

    Set phrases give the examiner away. So do a few words that lie much nearer to the question than to the answer.
    """
    kept = last
    for start, _ in reversed(list(talk.phrases(first, last))[1:]):
        if last - start > _TRANSITION_WORDS:
            break
        nearer = talk.gap(start) > max(map(talk.gap, range(start + 1, kept + 1))) + PAUSE
        stray = nearer and kept - start <= 4 and not talk.replies(start, kept)
        if stray or _TRANSITION.fullmatch(talk.text(start, kept)):
            kept = start
    return kept


def is_stalling(talk: Talk, first: int, last: int) -> bool:
    """Whether the words between two readings of a question are too few to be an answer, or ask for the second."""
    return last - first <= (15 if _PARDON.search(talk.text(first, last)) else 3)


def stray_question(talk: Talk, first: int, last: int) -> int | None:
    """Where something that sounds like a question to the candidate begins, after the answer has."""
    for start, end in talk.phrases(first, last):
        if start > first and _QUESTION.match(talk.text(start, end)) and not talk.replies(start, end):
            return start
    return None
