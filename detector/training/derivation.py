"""Derives word vectors from a sentence encoder, for those who have no GloVe or word2vec file."""

from pathlib import Path

import torch
from tokenizers import Tokenizer

from detector.config import TOKENIZER, Dimensions
from detector.networks.base import read_windows
from detector.networks.cosine import Cosine
from detector.networks.embeddings import EncoderStates
from detector.tokens import Tokeniser
from detector.training.vectors import DERIVED

_DEVIATION = 0.4  # about that of GloVe, which the published learning rate was set for


@torch.inference_mode()
def derive_vectors(source: Path, folder: Path) -> None:
    """Embeds each whole word of the encoder's vocabulary alone, and keeps the main principal components."""
    tokenizer, tokeniser = Tokenizer.from_file(str(source / TOKENIZER)), Tokeniser(source / TOKENIZER)
    tokens = (tokenizer.decode([index]).strip().lower() for index in range(tokenizer.get_vocab_size()))
    words = list(dict.fromkeys(token for token in tokens if token.isalnum() and token.isascii()))
    states = read_windows(Cosine(EncoderStates(source, 0), 0), [tokeniser([word]).windows[0] for word in words])
    vectors = torch.stack([tokens.mean(0) for tokens in states])
    vectors -= vectors.mean(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[: Dimensions.width].T
    vectors *= _DEVIATION / vectors.std()
    entries = (f"{word} ".encode() + row.tobytes() for word, row in zip(words, vectors.numpy(), strict=True))
    (folder / DERIVED).write_bytes(b"\n".join([f"{len(words)} {vectors.shape[1]}".encode(), *entries]))
