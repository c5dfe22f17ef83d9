import numpy as np
import pytest
import torch

from detector.config import Config, Dimensions
from detector.networks.base import read_padded
from detector.networks.layers import Recurrence, pool
from detector.networks.storage import build_network
from detector.systems import ABLATION, SIAMESE

DIMS = Dimensions(width=5, filters=4, kernel=3, layers=2, dense=6)
PROMPT, RESPONSE = [3, 1, 4], [1, 5, 9, 2, 6, 5]


def build(system):
    torch.manual_seed(1)
    return build_network(Config(system, DIMS, vocabulary=10)).eval().requires_grad_(False)


def logits(network, prompts, responses):
    return network(*read_padded(network, prompts), *read_padded(network, responses))[0].numpy()


def test_the_layers_follow_the_equations():
    network = build("gcbia")
    weights = {name: tensor.numpy().astype(float) for name, tensor in network.state_dict().items()}

    def encode(ids):
        u = w = weights["embedding.table.weight"][ids]
        for layer in range(DIMS.layers):
            kernel, bias = (weights[f"contextual.{layer}.{part}"] for part in ("weight", "bias"))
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


def test_the_recurrence_is_a_bidirectional_lstm():
    ours, stock = Recurrence(DIMS), torch.nn.LSTM(DIMS.width, DIMS.filters // 2, batch_first=True, bidirectional=True)
    stock.load_state_dict(ours.onward.state_dict() | {f"{n}_reverse": w for n, w in ours.back.state_dict().items()})
    w, mask = torch.randn(1, 7, DIMS.width), torch.arange(7)[None] < 4
    states, (last, _) = stock(w[:, :4])
    assert torch.allclose(ours(w, mask)[:, :4], states, atol=1e-6)
    assert torch.allclose(pool(ours(w, mask), mask, "last"), last.flatten(), atol=1e-6)


def test_each_step_of_the_ablation_widens_what_the_output_layer_sees():
    u, k = DIMS.filters, DIMS.filters + DIMS.width
    assert [build(system).output[2].in_features for system in ABLATION] == [u, 2 * k, 4 * k, 4 * k, 4 * k, 4 * (k + u)]
    assert logits(build("cnn-mean"), [PROMPT], [RESPONSE]) != logits(build("cnn-max"), [PROMPT], [RESPONSE])


@pytest.mark.parametrize("system", [*ABLATION, SIAMESE])
def test_padding_changes_no_score(system):
    network = build(system)
    padded = logits(network, [PROMPT, PROMPT * 4], [RESPONSE, RESPONSE * 3])
    assert padded[0] == pytest.approx(logits(network, [PROMPT], [RESPONSE])[0], abs=1e-6)
