"""Opens a detector's folder."""

from pathlib import Path

from detector.config import THRESHOLDS, Config
from detector.interface import Detector, Scorer
from detector.scoring import NetworkScorer
from detector.systems import NETWORKS
from detector.thresholds import Thresholds


def load_detector(folder: Path, device: str = "cpu") -> Detector:
    return Detector(load_scorer(folder, device), Thresholds.load(folder / THRESHOLDS))


def load_scorer(folder: Path, device: str) -> Scorer:
    if Config.load(folder).system in NETWORKS:
        return NetworkScorer(folder, device)
    from detector.features.scoring import FeatureScorer

    return FeatureScorer(folder, device)
