"""Trains a GCBiA on on-topic pairs. The negatives are the other answers of each batch."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from detector.augment import augment
from detector.checkpoint import Checkpoint
from detector.embeddings import EncoderStates
from detector.gcbia import Gcbia
from detector.network import pad, read_windows, trained_weights
from detector.similarity import SHARPNESS
from detector.text import normalise
from detector.tokens import Tokeniser

# Prompts closer than this are taken for paraphrases, whose answers are no negatives for each other.
_PARAPHRASE = 0.75
_NEGATIVES = 2


@dataclass(frozen=True)
class Pair:
    """An on-topic answer. Prompts of one `topic` are related, and a batch is drawn from one `source`."""

    prompt: str
    response: str
    topic: str
    source: str = ""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch: int = 64
    seed: int = 0


def train(network: Gcbia, tokeniser: Tokeniser, pairs: Sequence[Pair], schedule: Schedule, checkpoint: Path) -> None:
    """Trains in place, on the network's device. A run that resumes from `checkpoint` ends as an unbroken one would."""
    weights = trained_weights(network)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.01, fused=True)
    saved = Checkpoint(checkpoint, hashlib.sha256(repr((pairs, schedule)).encode()).hexdigest(), weights, optimiser)
    batches = _batches(pairs, schedule)
    device = network.gate.weight.device
    mixed = _has_fast_bfloat16(device)
    for layer in network.modules():
        if mixed and isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            layer.bfloat16()  # autocast would copy a frozen weight on every call
    network.train()
    first = saved.restore()
    steps = trange(first, len(batches), initial=first, total=len(batches), desc="Training", mininterval=2)
    for step in steps:
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        done = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(done / 0.06, (1 - done) / 0.94)
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            loss = _loss(network, tokeniser, batches[step], Random(f"{schedule.seed} {step}"))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        steps.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        saved.save_if_due(step + 1)
    network.eval()


def _batches(pairs: Sequence[Pair], schedule: Schedule) -> list[list[Pair]]:
    """One source a batch, so that an answer's style says nothing about which prompt is its own."""
    random = Random(schedule.seed)
    sources = defaultdict(list)
    for pair in pairs:
        sources[pair.source].append(pair)
    batches = []
    for _ in range(schedule.epochs):
        epoch = []
        for members in sources.values():
            random.shuffle(members)
            count = -(-len(members) // schedule.batch)
            epoch += [members[start::count] for start in range(count)]
        random.shuffle(epoch)
        batches += epoch
    return batches


def _loss(network: Gcbia, tokeniser: Tokeniser, batch: list[Pair], random: Random) -> Tensor:
    prompts = list(dict.fromkeys(pair.prompt for pair in batch))
    answers = augment([normalise(pair.response).words for pair in batch], random)
    texts = [*(prompt.split() for prompt in prompts), *answers]
    keys = read_windows(network, [random.choice(tokeniser(words).windows) for words in texts])
    kp, kr = [keys[prompts.index(pair.prompt)] for pair in batch], keys[len(prompts) :]
    related = torch.tensor([[a.topic == b.topic or a.prompt == b.prompt for b in batch] for a in batch])
    related = related.to(keys[0].device)
    if not isinstance(network.embedding, EncoderStates):
        return _pair_loss(network, kp, kr, related, torch.zeros_like(related, dtype=torch.float32), random)

    with torch.autocast(related.device.type, enabled=False):
        p, r = (
            functional.normalize(torch.stack([k[:, network.filters :].float().mean(0) for k in ks])) for ks in (kp, kr)
        )
        related |= p @ p.T > _PARAPHRASE
        logits = SHARPNESS * p @ r.T
        rivals = logits.masked_fill(related & ~torch.eye(len(batch), dtype=torch.bool, device=p.device), -torch.inf)
        contrast = -(rivals.log_softmax(0).diagonal() + rivals.log_softmax(1).diagonal()).mean() / 2
        odds = logits - rivals.logsumexp(0) + (~related).sum(0).add(1).log()
    # The upper layers learn what the similarity misses.
    return contrast + _pair_loss(network, kp, kr, related, odds.detach(), random)


def _pair_loss(
    network: Gcbia, kp: list[Tensor], kr: list[Tensor], related: Tensor, odds: Tensor, random: Random
) -> Tensor:
    """Cross-entropy on each answer with its own prompt and with unrelated ones. `odds` is (prompts, answers)."""
    rows, columns = list(range(len(kr))), list(range(len(kr)))
    for column, flags in enumerate(related.T.tolist()):
        unrelated = [row for row, flag in enumerate(flags) if not flag]
        for row in random.sample(unrelated, min(_NEGATIVES, len(unrelated))):
            rows.append(row)
            columns.append(column)
    logits = network(*pad([kp[row] for row in rows]), *pad([kr[column] for column in columns]))[0]
    own = (torch.arange(len(rows), device=logits.device) < len(kr)).float()
    weights = own + (1 - own) / _NEGATIVES
    return functional.binary_cross_entropy_with_logits(logits.float() + odds[rows, columns], own, weights)


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
