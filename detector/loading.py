"""Opens a detector's folder."""

from pathlib import Path

from detector.config import THRESHOLDS
from detector.interface import Detector
from detector.scoring import GcbiaScorer
from detector.thresholds import Thresholds


def load_detector(folder: Path, device: str = "cpu") -> Detector:
    return Detector(GcbiaScorer(folder, device), Thresholds.load(folder / THRESHOLDS))
