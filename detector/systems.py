"""The names of the systems, and what each is made of. docs/systems.md compares them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Layers:
    """Which of GCBiA's parts a step of its ablation has. `gated` also brings the residuals around the attention."""

    recurrent: bool = False
    pooling: Literal["last", "mean", "max"] = "max"
    gated: bool = True
    both_ways: bool = True
    gate_residuals: bool = True


GCBIA, SIAMESE, COSINE, RESPONSE_VSM = "gcbia", "siamese-cnn", "sentence-cosine", "response-vsm"
ABLATION = {
    "att-rnn": Layers(recurrent=True, pooling="last", gated=False, both_ways=False, gate_residuals=False),
    "g-att-rnn": Layers(recurrent=True, pooling="last", both_ways=False, gate_residuals=False),
    "bi-att-rnn": Layers(recurrent=True, pooling="last", gate_residuals=False),
    "cnn-mean": Layers(pooling="mean", gate_residuals=False),
    "cnn-max": Layers(gate_residuals=False),
    GCBIA: Layers(),
}
ON_VECTORS = ("mean-embedding", "idf-embedding", "wmd")
MEASURES = ("question-vsm", *ON_VECTORS, RESPONSE_VSM)
TREES = {
    "tree-question-vsm": ("question-vsm",),
    "tree-embeddings": ("mean-embedding", "idf-embedding"),
    "tree-wmd": ("wmd",),
    "tree-siamese-cnn": (SIAMESE,),
    "tree-all": ("question-vsm", *ON_VECTORS, SIAMESE),
    "tree-response-vsm": (RESPONSE_VSM,),
}
NETWORKS = (*ABLATION, SIAMESE, COSINE)
SYSTEMS = (*NETWORKS, *MEASURES, *TREES)

SENTENCE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
WORD_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def parts(system: str) -> tuple[str, ...]:
    """The systems whose scores this one is made from."""
    return TREES.get(system, (system,))
