import os
import signal
import socket
import sys
from contextlib import closing

import av
import numpy as np
import pytest

from asr import decoder_pool
from asr.audio import RATE, AudioError, Chunk, wav_bytes
from asr.decoder_pool import Decoders
from recipes.voices import save

NOISE = np.random.default_rng(0).normal(0, 0.1, 30 * RATE).astype(np.float32)
LOSSY = [("webm", "libopus", 48_000), ("ogg", "libopus", 48_000), ("mp3", "mp3", RATE), ("aac", "aac", RATE)]
LOSSY += [("flac", "flac", RATE), ("m4a", "aac", RATE)]


@pytest.fixture(scope="module")
def decoders():
    with closing(Decoders()) as decoders:
        yield decoders


def lengths(decoders, source):
    """Seconds in all, and seconds lost."""
    chunks = list(decoders.decode(source))
    return tuple(sum(c.samples.shape[1] for c in chunks if c.lost or not lost) / RATE for lost in (False, True))


def test_tags_need_not_be_utf8(decoders):
    plain = wav_bytes(NOISE[:RATE], RATE)
    tags = b"LIST\x14\0\0\0INFOINAM\x08\0\0\0R\xe9ponse\0"
    start = plain.index(b"data")
    assert lengths(decoders, plain[:start] + tags + plain[start:]) == (1, 0)


@pytest.mark.parametrize(("suffix", "codec", "rate"), LOSSY)
def test_damage_in_the_middle_is_passed_and_counted(decoders, tmp_path, suffix, codec, rate):
    data = save(NOISE, tmp_path / f"a.{suffix}", codec, rate).read_bytes()
    assert lengths(decoders, data) == (pytest.approx(30, abs=0.2), 0)
    fifth = len(data) // 5
    for junk in (bytes(fifth), np.random.default_rng(0).bytes(fifth)):
        total, lost = lengths(decoders, data[: 2 * fifth] + junk + data[3 * fifth :])
        assert total == pytest.approx(30, abs=2)
        assert 4 < lost < 12


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("wav", "pcm_s16le"), ("wav", "pcm_f32le"), ("wav", "pcm_s24le"), ("mp3", "mp3"), ("flac", "flac")],
)
def test_a_file_cut_short_says_how_much_is_missing(decoders, tmp_path, suffix, codec):
    data = save(NOISE, tmp_path / f"a.{suffix}", codec).read_bytes()
    assert lengths(decoders, data[: len(data) // 2]) == pytest.approx((30, 15), abs=1)


def test_amr_is_decoded(decoders):
    """PyAV has no AMR encoder, so these are 20 ms frames of random bits."""
    random = np.random.default_rng(0)
    assert lengths(decoders, b"#!AMR\n" + b"".join(b"\x3c" + random.bytes(31) for _ in range(100))) == (2, 0)


def test_a_streamed_wav_with_no_length_is_whole(decoders):
    data = bytearray(wav_bytes(NOISE, RATE))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert lengths(decoders, bytes(data)) == (30, 0)


def test_an_mp3_whose_length_can_only_be_guessed_is_whole(decoders, tmp_path):
    """Its first part has a low bit rate, from which FFmpeg guesses a length that is far too great."""
    data = b""
    for bit_rate in (8_000, 64_000):
        with av.open(str(tmp_path / "part.mp3"), "w", options={"write_xing": "0", "id3v2_version": "0"}) as file:
            stream = file.add_stream("mp3", RATE, layout="mono")
            stream.codec_context.bit_rate = bit_rate
            frame = av.AudioFrame.from_ndarray(NOISE[None], format="flt", layout="mono")
            frame.sample_rate = RATE
            file.mux([*stream.encode(frame), *stream.encode(None)])
        data += (tmp_path / "part.mp3").read_bytes()
    assert lengths(decoders, data) == (pytest.approx(60, abs=0.3), 0)


def test_a_recording_past_the_limit_is_refused_from_its_header(decoders):
    header = bytearray(wav_bytes(NOISE[:100], 4_000))
    header[40:44] = (5 * 3600 * 4_000 * 4).to_bytes(4, "little")
    with pytest.raises(AudioError, match="limit of 4 hours"):
        next(decoders.decode(bytes(header)))


def test_playlists_open_nothing(decoders, tmp_path):
    neighbour = save(NOISE[:RATE], tmp_path / "private.mp3", "mp3")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for text in (playlist.format(url), playlist.format(neighbour), url, "ffconcat version 1.0\nfile private.mp3\n"):
            for name in ("a.wav", "a.m3u8"):
                (tmp_path / name).write_text(text)
                with pytest.raises(AudioError, match="not audio"):
                    list(decoders.decode(tmp_path / name))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("fault", ["SIGKILL", "SIGSTOP"])
def test_a_decoder_that_dies_or_hangs_costs_one_file(fault, monkeypatch):
    children, start = [], decoder_pool.start_module
    monkeypatch.setattr(decoder_pool, "start_module", lambda *a, **k: children.append(start(*a, **k)) or children[-1])
    with closing(Decoders(patience=4)) as decoders:
        chunks = decoders.decode(wav_bytes(NOISE, RATE))
        next(chunks)
        os.kill(children[0].pid, getattr(signal, fault))
        with pytest.raises(AudioError, match="crashed, or hung"):
            list(chunks)
        assert lengths(decoders, wav_bytes(NOISE, RATE)) == (30, 0)


def test_a_mix_keeps_different_speakers_on_different_channels():
    left, right = NOISE[:RATE], NOISE[RATE : 2 * RATE]
    np.testing.assert_allclose(Chunk(np.stack([left, right])).mono(), (left + right) / 2)
    with pytest.raises(AudioError, match="channel 3"):
        Chunk(np.stack([left, right])).mono(3)


@pytest.mark.parametrize("bad", [range(1, 100), range(370, 999)])
def test_packets_that_fail_at_either_end_are_counted(decoders, tmp_path, bad):
    """In a live Matroska stream, as browsers write, no header gives the length."""
    with (
        av.open(str(save(NOISE, tmp_path / "a.m4a", "aac"))) as source,
        av.open(str(tmp_path / "b.mkv"), "w", options={"live": "1"}) as target,
    ):
        stream = target.add_stream_from_template(source.streams.audio[0])
        for place, packet in enumerate([packet for packet in source.demux() if packet.size][1:], 1):
            if place in bad:
                packet.update(b"\x5f" * packet.size)
            packet.stream = stream
            target.mux(packet)
    assert lengths(decoders, tmp_path / "b.mkv") == pytest.approx((30, 6.3), abs=0.5)
