import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from asr.spoken_form import spoken_form
from asr.wer import Errors, align, count_errors

SENTENCES = st.lists(st.sampled_from("red green blue cat dog".split()), max_size=12)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("I am 50.", "i am fifty"),
        ("25 or twenty-five", "twenty five or twenty five"),
        ("105, a hundred and five", "one hundred five one hundred five"),
        ("1,200 in 1999", "one thousand two hundred in nineteen ninety nine"),
        ("the 21st, at 10:30 or 9:00", "the twenty first at ten thirty or nine"),
        ("$1, £20 and 2.5%", "one dollar twenty pounds and two point five percent"),
        ("room 007", "room zero zero seven"),
        ("I don\u2019t, can't, cannot, won't", "i do not can not can not will not"),
        ("It's John's; we're gonna", "it is johns we are going to"),
        ("Um, er... I, uh, I [noise] agree <unk>. Mhmm", "i i agree"),
        ("CAFÉ (really) OK", "cafe really okay"),
        ("one, two, three", "one two three"),
    ],
)
def test_ways_of_writing_the_same_speech_agree(written, said):
    assert spoken_form(written) == said.split()
    assert count_errors(written, said).errors == count_errors(said, written).errors == 0


@given(st.lists(st.text(max_size=6) | st.sampled_from(["a", "hundred", "and", "um", "5", "ok'd", "9" * 5000])))
def test_normalising_twice_changes_nothing(items):
    once = spoken_form(" ".join(items))
    assert spoken_form(" ".join(once)) == once


def test_each_kind_of_error_is_counted():
    errors = count_errors("we saw the big dog run home", "we saw big fog run home today")
    assert (errors.words, errors.substitutions, errors.deletions, errors.insertions) == (7, 1, 1, 1)
    assert count_errors("fifty", "15").substitutions == 1


def test_empty_sides_count_towards_the_corpus_rate():
    parts = [count_errors("", "two words"), count_errors("three whole words", ""), count_errors("yes", "yes")]
    assert parts[0].rate is None
    assert Errors.total(parts) == Errors(3, 4, 0, 3, 2, empty_references=1, empty_transcripts=1)
    assert Errors.total(parts).rate == 5 / 4
    assert count_errors("um", "") == Errors(1, empty_references=1, empty_transcripts=1)


@given(SENTENCES, SENTENCES)
def test_an_alignment_keeps_both_sides_and_is_the_shortest(said, heard):
    alignment = align(" ".join(said), " ".join(heard))
    assert [word for word, _ in alignment if word] == said
    assert [word for _, word in alignment if word] == heard
    assert Errors.of(alignment).errors == Levenshtein.distance(said, heard)
