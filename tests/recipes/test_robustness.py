from collections import Counter
from random import Random

import numpy as np
import pytest

from asr.audio import RATE, Recording, wav_bytes
from asr.wer import Errors, align, count_errors
from detector.interface import Prompt
from pipeline import OfftopicError
from pipeline.responses import Question, Response
from pipeline.transcription import LocalWorkers
from recipes.corpus import model_written
from recipes.examples import ANSWERS, PROMPTS
from recipes.robustness import speech
from recipes.robustness.__main__ import main
from recipes.robustness.answers import limited
from recipes.robustness.confusions import Confusions
from recipes.robustness.degradations import Degradation
from recipes.robustness.simulation import mishear

# Three substitutions to two deletions to one insertion.
HEARD = [
    align(
        "we think that people like to eat good food in the town with their friends",
        "we sink that peoples like eat good food in town with their french too",
    )
] * 20


@pytest.fixture(scope="module")
def texts():
    return [row["response"] for row in Random(0).sample(model_written(held_out=True), 60)]


@pytest.fixture(scope="module")
def confusions(texts):
    return Confusions(HEARD, [word for text in texts for word, _ in align(text, "")])


def tone(hertz):
    return (0.1 * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE)).astype(np.float32)


def degrade(wave, text):
    return Degradation.parse(text).apply(wave, np.random.default_rng(0))


def decibels(wave, reference):
    return 10 * np.log10(np.mean(wave**2) / np.mean(reference**2))


@pytest.mark.parametrize("wer", [0.02, 0.13, 0.23, 0.8])
def test_simulated_errors_measure_within_a_point(texts, confusions, wer):
    heard, reported = mishear(texts, wer, confusions, seed=1)
    assert Errors.total(map(count_errors, texts, heard)) == reported
    assert reported.rate == pytest.approx(wer, abs=0.01)


def test_simulated_errors_follow_the_seed_and_the_recogniser(texts, confusions):
    heard, errors = mishear(texts, 0.2, confusions, seed=1)
    assert heard == mishear(texts, 0.2, confusions, seed=1)[0] != mishear(texts, 0.2, confusions, seed=2)[0]
    assert errors.substitutions > errors.deletions > errors.insertions > 0
    words = Counter(mishear(["we think " * 200], 0.2, confusions, seed=1)[0][0].split())
    assert words["sink"] > 30
    assert words["we"] > words["think"] + 20


def test_too_little_to_go_on_is_refused(confusions):
    with pytest.raises(OfftopicError, match="made 6 errors"):
        Confusions(HEARD[:1], [])
    with pytest.raises(OfftopicError, match="use more answers"):
        mishear(["only three words"], 0.13, confusions, seed=0)


def test_degradations_have_their_stated_strength():
    wave = tone(1000)
    assert decibels(wave, degrade(wave, "noise:7") - wave) == pytest.approx(7, abs=0.01)
    kept = [decibels(degrade(tone(hertz), "telephone:3400"), wave) for hertz in (100, 1000, 6000)]
    assert max(kept[0], kept[2]) < -25
    assert kept[1] == pytest.approx(0, abs=0.1)
    fast = degrade(wave, "speed:1.25")
    assert (len(fast), np.abs(np.fft.rfft(fast, RATE)).argmax()) == (0.8 * RATE, 1250)
    echo = degrade(np.ones(1, np.float32), "reverb:1")
    assert decibels(echo[8_001:9_601], echo[1:1_601]) == pytest.approx(-30, abs=1)


def test_only_a_recordings_span_and_channel_are_degraded(tmp_path):
    left = np.concatenate([tone(500)] * 9 + [tone(1000), tone(2000)])
    recording = Recording(wav_bytes(np.stack([left, np.tile(3 * tone(700), 11)]), RATE), 9, 10, channel=1)
    copy = speech.degraded(recording, Degradation.parse("noise:30"), 0, tmp_path / "copy.wav")
    samples = np.frombuffer(copy.source.read_bytes()[44:], np.int32)
    assert (len(samples), np.abs(np.fft.rfft(samples)).argmax()) == (RATE, 1000)


def test_the_sample_takes_ten_short_answers_to_each_of_a_few_prompts():
    answers = [Response(str(n), Question(str(n % 7), Prompt("?")), text="word " * (n // 7 + 1)) for n in range(210)]
    sample = speech.draw_sample(answers, 30, most_words=20, seed=0)
    assert list(Counter(answer.question for answer in sample).values()) == [10, 10, 10]
    assert max(len(answer.text.split()) for answer in sample) <= 20


def test_a_limit_drops_an_answers_mismatched_copies_too():
    def answer(prompt, text, label):
        return Response(text, Question(prompt, Prompt("?")), text=text, columns={"label": label})

    own = [answer("a", text, "on_topic") for text in "vwxyz"]
    kept = limited([*own, *(answer("b", text, "off_topic") for text in [*"vwxyz", "real"])], 2, seed=0)
    honest, off = ({a.text for a in kept if a.question.id == prompt} for prompt in "ab")
    assert len(honest) == 2
    assert off == honest | {"real"}


def test_transcripts_alone_borrow_the_errors_of_a_run(write_csv, read_csv, tmp_path):
    run, out = tmp_path / "run", tmp_path / "out"
    run.mkdir()
    (run / "run.json").write_text('{"format": 1, "prompts": {}}')
    heard = [["on_topic", 1, "we think so", "we sink so"]] * 20
    write_csv("run/results.csv", ["status", "score", "reference", "transcript"], *heard)
    rows = [[PROMPTS[f[4:6]], text] for f, text in ANSWERS.items() if f.startswith("ana")]
    manifest = write_csv("answers.csv", ["prompt", "transcript"], *rows)
    main([str(manifest), "--confusions", str(run), "--out", str(out), *"--sample 0 --wer 80 --device cpu".split()])
    clean, ruined = read_csv(out / "robustness.csv")
    assert (clean["on_topic"], clean["off_topic"], ruined["insertions"]) == ("3", "6", ruined["deletions"])
    assert float(ruined["wer"]) == pytest.approx(80, abs=1)


def test_speech_is_made_once_and_without_fillers(tmp_path, monkeypatch):
    said = []
    monkeypatch.setattr("recipes.voices.speak", lambda *given: said.append(given) or tone(200))
    for place in (0, 1, 0):
        speech.spoken(Response("1", None, text="Mhmm. I like, er, tea."), place, tmp_path)
    assert said == [("I like, tea.", voice) for voice in speech.VOICES[:2]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--wer 0.13", "percentages"),
        ("--degrade echo:1", "not a degradation"),
        ("--degrade speed:0", "from 0.5 to 2"),
        ("--sample 0", "--confusions"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(OfftopicError, match=message):
        main(["answers.csv", *options.split()])


def test_recordings_give_a_table_and_a_picture_and_are_transcribed_once(
    examples, write_csv, read_csv, tmp_path, monkeypatch
):
    rows = [[examples / "audio" / f, PROMPTS[f[4:6]], text] for f, text in ANSWERS.items() if f.startswith("ana")]
    manifest, out = write_csv("answers.csv", ["file", "prompt", "reference"], *rows), tmp_path / "out"
    options = "--asr nvidia/parakeet-ctc-0.6b --degrade noise:-8 --wer 23 --device cpu".split()
    assert main([str(manifest), "--out", str(out), *options]) == 0
    table = read_csv(out / "robustness.csv")
    assert [row["source"] for row in table] == ["reference", "recogniser", "degraded", "reference", "simulated"]
    _, clean, noisy, _, simulated = (float(row["wer"]) for row in table)
    assert simulated == pytest.approx(23, abs=1)
    assert clean < 10 < 25 < noisy
    assert table[1]["simulated_aor"]
    assert (out / "robustness.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr(LocalWorkers, "submit", lambda *_: pytest.fail("audio was transcribed again"))
    main([str(manifest), "--out", str(out), *options])
    assert read_csv(out / "robustness.csv") == table
    main([str(manifest), "--out", str(out), *options[:3]])  # the clean audio has too few errors to imitate
    assert [row["source"] for row in read_csv(out / "robustness.csv")] == ["reference", "recogniser"]
