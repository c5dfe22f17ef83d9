"""Makes clean speech harder to recognise, in the ways that real recordings are."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

from asr.audio import RATE, Wave
from runtime.errors import OfftopicError


def _noise(wave: Wave, snr: float, random: Generator) -> Wave:
    """Pink noise, `snr` dB below the recording's mean power. Its rumble is cut, since that would mask nothing."""
    frequencies = np.fft.rfftfreq(len(wave), 1 / RATE)
    shape = (frequencies >= 100) / np.sqrt(np.maximum(frequencies, 100))
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(len(wave))) * shape, len(wave))
    return np.asarray(wave + noise * _level(wave) / _level(noise) * 10 ** (-snr / 20))


def _reverb(wave: Wave, seconds: float, random: Generator) -> Wave:
    """A room whose echo takes `seconds` to fall by 60 dB. At a quarter of a second it equals the direct sound."""
    times = np.arange(round(seconds * RATE)) / RATE
    room = random.standard_normal(len(times)) * 10 ** (-3 * times / seconds)
    room *= np.sqrt(4 * seconds / np.sum(room**2))
    room[0] = 1
    echoing = signal.fftconvolve(wave, room)
    return np.asarray(echoing * _level(wave) / _level(echoing))


def _telephone(wave: Wave, top: float, random: Generator) -> Wave:
    """The band from 300 Hz to `top`."""
    return np.asarray(signal.sosfilt(signal.butter(8, (300, top), "bandpass", fs=RATE, output="sos"), wave))


def _speed(wave: Wave, factor: float, random: Generator) -> Wave:
    """Tempo and pitch change together, as in Kaldi's speed perturbation."""
    return np.asarray(signal.resample_poly(wave, 100, round(100 * factor)))


def _level(wave: NDArray[Any]) -> float:
    return max(float(np.sqrt(np.mean(np.square(wave)))), 1e-9)


@dataclass(frozen=True)
class _Kind:
    effect: Callable[[Wave, float, Generator], Wave]
    label: str
    least: float
    most: float


_KINDS = {
    "noise": _Kind(_noise, "noise at {:g} dB SNR", -30, 60),
    "reverb": _Kind(_reverb, "reverberation of {:g} s", 0.05, 5),
    "telephone": _Kind(_telephone, "telephone band to {:g} Hz", 1_000, 7_000),
    "speed": _Kind(_speed, "speed x{:g}", 0.5, 2),
}


@dataclass(frozen=True)
class Degradation:
    kind: str
    amount: float

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `KIND:AMOUNT`, such as `noise:5`."""
        name, _, number = text.partition(":")
        try:
            kind, amount = _KINDS[name], float(number)
        except (KeyError, ValueError):
            raise OfftopicError(
                f"{text!r} is not a degradation; write noise:DB, reverb:SECONDS, telephone:HZ or speed:FACTOR"
            ) from None
        if not kind.least <= amount <= kind.most:
            raise OfftopicError(f"{name} takes an amount from {kind.least:g} to {kind.most:g}, not {number}")
        return cls(name, amount)

    def __str__(self) -> str:
        return _KINDS[self.kind].label.format(self.amount)

    def apply(self, wave: Wave, random: Generator) -> Wave:
        return _KINDS[self.kind].effect(wave, self.amount, random).astype(np.float32) if len(wave) else wave
