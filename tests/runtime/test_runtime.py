import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from runtime import export as exporting
from runtime.cache import cached
from runtime.device import pick_device
from runtime.errors import OfftopicError
from runtime.graph import Graph, weight_levels
from runtime.hub import locate

BUILDERS = """
import os
def counted(source, folder):
    with open(source / "calls", "a") as calls:
        calls.write("x")
    (folder / "model").write_text("whole")
def failing(source, folder):
    (folder / "model").write_text("half")
    raise OSError("No space left on device")
"""


@pytest.fixture
def builders(tmp_path, monkeypatch):
    (tmp_path / "builders.py").write_text(BUILDERS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("OFFTOPIC_CACHE", str(tmp_path / "cache"))


def test_a_model_is_built_once_for_each_key_however_many_ask(builders, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(lambda key: cached("m", key, "builders:counted", tmp_path), ["a", "a", "a", "b"]))
    assert [(folder / "model").read_text() for folder in folders] == ["whole", "whole"]
    assert (tmp_path / "calls").read_text() == "xx"


def test_a_failed_build_names_the_cause_and_leaves_nothing(builders, tmp_path):
    with pytest.raises(OfftopicError, match="No space left"):
        cached("m", "a", "builders:failing", tmp_path)
    assert not list((tmp_path / "cache").rglob("model"))


def test_a_folder_needs_safetensors_and_its_revision_follows_them(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_text("a pickle")
    with pytest.raises(OfftopicError, match="only safetensors"):
        locate(str(tmp_path))
    (tmp_path / "model.safetensors").write_text("one")
    before = locate(str(tmp_path)).revision
    (tmp_path / "model.safetensors").write_text("another")
    assert locate(str(tmp_path)).revision != before


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(OfftopicError, match=device):
        pick_device(device)


@pytest.mark.parametrize("levels", {64, weight_levels()})
def test_int8_keeps_a_quiet_row_beside_an_outlier(levels, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "weight_levels", lambda: levels)
    torch.manual_seed(0)
    network, x = torch.nn.Sequential(torch.nn.Linear(64, 32)), torch.randn(5, 64)
    x[0] *= 1000
    expected = network(x).detach().numpy()
    exporting.quantise(network, by_row=True)
    exporting.export(network, [x[:3]], [0], tmp_path / "model.onnx")
    np.testing.assert_allclose(Graph(tmp_path / "model.onnx")(x.numpy())[0][1:], expected[1:], atol=0.04)


def test_int8_products_do_not_saturate_on_this_cpu(tmp_path):
    network = torch.nn.Sequential(torch.nn.Linear(64, 32, bias=False))
    torch.nn.init.ones_(network[0].weight)
    exporting.quantise(network)
    exporting.export(network, [torch.ones(3, 64)], [0], tmp_path / "model.onnx")
    np.testing.assert_allclose(Graph(tmp_path / "model.onnx")(np.ones((5, 64), np.float32))[0], 64, rtol=1e-5)


@pytest.mark.parametrize("package", ["asr", "detector", "pipeline", "recipes"])
def test_telemetry_is_off_unless_the_user_chose(package):
    code = f"import {package}, os; print(os.environ['ORT_DISABLE_TELEMETRY'], os.environ['HF_HUB_DISABLE_TELEMETRY'])"
    env = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"} | {"HF_HUB_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split() == ["1", "0"]
