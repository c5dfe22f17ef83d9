import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detector import metrics

# Few distinct scores, so that ties are common.
SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=15)


def arrays(honest, off):
    return np.arange(len(honest) + len(off)) < len(honest), np.array([*honest, *off], float)


def test_the_worked_case_of_the_paper():
    parts = [arrays([1] * 50, [0] * caught + [2] * (102 - caught)) for caught in (100, 90, 30)]
    on_topic, scores = map(np.concatenate, zip(*parts, strict=True))
    recalls = np.array([*metrics.prompt_recalls(np.repeat(["a", "b", "c"], 152), on_topic, scores).values()])
    assert round(100 * metrics.aor(recalls), 1) == 71.9
    assert round(100 * metrics.prr3(recalls), 1) == 66.7


def test_a_tie_is_not_caught_and_three_tenths_is_not_above_the_bar():
    assert metrics.recall_at(*arrays([1, 2], [0, 1, 1, 1]), 0.001) == 0.25
    assert metrics.prr3(np.array([3 / 10, 0.31])) == 0.5


@pytest.mark.parametrize(("count", "recall"), [(999, 0), (1000, 1)])
def test_the_thousandth_honest_answer_allows_one_false_alarm(count, recall):
    on_topic, scores = arrays([0] + [2] * (count - 1), [1])
    assert metrics.prompt_recalls(np.zeros(count + 1, int), on_topic, scores) == {0: recall}


@given(SCORES, SCORES, st.randoms())
def test_auc_is_the_share_of_pairs_in_order(honest, off, random):
    on_topic, scores = arrays(honest, off)
    weights = np.array([random.randint(1, 3) for _ in scores])
    kinds, repeated = on_topic.repeat(weights), scores.repeat(weights)
    expected = np.mean([(a > b) + (a == b) / 2 for a in repeated[kinds] for b in repeated[~kinds]])
    assert metrics.auc(on_topic, scores, weights[None]) == pytest.approx([expected])


@given(SCORES, SCORES)
def test_the_area_above_the_det_curve_is_the_auc(honest, off):
    on_topic, scores = arrays(honest, off)
    false_alarms, misses = metrics.det_curve(on_topic, scores)
    (auc,) = metrics.auc(on_topic, scores, np.ones((1, len(scores))))
    assert np.trapezoid(1 - misses, false_alarms) == pytest.approx(auc)


def test_precision_falls_with_prevalence():
    # Of 1,000 answers, 13 are off-topic: 10.4 are caught, beside 9.87 false alarms.
    assert metrics.precision_at(0.013, np.array(0.8), np.array(0.01)) == pytest.approx(10.4 / (10.4 + 9.87))
