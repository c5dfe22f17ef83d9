import numpy as np
import pytest
from scipy.stats import norm

from detector.estimation import Past, estimate
from detector.interface import Prompt
from detector.thresholds import Tail, answers_needed

ONE, TWO, THREE = Prompt("One?"), Prompt("Two?"), Prompt("Three?")
HONEST, OFF = norm(7, 2.8), norm(-2.5, 2.3)  # about as the shipped detector scores


def labelled(prompt, scores):
    return [Past(prompt, False, float(score), True) for score in scores]


def test_the_counts_that_a_rate_needs():
    assert (answers_needed(0.01), answers_needed(0.001), answers_needed(0.001, 0.95)) == (99, 999, 2995)


def test_a_prompt_with_enough_answers_stands_alone_and_the_rest_are_pooled():
    history = labelled(ONE, range(299)) + labelled(TWO, range(500, 560)) + labelled(THREE, range(400, 440))
    one, two, three = estimate([*history, Past(ONE, False, -50, False)], 0.01, {})
    assert (one.threshold, one.answers, one.pooled) == (2, 299, False)
    assert (two.threshold, three.threshold, two.answers, two.pooled) == (400, 400, 100, True)
    assert two.upper_bound == pytest.approx(1 - 0.05 ** (1 / 100))
    assert estimate(labelled(ONE, range(98)), 0.01, {}) == []


@pytest.mark.parametrize("share", [0, 0.013, 0.1])
def test_unlabelled_history_keeps_the_rate_and_the_detector(share):
    random, thresholds = np.random.default_rng(0), []
    for _ in range(40):
        off = round(share * 1500)
        scores = np.concatenate([HONEST.rvs(1500 - off, random), OFF.rvs(off, random)])
        (entry,) = estimate([Past(ONE, False, s, None) for s in scores], 0.01, {ONE: OFF.rvs(300, random)})
        thresholds.append(entry.threshold)
    assert entry.upper_bound is None
    assert HONEST.cdf(thresholds).mean() < 0.0115
    assert OFF.cdf(thresholds).mean() > OFF.cdf(HONEST.ppf(0.01)) - 0.1


@pytest.mark.parametrize(("count", "rate"), [(500, 0.05), (500, 0.01), (40, 0.01)])
def test_a_tail_keeps_its_rate_on_fresh_answers(count, rate):
    random = np.random.default_rng(0)
    rates = HONEST.cdf([Tail.of(HONEST.rvs(count, random).tolist()).threshold(rate) for _ in range(300)])
    assert rate / 3 < rates.mean() < 1.2 * rate
