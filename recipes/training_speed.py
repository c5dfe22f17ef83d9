"""Times the training of GCBiA on word vectors against the published set-up, on the same batches of the same answers.

That set-up reads both texts of every pair, padded to 40 and 280 words, in float32.

examples:
  python -m recipes.training_speed pairs.csv
  python -m recipes.training_speed pairs.csv --device cuda --batch 512 --count 1670000
"""

import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import torch
from torch import Tensor
from torch.nn import functional

from detector.config import TOKENIZER
from detector.networks.base import Network
from detector.systems import GCBIA
from detector.tokens import Tokeniser
from detector.training.creation import from_vectors
from detector.training.loop import take_step
from detector.training.pairs import Pair, unrelated
from detector.training.pairwise import PROMPT_WORDS, RESPONSE_WORDS, Pairwise
from detector.training.plan import Schedule, Start
from detector.training.vectors import vectors_file
from pipeline.cli import Parser, run_command, say, whole_number
from recipes.pairs import read_pairs
from runtime.device import pick_device


class _AsPublished(Pairwise):
    def loss(self, batch: list[Pair], random: Random) -> Tensor:
        asked = [*batch, *(unrelated(pair, random, batch, self.pairs) for pair in batch)]
        with torch.autocast(self.network.device.type, enabled=False):
            prompts = self._read([self.prompts[pair.prompt] for pair in asked], PROMPT_WORDS)
            responses = self._read([self.responses[pair.response] for pair in batch * 2], RESPONSE_WORDS)
            logits = self.network(*prompts, *responses)[0]
            own = torch.arange(len(asked), device=logits.device) < len(batch)
            return functional.binary_cross_entropy_with_logits(logits, own.float())

    def _read(self, texts: list[list[int]], size: int) -> tuple[Tensor, Tensor]:
        ids = torch.tensor([text + [-1] * (size - len(text)) for text in texts], device=self.network.device)
        return self.network.read(ids.clamp_min(0), ids >= 0), ids >= 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.training_speed", __doc__)
    parser.add_argument("pairs", type=Path, help="on-topic answers, as recipes.train reads them")
    parser.add_argument("--batch", metavar="N", type=whole_number(2), default=128, help="answers a step (default: 128)")
    parser.add_argument(
        "--count",
        metavar="N",
        type=whole_number(2),
        default=2_048,
        help="pairs that each side trains on (default: 2,048)",
    )
    parser.add_argument("--vectors", metavar="FILE", type=Path, help="a GloVe or word2vec file (default: derived)")
    parser.add_device()
    args = parser.parse_args(arguments)

    pairs, schedule = read_pairs(args.pairs), Schedule(1, 2e-3, args.batch)
    with TemporaryDirectory() as scratch:
        texts = (f"{pair.prompt} {pair.response}" for pair in pairs)
        vectors = vectors_file(Start(vectors=args.vectors))
        network = from_vectors(GCBIA, vectors, texts, Path(scratch)).to(pick_device(args.device))
        tokeniser = Tokeniser(Path(scratch, TOKENIZER))
    rates = []
    for name, kind in (("ours", Pairwise), ("the published set-up", _AsPublished)):
        count, words, seconds = _time(network, kind(network, tokeniser, pairs, [], schedule), args.count)
        rates.append(count / seconds)
        say(
            f"{name}: {count:,} pairs, with answers of {words:.0f} words, in {seconds:.1f} s: {rates[-1]:,.0f} a second"
        )
    say(f"{rates[0] / rates[1]:.1f} times as fast")
    return 0


def _time(network: Network, objective: Pairwise, wanted: int) -> tuple[int, float, float]:
    """The pairs trained on, their answers' mean length, and the seconds. One step first warms the device up."""
    random, optimiser = Random(0), objective.optimiser(network.parameters())
    batches = cycle(objective.batches(random))
    take_step(network, objective, optimiser, next(batches), random)
    lengths: list[int] = []
    start = time.perf_counter()
    while 2 * len(lengths) < wanted:
        take_step(network, objective, optimiser, batch := next(batches), random)
        lengths += [len(objective.responses[pair.response]) for pair in batch]
    return 2 * len(lengths), sum(lengths) / len(lengths), time.perf_counter() - start


if __name__ == "__main__":
    run_command(main)
