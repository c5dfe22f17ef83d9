import pytest

from asr.audio import Recording
from detector.interface import Prompt
from pipeline import OfftopicError
from pipeline.inputs import read_inputs


@pytest.fixture
def touch(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return make


@pytest.fixture
def prompts(write_csv):
    return write_csv("prompts.csv", ["prompt_id", "prompt"], ["q1", "One?"], ["q2", "Two?"])


def test_a_folder_is_searched_in_depth_and_clutter_is_skipped(tmp_path, touch, prompts):
    touch("a/c10_q1.WAV", "a/c2_q1.mp3", "a/день 1/Ли q2.m4a", "a/c3_q2", "a/c4_q9.wav", "a/._c2_q1.mp3", "a/.DS_Store")
    touch("a/notes.pdf", "a/old/transcripts.sqlite", "a/old/clips/c1_q1.mp3", "a/__MACOSX/c1_q1.wav")
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")
    inputs = read_inputs(tmp_path / "a", prompts)
    assert [(r.file, r.question and r.question.id) for r in inputs.responses] == [
        ("c2_q1.mp3", "q1"),
        ("c3_q2", "q2"),
        ("c4_q9.wav", None),
        ("c10_q1.WAV", "q1"),
        ("день 1/Ли q2.m4a", "q2"),
    ]
    assert "notes.pdf" in inputs.notes[0]


def test_a_bare_number_shows_the_mapping_used(tmp_path, touch, write_csv):
    touch("a/ana_1.wav", "a/ana_2.wav")
    inputs = read_inputs(tmp_path / "a", write_csv("p.csv", ["prompt_id", "prompt"], [1, "One?"], [2, "Two?"]))
    assert inputs.notes == ["Read 2 names as *_<prompt>: ana_1.wav answers prompt 1."]


def test_a_file_and_prompt_table_accounts_for_every_file(tmp_path, touch, write_csv):
    touch("a/sub/x.wav", "a/y.wav")
    table = write_csv("p.csv", ["file", "prompt"], ["X", "One?"], ["gone.wav", "Two?"])
    found, gone, unlisted = read_inputs(tmp_path / "a", table).responses
    assert (found.recording.source, found.error) == (tmp_path / "a/sub/x.wav", "")
    assert "no file" in gone.error
    assert (unlisted.file, "no prompt" in unlisted.error) == ("y.wav", True)


def test_repeated_ids_add_samples(tmp_path, touch, write_csv):
    touch("a/x.wav")
    header = ["prompt_id", "prompt", "context", "sample_answer", "min_words"]
    table = write_csv(
        "p.csv", header, ["q1", "Why?", "Do you cook?", "I like it", 5], ["q1", "", "", "It is cheap", ""]
    )
    question = read_inputs(tmp_path / "a", table).responses[0].question
    assert (question.prompt, question.min_words) == (Prompt("Why?", "Do you cook?", ("I like it", "It is cheap")), 5)


def test_a_manifest_row_by_row(tmp_path, touch, write_csv, prompts):
    touch("audio/café.wav")
    manifest = write_csv(
        "m.csv",
        ["File", "prompt_id", "Start", "end", "channel", "transcript", "Score", "First Language"],
        ["audio\\cafe\u0301.wav", "q1", "1:05", "70,5", "right", "", "6.5", "Thai"],
        ["C:\\Tests\\audio\\café.wav", "q2", "", "", "", "", "", ""],
        ["gone.wav", "q1", "", "", "", "given words", "", ""],
        ["gone.wav", "q1", "", "", "", "", "", ""],
        ["audio/café.wav", "q3", "", "", "", "", "", ""],
        ["audio/café.wav", "q1", "soon", "", "", "", "", ""],
        ["audio/café.wav", "q1", "9", "3", "", "", "", ""],
        ["audio/café.wav", "q1", "", "", "0", "", "", ""],
    )
    timed, windows, given, *bad = responses = read_inputs(manifest, prompts).responses
    assert timed.recording == Recording(tmp_path / "audio/café.wav", 65, 70.5, 2)
    assert (timed.columns["input_score"], timed.columns["First Language"]) == ("6.5", "Thai")
    assert (windows.error, given.error, given.text) == ("", "", "given words")
    for response, cause in zip(bad, ["no file", "q3", "line 7: the start", "not after", "channel"], strict=True):
        assert cause in response.error
    assert len({response.id for response in responses}) == len(responses)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            [["id", "prompt", "transcript"], ["a", "One?", "x"], ["b", "One?", "x"], ["a", "One?", "y"]],
            "line 4.*line 2",
        ),
        ([["prompt_id", "prompt", "transcript"], ["q1", "One?", "x"], ["q1", "Two?", "y"]], "line 3.*line 2"),
        ([["transcript"], ["x"]], "no prompt column"),
        ([["prompt", "transcript"]], "nothing to screen"),
    ],
)
def test_a_manifest_that_is_refused(write_csv, rows, message):
    with pytest.raises(OfftopicError, match=message):
        read_inputs(write_csv("m.csv", *rows))


def test_ids_outlast_an_inserted_row(touch, write_csv, prompts):
    touch("a.wav", "b.wav")
    header, rows = ["file", "prompt_id", "start"], [["a.wav", "q1", 5], ["a.wav", "Q2", 20], ["a.wav", "q2", 40]]
    for inserted in ([], [["b.wav", "q1", 0]]):
        responses = read_inputs(write_csv("m.csv", header, *inserted, *rows), prompts).responses
        assert [r.id for r in responses[-3:]] == ["a.wav#q1", "a.wav#q2@20", "a.wav#q2@40"]


def test_an_answer_with_no_end_lasts_until_the_next_on_its_channel(touch, write_csv, prompts):
    touch("a.wav")
    rows = [["a.wav", "q2", 20, 1], ["a.wav", "q1", 5, 1], ["a.wav", "q1", 9, 2], ["a.wav", "q1", "", 1]]
    responses = read_inputs(write_csv("m.csv", ["file", "prompt_id", "start", "channel"], *rows), prompts).responses
    assert [response.recording.end for response in responses] == [None, 20, None, None]
    assert responses[1].columns["end"] == "20"
    with pytest.raises(OfftopicError, match=r"line 2: the start .* has no end"):
        read_inputs(
            write_csv("m.csv", ["file", "prompt_id", "start", "channel"], ["a.wav", "q2", "2o", 1], rows[1]), prompts
        )


@pytest.mark.parametrize(
    ("headings", "message"),
    [
        (["Start time", "End time"], "name the columns start and end"),
        (["start", "duration"], "duration seems to cut"),
        (["start", "end"], "no answer .* lasts a second"),
    ],
)
def test_times_that_would_be_misread_stop_the_run(headings, message, write_csv, prompts):
    rows = [["a.wav", "q1", "0.06", "0.15"], ["a.wav", "q2", "0.19", "0.28"]]
    with pytest.raises(OfftopicError, match=message):
        read_inputs(write_csv("m.csv", ["file", "prompt_id", *headings], *rows), prompts)


def test_a_start_time_passes_through_where_each_answer_has_its_own_file(touch, write_csv, prompts):
    touch("a.wav", "b.wav")
    rows = [["a.wav", "q1", "09:00"], ["a.wav", "q2", "09:00"], ["b.wav", "q2", "09:30"]]
    responses = read_inputs(write_csv("m.csv", ["file", "prompt_id", "start_time"], *rows), prompts).responses
    assert [(r.error, r.columns["start_time"]) for r in responses] == [("", row[2]) for row in rows]


def test_a_prompts_file_in_the_wrong_place_is_refused(tmp_path, prompts):
    with pytest.raises(OfftopicError, match="without --prompt"):
        read_inputs(tmp_path, prompt=str(prompts))
    with pytest.raises(OfftopicError, match="recordings first"):
        read_inputs(prompts, tmp_path)


def test_recordings_beside_earlier_results_are_still_found(tmp_path, touch, prompts):
    touch("a/day1/c1_q1.wav", "a/day1/transcripts.sqlite", "a/day1/results.csv", "a/day1/clips/x_q1.mp3")
    assert [response.file for response in read_inputs(tmp_path / "a", prompts).responses] == ["day1/c1_q1.wav"]


def test_a_file_listed_again_adds_a_sample_and_no_row(tmp_path, touch, write_csv):
    touch("a/x.wav")
    table = write_csv("p.csv", ["file", "prompt", "sample_answer"], ["x.wav", "Why?", "one"], ["x.wav", "", "two"])
    (response,) = read_inputs(tmp_path / "a", table).responses
    assert (response.id, response.question.prompt.samples) == ("x.wav", ("one", "two"))


def test_one_prompt_serves_rows_that_have_ids(write_csv):
    (response,) = read_inputs(write_csv("m.csv", ["prompt_id", "transcript"], ["q1", "x"]), prompt="Why?").responses
    assert (response.question.id, response.question.prompt.text) == ("q1", "Why?")
