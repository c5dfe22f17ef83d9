"""How GCBiA is trained on a sentence encoder: every other answer of a batch is a negative."""

from collections.abc import Iterable, Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.networks.base import pad, read_windows
from detector.networks.gcbia import Gcbia
from detector.similarity import SHARPNESS
from detector.text import normalise
from detector.tokens import Tokeniser
from detector.training.augment import augment
from detector.training.pairs import Pair, grouped

# Prompts closer than this are taken for paraphrases, whose answers are no negatives for each other.
_PARAPHRASE = 0.75
_NEGATIVES = 2


class Contrastive:
    def __init__(self, network: Gcbia, tokeniser: Tokeniser, pairs: Sequence[Pair], batch: int) -> None:
        self._network, self._tokeniser, self._batch = network, tokeniser, batch
        self._sources = grouped(pairs, lambda pair: pair.source)

    def optimiser(self, weights: Iterable[nn.Parameter]) -> torch.optim.Optimizer:
        return torch.optim.AdamW(weights, weight_decay=0.01, fused=True)

    def pace(self, step: int, steps: int) -> float:
        done = (step + 0.5) / steps
        return min(done / 0.06, (1 - done) / 0.94)

    def batches(self, random: Random) -> list[list[Pair]]:
        """One source a batch, so that an answer's style says nothing about which prompt is its own."""
        batches = []
        for members in self._sources.values():
            random.shuffle(members)
            count = -(-len(members) // self._batch)
            batches += [members[start::count] for start in range(count)]
        random.shuffle(batches)
        return batches

    def loss(self, batch: list[Pair], random: Random) -> Tensor:
        network = self._network
        prompts = list(dict.fromkeys(pair.prompt for pair in batch))
        answers = augment([normalise(pair.response).words for pair in batch], random)
        texts = [*(prompt.split() for prompt in prompts), *answers]
        keys = read_windows(network, [random.choice(self._tokeniser(words).windows) for words in texts])
        kp, kr = [keys[prompts.index(pair.prompt)] for pair in batch], keys[len(prompts) :]
        related = torch.tensor([[a.is_related(b) for b in batch] for a in batch], device=network.device)
        with torch.autocast(network.device.type, enabled=False):
            p, r = self._means(kp), self._means(kr)
            related |= p @ p.T > _PARAPHRASE
            # Scores use the attended states. Samples and the cohort use the plain means, so both are trained.
            logits = SHARPNESS * torch.stack([p @ r.T, (p[:, None] * self._attended(kp, kr)).sum(2)])
            rivals = logits.masked_fill(related & ~torch.eye(len(batch), dtype=torch.bool, device=p.device), -torch.inf)
            contrast = -(rivals.log_softmax(1) + rivals.log_softmax(2)).diagonal(dim1=1, dim2=2).mean() / 2
            odds = logits[1] - rivals[1].logsumexp(0) + (~related).sum(0).add(1).log()
        return contrast + self._remainder(kp, kr, related, odds.detach(), random)

    def dev_loss(self) -> None:
        return None

    def _means(self, texts: list[Tensor]) -> Tensor:
        return functional.normalize(torch.stack([k[:, self._network.filters :].float().mean(0) for k in texts]))

    def _attended(self, kp: list[Tensor], kr: list[Tensor]) -> Tensor:
        """(prompts, answers, width): each answer's token states as each prompt attends to them, at unit length."""
        network, (keys, mask) = self._network, pad(kp)
        queries, whole = network.query(keys.float(), mask), mask.new_ones(1)
        states = [network.to_response.weigh(k, whole, queries) @ k[:, network.filters :] for k in map(Tensor.float, kr)]
        return functional.normalize(torch.stack(states, 1), dim=2)

    def _remainder(self, kp: list[Tensor], kr: list[Tensor], related: Tensor, odds: Tensor, random: Random) -> Tensor:
        """The upper layers learn what the similarity's `odds`, of (prompts, answers), get wrong."""
        rows, columns = list(range(len(kr))), list(range(len(kr)))
        for column, flags in enumerate(related.T.tolist()):
            unrelated = [row for row, flag in enumerate(flags) if not flag]
            for row in random.sample(unrelated, min(_NEGATIVES, len(unrelated))):
                rows.append(row)
                columns.append(column)
        logits = self._network(*pad([kp[row] for row in rows]), *pad([kr[column] for column in columns]))[0]
        own = (torch.arange(len(rows), device=logits.device) < len(kr)).float()
        weights = own + (1 - own) / _NEGATIVES
        return functional.binary_cross_entropy_with_logits(logits.float() + odds[rows, columns], own, weights)
