"""From audio to status, with real models."""

import av
import numpy as np
import pytest

from asr.audio import RATE
from pipeline import OfftopicError, Screener, Status
from recipes.voices import save

PROMPT = "Tell me about a meal that you like to cook."
ANSWER = "I fry some onions and garlic, and then I add rice and chicken."
OTHER = "The battery in my new phone lasts for two days, and the camera takes excellent pictures at night."
TIME = np.arange(8 * RATE) / RATE
RANDOM = np.random.default_rng(0)


@pytest.fixture(scope="module", params=["default", "openai/whisper-tiny", "facebook/wav2vec2-base-960h"])
def each(request, screener):
    if request.param == "default":
        yield screener
    else:
        with Screener(asr=request.param, device="cpu") as other:
            yield other


def hear(screener, *waves):
    return screener.screen_many([(wave, PROMPT) for wave in waves], sample_rate=RATE)


def test_audio_to_flag(each, speak):
    honest, off, thanks = hear(each, speak(ANSWER), speak(OTHER), speak("Thank you."))
    assert (honest.status, off.status, thanks.status) == (Status.ON_TOPIC, Status.OFF_TOPIC, Status.TOO_SHORT)
    assert "chicken" in honest.text
    assert thanks.text.lower().strip(".!") == "thank you"


def test_a_file_scores_the_same_alone_and_in_a_batch(each, speak):
    assert hear(each, speak(ANSWER))[0].score == hear(each, speak(OTHER), speak(ANSWER), speak("No."))[1].score


def test_sounds_that_are_not_speech(each):
    typing = RANDOM.normal(0, 0.3, len(TIME)) * np.exp(-(TIME % 0.17) * 300)
    notes = 220 * 2 ** (np.array([0, 4, 7, 12, 7, 5, 2, 0])[(TIME * 2).astype(int) % 8] / 12)
    music = sum(np.sin(2 * np.pi * k * notes * TIME) / k for k in range(1, 7)) * np.exp(-(TIME % 0.5) * 3) / 4
    hum = sum(np.sin(2 * np.pi * 50 * k * TIME) / k for k in (1, 2, 3)) / 20
    verdicts = hear(each, TIME[:0], 0 * TIME, hum, typing, music, RANDOM.normal(0, 0.001, len(TIME)))
    assert {(verdict.status, verdict.text, verdict.score) for verdict in verdicts} == {(Status.NO_SPEECH, "", None)}


def test_poor_levels_and_channels_are_still_heard(each, speak):
    wave = speak(ANSWER)
    shy = np.round(wave / np.abs(wave).max() * 10 ** (-45 / 20) * 32768).astype(np.int16)
    for verdict in hear(each, shy, np.clip(wave * 10, -1, 1), np.stack([0 * wave, wave]), np.stack([wave, -wave])):
        assert (verdict.status, "chicken" in verdict.text) == (Status.ON_TOPIC, True)


def test_the_end_of_three_minutes_is_transcribed_and_timed(each, speak):
    wave = np.zeros(180 * RATE, np.float32)
    for start in range(0, 170, 30):
        wave[start * RATE :][: len(speak(OTHER))] = speak(OTHER)
    wave[-len(speak(ANSWER)) :] = speak(ANSWER)
    (verdict,) = hear(each, wave)
    assert verdict.text.count("battery") == 6
    assert verdict.transcript.words[-1].text.startswith("chicken")
    assert verdict.transcript.words[-1].start == pytest.approx(179.3, abs=0.8)


def test_another_language_is_not_translated_into_an_answer(each, examples):
    verdict = each.screen(examples / "audio/chen_q2.ogg", "Do you prefer to study alone or with other people?")
    assert verdict.status == Status.NOT_ENGLISH


def test_speech_in_heavy_noise_is_never_an_accusation(screener, speak):
    wave = speak(ANSWER)
    noisy = [wave + RANDOM.normal(0, wave.std() * 10 ** (-snr / 20), len(wave)) for snr in (0, -4, -7, -10, -14)]
    statuses = [verdict.status for verdict in hear(screener, *noisy)]
    assert Status.OFF_TOPIC not in statuses
    assert statuses[-1] in (Status.UNCLEAR, Status.NO_SPEECH)


def with_picture(audio, path, container, codec):
    with av.open(str(audio)) as source, av.open(str(path), "w", container) as target:
        sound = target.add_stream_from_template(source.streams.audio[0])
        picture = target.add_stream(codec, 1, width=16, height=16, pix_fmt="rgb24" if codec == "png" else "yuv420p")
        target.metadata["title"] = "Réponse ☃"
        target.mux([*picture.encode(av.VideoFrame(16, 16, picture.codec_context.pix_fmt)), *picture.encode(None)])
        for packet in source.demux():
            if packet.dts is not None:
                packet.stream = sound
                target.mux(packet)
    return path


def test_the_format_comes_from_the_content(screener, speak, tmp_path):
    wave = speak(ANSWER)
    forms = [("webm", "libopus", 48_000), ("ipod", "aac", 44_100), ("mp3", "mp3", 22_050), ("flac", "flac", 96_000)]
    forms += [("wav", "pcm_u8", 8_000), ("wav", "pcm_f32le", 192_000), ("wav", "pcm_mulaw", 8_000)]
    files = [
        save(wave, tmp_path / f"{n}.ogg", codec, rate, container) for n, (container, codec, rate) in enumerate(forms)
    ]
    files += [
        with_picture(files[2], tmp_path / "art", "mp3", "png"),
        with_picture(files[1], tmp_path / "v", "mp4", "mpeg4"),
    ]
    fields = "channel_count -i 1\nsample_rate -i 16000\nsample_n_bytes -i 2\nsample_byte_format -s2 01\nend_head\n"
    sphere = f"NIST_1A\n   1024\n{fields}".encode().ljust(1024) + (wave * 32767).astype("<i2").tobytes()
    for verdict in hear(screener, *files, sphere):
        assert (verdict.status, verdict.reason, "chicken" in verdict.text) == (Status.ON_TOPIC, "", True)


def test_damage_is_reported_and_past_a_tenth_is_unclear(screener, speak, tmp_path):
    data = save(np.tile(speak(OTHER), 3), tmp_path / "a.mp3", "mp3").read_bytes()
    slight, heavy = hear(screener, data[: len(data) * 95 // 100], data[: len(data) // 2])
    assert (slight.status, heavy.status) == (Status.OFF_TOPIC, Status.UNCLEAR)
    assert all("were lost" in verdict.reason and verdict.score is not None for verdict in (slight, heavy))


def test_bad_audio_is_a_verdict_but_a_bad_argument_raises(screener, tmp_path):
    missing, junk = hear(screener, tmp_path / "none.wav", b"not audio at all")
    assert (missing.status, junk.status) == (Status.ERROR, Status.ERROR)
    assert "no file" in missing.reason
    with pytest.raises(OfftopicError, match="sample_rate"):
        screener.screen(np.zeros(RATE), PROMPT)
