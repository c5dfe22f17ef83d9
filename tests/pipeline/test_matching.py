import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.matching import match_names

IDS = ["q1", "q7", "q10", "part2_a", "007"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("q7", ("q7", "", 1)),
        ("cand12_q7", ("q7", "cand12", 1)),
        ("cand12/q7", ("q7", "cand12", 1)),
        ("q7/cand12", ("q7", "cand12", 1)),
        ("q7/cand12_q7", ("q7", "cand12", 1)),
        ("monday/Li Wei - Q10", ("q10", "monday/Li Wei", 1)),
        ("李伟_q1_take2", ("q1", "李伟", 2)),
        ("ana-part2-a", ("part2_a", "ana", 1)),
        ("ana_007", ("007", "ana", 1)),
        ("ana_7", (None, "", 1)),
        ("ana_q100", (None, "", 1)),
    ],
)
def test_one_name(name, expected):
    (match,) = match_names([name], IDS)
    assert (match.prompt_id, match.candidate, match.take) == expected


def test_an_ambiguous_name_shows_both_readings():
    (match,) = match_names(["q1_q7"], IDS)
    assert match.prompt_id is None
    assert "prompt q1 (candidate 'q7') or prompt q7 (candidate 'q1')" in match.problem


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ana_1", "ana_2", "mary jane_2"], ["1", "2", "2"]),
        (["1_1", "1_2", "2_1", "9_2"], ["1", "2", "1", "2"]),
        (["1_1", "1_2", "2_1", "2_2"], ["1", None, None, "2"]),
        (["1/2", "1/3", "2/1", "2/3", "3/1", "3/0"], [None] * 6),
        (["candidate_1/2", "candidate_2/1"], ["2", "1"]),
        (["New Recording 2", "New Recording 3", "Voice 1", "answer (2)", "2024-1-2"], [None] * 5),
        (["High Street", "High Street 2"], [None, None]),
        (["ana 2", "ana 14", "ana 15"], [None] * 3),
    ],
)
def test_bare_numbers_need_a_pattern(names, expected):
    assert [match.prompt_id for match in match_names(names, ["1", "2", "3"])] == expected


def test_a_sole_prompt_applies_to_every_file():
    assert [(m.prompt_id, m.candidate) for m in match_names(["ana_q1", "ben"], ["q1"])] == [
        ("q1", "ana"),
        ("q1", "ben"),
    ]


@given(
    st.lists(st.from_regex(r"q[0-9]{1,3}", fullmatch=True), min_size=2, max_size=12, unique=True),
    st.text("abcxyzéж李0123456789", min_size=1, max_size=8),
    st.sampled_from(["{c}_{p}", "{p}-{c}", "{c}/{p}", "{p}/{c}", "{c} {p}_take3"]),
)
def test_a_name_made_from_a_candidate_and_an_id_gives_them_back(ids, candidate, layout):
    matches = match_names([layout.format(c=candidate, p=prompt) for prompt in ids], ids)
    assert [(match.prompt_id, match.candidate) for match in matches] == [(prompt, candidate) for prompt in ids]
