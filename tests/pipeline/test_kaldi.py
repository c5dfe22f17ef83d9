from pathlib import Path

import numpy as np
import pytest

from asr.audio import RATE, Recording, wav_bytes
from pipeline import OfftopicError, run
from pipeline.inputs import read_inputs
from pipeline.kaldi.export import _import_kaldi_io
from pipeline.kaldi.files import Line
from pipeline.kaldi.wav_scp import read_entry

COOK, TRIP = "i often make rice with chicken", "we went to spain by train"


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "wav.scp").write_text(f"call sox '{tmp_path}/a call.wav' -t wav - remix 2 |\n")
    (folder / "segments").write_text("ana-q1 call 0.0 4.0\nana-q2 call 4.0 -1\n")
    (folder / "text").write_text(f"ana-q1 {COOK} [noise]\nana-q2 {TRIP}\n")
    (folder / "utt2spk").write_text("ana-q1 ana\nana-q2 ana\n")
    return folder


@pytest.fixture
def prompts(write_csv):
    return write_csv("p.csv", ["prompt_id", "prompt"], ["q1", "What do you cook?"], ["q2", "Where did you travel?"])


@pytest.mark.parametrize(
    ("entry", "channel"),
    [
        ("/x/a.b", None),
        ("/kaldi/tools/sph2pipe -f wav -p -c 2 /x/a.b |", 2),
        ("flac -c -d -s /x/a.b |", None),
        ("sox -t wav /x/a.b -r 16000 -b 16 -c 1 -t wav - |", None),
        ("sox /x/a.b -t wav - remix 2 rate 16k|", 2),
        ("ffmpeg -v 8 -i /x/a.b -f wav -acodec pcm_s16le -ar 16000 -ac 1 - 2>/dev/null |", None),
        ("ffmpeg -i '/x/a.b' -map_channel 0.0.1 -f wav pipe:1 |", 2),
        ("ffmpeg -i /x/a.b -af 'pan=mono|c0=c0' -f wav - |", 1),
    ],
)
def test_a_plain_conversion_is_decoded_directly(entry, channel):
    assert read_entry(Line(Path("wav.scp"), 1, "id", entry)) == Recording(Path("/x/a.b"), channel=channel)


@pytest.mark.parametrize(
    "entry",
    [
        "touch {mark} |",
        "flac -cd a.flac; touch {mark} |",
        "flac -cd $(touch {mark}) |",
        "flac -cd a.flac | sox -t wav - -t wav - |",
        "sox a.wav -t wav - speed 0.9 |",
        "sox a.wav b.wav -t wav - |",
        "sph2pipe -t 0:5 a.sph |",
        "ffmpeg -ss 5 -i a.mp3 -f wav - |",
        "ffmpeg -i http://127.0.0.1/a.mp3 -f wav - |",
        "sox 'a.wav -t wav - |",
    ],
)
def test_any_other_pipeline_is_refused_with_its_line(entry, data, prompts, tmp_path):
    (data / "wav.scp").write_text(f"\ncall {entry.format(mark=tmp_path / 'ran')}\n")
    with pytest.raises(OfftopicError, match=r"wav\.scp, line 2"):
        read_inputs(data, prompts)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "hypotheses",
    [
        "ana-q1 RICE <unk> TODAY\nana-q2\n",
        ";; by utterance\nana-q1 1 1.5 0.3 TODAY 0.9\nana-q1 1 0.5 0.3 RICE 1.0\n",
        "call A 0.5 0.3 RICE\ncall A 3.8 0.3 TODAY\ncall A 4.5 0.3 [noise]\n",
    ],
)
def test_hypotheses_are_screened_with_no_audio(hypotheses, data, prompts, tmp_path, read_csv):
    (tmp_path / "hyp").write_text(hypotheses)
    assert run.main([*map(str, [data, prompts, "--hypotheses", tmp_path / "hyp", "--out", tmp_path / "out"])]) == 0
    one, two = read_csv(tmp_path / "out/results.csv")
    assert (one["candidate"], one["prompt_id"], one["transcript"], one["reference"]) == (
        "ana",
        "q1",
        "RICE TODAY",
        COOK,
    )
    assert (two["prompt_id"], two["status"]) == ("q2", "no_speech")


@pytest.mark.parametrize("ctm", ["call 1 0.5 0.3 RICE\n", "tape B 0.5 0.3 RICE\ntape A 0.5 0.3 EXAMINER\n"])
def test_a_ctm_may_name_the_recording_or_its_file_and_channel(ctm, data, prompts, tmp_path):
    (data / "reco2file_and_channel").write_text("call tape B\n")
    (hypotheses := tmp_path / "hyp.ctm").write_text(ctm)
    assert [r.text for r in read_inputs(data, prompts, None, hypotheses).responses] == ["RICE", ""]
    hypotheses.write_text("tape 2 0.5 0.3 RICE\n")
    with pytest.raises(OfftopicError, match="channels 2, but reco2file_and_channel calls them B"):
        read_inputs(data, prompts, None, hypotheses)


def test_an_end_of_minus_one_is_the_end_of_the_recording(data, prompts):
    (data / "segments").write_text("ana-q1 call 0.0 -1\nana-q2 call 4.0 6.0\n")
    assert [response.recording.end for response in read_inputs(data, prompts).responses] == [None, 6]


def test_a_data_directory_in_and_kaldi_files_out(data, prompts, tmp_path, speak, read_csv):
    wave = np.zeros((2, 8 * RATE), np.float32)
    for channel, second, text in ((0, 1, "this is the examiner"), (1, 1, COOK), (1, 5, TRIP)):
        wave[channel, second * RATE :][: len(speak(text))] = speak(text)
    (tmp_path / "a call.wav").write_bytes(wav_bytes(wave, RATE))
    out = tmp_path / "kaldi"
    arguments = [*map(str, [data, prompts, "--out", tmp_path / "out", "--kaldi-out", out, "--posteriors"])]
    assert run.main(arguments) == 0
    assert (out / "text").read_text() == f"ana-q1 {COOK}\nana-q2 {TRIP}\n"
    key, _, start, _, word = (out / "ctm").read_text().splitlines()[6].split()
    assert (key, float(start), word) == ("ana-q2", pytest.approx(1, abs=0.3), "we")

    tokens = [line.split()[0] for line in (out / "tokens.txt").read_text().splitlines()]
    matrix = dict(_import_kaldi_io().read_mat_scp(str(out / "posteriors.scp")))["ana-q2"]
    np.testing.assert_allclose(np.exp(matrix).sum(1), 1, atol=1e-3)
    best = matrix.argmax(1)
    assert (
        "".join(tokens[t] for t in best[np.diff(best, prepend=-1) != 0]).replace("<blk>", "").split("▁")[1:]
        == TRIP.split()
    )
    assert run.main(arguments[:-1]) == 0
    assert sorted(path.name for path in out.glob("[!.]*")) == ["ctm", "text"]
    with pytest.raises(OfftopicError, match="choose another --kaldi-out"):
        run.main([*arguments[:-2], str(data)])
    assert "[noise]" in (data / "text").read_text()
