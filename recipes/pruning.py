"""Finds the default recogniser's idle neurons, which a CPU does without.

It listens to degraded synthetic speech, and to the start of the first, third, fifth... recording of each folder. The
other recordings are left for checking the WER. The result ships as asr/idle_neurons.safetensors.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from asr.audio import RATE, Wave
from asr.ctc import PIECE_SECONDS
from asr.cutting import Cutter
from asr.decoding import decode_whole
from asr.parakeet import Parakeet
from asr.pruning import Idle, format_idle
from asr.speech import SpeechDetector, load_silero
from pipeline.cli import Parser, fraction, run_command, say
from pipeline.defaults import ASR
from pipeline.folders import list_recordings
from recipes.corpus import model_written
from recipes.robustness.degradations import Degradation
from recipes.voices import VOICES, speak
from runtime.errors import OfftopicError
from runtime.files import write_atomically
from runtime.hub import locate

_ANSWERS, _SECONDS = 100, 40
_ACCENTS = (None, None, None, None, "es", "de", "fr")  # whose rules pronounce the English text
# Each kind, how often it is applied, and the range of its amount.
_DEGRADATIONS = (
    ("speed", 1, 0.8, 1.15),
    ("reverb", 0.35, 0.1, 0.7),
    ("noise", 0.6, 0, 30),
    ("telephone", 0.15, 3e3, 4e3),
)
_TILE = 32  # the matrix kernels work on whole tiles of neurons


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.pruning", __doc__)
    add = parser.add_argument
    add("folders", type=Path, nargs="+", help="recordings of real speech")
    add("--out", metavar="FILE", type=Path, required=True, help="a new file")
    add("--loss", metavar="SHARE", type=fraction, default=0.01, help="of each module's variance (default: 0.01)")
    args = parser.parse_args(arguments)
    if args.out.exists():
        raise OfftopicError(f"{args.out} already exists; delete it, or choose another --out")
    real = [decode_whole(f / name)[: _SECONDS * RATE] for f in args.folders for name in list_recordings(f)[0][::2]]
    model = locate(ASR).folder
    network = Parakeet(model).eval()
    modules = find_idle(network, tqdm([*_pieces([*real, *_synthetic()])], "Listening", unit=" pieces"), args.loss)
    write_atomically({args.out: format_idle(model, modules)})
    total = sum(len(module[1].state_dict()["weight"]) for module in network.feed_forwards())
    say(f"{sum(len(idle.neurons) for idle in modules):,} of {total:,} neurons are idle.")
    return 0


@torch.no_grad()
def find_idle(network: Parakeet, waves: Iterable[Wave], loss: float) -> list[Idle]:
    """In each module, the quietest neurons that together give at most `loss` of the variance that all of them give."""
    layers = [layer for module in network.feed_forwards() if isinstance(layer := module[3], nn.Linear)]
    sums = [torch.zeros(3, layer.in_features, dtype=torch.float64) for layer in layers]
    for layer, own in zip(layers, sums, strict=True):
        layer.register_forward_pre_hook(partial(_add_powers, own))
    for wave in waves:
        network(torch.from_numpy(wave)[None])
    modules = []
    for layer, (count, total, squares) in zip(layers, sums, strict=True):
        means = total / count
        variances, order = ((squares / count - means**2) * layer.weight.square().sum(0)).sort(stable=True)
        neurons = order[: int((variances.cumsum(0) <= loss * variances.sum()).sum()) // _TILE * _TILE]
        modules.append(Idle(neurons, means[neurons].float()))
    return modules


def _add_powers(sums: Tensor, layer: nn.Module, inputs: tuple[Tensor]) -> None:
    outputs = inputs[0][0].double()
    sums += torch.stack([(outputs**power).sum(0) for power in range(3)])


def _synthetic() -> Iterator[Wave]:
    random = np.random.default_rng(0)
    texts = [row["response"] for row in model_written(held_out=False) if 12 <= len(row["response"].split()) <= 40]
    for turn, place in enumerate(tqdm(random.permutation(len(texts))[:_ANSWERS], "Speaking", unit=" answers")):
        wave = speak(texts[place], VOICES[turn % len(VOICES)], _ACCENTS[turn % len(_ACCENTS)])
        for kind, chance, least, most in _DEGRADATIONS:
            if random.random() < chance:
                wave = Degradation(kind, random.uniform(least, most)).apply(wave, random)
        yield wave


def _pieces(waves: Iterable[Wave]) -> Iterator[Wave]:
    silero = load_silero()
    for wave in waves:
        cutter = Cutter(SpeechDetector(silero), PIECE_SECONDS)
        yield from (piece.samples for piece in (*cutter.feed(wave), *cutter.finish()))


if __name__ == "__main__":
    run_command(main)
