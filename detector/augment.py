"""Alters training answers in the ways that real ones differ from clean ones."""

from collections.abc import Sequence
from random import Random

_LONG = 45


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
        if random.random() < 0.25:
            answer = mishear(answer, random.uniform(0.05, 0.3), vocabulary, random)
        results.append(answer)
    return results


def mishear(answer: list[str], rate: float, vocabulary: list[str], random: Random) -> list[str]:
    heard = []
    for word in answer:
        draw = random.random() / rate
        if draw >= 1:
            heard.append(word)
        elif draw < 0.35:
            heard.append(random.choice(vocabulary))
        elif draw < 0.65:
            heard.append(word[: len(word) // 2 + 1] + random.choice(vocabulary)[-2:])
        elif draw < 0.8:
            heard += [word, random.choice(vocabulary)]
    return heard or answer
