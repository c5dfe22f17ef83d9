"""Alters training answers in the ways that real ones differ from clean ones."""

from collections.abc import Sequence
from random import Random

from rapidfuzz import fuzz, process

_LONG = 45
_LOOKALIKES = 8


def augment(answers: Sequence[Sequence[str]], random: Random) -> list[list[str]]:
    """Each answer of a batch, still on its own prompt's topic."""
    vocabulary = [word for answer in answers for word in answer]
    results = []
    for answer in map(list, answers):
        if len(answer) > 24 and random.random() < 0.15:
            # The opening often names the subject. Without it, the rest has to be understood.
            answer = answer[random.randint(4, len(answer) // 3) :]
        if len(answer) >= _LONG and random.random() < 0.2:
            # One sentence for another prompt of the batch must not carry a speech that belongs to this one.
            answer = [*random.choice(answers)[: random.randint(8, min(22, len(answer) // 4))], *answer]
        if random.random() < 0.6:
            # Errors fall unevenly: a recogniser that averages 20% gets half the words of some answers wrong.
            answer = mishear(answer, random.triangular(0.02, 0.65, 0.1), vocabulary, random)
        results.append(answer)
    return results


def mishear(answer: list[str], rate: float, vocabulary: list[str], random: Random) -> list[str]:
    """Turns about `rate` of the words into like words, other words or non-words, or adds to them, or drops them."""
    distinct = list(dict.fromkeys(vocabulary))
    heard = []
    for word in answer:
        draw = random.random() / rate
        if draw >= 1:
            heard.append(word)
        elif draw < 0.45:
            alike = process.extract(word, distinct, scorer=fuzz.ratio, limit=_LOOKALIKES + 1)
            heard.append(random.choice(alike[1:] or alike)[0])
        elif draw < 0.55:
            heard.append(random.choice(vocabulary))
        elif draw < 0.75:
            heard.append(word[: len(word) // 2 + 1] + random.choice(vocabulary)[-2:])
        elif draw < 0.87:
            heard += [word, random.choice(vocabulary)]
    return heard or answer
