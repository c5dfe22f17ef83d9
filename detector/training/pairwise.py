"""How the papers train a network on word vectors: cross-entropy on each answer with its own prompt and another."""

from collections.abc import Iterable, Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.networks.base import Network, read_padded
from detector.text import normalise
from detector.tokens import Tokeniser
from detector.training.pairs import Pair, grouped, unrelated
from detector.training.plan import Schedule

PROMPT_WORDS, RESPONSE_WORDS = 40, 280
_WARM_UP = 200  # steps, or two epochs if those are fewer


class Pairwise:
    """Negatives for `pairs` come from `pairs` alone, so no text of `dev` is ever trained on."""

    def __init__(
        self, network: Network, tokeniser: Tokeniser, pairs: Sequence[Pair], dev: Sequence[Pair], schedule: Schedule
    ) -> None:
        self.network, self.pairs, self._dev, self._schedule = network, pairs, dev, schedule

        def ids(words: Sequence[str], most: int) -> list[int]:
            return [token for window in tokeniser(words).windows for token in window][:most]

        self.prompts = {text: ids(text.split(), PROMPT_WORDS) for text in {p.prompt for p in (*pairs, *dev)}}
        self.responses = {p.response: ids(normalise(p.response).words, RESPONSE_WORDS) for p in (*pairs, *dev)}

    def optimiser(self, weights: Iterable[nn.Parameter]) -> torch.optim.Optimizer:
        return torch.optim.NAdam(weights)

    def pace(self, step: int, steps: int) -> float:
        """Without a warm-up, the first steps at the published rate silence nearly all of the dense layer's ReLUs."""
        return min(1.0, (step + 1) / min(_WARM_UP, 2 * steps / self._schedule.epochs))

    def batches(self, random: Random) -> list[list[Pair]]:
        return self._buckets(self.pairs, random)

    def loss(self, batch: list[Pair], random: Random) -> Tensor:
        """Each text is read once, however many of the pairs it is in."""
        rivals = [unrelated(pair, random, batch, self.pairs) for pair in batch]
        places = {text: place for place, text in enumerate(dict.fromkeys(p.prompt for p in (*batch, *rivals)))}
        kp, mask_p = read_padded(self.network, [self.prompts[text] for text in places])
        answers = [self.responses[pair.response] for pair in batch]
        read = read_padded(self.network, answers)

        def cost(asked: list[Pair], said: tuple[Tensor, Tensor], on_topic: bool) -> Tensor:
            rows = torch.tensor([places[pair.prompt] for pair in asked], device=kp.device)
            logits = self.network(kp.index_select(0, rows), mask_p[rows], *said)[0].float()
            return functional.softplus(-logits if on_topic else logits).mean()

        negatives = [read]
        if self._schedule.shuffled:
            negatives.append(read_padded(self.network, [random.sample(ids, len(ids)) for ids in answers]))
        return (cost(batch, read, True) + sum(cost(rivals, said, False) for said in negatives) / len(negatives)) / 2

    def dev_loss(self) -> float:
        random = Random(self._schedule.seed)
        return sum(len(b) * self.loss(b, random).item() for b in self._buckets(self._dev, random)) / len(self._dev)

    def _buckets(self, pairs: Sequence[Pair], random: Random) -> list[list[Pair]]:
        """Batches of one source and about one length, which differ from epoch to epoch."""
        batches = []
        for members in grouped(pairs, lambda pair: pair.source).values():
            members.sort(key=lambda pair: len(self.responses[pair.response]) * random.uniform(0.85, 1.15))
            count = -(-len(members) // self._schedule.batch)
            batches += [members[len(members) * i // count : len(members) * (i + 1) // count] for i in range(count)]
        random.shuffle(batches)
        return batches
