import threading

import numpy as np
import pytest

from asr.audio import RATE, AudioError
from asr.batcher import Batcher, Batching
from asr.recogniser import Hypothesis


class SmallDevice:
    def __init__(self, fits):
        self.fits, self.batches, self.go = fits, [], threading.Event()

    def recognise(self, waves):
        self.go.wait()
        if len(waves) > self.fits:
            raise MemoryError
        self.batches.append([len(wave) for wave in waves])
        return [Hypothesis((), len(wave)) for wave in waves]


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing():
    device = SmallDevice(fits=4)
    batcher = Batcher(device, Batching(1, 64, 1000))
    sizes = (RATE + np.random.default_rng(0).permutation(30)).tolist()
    futures = [batcher.submit(np.zeros(size)) for size in sizes]
    device.go.set()
    assert [future.result().confidence for future in futures] == sizes
    assert max(map(len, device.batches)) > 1
    assert all(batch == sorted(batch, reverse=True) for batch in device.batches)


def test_a_wave_that_never_fits_fails_alone():
    device = SmallDevice(fits=0)
    device.go.set()
    with pytest.raises(AudioError, match="out of memory"):
        Batcher(device, Batching(1)).submit(np.zeros(RATE)).result()
