"""The page, in headless Chromium. Verdicts are made up, so nothing here depends on a model."""

import os
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from asr.audio import RATE, Recording
from asr.decoder_pool import Decoders
from asr.decoding import decode
from asr.transcript import Passage, Transcript, Word
from detector.interface import Prompt, Score
from pipeline.labels import merge_decisions
from pipeline.report.clips import gather_sounds
from pipeline.report.page import make_report
from pipeline.responses import Question, Response
from pipeline.results import format_results, format_run, read_run
from pipeline.sessions.findings import Finding, Kind
from pipeline.sessions.groups import group_sessions
from pipeline.sessions.review import Assessment, Survey
from pipeline.verdicts import Status, Verdict
from recipes.sessions.costs import QUIET_BROWSER
from recipes.voices import save

TOWN, MEAL = Question("town", Prompt("Describe your town.")), Question("meal", Prompt("What do you cook?"))
# Seconds 0 to 6 are tones of 300, 400, ... Hz, so a clip shows where it was taken from.
TONES = np.concatenate([0.3 * np.sin(2 * np.pi * hz * np.arange(RATE) / RATE) for hz in range(300, 900, 100)])


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)


@pytest.fixture
def page(browser):
    """Fails the test if the page reports a fault, or asks for anything but a file."""
    with browser.new_context(viewport={"width": 1366, "height": 720}, offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
        yield page
        assert not faults


def verdict(name, score, question=TOWN, text="one two three", status=None, candidate="ana"):
    attention = np.arange(1.0, len(text.split()) + 1) / 100
    detail = Score(
        score, prompt_attention=np.linspace(0.5, 0.1, len(question.prompt.text.split())), response_attention=attention
    )
    status = status or (Status.ON_TOPIC if score >= 0 else Status.OFF_TOPIC)
    return Verdict(Response(name, question, text=text, candidate=candidate), status, "", text, detail, 0.0)


def spoken(name, score, path, start=0.0, end=None, channel=None):
    words = tuple(Word(text, start + n / 2, start + n / 2 + 0.3) for n, text in enumerate(["one", "two", "three"]))
    heard = Transcript((Passage(words, start, end or 6, 1.5, 0.9),), start, end or 6)
    made = verdict(name, score)
    response = replace(made.response, text=None, recording=Recording(path, start, end, channel))
    return replace(made, response=response, transcript=heard, audio=name)


def write(folder, verdicts, findings=()):
    folder.mkdir(parents=True, exist_ok=True)
    assessments = [
        Assessment(each, None, Counter(verdicts[i].status for i in each.answers), None, each.candidate == "ben", "why")
        for each in group_sessions(verdicts)
    ]
    survey = Survey(assessments, {finding.answer: [finding] for finding in findings}, 0)
    (folder / "report.html").write_bytes(make_report("day", verdicts, survey, folder).page)
    return (folder / "report.html").as_uri()


def listed(page):
    return page.locator(".row b").all_text_contents()


def wait(page, condition):
    page.wait_for_function(f"() => {{ const audio = document.querySelector('audio'); return {condition}; }}")


def playback(page, name):
    return page.locator("audio").evaluate(f"audio => audio.{name}")


def pitches(path):
    samples = np.concatenate([chunk.mono() for chunk in decode(path)])
    seconds = [samples[at : at + RATE] for at in range(0, len(samples) - RATE // 2, RATE)]
    return [int(np.abs(np.fft.rfft(second, RATE)).argmax()) for second in seconds]


def test_the_queue_its_filters_and_an_answer(page, tmp_path):
    verdicts = [
        verdict("fine", 9),
        verdict("close", 0.2, MEAL, "rice and beans"),
        verdict("garbled", 5, status=Status.UNCLEAR),
        verdict("low", -1, candidate="ben"),
        verdict("lowest", -4, MEAL, candidate="ben"),
    ]
    page.goto(write(tmp_path, verdicts, [Finding(4, Kind.MISPLACED, "seems to answer prompt town instead", (3,))]))
    assert listed(page) == ["lowest", "low", "garbled", "close", "fine"]
    assert "3 of 5 answers flagged. 1 of 2 sessions" in page.text_content("#headline")
    assert page.get_attribute("#gauge", "aria-label") == "Score -4.00, threshold 0.00"
    assert (page.text_content("#prompt .h9"), page.text_content("#transcript .h9")) == ("What", "three")
    page.click("#why >> text=Open low")
    assert page.text_content("h2") == "low"
    page.select_option("#by-status", "off_topic")
    assert listed(page) == ["lowest", "low"]
    page.select_option("#by-prompt", label="meal: What do you cook?")
    assert listed(page) == ["lowest"]
    page.click("#clear")
    page.keyboard.type("/BEANS rice")
    assert listed(page) == ["close"] and page.text_content("#progress").startswith("0 reviewed")
    page.keyboard.type("x")
    assert page.is_visible("#nothing") and not page.is_visible("#answer")
    page.click("nav >> text=Candidates")
    page.click("#candidates tbody tr >> nth=0 >> .link")
    assert listed(page) == ["lowest", "low"]


def test_decisions_survive_a_reload_and_merge_into_the_run(page, tmp_path):
    names = ["=1+1", 'a,"b"\nc', "'@x", "-5", "bad\udcff", "untouched"]
    verdicts = [verdict(name, score) for name, score in zip(names, [-9, -8, -7, 2, 3, 4], strict=True)]
    verdicts.append(verdict("silent", 0, status=Status.NO_SPEECH))
    page.goto(write(tmp_path, verdicts))
    page.keyboard.type("cocccuoc")
    page.reload()
    assert page.text_content("#progress") == "6 reviewed, 0 to go"
    assert set(page.evaluate("Object.values(localStorage)")) == {"on_topic", "off_topic", "no_speech"}
    assert all(key.removeprefix("offtopic.v1.").isalnum() for key in page.evaluate("Object.keys(localStorage)"))
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "decisions.csv")
    assert '"\'=1+1"' in (tmp_path / "decisions.csv").read_text("utf-8")
    (tmp_path / "results.csv").write_bytes(format_results(verdicts))
    (tmp_path / "run.json").write_bytes(format_run({}, verdicts))
    run = merge_decisions(read_run(tmp_path), [tmp_path / "decisions.csv"])
    labels = [row["label"] for row in run.table.rows]
    assert labels == ["off_topic", "on_topic", "off_topic", "off_topic", "on_topic", "", ""]

    page.goto(write(tmp_path, [verdicts[0], verdict(names[1], -8, text="another day's answer")]))
    assert page.locator(".row .decision").all_text_contents() == ["Confirmed"]


def test_a_browser_that_stores_nothing_says_so(page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.goto(write(tmp_path, [verdict("low", -1)]))
    page.keyboard.press("c")
    assert page.is_visible("#unsaved") and page.is_enabled("#export")


def test_markup_in_users_text_stays_text(page, tmp_path):
    text = "</script><!--<script> <img src=x.png> <b>$data</b> &amp;"
    page.goto(write(tmp_path, [verdict(text, -1, Question(text, Prompt(text, text)), text, candidate=text)]))
    for place in ("h2", "#prompt", "#context", "#transcript"):
        assert page.text_content(place).strip() == text
    for view in ("candidates", "prompts"):
        page.click(f"[data-view={view}]")
        assert text in page.text_content(f"#{view}")
    assert page.locator("img").count() == 0


def test_every_format_plays_and_clips_outlive_the_recordings(page, tmp_path):
    formats = {"wav": "pcm_s16le", "webm": "libopus", "m4a": "aac", "mp3": "mp3", "flac": "flac", "aiff": "pcm_s16be"}
    (audio := tmp_path / "a #1%").mkdir()
    paths = [save(TONES, audio / f"x.{suffix}", codec) for suffix, codec in formats.items()]
    paths += [save(TONES, audio / "x.wma", "wmav2"), save(TONES, audio / "alac.m4a", "alac")]
    paths += [
        save(TONES, audio / "adpcm.wav", "adpcm_ima_wav"),
        save(TONES, audio / "nameless", "libopus", RATE, "ogg"),
    ]
    write(tmp_path / "out", [spoken(f"{path.name} {score}", score, path) for score in (-1, 9) for path in paths])
    (tmp_path / "far").mkdir()
    moved = shutil.move(tmp_path / "out", tmp_path / "far/out")

    def play_through(count):
        page.goto((moved / "report.html").as_uri())
        for _ in range(count):
            wait(page, "audio.readyState >= 2")
            assert playback(page, "duration") == pytest.approx(6, abs=0.3), page.text_content("h2")
            page.keyboard.press("j")

    play_through(2 * len(paths))
    shutil.rmtree(audio)
    play_through(len(paths))
    page.wait_for_selector("#silent >> text=no longer at")


@pytest.mark.parametrize("score", [-1, 9])
def test_the_player_keeps_to_the_answer_and_finds_a_word(page, tmp_path, score):
    (day := tmp_path / "day").mkdir()
    write(day / "out", [spoken("part", score, save(TONES, day / "long.wav", "pcm_s16le"), 2.0, 3.6)])
    page.goto((day.rename(tmp_path / "moved") / "out/report.html").as_uri())
    origin = 2 if score > 0 else 0
    wait(page, "audio.readyState >= 2")
    assert playback(page, "currentTime") == pytest.approx(origin)
    page.click("#transcript >> text=three")
    wait(page, "audio.paused && audio.played.length")
    assert playback(page, "played.start(0)") == pytest.approx(origin + 0.9, abs=0.1)
    assert origin + 1.5 < playback(page, "currentTime") < origin + 3
    page.keyboard.press("Space")
    wait(page, f"audio.played.start(0) < {origin + 0.1}")


def test_twenty_thousand_answers_draw_few_rows_and_show_up_a_bad_prompt(page, tmp_path):
    questions = [Question(f"q{n}", Prompt(f"Question {n}?")) for n in range(20)]
    verdicts = [
        verdict(f"a{n}", -2 if n % 97 == 0 or n % 100 == 7 else 5, questions[n % 20], candidate=f"c{n // 20}")
        for n in range(20_000)
    ]
    page.goto(write(tmp_path, verdicts))
    page.locator("#scroller").evaluate("list => list.scrollTop = list.scrollHeight")
    page.wait_for_selector(".row >> text=a19999")
    assert len(listed(page)) < 40
    page.click("[data-view=prompts]")
    assert page.locator("#prompts tr:has(.warning) .link").all_text_contents() == ["q7"]
    assert page.get_attribute("#prompts svg", "aria-label").endswith("of 1000 scores are below the threshold")
    page.click("[data-view=candidates]")
    page.click("text=Show more")
    assert page.locator("#candidates tbody tr").count() == 200


def test_clips_hold_their_span_and_channel_and_come_from_one_pass(tmp_path, monkeypatch):
    path = save(np.stack([TONES, TONES[::-1]]), tmp_path / "two.flac", "flac")
    decoded, original = [], Decoders.decode
    monkeypatch.setattr(Decoders, "decode", lambda self, source: decoded.append(source) or original(self, source))
    verdicts = [spoken("left", -1, path, 1.0, 3.0, 1), spoken("right", 9, path, 4.0, None, 2)]
    for _ in range(2):
        sounds = gather_sounds(verdicts, {0}, tmp_path)
        assert [pitches(tmp_path / sounds[n].urls[0]) for n in (0, 1)] == [[400, 500], [400, 300]]
    assert decoded == [path]


def test_a_bad_file_costs_only_its_clip(tmp_path):
    (tmp_path / "bad.amr").write_text("not audio")
    (tmp_path / "empty.wav").touch()
    save(TONES, tmp_path / "good.aiff", "pcm_s16be")
    verdicts = [spoken(name, -1, tmp_path / name) for name in ("bad.amr", "empty.wav", "gone.wav", "good.aiff")]
    assert list(gather_sounds(verdicts, range(4), tmp_path)) == [3]
