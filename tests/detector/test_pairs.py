from random import Random

import pytest

from detector.training.pairs import Pair, split, unrelated
from runtime.errors import OfftopicError

PAIRS = [Pair(f"q{q}", f"a{q}-{s}", f"t{q // 2}", speaker=f"s{s}") for q in range(24) for s in range(12)]


@pytest.mark.parametrize("disjoint", [(), ("prompt",), ("speaker",), ("prompt", "speaker")])
def test_a_split_keeps_apart_what_it_is_asked_to(disjoint):
    kept, held = split(PAIRS, 0.2, 0, disjoint)
    assert len(kept) > len(held) > 0 and not set(kept) & set(held)
    assert {p.topic for p in kept}.isdisjoint(p.topic for p in held) == (disjoint != ("speaker",))
    assert {p.speaker for p in kept}.isdisjoint(p.speaker for p in held) == ("speaker" in disjoint)


def test_few_topics_are_split_by_answer_unless_that_is_ruled_out():
    kept, held = split(PAIRS[:48], 0.25, 0, ())
    assert (len(kept), len(held)) == (36, 12)
    with pytest.raises(OfftopicError, match="fewer than two prompts"):
        split(PAIRS[:48], 0.25, 0, ("prompt",))


@pytest.mark.parametrize("seed", range(8))
def test_one_large_topic_is_not_held_out_to_leave_little_to_train_on(seed):
    large = [Pair("big", f"answer {n}", "big") for n in range(2_000)]
    kept, held = split(PAIRS + large, 0.2, seed, ())
    assert set(large) <= set(kept) and held


def test_a_negative_is_on_another_topic_even_when_its_batch_has_none():
    random = Random(0)
    assert {unrelated(PAIRS[0], random, PAIRS[:25], PAIRS).topic for _ in range(50)} == {"t1"}
    assert "t0" not in {unrelated(PAIRS[0], random, PAIRS[:24], PAIRS).topic for _ in range(50)}
