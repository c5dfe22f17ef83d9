"""Builds a network from its settings, and saves and loads what is trained of it."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from detector.config import WEIGHTS, Config
from detector.networks.base import Network
from detector.networks.cosine import Cosine
from detector.networks.embeddings import EncoderStates, WordVectors
from detector.networks.gcbia import Gcbia
from detector.networks.siamese import Siamese
from detector.systems import ABLATION, COSINE, SIAMESE
from runtime.errors import OfftopicError
from runtime.files import write_atomically
from runtime.hub import locate


def build_network(config: Config) -> Network:
    encoder, dims = config.encoder, config.dims
    embedding = (
        EncoderStates(locate(encoder.model, encoder.revision).folder, encoder.rank)
        if encoder
        else WordVectors(config.vocabulary, dims.width)
    )
    if config.system == COSINE:
        return Cosine(embedding, dims.width)
    return Siamese(embedding, dims) if config.system == SIAMESE else Gcbia(embedding, dims, ABLATION[config.system])


def trained_weights(network: Network) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def save_network(network: Network, folder: Path) -> None:
    weights = {name: weight.detach().half().cpu() for name, weight in trained_weights(network).items()}
    write_atomically({folder / WEIGHTS: save(weights)})


def load_network(folder: Path) -> Network:
    network = build_network(Config.load(folder))
    weights = load_file(folder / WEIGHTS)
    if weights.keys() != trained_weights(network).keys():
        raise OfftopicError(f"the weights in {folder} do not fit its settings")
    network.load_state_dict(weights, strict=False)
    return network.eval()
