"""The three figures of Zha, Li and Lin, for GCBiA with shuffled-word negatives."""

from pathlib import Path
from random import Random

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from detector.config import TOKENIZER
from detector.interface import Prompt
from detector.loading import load_scorer
from detector.networks.base import read_padded
from detector.networks.gcbia import Gcbia
from detector.networks.storage import load_network
from detector.systems import COSINE
from detector.text import normalise
from detector.tokens import Tokeniser
from detector.training.pairs import unrelated
from pipeline.evaluation.drawing import literal, png
from recipes.reproduce.papers import SHUFFLED
from recipes.reproduce.runs import Runs
from recipes.reproduce.tables import detection
from runtime.arrays import Floats

FILES = ATTENTION, RELEVANCE, AMOUNT = "attention.png", "relevance.png", "amount.png"
_LINE = 104  # letters
_ON, _OFF = "tab:blue", "tab:orange"


def make(runs: Runs) -> dict[str, bytes]:
    return {ATTENTION: png(_attention(runs)), RELEVANCE: png(_relevance(runs)), AMOUNT: png(_amount(runs))}


def _attention(runs: Runs) -> Figure:
    """On held-out model-written answers, drawn at random, so that the picture shows no candidate's words."""
    random = Random(0)
    pool = [p for p in runs.data.held_out if 20 <= len(p.response.split()) <= 55 and len(p.prompt) <= _LINE]
    one, two = random.sample(pool, 2)
    cases = [(one, one, "on-topic"), (two, two, "on-topic"), (two, unrelated(two, random, pool), "off-topic")]
    scorer = load_scorer(runs.detector(SHUFFLED), runs.device)
    figure = Figure((9, 4.6), layout="constrained")
    for axes, (asked, said, kind) in zip(figure.subplots(len(cases)), cases, strict=True):
        (score,) = scorer.score([(Prompt(asked.prompt), said.response)])
        assert score.prompt_attention is not None and score.response_attention is not None
        axes.set(xlim=(0, _LINE), ylim=(5, -0.6), title=f"An {kind} answer: log-odds {score.value:+.1f}")
        axes.axis("off")
        _shade(axes, asked.prompt, score.prompt_attention, 0, "Blues")
        _shade(axes, said.response, score.response_attention, 1.4, "Oranges")
    return figure


def _shade(axes: Axes, text: str, attention: Floats, line: float, colours: str) -> None:
    column = 0
    for word, weight in zip(text.split(), attention / attention.max(), strict=True):
        if column + len(word) > _LINE:
            column, line = 0, line + 1.1
        box = {"facecolor": colormaps[colours](0.65 * weight), "edgecolor": "none", "pad": 1}
        axes.text(column, line, literal(word), family="monospace", size=10, va="center", bbox=box)
        column += len(word) + 1


def _relevance(runs: Runs) -> Figure:
    """The narrow prompt is the one whose honest answers most resemble it, and the open one least."""
    data, cosines, scores = runs.data, runs.scores(COSINE), runs.scores(SHUFFLED)
    honest = {prompt: [row for row in rows if data.on_topic[row]] for prompt, rows in data.rows.items()}
    usual = np.median([len(rows) for rows in honest.values() if rows])
    ranked = sorted((p for p, rows in honest.items() if len(rows) >= usual), key=lambda p: cosines[honest[p]].mean())
    figure = Figure((9, 7), layout="constrained")
    for pair, kind, prompt in zip(figure.subplots(2, 2), ("Narrow", "Open"), (ranked[-1], ranked[0]), strict=True):
        rows = data.rows[prompt]
        vectors = _relevance_vectors(runs.detector(SHUFFLED), prompt, [data.items[row].text for row in rows])
        points = TSNE(perplexity=min(30, len(rows) / 3), random_state=0).fit_transform(vectors)
        classes = {"true": data.on_topic[rows], "predicted": scores[rows] >= 0}
        for axes, (name, on_topic) in zip(pair, classes.items(), strict=True):
            axes.scatter(*points[on_topic].T, s=14, c=_ON, label="on-topic")
            axes.scatter(*points[~on_topic].T, s=18, c=_OFF, marker="x", label="off-topic")
            axes.set(title=f"{kind} prompt, by {name} class", xticks=[], yticks=[])
    figure.axes[0].legend()
    return figure


@torch.inference_mode()
def _relevance_vectors(folder: Path, prompt: Prompt, texts: list[str]) -> Floats:
    network, tokeniser = load_network(folder), Tokeniser(folder / TOKENIZER)
    assert isinstance(network, Gcbia)
    asked = read_padded(network, tokeniser(prompt.text.split()).windows[:1])
    answers = (read_padded(network, tokeniser(normalise(text).words).windows[:1]) for text in texts)
    return torch.cat([network.relevance(network.attend(*asked, *said)[0]) for said in answers]).numpy()


def _amount(runs: Runs) -> Figure:
    parts = (2, 1) if runs.quick else (8, 4, 2, 1)
    sizes = [len(runs.training(part)) for part in parts]
    figures = np.array([detection(runs, SHUFFLED, part) for part in parts], np.float64)
    figure = Figure((6, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, values in (("seen prompts", figures[:, 1]), ("unseen prompts", figures[:, 3])):
        axes.plot(sizes, values, "o-", label=name)
    axes.set(xscale="log", xlabel="training answers", ylabel="AOR, %", ylim=(0, 100))
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.legend()
    return figure
