"""The networks that training starts from. Each function also writes the settings and tokenizer into `folder`."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import nn

from detector.config import COHORT, CONFIG, TOKENIZER, Config, Dimensions, Encoder
from detector.networks.base import Network
from detector.networks.gcbia import Gcbia
from detector.networks.layers import Attention
from detector.networks.storage import build_network, load_network
from detector.systems import COSINE
from detector.training.vectors import read_vectors
from runtime.errors import OfftopicError
from runtime.hub import locate


def from_encoder(system: str, model: str, folder: Path) -> Network:
    """Until it is trained, it scores by the encoder's similarity."""
    files = locate(model)
    encoder = Encoder(files.name, None if Path(model).is_dir() else files.revision, 0 if system == COSINE else 32)
    width = files.read_json("config.json").get("hidden_size")
    if not (width and (files.folder / TOKENIZER).exists()):
        raise OfftopicError(f"{model} is not a sentence encoder with a {TOKENIZER}, such as all-MiniLM-L6-v2")
    config = Config(system, Dimensions(width=width), encoder)
    config.save(folder)
    shutil.copyfile(files.folder / TOKENIZER, folder / TOKENIZER)
    network = build_network(config)
    if isinstance(network, Gcbia):
        for weight in network.output[-1].parameters():
            weight.data.zero_()
    return _attend_to_likeness(network, width)


def from_vectors(system: str, path: Path, texts: Iterable[str], folder: Path) -> Network:
    """A word of `texts` that the file lacks starts from a random vector. A word that neither has is read as zeros."""
    splitter = pre_tokenizers.Whitespace()
    seen = {word for text in texts for word, _ in splitter.pre_tokenize_str(text.lower())}
    vectors = read_vectors(path, seen)
    vocabulary = {word: index for index, word in enumerate(["[UNK]", *sorted(seen | vectors.keys())])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.save(str(folder / TOKENIZER))
    known = torch.from_numpy(np.stack([*vectors.values()]))
    config = Config(system, Dimensions(width=known.shape[1]), vocabulary=len(vocabulary))
    config.save(folder)
    network = build_network(config)
    table = network.get_parameter("embedding.table.weight").data
    table *= known.std()
    table[[vocabulary[word] for word in vectors]] = known
    table[0] = 0
    for layer in network.modules():
        if isinstance(layer, nn.Conv1d):  # from torch's own start, little would come through seven layers
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.get_parameter("bias"))
    return _attend_to_likeness(network, known.shape[1])


def from_detector(source: Path, folder: Path) -> Network:
    """A trained detector, to be tuned. It keeps its cohort, since a user's few prompts would make a poor one."""
    network = load_network(source)
    for name in (CONFIG, TOKENIZER, *[COHORT] * Config.load(source).has_cohort):
        shutil.copyfile(source / name, folder / name)
    return network


def _attend_to_likeness(network: Network, width: int) -> Network:
    """Attention starts on the tokens that resemble the other text, which a random start would have to discover."""
    for layer in network.modules():
        if isinstance(layer, Attention):
            layer.w.data.zero_()
            layer.w.data[2, -width:] = 1
    return network
