"""The networks that training starts from. Each function also writes the settings and tokenizer into `folder`."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from detector.config import COHORT, CONFIG, TOKENIZER, Config, Dimensions, Encoder
from detector.gcbia import Gcbia
from detector.network import build_network, load_network
from detector.vectors import read_vectors
from runtime.hub import locate


def from_encoder(model: str, folder: Path) -> Gcbia:
    """Until it is trained, it scores by the encoder's similarity."""
    files = locate(model)
    encoder = Encoder(files.name, None if Path(model).is_dir() else files.revision)
    config = Config(Dimensions(width=files.read_json("config.json")["hidden_size"]), encoder)
    config.save(folder)
    shutil.copyfile(files.folder / TOKENIZER, folder / TOKENIZER)
    network = build_network(config)
    with torch.no_grad():
        for weight in network.output[-1].parameters():
            weight.zero_()
        # Attention starts on the tokens that resemble the other text, which a random start would have to discover.
        for attention in (network.to_prompt, network.to_response):
            attention.w.zero_()
            attention.w[2, network.filters :] = 1
    return network


def from_vectors(path: Path, texts: Iterable[str], folder: Path) -> Gcbia:
    """The published form. A word of `texts` that the file lacks starts from a random vector."""
    splitter = pre_tokenizers.Whitespace()
    seen = {word for text in texts for word, _ in splitter.pre_tokenize_str(text.lower())}
    vectors = read_vectors(path, seen)
    vocabulary = {word: index for index, word in enumerate(["[UNK]", *sorted(seen | vectors.keys())])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), splitter
    tokenizer.save(str(folder / TOKENIZER))
    known = torch.from_numpy(np.stack([*vectors.values()]))
    config = Config(Dimensions(width=known.shape[1]), vocabulary=len(vocabulary))
    config.save(folder)
    network = build_network(config)
    table = network.get_parameter("embedding.table.weight").data
    table *= known.std()
    table[[vocabulary[word] for word in vectors]] = known
    return network


def from_detector(source: Path, folder: Path) -> Gcbia:
    """A trained detector, to be tuned. It keeps its cohort, since a user's few prompts would make a poor one."""
    network = load_network(source)
    for name in (CONFIG, TOKENIZER, *([COHORT] if Config.load(source).encoder else [])):
        shutil.copyfile(source / name, folder / name)
    return network
