"""95% intervals, by drawing whole prompts with replacement: answers to one prompt succeed or fail together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv

from detector.metrics import Scores

RESAMPLES = 1_000
FEW_PROMPTS = 10
TOO_NARROW = f"Intervals resample prompts, and with fewer than {FEW_PROMPTS} they are too narrow."
_CELLS_A_BLOCK = 2_000_000


@dataclass(frozen=True)
class Estimate:
    """A share, from 0 to 1. There is no interval when every resample gives the same value, as with one prompt."""

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        interval = "" if self.low is None or self.high is None else f" ({100 * self.low:.1f} to {100 * self.high:.1f})"
        return f"{100 * self.value:.1f}{interval}"


def bootstrap(measure: Callable[[Scores], Mapping[str, Scores]], prompts: int, answers: int) -> dict[str, Estimate]:
    """`measure` takes how often each prompt was drawn, as (resamples, prompts). Figures that are NaN are left out."""
    random, block = np.random.default_rng(0), max(1, _CELLS_A_BLOCK // answers)
    sizes = [min(block, RESAMPLES - start) for start in range(0, RESAMPLES, block)]
    blocks = [measure(random.multinomial(prompts, np.full(prompts, 1 / prompts), n).astype(float)) for n in sizes]
    return {
        name: _estimate(float(value), np.concatenate([figures[name] for figures in blocks]))
        for name, (value,) in measure(np.ones((1, prompts))).items()
        if not np.isnan(value)
    }


def at_least_binomial(estimate: Estimate, count: int, total: int) -> Estimate:
    """Widens to the exact binomial interval: resampling cannot tell that 0 false alarms in 20 proves little."""
    low = float(betaincinv(count, total - count + 1, 0.025)) if count else 0.0
    high = float(betaincinv(count + 1, total - count, 0.975)) if count < total else 1.0
    if estimate.low is not None and estimate.high is not None:
        low, high = min(low, estimate.low), max(high, estimate.high)
    return replace(estimate, low=low, high=high)


def _estimate(value: float, resampled: Scores) -> Estimate:
    defined = resampled[~np.isnan(resampled)]
    if not len(defined) or np.ptp(defined) < 1e-12:
        return Estimate(value)
    return Estimate(value, *np.quantile(defined, (0.025, 0.975)).tolist())
