import numpy as np
import pytest
import torch

from detector.config import Dimensions
from detector.embeddings import WordVectors
from detector.gcbia import Gcbia
from detector.network import pad

DIMS = Dimensions(width=5, filters=4, kernel=3, layers=2, dense=6)
PROMPT, RESPONSE = [3, 1, 4], [1, 5, 9, 2, 6, 5]


@pytest.fixture
def network():
    torch.manual_seed(1)
    return Gcbia(WordVectors(10, DIMS.width), DIMS).eval().requires_grad_(False)


def logits(network, prompts, responses):
    (p, mask_p), (r, mask_r) = (pad([torch.tensor(ids) for ids in texts]) for texts in (prompts, responses))
    return network(network.read(p, mask_p), mask_p, network.read(r, mask_r), mask_r)[0].numpy()


def test_the_layers_follow_the_equations(network):
    weights = {name: tensor.numpy().astype(float) for name, tensor in network.state_dict().items()}

    def encode(ids):
        u = w = weights["embedding.table.weight"][ids]
        for layer in range(DIMS.layers):
            kernel, bias = (weights[f"convolutions.{layer}.{part}"] for part in ("weight", "bias"))
            padded = np.pad(u, ((1, 1), (0, 0)))
            u = np.array([np.maximum((kernel * padded[t : t + 3].T).sum((1, 2)) + bias, 0) for t in range(len(ids))])
        return w, u, u.max(0)

    def attend(name, u, w, query):
        keys = np.hstack([u, w])
        s = np.exp([weights[f"{name}.w"].ravel() @ np.concatenate([k, query, k * query]) for k in keys])
        return s / s.sum() @ keys

    (wp, up, vp), (wr, ur, vr) = encode(PROMPT), encode(RESPONSE)
    cr = attend("to_response", ur, wr, np.concatenate([vp, wp.mean(0)]))
    cp = attend("to_prompt", up, wp, np.concatenate([vr, wr.mean(0)]))
    x = np.concatenate([cr, vr, cp, vp])
    joined = np.concatenate([x / (1 + np.exp(-weights["gate.weight"] @ x)), x])
    normalised = (joined - joined.mean()) / np.sqrt(joined.var() + 1e-5)
    hidden = np.maximum(weights["output.2.weight"] @ normalised + weights["output.2.bias"], 0)
    off, on = weights["output.4.weight"] @ hidden + weights["output.4.bias"]
    assert logits(network, [PROMPT], [RESPONSE])[0] == pytest.approx(on - off, abs=1e-5)


def test_padding_changes_no_score(network):
    padded = logits(network, [PROMPT, PROMPT * 4], [RESPONSE, RESPONSE * 3])
    assert padded[0] == pytest.approx(logits(network, [PROMPT], [RESPONSE])[0], abs=1e-6)
