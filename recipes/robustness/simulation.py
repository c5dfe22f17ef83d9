"""Puts recognition errors into texts, at a requested WER."""

from collections.abc import Sequence
from random import Random

from asr.spoken_form import spoken_form
from asr.wer import Errors, align_words
from recipes.robustness.confusions import Confusions
from runtime.errors import OfftopicError

MAX_WER = 0.8
_TOLERANCE, _AIM = 0.01, 0.001
_TRIES = 12


def mishear(texts: Sequence[str], wer: float, confusions: Confusions, seed: int) -> tuple[list[str], Errors]:
    """The texts in spoken form, at a measured corpus WER within a point of `wer`.

    Every possible error waits a random time, shorter if it is likely, and the earliest are made. So with one seed, a
    higher WER keeps the errors of a lower one, and the curve is smooth.
    """
    said = [spoken_form(text) for text in texts]
    words, random = sum(map(len, said)), Random(seed)
    queue = []
    for index, answer in enumerate(said):
        difficulty = random.choice(confusions.difficulties)
        for place, word in enumerate(answer):
            swap, drop, add = confusions.chances(word)
            heard = confusions.substitute(word, random) if random.random() * (swap + drop) < swap else ""
            queue.append((random.expovariate(difficulty * (swap + drop)), index, 2 * place, heard))
            if add:
                extra = random.choice(confusions.inserted)
                queue.append((random.expovariate(difficulty * add), index, 2 * place + 1, extra))
    queue.sort()

    def attempt(count: int) -> tuple[list[str], Errors]:
        slots = [[slot for word in answer for slot in (word, "")] for answer in said]
        for _, index, slot, heard in queue[:count]:
            slots[index][slot] = heard
        results = [" ".join(filter(None, answer)) for answer in slots]
        pairs = zip(said, map(spoken_form, results), strict=True)
        return results, Errors.total(Errors.of(align_words(*pair)) for pair in pairs)

    # An alignment may explain two edits as one, so the count is corrected by what is measured.
    count = wanted = round(wer * words)
    attempts = []
    for _ in range(_TRIES):
        attempts.append(attempt(count))
        shortfall = wanted - attempts[-1][1].errors
        if abs(shortfall) <= _AIM * words:
            break
        count = max(0, count + shortfall)
    results, errors = min(attempts, key=lambda made: abs(made[1].errors - wanted))
    if errors.rate is None or abs(errors.rate - wer) > _TOLERANCE:
        raise OfftopicError(f"cannot come within a point of {wer:.0%} WER on {words} words; use more answers")
    return results, errors
