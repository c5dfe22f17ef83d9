"""The forms that run on CUDA, checked on the CPU against transformers, and on CUDA where there is one."""

import numpy as np
import pytest
import torch
import transformers

from asr.audio import RATE
from asr.ctc_torch import TorchEngine
from asr.whisper import WhisperRecogniser
from asr.whisper_torch import TorchWhisper
from runtime.hub import locate

WAVES = [np.random.default_rng(n).normal(0, 0.1, n * 512).astype(np.float32) for n in (90, 31, 57)]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))]


def tiny_parakeet():
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    encoder = {**sizes, "subsampling_conv_channels": 8, "initializer_range": 0.15}
    config = transformers.ParakeetCTCConfig(vocab_size=9, pad_token_id=8, encoder_config=encoder)
    return transformers.ParakeetForCTC(config), transformers.ParakeetFeatureExtractor()


def tiny_wav2vec2():
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.Wav2Vec2Config(**sizes, conv_dim=[16] * 7, initializer_range=0.15)
    return transformers.Wav2Vec2ForCTC(config), transformers.Wav2Vec2FeatureExtractor()


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("make", [tiny_parakeet, tiny_wav2vec2])
def test_a_padded_batch_equals_the_stock_model_on_each_wave_alone(make, device, tmp_path):
    torch.manual_seed(0)
    model, extractor = make()
    for name, tensor in model.state_dict().items():
        if "bias" in name or "running" in name:
            tensor.add_(0.2 * torch.rand_like(tensor))
    model.eval().save_pretrained(tmp_path)
    extractor.save_pretrained(tmp_path)
    for wave, ours in zip(WAVES, TorchEngine(tmp_path, device)(WAVES), strict=True):
        with torch.no_grad():
            stock = model(**extractor(wave, sampling_rate=RATE, return_tensors="pt")).logits[0].log_softmax(1)
        assert len(stock) - len(ours) in (0, 1)  # transformers leaves a frame of padding at some lengths
        np.testing.assert_allclose(ours, stock[: len(ours)], atol=2e-3 if device == "cpu" else 0.2)


@pytest.mark.parametrize("device", DEVICES)
def test_whisper_on_torch_transcribes_a_batch(device, speak):
    files = locate("openai/whisper-tiny")
    recogniser = WhisperRecogniser(files, TorchWhisper(files.folder, device))
    one, other = recogniser.recognise(
        [speak("My brother works in a hospital near the station."), speak("Good morning.")]
    )
    assert "hospital" in [word.text for word in one.words]
    assert other.words[0].text == "Good"
    assert one.confidence > 0.8
